"""A step proves what is true, shows values for what is false, and never passes by luck."""

import runpy
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from sympy import Abs, Integral, Limit, Max, Min, Piecewise, Product, Sum, exp, log, oo, sqrt

from priceprob.claims import Steps
from priceprob.claims.expressions import Refuted, Undecided
from priceprob.errors import InputError

outcome = runpy.run_path(str(Path(__file__).with_name("inequalities.py")))["outcome"]

x, y = sp.symbols("x y", positive=True)
r, s = sp.symbols("r s", real=True)
u = sp.Symbol("u", nonnegative=True)
z = sp.Symbol("z")
i, k = sp.symbols("i k", integer=True)
n = sp.Symbol("n", integer=True, positive=True)
even, prime = sp.Symbol("e", even=True, positive=True), sp.Symbol("p", prime=True)
a, w = sp.IndexedBase("a", real=True), sp.IndexedBase("w", positive=True)
f = sp.Function("f", real=True)
HALF, TINY = sp.Rational(1, 2), sp.Rational(1, 10**40)
ZERO, NOUGHT = (x + 1) ** 2 - x**2 - 2 * x - 1, (x - 1) ** 2 - x**2 + 2 * x - 1
HEPTAGON = sp.cos(sp.pi / 7) - sp.cos(2 * sp.pi / 7) + sp.cos(3 * sp.pi / 7)  # it is 1/2
UNIT = {x: (0, 1)}


TRUE = [
    ("at_most", sqrt(x * y), (x + y) / 2),
    ("at_most", log(x), x - 1),
    ("less", log(x), x - 1, {x: (1, oo)}),
    ("at_most", 1 + r, exp(r)),
    ("at_most", 2 * r, r**2 + 1),
    ("at_most", x**2, x, UNIT),
    ("at_most", z**2, z, {z: (0, 1)}),
    ("less", 1 / (1 + exp(-r)), HALF, {r: (-oo, 0)}),
    ("less", 0, x, {x: (-1, 1)}),
    ("at_most", x * y, sp.Rational(1, 4), {y: (0, 1 - x), x: (0, 1)}),
    ("at_most", 1, n),
    ("at_most", k, k**2),
    ("at_most", 3 * k, k**2 + 2),
    ("at_most", n + 1, 2**n),
    ("at_most", ((1 + x ** (1 / y)) / 2) ** -y, 2 / (1 + x), {y: (0, 1)}),
    ("at_most", x**100 * log(1 + x), (x + y) ** 100 * log(1 + x)),
    ("at_most", Abs(r + s), Abs(r) + Abs(s)),
    ("at_most", Min(r, s), (r + s) / 2),
    ("less", sp.ceiling(r), r + 1),
    ("at_most", 0, Piecewise((r, r > 0), (r**2, True))),
    ("at_most", 2 * a[1] * f(x), a[1] ** 2 + f(x) ** 2),
    ("less", 0, Sum(w[i], (i, 1, n))),
    ("less", Sum(HALF**i, (i, 1, n)), 1),
    ("less", 1, 1 + exp(-1000)),
    ("at_most", log(6), log(2) + log(3)),
    ("at_most", [Fraction(1, 3), 2], np.array([1, 2])),
    ("equal", Sum(a[i], (i, 1, 3)), a[1] + a[2] + a[3]),
    ("equal", Product(w[i], (i, 1, 2)), w[1] * w[2]),
    ("equal", Sum(i, (i, 1, n)), n * (n + 1) / 2),
    ("equal", Sum(x**i, (i, 0, n - 1)), (x**n - 1) / (x - 1), {x: (1, oo)}),
    ("equal", Sum(HALF**i, (i, 1, oo)), 1),
    ("equal", Integral(exp(-r), (r, 0, oo)), 1),
    ("equal", Limit(sp.sin(r) / r, r, 0), 1),
    ("equal", Limit((1 + 1 / x) ** x, x, oo), sp.E),
    ("equal", Max(r, s), (r + s + Abs(r - s)) / 2),
    ("equal", (x**2 - 1) / (x - 1), x + 1, UNIT),
    ("equal", log(x * (1 - x)), log(x) + log(1 - x), UNIT),
    ("equal", (z + 1) ** 2, z**2 + 2 * z + 1),
    ("equal", (f(r) ** 2).diff(r) / f(r).diff(r) + 1, 2 * f(r) + 1),
    ("equal", f((x + 1) ** 2), f(x**2 + 2 * x + 1)),
    ("equal", sp.Derivative(x**2, x), 2 * x),
    ("equal", Limit(x * log(x), x, 0), 0),
    ("less", 0, sp.gamma(x)),
    ("equal", sp.cosh(r) ** 2 - sp.sinh(r) ** 2, 1),
    ("equal", sp.Matrix([[1, x]]) * 2, [[2, 2 * x]]),
]
FALSE = [
    ("at_most", x**2, x),
    ("at_most", x, x**2, UNIT),
    ("at_most", n**2, 3 * n),
    ("at_most", [1, 3], 2),
    ("less", log(x), x - 1),
    ("less", 0, u),
    ("less", 0, u**x),
    ("equal", f(x, y).diff(x), f(x, y).diff(y)),
    ("less", 0, u, {u: (-1, 1)}),
    ("less", k, k**2),
    ("less", 2 * sqrt(2 * x * y), 2 * x + y),
    ("less", log(6), log(2) + log(3)),
    ("less", 1 / (1 + exp(-r)), sp.Rational(1, 100), {r: (-oo, 0)}),
    ("at_most", r, 5, {r: (-oo, oo)}),
    ("at_most", TINY, (x - 17) ** 2),
    ("at_most", 1 + TINY, 1),
    ("at_most", log(x), x - 1 - TINY),
    ("at_most", n, 10**6),
    ("at_most", 0, (-1) ** n),
    ("at_most", y, x**2, {x: (0, 1), y: (0, x)}),
    ("at_most", Max(r, s), Abs(r)),
    ("at_most", 0, Piecewise((-1, sp.Eq(r, 7)), (r**2, True))),
    ("at_most", f(x), f(x + 1)),
    ("less", 0, (f(x) - f(y)) ** 2),
    ("equal", x, sp.Rational(1, 7)),
    ("equal", x, x + TINY),
    ("equal", sqrt(r**2), r),
    ("equal", sqrt(z**2), z),
    ("equal", Min(x, 1000), x),
    ("equal", Piecewise((0, sp.Eq(x, 7)), (x, True)), x),
    ("equal", Sum(a[i], (i, 1, n)), n * a[1]),
    ("equal", Sum(a[i], (i, 1, 3)), 3 * a[i]),
    ("equal", sp.floor(x / 1000), 0, {x: (0, 2000)}),
]
NOT_PROVED = [
    ("equal", ZERO / NOUGHT, 7),
    ("equal", ZERO / NOUGHT, ZERO / NOUGHT),
    ("equal", (x**2 - 1) / (x - 1), x + 1),
    ("equal", (HEPTAGON - HALF) * (1 / (2 * HEPTAGON - 1)), HALF),
    ("equal", log(r**2), 2 * log(r)),
    ("equal", Limit(Abs(r) / r, r, 0), 1),
    ("equal", Limit(Piecewise((0, r < 0), (1, True)), r, 0), 1),
    ("equal", Limit(Piecewise((1, sp.Eq(r, 0)), (0, True)), r, 0), 1),
    ("at_most", 0, sp.beta(r, s) ** 2),
    ("equal", Limit(sp.sin(1 / r), r, 0), 0),
    ("equal", Limit((r * x + 1) / (r * x + 2), x, oo), 1),
    ("equal", Sum(1 / n, (n, 1, oo)), Sum(1 / n, (n, 1, oo)) + 1),
    ("less", Sum(1 / n, (n, 1, oo)), Sum(1 / n, (n, 1, oo)) + 1),
    ("less", Sum(x**i, (i, 0, oo)), Sum(x**i, (i, 0, oo)) + 1),
    ("less", Sum((-1) ** n, (n, 1, oo)), Sum((-1) ** n, (n, 1, oo)) + 1),
    ("less", Integral(1 / r**2, (r, -1, 1)), 0),
    ("less", Sum(i, (i, 5, 2)), 0),
    ("equal", Sum(i, (i, 1, k)), k * (k + 1) / 2),
    ("at_most", 0, Sum(1 / (i - 50) ** 2, (i, 1, n))),
    ("equal", sp.nan, sp.nan),
    ("equal", oo, oo),
    ("less", oo, oo),
    ("less", 0, 1 / (x - 17) ** 2),
    ("less", 0, 1 / r**2),
    ("at_most", 0, 1 / u),
    ("at_most", 0, sqrt(17 - x)),
    ("at_most", log(r), log(r) + 1),
    ("at_most", -1, u * log(u)),
    ("at_most", 0, r ** sp.Rational(2, 3)),
    ("at_most", 0, sp.tan(r) ** 2),
    ("at_most", 0, sp.gamma(r) ** 2),
    ("at_most", 0, z**2),
    ("at_most", 0, sp.Symbol("v", extended_positive=True) ** -1),
    ("less", sp.I, sp.I + 1),
    ("at_most", 0, Piecewise((1, r > 0))),
    ("at_most", 1, u**x, {x: (0, TINY)}),
    ("at_most", 1, 0, {x: (-2, -1)}),
    ("at_most", 0, 1, {x: (-2, -1)}),
    ("less", n, 0, {n: (0, 1)}),
    ("less", y, y + 1, {x: (1, 2), y: (x, 1)}),
]
NOT_REFUTED = [
    ("equal", Sum(x**i, (i, 0, n - 1)), (x**n - 1) / (x - 1)),
    ("equal", HEPTAGON, HALF),
    ("at_most", HEPTAGON, HALF),
    ("equal", exp(x) ** 100 * (1 + exp(-x)) ** 100, (exp(x) + 1) ** 100),
    ("at_most", 2, even),
    ("at_most", 1, (prime - 4) ** 2),
    (
        "at_most",
        0,
        (x - y) ** 2 * 10**50 - (f(x) - f(y)) ** 2 * Piecewise((1, sp.Eq(x, y)), (0, True)),
    ),
    ("equal", (a[n] - a[1]) * Piecewise((1, n < 2), (0, True)), 0),
    ("at_most", a[n], 1, {a[1]: (0, 1), n: (0, 2)}),
    ("at_most", x**x**x**x, x**x**x**x + sp.erf(x)),
]


@pytest.mark.parametrize("case", TRUE, ids=str)
def test_what_is_true_is_proved(case):
    assert outcome(*case) == ("proved", "✓ it holds")


@pytest.mark.parametrize("case", FALSE, ids=str)
def test_what_is_false_is_refuted(case):
    assert outcome(*case)[0] == "refuted"


@pytest.mark.parametrize("case", NOT_PROVED, ids=str)
def test_what_lacks_a_value_or_a_range_is_not_proved(case):
    assert outcome(*case)[0] != "proved"


@pytest.mark.parametrize("case", NOT_REFUTED, ids=str)
def test_what_is_true_is_not_refuted(case):
    assert outcome(*case)[0] != "refuted"


@pytest.mark.parametrize(
    ("case", "said"),
    [
        (("at_most", x**2, x), "It fails: at x = 2 the left side is 4 and the right side is 2"),
        (("less", log(x), x - 1), "It fails: at x = 1 "),
        (("equal", exp(x), exp(x) + TINY), "but right − left is 1.0e-40"),
        (("less", 0, 1 / r**2), "Not decided: a side has a value only if r ≠ 0"),
        (("at_most", 0, z**2), "z is not known to be real"),
        (("equal", (x**2 - 1) / (x - 1), x + 1), "at x = 1 the left side has no value"),
    ],
)
def test_a_step_that_fails_says_why(case, said):
    assert said in outcome(*case)[1]


@pytest.mark.parametrize(
    ("step", "arguments", "said"),
    [
        ("equal", (x + 0.5, x, ""), "floating-point"),
        ("less", (x, 1, "", {x: (0, 0.5)}), "floating-point"),
        ("equal", (True, True, ""), "numbers or formulas"),
        ("equal", (x > 1, x > 1, ""), "numbers or formulas"),
        ("equal", ([], [], ""), "nothing to compare"),
        ("equal", ([1], [1, 1], ""), "different shapes"),
        ("close", ([], 5, ""), "nothing to compare"),
        ("less", (x, 0, "", {x: (1, 1)}), "is empty"),
        ("less", (x, 0, "", {x: (2, 1)}), "is empty"),
        ("less", (x, 1, "", {x: 1}), "takes symbol"),
        ("less", (x, 1, "", {"x": (0, 1)}), "takes symbol"),
        ("less", (a[1], 1, "", {a[i]: (0, 1)}), "takes symbol"),
        ("less", (x, 1, "", {sp.Symbol("x"): (0, 1)}), "two symbols are called x"),
        ("less", (x, y, "", {x: (0, y), y: (x, 1)}), "in a circle"),
        *(
            ("require", (truthy, ""), "True or False")
            for truthy in ([False], iter([False]), "no", 0.1, 2, x, r > 0, np.array([True]), all)
        ),
    ],
)
def test_a_slip_is_named(step, arguments, said):
    with pytest.raises(InputError, match=said):
        getattr(Steps(0), step)(*arguments)


def test_what_sympy_does_not_know_refutes_nothing():
    with pytest.raises(Undecided):
        Steps(0).require((x - 1).is_positive, "unknown")


def test_nothing_is_close_to_nan():
    with pytest.raises(Refuted):
        Steps(0).close([1, np.nan], 1, "not a number")


def test_a_misprint_must_be_shown_to_differ():
    steps = Steps(0)
    with pytest.raises((Undecided, Refuted)):
        steps.beside("the sum", HEPTAGON, HALF, misprint=True)
    with pytest.raises(Refuted):
        steps.beside("the forecast", sp.Rational(5, 9), "5/9", misprint=True)
    assert "the two are equal" in steps.lines[-1] and steps.verdict == "holds"
    steps.beside("the forecast", sp.Rational(5, 9), "2/3", misprint=True)
    assert steps.verdict == "misprinted"


def test_an_empty_block_asserts_nothing():
    steps = Steps(0)
    with pytest.raises(Undecided), steps.contradiction():
        steps.note("only said")
    assert steps.verdict == "holds"


def test_z3_is_loaded_only_when_a_step_needs_it():
    code = """if True:
        import sys, sympy as sp
        from priceprob.claims import Steps, verify
        verify("massari.lemma-1")
        x = sp.Symbol("x", positive=True)
        Steps(0).less(x**2, x, "by signs", {x: (0, 1)})
        print("z3" in sys.modules)
        Steps(0).less(x, x**2 + 1, "by z3")
        print("z3" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\nTrue\n"
