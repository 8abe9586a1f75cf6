"""Random claims: no point may break one that is proved, and a counterexample must break its claim.

The judge is mpmath at 120 digits, which shares no code with the prover. For a longer run, give
the number of seeds, or the first and the last:

    python tests/claims/test_soundness.py 10000
"""

import re
import sys
from collections import Counter
from fractions import Fraction
from random import Random

import mpmath
import pytest
import sympy as sp

from priceprob.claims import Steps
from priceprob.claims.expressions import Counterexample, Undecided
from priceprob.errors import InputError

KINDS = [
    ({"positive": True}, lambda v: v > 0),
    ({"positive": True}, lambda v: v > 0),
    ({"real": True}, lambda v: True),
    ({"nonnegative": True}, lambda v: v >= 0),
    ({"negative": True}, lambda v: v < 0),
    ({"integer": True}, lambda v: v % 1 == 0),
    ({"integer": True, "positive": True}, lambda v: v % 1 == 0 and v > 0),
    ({"integer": True, "nonnegative": True}, lambda v: v % 1 == 0 and v >= 0),
    ({"odd": True}, lambda v: v % 2 == 1),
]
HALF, OO = sp.Rational(1, 2), sp.oo
RANGES = [(0, 1), (0, 1), (1, OO), (-OO, 0), (-OO, OO), (-1, 1), (-OO, 2), (-3, OO), (HALF, 4)]
NUMBERS = [1, 1, 2, 3, -1, HALF, sp.Rational(7, 4)]
VALUES = [Fraction(k, 4) for k in range(-16, 17)] + [Fraction(k) for k in range(-8, 9)]
VALUES += [side * Fraction(2) ** k for k in (-20, -7, -3, 5) for side in (1, -1)]
VALUES += [1 + side * Fraction(1, 1024) for side in (1, -1)]
OPERATIONS = [
    *[lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b] * 2,
    lambda a, b: a / b,
    lambda a, b: a**2,
    lambda a, b: a**b,
    lambda a, b: sp.sqrt(a),
    lambda a, b: sp.log(a),
    lambda a, b: sp.exp(a),
    lambda a, b: abs(a),
    lambda a, b: sp.Max(a, b),
    lambda a, b: sp.Piecewise((a, a > b), (-b, True)),
]
# Each is true under some conditions, and so a prover that forgets one will be caught.
LAWS = [
    lambda a, b: (a, b),
    lambda a, b: (a, b),
    lambda a, b: (a, a + b),
    lambda a, b: (a, a * b),
    lambda a, b: (a, a**2),
    lambda a, b: (1 / a, 1 / (a - b)),
    lambda a, b: (sp.sqrt(a * b), (a + b) / 2),
    lambda a, b: (sp.sqrt(a**2 * b), a * sp.sqrt(b)),
    lambda a, b: (sp.log(a), a - 1),
    lambda a, b: (sp.log(a * b), sp.log(a) + sp.log(b)),
    lambda a, b: (a - b, a * sp.log(a / b)),
    lambda a, b: (1 + a + a**2 / 2, sp.exp(a)),
    lambda a, b: (1 + a * b, (1 + a) ** b),
    lambda a, b: (a**b, a * b + 1 - b),
    lambda a, b: (((1 + a ** (1 / b)) / 2) ** b, (1 + a) / 2),
    lambda a, b: ((a**2 - b**2) / (a - b), a + b),
]


def formula(rng, symbols, depth):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(symbols) if rng.random() < 0.75 else sp.S(rng.choice(NUMBERS))
    return rng.choice(OPERATIONS)(*(formula(rng, symbols, depth - 1) for _ in "ab"))


def draw(rng):
    """A step's name, its sides, its ranges, and each symbol's test of its assumptions."""
    kinds = {name: rng.choice(KINDS) for name in "xyz"[: rng.choice([1, 2, 2, 3])]}
    allows = {sp.Symbol(name, **kind[0]): kind[1] for name, kind in kinds.items()}
    x, *others = symbols = list(allows)
    where = {y: rng.choice(RANGES) for y in symbols if rng.random() < 0.5}
    if others and rng.random() < 0.2:
        where[others[0]] = rng.choice([(0, x), (x, OO), (x, 1), (-OO, 1 - x), (x**2, 4)])
    try:
        sides = rng.choice(LAWS)(*(formula(rng, symbols, rng.choice([0, 1, 2])) for _ in "ab"))
    except TypeError, ValueError:  # sympy refuses to compare what is not real
        return draw(rng)
    step = rng.choice(["at_most", "at_most", "less", "equal"])
    return step, sides[:: rng.choice([1, 1, 1, -1])], where, allows


def value(e, point):
    """The real value of `e`, a fraction as long as it can be one; or else `ArithmeticError`."""
    if e.is_Symbol or e.is_Rational:
        return point[e] if e.is_Symbol else Fraction(e.p, e.q)
    if e.is_Piecewise:
        return value(next(x for x, case in e.args if holds(case, point)), point)
    args = [value(x, point) for x in e.args]
    if not all(isinstance(x, Fraction) for x in args):
        args = [mpmath.mpmathify(x) for x in args]
    if isinstance(e, sp.Pow | sp.exp) and abs(args[-1]) > 10**5:
        raise OverflowError
    if e.is_Pow and args[1] % 1 == 0:
        return (args[0] if abs(args[1]) < 100 else mpmath.mpmathify(args[0])) ** int(args[1])
    if e.is_Add and not isinstance(args[0], Fraction) and abs(sum(args) / 1e-100) < abs(args[0]):
        return Fraction(0)  # the terms cancel, and what is left is rounding
    plain = {sp.Add: sum, sp.Mul: mpmath.fprod, sp.Max: max, sp.Min: min}
    if e.is_Mul and isinstance(args[0], Fraction):
        return Fraction(sp.prod(args))
    if e.func in plain or e.func is sp.Abs:
        return plain[e.func](args) if e.func in plain else abs(args[0])
    if e.func not in (sp.Pow, sp.exp, sp.log) and e not in (sp.E, sp.pi):
        raise ArithmeticError
    result = getattr(mpmath, "power" if e.is_Pow else e.func.__name__)(*args) if args else e.n(120)
    if not (isinstance(result := mpmath.mpmathify(result), mpmath.mpf) and mpmath.isfinite(result)):
        raise ArithmeticError
    return result


def order(left, right, point):
    """The sign of right − left. Values that agree to 100 digits are taken to tie."""
    left, right = value(left, point), value(right, point)
    if not (isinstance(left, Fraction) and isinstance(right, Fraction)):
        left, right = mpmath.mpmathify(left), mpmath.mpmathify(right)
        if mpmath.almosteq(left, right, rel_eps=1e-100, abs_eps=0):
            return 0
    return (left < right) - (left > right)


def holds(case, point):
    tests = case.atoms(sp.Rel)
    return case.xreplace({test: test.func(0, order(*test.args, point)) for test in tests})


def is_inside(point, where, allows):
    ends = [pair for x, (low, high) in where.items() for pair in ((low, x), (x, high))]
    finite = [map(sp.S, pair) for pair in ends if not sp.Tuple(*pair).has(OO, -OO)]
    return all(allows[x](point[x]) for x in point) and all(order(*p, point) > 0 for p in finite)


def breaks(step, sides, point):
    sign = order(*sides, point)
    if step == "less" and sign == 0:
        return sp.simplify((sides[1] - sides[0]).subs(point)) == 0
    return sign != 0 if step == "equal" else sign < 0


@mpmath.workdps(120)
def judge(seed):
    """The prover's answer to one random claim, which is asserted not to be wrong."""
    rng, steps = Random(seed), Steps(0)
    step, sides, where, allows = claim = draw(rng)
    try:
        getattr(steps, step)(*sides, "it holds", where)
    except Undecided, InputError:
        return "undecided"
    except Counterexample:
        shown = dict(re.findall(r"(\w) = (-?[\d/]+)", steps.lines[-1]))
        point = {x: Fraction(shown[x.name]) for x in allows if x.name in shown}
        assert is_inside(point, {x: where[x] for x in where if x in point}, allows), claim
        assert breaks(step, sides, point), claim
        return "refuted"
    points = ({x: rng.choice(VALUES) for x in allows} for _ in range(400))
    for point in (point for point in points if is_inside(point, where, allows)):
        try:
            assert not breaks(step, sides, point), (claim, point)
        except OverflowError:
            pass
        except ArithmeticError:
            assert step == "equal", ("a side has no value", claim, point)
    return "proved"


@pytest.mark.parametrize("first", [0, 40, 80])
def test_no_answer_is_wrong(first):
    answers = Counter(judge(seed) for seed in range(first, first + 40))
    assert answers["proved"] >= 4 and answers["refuted"] >= 4


if __name__ == "__main__":
    print(Counter(judge(seed) for seed in range(*map(int, sys.argv[1:]))))
