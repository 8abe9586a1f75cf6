"""An inequality as a problem for z3, which decides those between ratios of polynomials.

Whatever z3 lacks becomes a new unknown, with facts that are true of it. So a proof is sound, but
z3's counterexample is only a suggestion. Each expression must have a value throughout the ranges.
"""

import operator
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce
from typing import Any

import sympy as sp
import z3

from priceprob.claims.algebra import by_signs, power_mean, signs
from priceprob.claims.expressions import Ranges, Undecided
from priceprob.claims.points import NoValue, bounds

type Term = Any
"""A real number or a truth value, as z3 writes it."""

WORK = 1_000_000
"""z3's own count of work, so that the answer does not depend on the machine's speed."""
SECONDS = 3
"""z3 does not count its arithmetic on long numbers as work, so time must stop it as well."""
DEGREE = 60

OPERATIONS = {sp.Add: z3.Sum, sp.Mul: z3.Product, sp.Abs: z3.Abs, sp.And: z3.And, sp.Or: z3.Or}
OPERATIONS |= {sp.Lt: operator.lt, sp.Le: operator.le, sp.Eq: operator.eq}
OPERATIONS |= {sp.Gt: operator.gt, sp.Ge: operator.ge, sp.Ne: operator.ne}


class Problem:
    """The search for values in the ranges at which `goal` > 0, or ≥ 0, fails.

    With `means`, a power of a sum is known only as a power mean, which spares z3 its roots.
    """

    def __init__(self, goal: sp.Expr, ranges: Ranges, strictly: bool, means: bool) -> None:
        self.ranges, self.means = ranges, means
        self.context = z3.Context()  # a fresh one, or earlier problems would change the search
        self.solver = z3.Tactic("qfnra-nlsat", self.context).solver()
        self.solver.set(rlimit=WORK, timeout=1000 * SECONDS)
        self.term, self.root, self.know = cache(self._term), cache(self._root), self.solver.add
        self.variables: dict[sp.Expr, Term] = {}
        self.logs: list[tuple[Term, Term]] = [(1, 0)]  # x, and ln x
        self.powers: list[tuple[Term, Term, Term]] = []  # b, e and bᵉ
        for x, (low, high) in ranges.items():
            self.know([self.term(gap) > 0 for gap in (x - low, high - x) if not gap.has(sp.oo)])
        self.know(self.term(goal) <= 0 if strictly else self.term(goal) < 0)

    def solve(self) -> dict[sp.Expr, Fraction] | None:
        """Values that may break the goal, or None if there are none."""
        result = self.solver.check()
        if result == z3.unknown:
            raise Undecided
        if result == z3.unsat:
            return None
        return {x: _fraction(self.solver.model(), v) for x, v in self.variables.items()}

    def _term(self, e: Any) -> Term:
        """A sympy expression, or the condition of a Piecewise, in z3's terms."""
        match e:
            case sp.Rational():
                return z3.RealVal(str(e), self.context)
            case _ if e.func in OPERATIONS:
                return OPERATIONS[e.func](*map(self.term, e.args))
            case sp.Max() | sp.Min():
                beats = operator.gt if isinstance(e, sp.Max) else operator.lt
                return reduce(lambda x, y: z3.If(beats(x, y), x, y), map(self.term, e.args))
            case sp.Piecewise():
                (value, case), *others = e.args
                return z3.If(self.term(case), self.term(value), self.term(sp.Piecewise(*others)))
            case sp.Pow() | sp.exp() | sp.E:
                return self._power(*e.as_base_exp())
            case sp.Expr():
                return self._variable(e)
        raise Undecided

    def _variable(self, e: sp.Expr) -> Term:
        """A new unknown for `e`, with its sign and what else is known of its size."""
        v = z3.FreshReal(ctx=self.context)
        self.variables[e] = v = z3.ToReal(z3.FreshInt(ctx=self.context)) if e.is_integer else v
        self.know(z3.Or([{-1: v < 0, 0: v == 0, 1: v > 0}[sign] for sign in signs(e)]))
        with suppress(NoValue):
            low, high = map(self.term, bounds(e))
            self.know(low <= v, v <= high)
        match e:
            case sp.log(args=[x]):
                self._relate_log(self.term(x), v)
            case sp.floor(args=[x]):
                self.know(v <= self.term(x), self.term(x) < v + 1)
            case sp.ceiling(args=[x]):
                self.know(v - 1 < self.term(x), self.term(x) <= v)
            case sp.sin() | sp.cos():
                self.know(v * v <= 1)
        return v

    def _power(self, base: sp.Expr, power: sp.Expr) -> Term:
        """bᵉ as a product of whole powers of roots: b^(2x − ½) is (bˣ)²/√b."""
        for gamma in (power, -power) if self.means else ():
            if weights := power_mean(base, gamma, self.ranges):
                mean = self._mean(weights, gamma)
                return mean if gamma == power else 1 / mean
        if not (power.is_Rational or by_signs(base, self.ranges, True)):
            return self._variable(base**power)
        product = self.term(sp.S.One)
        for times, rest in (term.as_coeff_Mul() for term in sp.Add.make_args(sp.expand(power))):
            if max(abs(times.p), times.q) > DEGREE:
                return self._variable(base**power)
            root = self.root(base, rest / times.q)
            product = z3.Product([product, *[root if times > 0 else 1 / root] * abs(times.p)])
        if base == sp.E:
            self._relate_log(product, self.term(power))
        return product

    def _root(self, base: sp.Expr, power: sp.Expr) -> Term:
        """A term for bᵉ, where e is 1/n, or else b > 0."""
        if power == 1 and base != sp.E:
            return self.term(base)
        v = self._variable(base**power)
        if base == sp.E:
            self._relate_log(v, self.term(power))
        elif power.is_Rational:
            self.know(v >= 0, z3.Product([v] * power.q) == self.term(base))
        else:
            self._relate_power(self.term(base), self.term(power), v)
        return v

    def _mean(self, weights: dict[sp.Expr, sp.Expr], gamma: sp.Expr) -> Term:
        """(Σ c·x^(1/γ))^γ is (Σ c)^γ times a mean of the x, which falls as γ rises."""
        total, values = sp.factor(sum(weights.values())), [self.term(x) for x in weights]
        mean = z3.FreshReal(ctx=self.context)
        plain = self.term(sum(c * x for x, c in weights.items()) / total)
        strict = [z3.Or([x < mean for x in values]), z3.Or([mean < x for x in values])]
        strict.append(_same_sign(plain - mean, self.term(gamma - 1)))
        if all((c / total).is_Rational for c in weights.values()):
            strict.append(mean > self.term(sp.prod(x ** (c / total) for x, c in weights.items())))
        self.know(z3.If(z3.And([x == values[0] for x in values]), mean == plain, z3.And(strict)))
        return self.term(total**gamma) * mean

    def _relate_power(self, b: Term, e: Term, v: Term) -> None:
        """For v = bᵉ: Bernoulli's inequality, and its order among powers that share b or e."""
        self.know(v > 0, _same_sign(v - 1, (b - 1) * e), _same_sign(v - b, (b - 1) * (e - 1)))
        self.know(_same_sign(v - 1 - e * (b - 1), e * (e - 1) * (b - 1) * (b - 1)))
        for c, f, w in self.powers:
            if b.eq(c) or e.eq(f):
                self.know(_same_sign(v - w, (b - 1) * (e - f) if b.eq(c) else (b - c) * e))
        self.powers.append((b, e, v))

    def _relate_log(self, x: Term, u: Term) -> None:
        """For u = ln x: that ln is below its tangents, and its side of 2(x − 1)/(x + 1)."""
        self.know(x > 0, _same_sign(u * (x + 1) - 2 * (x - 1), u))
        for y, v in self.logs:
            self.know(z3.If(x == y, u == v, z3.And(x - y > y * (u - v), y - x > x * (v - u))))
        self.logs.append((x, u))


def _same_sign(x: Term, y: Term) -> Term:
    return z3.And((x > 0) == (y > 0), (x < 0) == (y < 0))


def _fraction(model: Any, term: Term) -> Fraction:
    value = model.eval(term, model_completion=True)
    return (value.approx(30) if z3.is_algebraic_value(value) else value).as_fraction()
