"""The default mixture misses the golden rotation. The book has the proof; here are its steps."""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction as F

import numpy as np
import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.markov import order_posterior

ROTATION = Claim(
    "ours.rotation",
    "The mixture misses the rotation",
    "Take the default prior, with the uniform start, and let the data come from the rotation of a "
    "circle by the golden ratio. Some weak* neighbourhood of that process has a posterior mass "
    "that tends to zero on every path.",
    depends=("radner.prop-2", "ours.reversal"),
)

GOLDEN = (5**0.5 - 1) / 2


def spin(angle: float, T: int) -> str:
    """T symbols of the rotation by `angle`: a one whenever the point is in [0, angle)."""
    return "".join("1" if (0.1 + angle * t) % 1 < angle else "0" for t in range(T))


@ROTATION.part(
    "missed",
    "The rotation has k + 1 words of length k, which recur evenly. The contexts that resemble "
    "them are too few to hold the stationary law of a chain from the posterior.",
    proof="proof-rotation",
    covers="code checks the words of up to 60 letters on one path, and every exponent",
    foil=foil("The words of any irrational rotation recur as evenly.", angle=2501**0.5 - 50),
)
def missed(steps: Steps, angle: float = GOLDEN) -> None:
    text, sizes, gaps = spin(angle, 2000), [], []
    for k in range(1, 61):
        dates = defaultdict(list)
        for t in range(len(text) - k):
            dates[text[t : t + k]].append(t)
        sizes.append(len(dates) - k)
        gaps += [gap / k for seen in dates.values() for gap in np.diff(seen)]
    steps.require(set(sizes) == {1}, "there are k + 1 words of each length, so just one branches")
    steps.require(
        min(gaps) >= 1 / 18 and max(gaps) <= 20,
        f"their gaps lie between k/18 and 20k: from {min(gaps):.2f}k to {max(gaps):.2f}k",
    )
    p, n = sp.symbols("p n")
    g = (sp.sqrt(5) - 1) / 2
    steps.equal((p - n * g) * (p + n / g), p**2 + p * n - n**2, "(p − ng)(p + n/g) = p² + pn − n²")
    steps.note("The rest are exponents of 2ᵏ.")
    near = F(1, 25)
    steps.less(sp.log(402, 2) / 400 + F(1, 100), near, "the near contexts are under 2^(k/25)")
    steps.less(F(1, 100) + near - F(1, 2) / 8, 0, "the chance that one of them is heavy vanishes")
    steps.less(near - F(1, 2), 0, "and if none is, so does their total mass")


@ROTATION.part(
    "order",
    "Step 1: the favoured order lies between T^(1/3) and T^(2/3).",
    evidence="numerical",
    covers="one path, at T = 1,000, 10,000 and 30,000",
    foil=foil("The favoured order stays below log₂ T, as for a noisy source.", ceiling=np.log2),
)
def order(steps: Steps, ceiling: Callable[[int], float] = lambda T: T ** (2 / 3)) -> None:
    for T in (1000, 10_000, 30_000):
        k, low, high = order_posterior(spin(GOLDEN, T)).order, T ** (1 / 3), ceiling(T)
        steps.require(low <= k <= high, f"T = {T:,}: it is {k}, in [{low:.0f}, {high:.0f}]")
