"""Values for the unknowns, and an expression's value there: a fraction, or else an interval."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import count, cycle, islice, repeat
from operator import add, mul, sub
from random import Random
from typing import Any

import sympy as sp
from mpmath import mpf, nstr
from mpmath.ctx_iv import MPIntervalContext
from sympy.core.assumptions import check_assumptions
from sympy.core.function import AppliedUndef

from priceprob.claims.expressions import SERIES, UNKNOWNS, Ranges, outermost

type Value = Any
"""A `Fraction`, or an interval of mpmath's that is sure to contain the value."""
type Values = Mapping[sp.Expr, Fraction]

INTERVALS = MPIntervalContext()
INTERVALS.dps = 100
WHOLE = [Fraction(n) for n in (2, 3, 5, 10, 100)]
SIZES = [*(s for n in WHOLE for s in (n, 1 / n)), Fraction(1)]
SIZES += [Fraction(0), *(-size for size in SIZES)]
LARGEST = 10**5
"""Of an exponent, or the argument of a special function. Larger ones take too long."""
_meets_assumptions = lru_cache(10_000)(check_assumptions)


class NoValue(Exception):
    """An expression is not a real number at this point, or intervals cannot show that it is."""


class Undefined(NoValue):
    """An expression is sure to have no real value at this point."""


class Point:
    """A value for each unknown that meets its assumptions and range. Call it on an expression.

    An unknown takes the value that is `given`, or else one made from the next of `sizes` that fits.

    >>> x = sp.Symbol("x", positive=True)
    >>> Point({x: (sp.S(0), sp.S(1))}, [Fraction(2)])(x**2)
    Fraction(4, 9)
    """

    def __init__(
        self, ranges: Ranges | None = None, sizes: Iterable = (), given: Values | None = None
    ) -> None:
        self.ranges, self.sizes, self.given = ranges or {}, iter(sizes), given or {}
        self.unknowns: dict[sp.Expr, Fraction] = {}
        self._values: dict[sp.Basic, Value] = {}
        for x in self.ranges:
            self(x)

    def __call__(self, expression: sp.Basic) -> Value:
        if expression not in self._values:
            self._values[expression] = self._evaluate(expression)
        return self._values[expression]

    def sign(self, expression: sp.Expr, less: sp.Expr = sp.S.Zero) -> int:
        """The sign of `expression` − `less`: −1, 0 or 1. An interval around 0 does not tell."""
        value = sub(*_alike([self(expression), self(less)]))
        if value > 0 or value < 0 or value == 0:
            return bool(value > 0) - bool(value < 0)
        raise NoValue

    def has_value(self, expression: sp.Expr) -> bool | None:
        """Whether `expression` is a real number here, or None if intervals cannot tell."""
        try:
            return self(expression) is not None
        except NoValue as why:
            return False if isinstance(why, Undefined) else None

    def _evaluate(self, e: Any) -> Value:
        match e:
            case sp.Rational():
                return Fraction(e.p, e.q)
            case _ if isinstance(e, UNKNOWNS):
                return self._unknown(e)
            case sp.Derivative(expr=AppliedUndef() as f) if set(e.variables) <= set(f.args):
                places = sorted(map(f.args.index, e.variables))
                return self(sp.Function(f"∂{places}{f.name}")(*f.args))
            case sp.Add() | sp.Mul():
                return reduce(add if e.is_Add else mul, _alike([self(x) for x in e.args]))
            case sp.Pow() | sp.exp():
                return self._power(e.base, e.exp)
            case sp.log():
                if self.sign(e.args[0]) <= 0:
                    raise Undefined
                return INTERVALS.log(interval(self(e.args[0])))
            case sp.sin() | sp.cos() if abs(self(e.args[0])) < LARGEST:
                return getattr(INTERVALS, e.func.__name__)(interval(self(e.args[0])))
            case sp.Abs():
                return abs(self(e.args[0]))
            case sp.Max() | sp.Min():
                side = 1 if isinstance(e, sp.Max) else -1
                return self(reduce(lambda x, y: x if self.sign(x, y) == side else y, e.args))
            case sp.Piecewise():
                return self(next((x for x, case in e.args if self._holds(case)), sp.nan))
            case _ if isinstance(e, SERIES):
                term, index, *ends = outermost(e)
                first, last = (self._rational(end) for end in ends)
                if not (first.is_Integer and last.is_Integer and first <= last + 1):
                    raise Undefined
                if last - first <= 200:
                    terms = [self(term.subs(index, i)) for i in range(first, last + 1)]
                    join, start = (add, 0) if isinstance(e, sp.Sum) else (mul, 1)
                    return reduce(join, _alike([Fraction(start), *terms]))
            case sp.Function() | sp.NumberSymbol():
                return self._special(e.func(*(self._rational(x) for x in e.args)), e.func)
        raise NoValue

    def _power(self, base: sp.Expr, power: sp.Expr) -> Value:
        b, p = self(base), self(power)
        whole = isinstance(p, Fraction) and p.denominator == 1
        if not abs(p) < LARGEST:
            raise NoValue
        if whole and (p >= 0 or self.sign(base)):
            short = isinstance(b, Fraction) and abs(p) * _bits(b) < LARGEST
            return (b if short else interval(b)) ** int(p)
        if self.sign(base) > 0:
            return INTERVALS.exp(interval(p) * INTERVALS.log(interval(b)))
        if b == 0 and p > 0:
            return Fraction(0)
        raise Undefined if b == 0 or isinstance(p, Fraction) else NoValue

    def _special(self, number: Any, function: Any) -> Value:
        """A function at rational arguments: sympy's formula, or 100 digits of which we trust 50."""
        if not isinstance(number, function):
            return self(number)
        digits = number.evalf(100)
        if not digits.is_Float:
            raise NoValue
        middle = interval(self(sp.Rational(digits)))
        return middle + (1 + abs(middle)) * INTERVALS.mpf([-1e-50, 1e-50])

    def _rational(self, expression: sp.Basic) -> sp.Rational:
        value = self(expression)
        if isinstance(value, Fraction) and abs(value) < LARGEST:
            return sp.Rational(value)
        raise NoValue

    def _holds(self, case: sp.Basic) -> bool:
        tests = case.atoms(sp.Rel)
        truth = case.xreplace({test: test.func(self.sign(*test.args), 0) for test in tests})
        if truth not in (sp.true, sp.false):
            raise NoValue
        return bool(truth)

    def _unknown(self, x: sp.Expr) -> Fraction:
        """Draw a value. An unknown function, or an indexed one, has one value for one argument."""
        function, arguments = _application(x)
        for argument in arguments:
            self(argument)
        drawn = (self._placed(x, size) for size in islice(self.sizes, len(SIZES)))
        values = [self.given[x]] if x in self.given else drawn
        for other, value in list(self.unknowns.items()) if arguments else ():
            like, others = _application(other)
            if function == like and not any(map(self.sign, arguments, others, strict=True)):
                values = [value]
        low, high = self.ranges.get(x, (-sp.oo, sp.oo))
        for value in values:
            number = sp.Rational(value)
            above = low == -sp.oo or self.sign(number, low) > 0
            below = high == sp.oo or self.sign(number, high) < 0
            if above and below and _meets_assumptions(number, x):
                return self.unknowns.setdefault(x, value)
        raise NoValue

    def _placed(self, x: sp.Expr, size: Fraction) -> Fraction:
        """The value in x's range that a size stands for."""
        ends = self.ranges.get(x, (-sp.oo, sp.oo))
        low, high = (None if end.is_infinite else nearby(self(end)) for end in ends)
        if low is not None and high is not None:
            size = (low + high * abs(size)) / (1 + abs(size))
        elif low is not None:
            size = low + abs(size)
        elif high is not None:
            size = high - abs(size)
        return Fraction(round(size)) if x.is_integer else size


def points(ranges: Ranges, tries: int, given: Values | None = None) -> Iterator[Point]:
    """Points in the ranges: with all sizes different, then all alike, and then at random."""
    rng = Random(0)
    orders = [cycle(SIZES), *(repeat(Fraction(size)) for size in (1, 2, 0.5, 0, -1))]
    orders.append(Fraction(1, n) for n in count(7, 2))
    orders += repeat((rng.choice(SIZES) for _ in count()), tries)
    for sizes in orders[:tries]:
        with suppress(NoValue):
            yield Point(ranges, sizes, given)


def interval(value: Value) -> Value:
    """An interval that contains `value`."""
    if isinstance(value, Fraction):
        return INTERVALS.mpf(value.numerator) / value.denominator
    return value


def nearby(value: Value) -> Fraction:
    """`value` itself if it is a fraction, or else the middle of its interval, to 12 digits."""
    if isinstance(value, Fraction):
        return value
    if not abs(value) < 1e300:
        raise NoValue
    return Fraction(f"{float(value.mid):.12g}")


def bounds(constant: sp.Expr) -> tuple[sp.Rational, sp.Rational]:
    """Two short fractions between which `constant` lies. One with an unknown has `NoValue`."""
    value = interval(Point()(constant))
    middle = nearby(value)
    slack = abs(middle) / 10**10
    if not interval(middle - slack) <= value <= interval(middle + slack):
        raise NoValue
    return sp.Rational(middle - slack), sp.Rational(middle + slack)


def brief(value: Value) -> str:
    """A short fraction as it is, and any other value to six digits."""
    if isinstance(value, Fraction) and _bits(value) < 32:
        return str(value)
    return nstr(mpf(interval(value).mid), 6)


def _bits(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _alike(values: list[Value]) -> list[Value]:
    """All as fractions, or else all as intervals."""
    exact = all(isinstance(value, Fraction) for value in values)
    return values if exact else [interval(value) for value in values]


def _application(x: sp.Expr) -> tuple[Any, tuple[sp.Expr, ...]]:
    """The unknown function of which `x` is a value, and its arguments. A symbol has none."""
    if isinstance(x, sp.Indexed):
        return (x.base, x.rank), x.indices
    return (x.func, len(x.args)), x.args
