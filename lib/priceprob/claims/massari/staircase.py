"""The staircase economy, in which a trader knows the truth and SNNL still falls behind Bayes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import sympy as sp

from priceprob.claims import Claim, Steps, foil
from priceprob.claims.massari import economies
from priceprob.claims.massari.assumptions import Economy, Polyline
from priceprob.claims.massari.economies import HALF, THIRD, A, B, coin
from priceprob.market import exact
from priceprob.market.beliefs import Path
from priceprob.market.exact import Number, Numbers

THREE_TRADERS = Claim(
    "ours.three-traders",
    "Knowing the truth is not enough",
    "In some economy with three traders and two states that meets A0–A5, one trader knows the "
    "truth, and yet ln(BMA/SNNL) tends to +∞ with probability above 1/2.",
    depends=("massari.lemma-2",),
)

ByStage = Callable[[Number], Number]
"""A quantity that depends on the stage k, which may be a symbol."""

Node = tuple[int, int]
"""A stage k ≥ 1, and a place j in it, from −2ᵏ to 2ᵏ."""

SMALL = sp.Rational(1, 15)  # above every wobble
K = sp.Symbol("k", integer=True, positive=True)
COINS = (HALF, THIRD, 2 * THIRD)
"""What each trader gives to state a, for ever, once the path has left the staircase."""


@dataclass(frozen=True)
class Allocation:
    """The shares at a node, and each trader's f = 1/u′ there. The first f is called z."""

    shares: Numbers
    f: Numbers

    def ratio(self, trader: int) -> Number:
        """L, the trader's weighted likelihood over the truth's."""
        return self.f[trader] / self.f[0]


def allocation(y: Number, w: Number, d: Number, size: Number, base: Number) -> Allocation:
    """The proof's formulas, at the place y = j/2ᵏ of a stage with size 8⁻ᵏ and base zₖ."""
    z = base * (1 + d * w)
    f = [z, size * (2 + y) * z, size * (2 - y) * z]
    first, second = 1 - size * base * (4 - d * w), size * base * (2 + y - d * w * (3 - y))
    return Allocation([first, second, f[2]], f)


def wobble(k: Number) -> Number:
    """d, the fraction by which z jumps up and down in stage k."""
    return HALF**k / 8


def leaving(k: Number) -> Number:
    """The true chance that a path leaves the staircase at an end of stage k."""
    return HALF ** (k + 1)


@cache
def at(node: Node, d: ByStage = wobble) -> Allocation:
    k, j = node
    base = sp.prod(1 + 2 * d(earlier) for earlier in range(1, k))
    return allocation(sp.Rational(j, 2**k), int(j % 4 >= 2), d(k), sp.Rational(1, 8**k), base)


def stage(k: int) -> list[Node]:
    return [(k, j) for j in range(-(2**k), 2**k + 1)]


def move(node: Node, state: int) -> Node | None:
    """Where a state leads. From the end of a stage, b leaves the staircase."""
    k, j = node
    if abs(j) < 2**k:
        return k, j + 1 if state == A else j - 1
    return (k + 1, 0) if state == A else None


@cache
def locate(history: Path) -> Node | None:
    if not history:
        return 1, 0
    before = locate(history[:-1])
    return move(before, history[-1]) if before else None


def route(node: Node) -> Path:
    """A shortest history that leads to `node`."""
    k, j = node
    return (A,) * sum(2**earlier + 1 for earlier in range(1, k)) + (A if j > 0 else B,) * abs(j)


@cache
def forecast(leave: ByStage, trader: int, history: Path) -> Numbers:
    """A move's true probability, times the factor by which it is to change the trader's L."""
    node = locate(history)
    if node is None:
        return [COINS[trader], 1 - COINS[trader]]
    k, j = node
    truth = HALF if abs(j) < 2**k else 1 - leave(k)
    chance = truth * at(move(node, A)).ratio(trader) / at(node).ratio(trader)
    return [chance, 1 - chance]


def economy(stages: int, d: ByStage = wobble, leave: ByStage = leaving) -> Economy:
    """The economy, with the corners of its utilities for the first `stages` stages."""

    def corners(trader: int, nodes: list[Node]) -> list[tuple[Number, Number]]:
        return [(at(node, d).shares[trader], at(node, d).f[trader]) for node in nodes]

    ks = range(1, stages + 1)
    first = corners(0, [(k, j) for k in ks for j in (0, 2)])
    second = corners(1, [node for k in reversed(ks) for node in stage(k)])
    return Economy(
        beliefs=[partial(forecast, leave, trader) for trader in range(3)],
        utilities=[
            Polyline([(0, 0), *first, (1, at((stages + 1, 0), d).f[0])]),
            Polyline([(0, 0), *second, (1, 1)]),
            lambda c: c,
        ],
        shares=at((1, 0), d).shares,
        histories=[*(route(node) for k in ks for node in stage(k)), (*route((1, 2)), B)],
    )


@THREE_TRADERS.part(
    "drift",
    "Each step of a stage costs SNNL a little on average, and the costs have an infinite sum.",
    proof="proof-three-traders",
    covers="sympy checks the proof's estimates of what the market loses",
    foil=foil("Each stage costs as much if the wobble is 4⁻ᵏ/8.", d=lambda k: HALF ** (2 * k) / 8),
)
def drift(steps: Steps, d: ByStage = wobble, leave: ByStage = leaving) -> None:
    jump, base = sp.symbols("d z", positive=True)
    steps.note("A fair coin leads to two nodes, with z and z·(1 + d). Prices are as 1/z.")
    prices = [HALF / allocation(0, w, jump, 1, base).f[0] for w in (0, 1)]
    snnl = exact.snnl_next(economies.one_period(prices), (), 2)
    steps.equal(snnl, coin(1 + jump), "SNNL forecasts (1 + d)/(2 + d) and 1/(2 + d)")
    cost, least = sp.log(sp.factor(HALF / snnl[A] * HALF / snnl[B])) / 2, jump**2 / 9
    steps.at_most(least, cost, "so ln(P/SNNL) has mean d²/9 or more", {jump: (0, SMALL)})
    steps.at_most(sp.log(1 + jump) / 2, jump / 2, "and standard deviation ½·ln(1 + d) ≤ d/2")
    steps.note("At least half the time a stage lasts N²/2 steps, where N = 2ᵏ.")
    total = sp.powsimp((2**K) ** 2 / 2 * least.subs(jump, d(K)))
    steps.at_most(sp.Rational(1, 1152), total, f"with d = {d(K)} those cost 1/1152 or more")
    steps.less(0, d(K), "each wobble is positive")
    steps.at_most(8 * d(K) * 2**K, 1, "and the places are 8d or more apart, as the utilities need")
    lost = sp.summation(leave(K), (K, 1, sp.oo))
    steps.require(lost <= HALF, f"the chances of leaving sum to {lost}, which is at most 1/2")


@THREE_TRADERS.part(
    "nodes",
    "At every node the market clears, and the nodes lie on the graphs of rising functions.",
    evidence="symbolic",
    covers="every stage whose places are 8d or more apart, and every place in it",
    foil=foil("The graphs rise if the places are only 2d apart, and not 8d.", spacing=2),
)
def nodes(steps: Steps, spacing: int = 8) -> None:
    (d, e, size, base), y = sp.symbols("d e h z", positive=True), sp.Symbol("y", real=True)
    ranges = {y: (-1, 1), d: (0, SMALL), e: (0, SMALL)}

    def corners(trader: int, place: Number, later: bool = False) -> list[list[Number]]:
        this, following = (d, size, base), (e, size / 8, base * (1 + 2 * d))
        both = [allocation(place, w, *(following if later else this)) for w in (0, 1)]
        return [[found.shares[trader], found.f[trader]] for found in both]

    def rise(lows: list, highs: list, text: str) -> None:
        low, high = zip(*product(lows, highs), strict=True)
        steps.less(low, high, text, ranges)

    totals = [sum(allocation(y, w, d, size, base).shares) for w in (0, 1)]
    steps.equal(totals, 1, "the three shares sum to 1")
    rise(corners(0, y)[:1], corners(0, y)[1:], "trader 1's share and f both rise with w")
    rise(corners(0, y), corners(0, y, later=True), "and rise again to the next stage")
    rise(corners(1, y - spacing * d), corners(1, y), "trader 2's both rise from place to place")
    rise(corners(1, 1, later=True), corners(1, -1), "and the next stage lies below all of this one")
