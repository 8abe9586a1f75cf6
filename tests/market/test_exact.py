"""The exact forms against values worked out by hand, or printed in the paper."""

import subprocess
import sys
from fractions import Fraction as F
from functools import partial

import numpy as np
import pytest
import sympy as sp

from priceprob import InputError, market
from priceprob.market import exact
from priceprob.market.beliefs import IID, Markov, paths

BELIEFS, EQUAL = exact.example_1()
UNEQUAL = [F(1, 4), F(3, 4)]


@pytest.mark.parametrize(("gamma", "expected"), [(0, F(2, 3)), (1, F(5, 9)), (2, F(9, 17))])
def test_example_1(gamma, expected):
    q = exact.crra_prices(BELIEFS, EQUAL, gamma, beta=F(9, 10))
    assert exact.snnl_next(q, (0,), 2)[0].simplify() == expected


def test_example_2_and_its_cure():
    p = partial(exact.nnl, exact.crra_prices(BELIEFS, EQUAL, 0), states=2)
    assert [p((0, 0)), p((0, 0, 0)), p((0, 0, 1))] == [F(1, 3), F(2, 10), F(1, 10)]
    cured = partial(exact.backward_induction, p, states=2, horizon=3)
    assert exact.likelihood(cured, (0, 0)) == F(3, 10)
    assert all(exact.likelihood(cured, path) == p(path) for path in paths(2, 3))


def test_example_3():
    forecasts = [[F(1, 5), F(3, 5), F(1, 5)], [F(1, 5), F(1, 5), F(3, 5)]]
    first = exact.crra_snnl_next(forecasts, EQUAL, 2)[0]
    assert (first - (F(1, 2) - sp.sqrt(3) / 6)).simplify() == 0


def test_the_known_mixtures_are_special_cases():
    beliefs = [Markov([[F(1, 5), F(4, 5)], [F(1, 2), F(1, 2)]], [F(1, 7), F(6, 7)]), BELIEFS[1]]
    bayes, bold = (exact.crra_prices(beliefs, UNEQUAL, gamma, F(1, 2)) for gamma in (1, 0))
    for path in paths(2, 3):
        assert exact.bma(beliefs, UNEQUAL, path) == exact.snnl(bayes, path, 2)
        assert exact.bma_next(beliefs, UNEQUAL, path) == exact.snnl_next(bayes, path, 2)
        assert exact.nml(beliefs, path) == exact.crra_nnl(beliefs, UNEQUAL, 0, path)
        assert exact.snml(beliefs, path) == exact.snnl(bold, path, 2)


def test_the_general_price_is_the_crra_price_for_symbolic_gamma():
    gamma, beta, x, y, c, d = sp.symbols("gamma beta x y c d", positive=True)
    prior = [c / (c + d), d / (c + d)]
    shares = exact.shares([x, y], prior, gamma)
    general = exact.general_price([x, y], prior, shares, [lambda c: c**-gamma] * 2, beta, 3)
    point = {gamma: F(7, 3), beta: F(1, 2), x: F(1, 5), y: F(1, 9), c: 1, d: 4}
    ratio = general / exact.price([x, y], prior, gamma, beta, 3)
    assert float(ratio.subs(point)) == pytest.approx(1, abs=1e-14)


def test_rates():
    q = exact.crra_prices(BELIEFS, EQUAL, 0, beta=F(1, 2))
    assert exact.price_sum(q, (), 2, beta=F(1, 2)) == F(4, 3)
    assert exact.risk_free_rate(q, (), 2) == F(3, 2)


def test_tied_leaders_split_by_their_prior_shares():
    prior = [F(1, 6), F(2, 6), F(3, 6)]
    assert exact.shares([F(1, 2), F(1, 2), F(1, 3)], prior, 0) == [F(1, 3), F(2, 3), 0]


def test_regret():
    assert exact.worst_regret(partial(exact.nml, BELIEFS), BELIEFS, 2) == sp.log(F(4, 3))
    assert exact.worst_regret(partial(exact.bma, BELIEFS, EQUAL), BELIEFS, 2) == sp.log(F(8, 5))


def draws(rng, rows, size):
    """Distributions with small denominators, so that ties and edges are common."""
    counts = rng.integers(1, 4, (rows, size)).tolist()
    return [[F(n, sum(row)) for n in row] for row in counts]


def test_definitions_5_and_7_agree_with_their_forms_on_arrays():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(60):
        before, after, likelihoods = move = draws(rng, 3, rng.integers(2, 4))
        kind = market.reaction(*np.array(move, float))
        assert exact.under_reacts(before, after, likelihoods) == (kind in ("under", "bayes"))
        assert exact.over_reacts(before, after, likelihoods) == (kind in ("over", "bayes"))
        point, *rows = draws(rng, rng.integers(2, 6), 3)
        convex = market.is_convex(np.array(point, float), np.array(rows, float))
        assert exact.is_convex(point, rows) == convex
        seen |= {kind, convex}
    assert seen >= {"under", "over", "neither", True, False}


def test_both_exact_files_need_only_sympy():
    script = """
import sys
sys.modules.update(dict.fromkeys(["numpy", "scipy", "numba", "z3"]))
from priceprob.market import exact
from priceprob.markov import exact as radner
assert 2 * exact.bma(*exact.example_1(), (0,)) == radner.stationary({(): [1, 0]})[()] == 1
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: exact.shares([1, 1], EQUAL, 0.5), "float"),
        (lambda: exact.shares([1, 1], EQUAL, -1), "0 or more"),
        (lambda: exact.shares([1, 1], EQUAL, sp.oo), "finite"),
        (lambda: exact.crra_prices(BELIEFS, EQUAL, gamma=[1, 2]), "one fraction or symbol"),
        (lambda: exact.crra_prices(BELIEFS, EQUAL, gamma=(1, 2)), "one fraction or symbol"),
        (lambda: exact.crra_prices(BELIEFS, EQUAL, 2, beta="1/2"), "one fraction or symbol"),
        (lambda: exact.norm([1, 1], EQUAL, np.array([1, 2])), "one fraction or symbol"),
        (lambda: exact.price([1, 1], EQUAL, 2, t=None), "one fraction or symbol"),
        (lambda: exact.bma(BELIEFS, [1], (0,)), "2 traders, but 1 shares"),
        (lambda: exact.is_convex([sp.Symbol("p")], [[1]]), "not symbols"),
        (lambda: IID([F(3, 2), F(-1, 2)]), "0 or more"),
        (lambda: IID([[0.5, 0.5]]), "list a probability for each state"),
        (lambda: exact.likelihood(IID([0.5, 0.5]), (0,)), "float"),
        (lambda: exact.crra_snnl_next([[1, 0], [0, 1]], EQUAL, 0), "use snnl_next"),
        (lambda: IID([F(1, 2), F(1, 3)]), "sum to 1"),
        (lambda: Markov([[1, 0]], [1, 0]), "2 by 2"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
