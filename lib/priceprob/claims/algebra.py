"""Proofs by rewriting: that an expression is zero, or that the signs of its factors decide."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, reduce

import sympy as sp

from priceprob.claims.expressions import MOST_TERMS, Ranges
from priceprob.claims.points import NoValue, Point


def span(x: sp.Expr, ranges: Ranges) -> tuple[sp.Expr, sp.Expr, bool]:
    """The bounds on x, by its range and its sign, and whether it can equal the lower one."""
    low, high = ranges.get(x, (-sp.oo, sp.oo))
    if x.is_negative and high.is_extended_positive:
        high = sp.S.Zero
    if x.is_positive and x.is_integer and low.is_extended_nonpositive:
        return sp.S.One, high, True
    if x.is_nonnegative and low.is_extended_negative:
        return sp.S.Zero, high, not x.is_positive
    return low, high, False


def unbounded(expression: sp.Expr, ranges: Ranges) -> sp.Expr:
    """`expression` in new symbols that need no ranges: c in (0, 1) becomes t/(1 + t), for t > 0."""
    for x in reversed(list(ranges)):
        low, high, closed = span(x, ranges)
        t = sp.Dummy(nonnegative=True) if closed else sp.Dummy(positive=True)
        if low == -sp.oo:
            value = sp.Dummy(real=True) if high == sp.oo else high - t
        else:
            value = low + t if high == sp.oo else (low + high * t) / (1 + t)
        expression = expression.subs(x, value)
    return expression


def cancels(expression: sp.Expr) -> bool:
    """Whether `expression` is zero once it is put over one denominator and multiplied out."""
    return bool(sp.expand(sp.together(expression).as_numer_denom()[0]) == 0)


def simplifies(expression: sp.Expr) -> bool:
    """Whether sympy simplifies `expression` to zero. A Piecewise is left to z3."""
    expression = expression.doit()
    if expression.has(sp.Piecewise):
        return False
    return bool(sp.simplify(expression.replace(sp.Pow, _split_power)) == 0)


def by_signs(expression: sp.Expr, ranges: Ranges, strictly: bool) -> bool:
    """Whether the signs of its factors show `expression` > 0, or ≥ 0 if not `strictly`.

    >>> x = sp.Symbol("x", positive=True)
    >>> by_signs(1 - x, {}, True), by_signs(1 - x, {x: (sp.S(0), sp.S(1))}, True)
    (False, True)
    """
    return signs(unbounded(expression, ranges)) <= ({1} if strictly else {0, 1})


@lru_cache(10_000)
def signs(e: sp.Expr) -> set[int]:
    """Which of −1, 0 and 1 the sign of `e` may be, wherever it is real.

    If its terms do not tell, it is factored, with each root and function taken as one symbol.
    """
    if not (found := _signs_by_parts(e)) >= {-1, 1}:
        return found
    parts = e.find(lambda x: isinstance(x, sp.Expr) and not _is_arithmetic(x))
    names = {part: sp.Dummy() for part in sp.ordered(parts)}
    ratio = sp.together(e.xreplace(names))
    if max(map(_terms, ratio.as_numer_denom())) > MOST_TERMS:
        return found
    return _signs_by_parts(sp.factor(ratio).xreplace({name: part for part, name in names.items()}))


def _signs_by_parts(e: sp.Expr) -> set[int]:
    if e.is_number:
        with suppress(NoValue):
            return {Point().sign(e)}
    if e.is_Mul:
        return reduce(lambda s, t: {i * j for i in s for j in t}, map(_signs_by_parts, e.args))
    if e.is_Add:
        terms = list(map(_signs_by_parts, e.args))
        found = set().union(*terms)
        zero = found >= {-1, 1} or all(0 in term for term in terms)
        return found | {0} if zero else found - {0}
    if e.is_Pow and e.exp.is_Integer:
        return {i ** abs(int(e.exp)) for i in _signs_by_parts(e.base) if i or e.exp > 0}
    if e.is_Pow and signs(e.base) == {1}:
        return {1}
    if isinstance(e, sp.log):
        return signs(e.args[0] - 1)
    known = {-1: e.is_nonnegative, 0: e.is_nonzero, 1: e.is_nonpositive}
    return {sign for sign, excluded in known.items() if not excluded}


def _is_arithmetic(e: sp.Expr) -> bool:
    return bool(e.is_Rational or e.is_Add or e.is_Mul or (e.is_Pow and e.exp.is_Integer))


def _terms(polynomial: sp.Expr) -> int:
    """The cost of multiplying it out: a bound on its terms, or the square of a degree."""
    if polynomial.is_Pow and polynomial.exp.is_Integer:
        power = abs(int(polynomial.exp))
        return max(power**2, math.comb(_terms(polynomial.base) + power - 1, power))
    if polynomial.is_Add or polynomial.is_Mul:
        return (sum if polynomial.is_Add else math.prod)(map(_terms, polynomial.args))
    return 1


def without_logs(expression: sp.Expr, ranges: Ranges) -> Iterator[sp.Expr]:
    """Expressions that are positive only if this one is, by the method of Gibbs' inequality.

    The logarithms that share a positive weight w are gathered as w·ln U, and that is at least
    w·k·(1 − U^(−1/k)) for any k > 0. The second bound has twice the k, and so is closer.

    >>> x = sp.Symbol("x", positive=True)
    >>> list(without_logs(x * sp.log(x), {}))
    [x*(1 - 1/x), 2*x*(1 - 1/sqrt(x))]
    """
    expression = unbounded(expression, ranges)
    logs = {log: sp.Dummy() for log in sp.ordered(expression.atoms(sp.log))}
    top, bottom = sp.together(expression.xreplace(logs)).as_numer_denom()
    back = {name: log for log, name in logs.items()}
    side, *others = signs(bottom.xreplace(back)) - {0} or {0}
    if others or _terms(top) > MOST_TERMS:
        return
    rest, gathered = sp.S.Zero, defaultdict(list)
    for term in sp.Add.make_args(sp.expand(side * top)):
        name = next((name for name in reversed(back) if term.has(name)), sp.S.One)
        times, weight = (term / name).xreplace(back).as_coeff_Mul()
        if name in back and -1 not in signs(weight) and not (term / name).has(name):
            gathered[weight].append((back[name].args[0], times))
        else:
            rest += term.xreplace(back)
    for root in (1, 2) if gathered else ():
        bound = rest
        for weight, powers in gathered.items():
            k = root * max(abs(times) for _, times in powers)
            bound += weight * k * (1 - sp.prod(sp.factor(u) ** (-n / k) for u, n in powers))
        yield bound


def log_ratios(expression: sp.Expr, ranges: Ranges) -> Iterator[sp.Expr]:
    """ln P − ln N for an expression P − N in which P, or N, is one term with unknown exponents."""
    for term in sp.Add.make_args(expression):
        side = -1 if term.could_extract_minus_sign() else 1
        ratio = sp.Mul.make_args(side * term), sp.Mul.make_args(side * (term - expression))
        top, bottom = ([factor.as_base_exp() for factor in factors] for factors in ratio)
        if not all(power.is_Rational for _, power in top) and all(
            by_signs(base, ranges, True) for base, _ in top + bottom
        ):
            logs = [sum(power * sp.log(base) for base, power in part) for part in (top, bottom)]
            yield side * (logs[0] - logs[1])


def power_mean(base: sp.Expr, gamma: sp.Expr, ranges: Ranges) -> dict[sp.Expr, sp.Expr]:
    """The weight c of each x, if `base` is a sum of terms c·x^(1/γ) with c, x, γ > 0; or {}."""
    weights: dict[sp.Expr, sp.Expr] = {}
    for term in sp.Add.make_args(sp.expand_mul(base, deep=False)):
        c, x = sp.S.One, sp.S.One
        for factor in sp.Mul.make_args(term):
            b, power = factor.as_base_exp()
            whole = sp.cancel(power * gamma)
            if whole.is_Integer and not power.is_integer:
                x *= b**whole
            else:
                c *= factor
        weights[x] = weights.get(x, 0) + c
    positive = (by_signs(e, ranges, True) for e in (gamma, *weights, *weights.values()))
    return weights if set(weights) != {1} and all(positive) else {}


def _split_power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """Take common positive factors out of a power: (ax + ay)^γ becomes a^γ·(x + y)^γ."""
    return sp.expand_power_base(sp.together(sp.expand(base)) ** exponent)
