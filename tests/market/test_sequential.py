"""`combine` and `Market` against the exact forms, the rules of trade, and reference values."""

import pickle
import subprocess
import sys
import tracemalloc
from decimal import Decimal, localcontext
from fractions import Fraction as F
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from priceprob import InputError, Market, combine
from priceprob.market import MIXED, binary, combine_and_market, exact

NAN = np.nan
GAMMAS = [0, 0.01, 0.5, 1, 2.5, 1000, "mixed"]
RULES = [*GAMMAS, "auto"]


def rough_table(seed, periods=40, traders=4, states=3):
    """Forecasts in small fractions, so with ties and some zeros, and with gaps."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, 4, (periods, traders, states)).astype(float)
    weights[..., 0] *= rng.random((periods, traders)) > 0.1
    weights[rng.random((periods, traders)) < 0.3] = NAN
    forecasts = weights / weights.sum(axis=2, keepdims=True)
    return forecasts, rng.integers(states, size=periods), rng.dirichlet([2] * traders)


def _fraction(p):
    ratio = F(p).limit_denominator(100)
    return Decimal(ratio.numerator) / ratio.denominator


def by_the_rules(forecasts, outcomes, gamma, prior, read=_fraction):
    """Equations (5) and (10) and the rules of trade, in decimals that cannot underflow."""
    with localcontext(prec=50, Emin=-(10**17), Emax=10**17):
        gamma, shares, said = Decimal(gamma), [Decimal(c) for c in prior], []
        for table, outcome in zip(forecasts, outcomes, strict=True):
            bets = {
                i: [c * read(p) ** (1 / gamma) for p in row]
                for i, (c, row) in enumerate(zip(shares, table, strict=True))
                if c and not np.isnan(row[0])
            }
            if not bets:
                said.append([NAN] * table.shape[1])
                continue
            joint = sum(shares[i] for i in bets)
            pots = [sum(column) for column in zip(*bets.values(), strict=True)]
            prices = [(pot / joint) ** gamma for pot in pots]
            said.append([float(price / sum(prices)) for price in prices])
            for i in bets if pots[outcome] else ():
                shares[i] = joint * bets[i][outcome] / pots[outcome]
        return np.array(said), np.array(shares, float)


@pytest.mark.parametrize("gamma", [0, F(1, 2), 1, F(5, 2)])
@pytest.mark.parametrize("seed", range(3))
def test_matches_the_exact_forms(gamma, seed):
    rng = np.random.default_rng(seed)
    rows = [[F(int(w), int(r.sum())) for w in r] for r in rng.integers(1, 5, (12, 3))]
    beliefs = [lambda history, i=i: rows[3 * len(history) + i] for i in range(3)]
    prior, path = [F(1, 6), F(2, 6), F(3, 6)], tuple(rng.integers(3, size=4).tolist())
    result = combine(np.reshape(rows, (4, 3, 3)), path, gamma, prior, history=True)
    q = exact.crra_prices(beliefs, prior, gamma)
    for t in range(4):
        shares = exact.shares(exact.likelihoods(beliefs, path[: t + 1]), prior, gamma)
        assert_allclose(result.probabilities[t], np.array(exact.snnl_next(q, path[:t], 3), float))
        assert_allclose(np.exp(result.log_price_sums[t]), float(exact.price_sum(q, path[:t], 3)))
        assert_allclose(result.share_path[t + 1], np.array(shares, float))


@pytest.mark.parametrize("gamma", [0.01, 0.5, 1, 2.5, 99, 1000, 1e5])
@pytest.mark.parametrize("seed", range(4))
def test_gaps_and_ruin_follow_the_rules(gamma, seed):
    forecasts, outcomes, prior = rough_table(seed, periods=25)
    result = combine(forecasts, outcomes, gamma, prior)
    probabilities, shares = by_the_rules(forecasts, outcomes, gamma, prior)
    assert_allclose(result.probabilities, probabilities, rtol=1e-9, atol=1e-300)
    assert_allclose(result.shares, shares, rtol=1e-9, atol=1e-300)


@pytest.mark.parametrize("seed", range(20))
def test_gamma_zero_is_the_limit_with_ties_and_gaps(seed):
    forecasts, outcomes, prior = rough_table(seed, periods=8, states=2)
    result = combine(forecasts, outcomes, 0, prior)
    probabilities, shares = by_the_rules(forecasts, outcomes, 1e-12, prior)
    assert_allclose(result.probabilities, probabilities, atol=1e-9)
    assert_allclose(result.shares, shares, atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_mixed_is_the_bayesian_average_of_five_markets(seed):
    forecasts, outcomes, prior = rough_table(seed)
    mixed = combine(forecasts, outcomes, "mixed", prior)
    markets = [combine(forecasts, outcomes, gamma, prior) for gamma in MIXED]
    bayes = combine(np.stack([m.probabilities for m in markets], axis=1), outcomes, gamma=1)
    assert_allclose(mixed.probabilities, bayes.probabilities)
    assert_allclose(mixed.shares, bayes.shares @ [m.shares for m in markets])
    assert mixed.log_loss <= min(m.log_loss for m in markets) + np.log(5)


@pytest.mark.parametrize("gamma", RULES)
def test_periods_and_blocks_agree(gamma, monkeypatch):
    forecasts, outcomes, prior = rough_table(7)
    whole = combine(forecasts, outcomes, gamma, prior, history=True)
    market = Market(prior, gamma)
    for t, outcome in enumerate(outcomes):
        assert_allclose(market.shares, whole.share_path[t])
        assert_allclose(market.predict(forecasts[t]), whole.probabilities[t])
        assert_allclose(market.update(forecasts[t], outcome), whole.losses[t])
    monkeypatch.setattr(combine_and_market, "_CELLS", 12)
    parts = ((forecasts[t : t + 13], outcomes[t : t + 13]) for t in range(0, 40, 13))
    streamed = Market(prior, gamma).stream(parts, periods=40, states=3, history=True)
    assert_allclose(streamed.losses, whole.losses)
    assert_allclose(streamed.share_path, whole.share_path)
    assert streamed.ruined == whole.ruined == ({} if gamma == "auto" else {0: 4, 1: 6})


@pytest.mark.parametrize(
    ("gamma", "loss"), [(0, 200.231244), (1, 200.498984), (2, 200.071138), ("mixed", 198.401710)]
)
def test_nba(gamma, loss):
    games = pd.read_csv(Path(__file__).parents[2] / "book/data/nba_2019_20.csv")
    result = combine(games.filter(like="prob1"), games.team1_won, gamma, pending=True)
    assert result.log_loss == pytest.approx(loss, abs=5e-7)
    assert (result.scored, result.pending, result.unscored) == (342, len(games) - 342, 0)
    assert np.isfinite(result.probabilities).all()
    assert "raptor_prob1" in repr(result)


def test_a_sure_forecast_that_fails_is_ruin_unless_there_is_a_floor():
    result = combine(binary([[0, 0.5]]), [1], gamma=1)
    assert result.probabilities[0, 1] == pytest.approx(0.25)
    assert result.log_loss == pytest.approx(1.386294, abs=5e-7)
    assert (result.shares.tolist(), result.ruined) == ([0, 1], {0: 0})
    saved = combine(binary([[0, 0.5]]), [1], gamma=1, floor=0.01)
    assert_allclose(saved.shares, [1 / 51, 50 / 51])


def test_update_settles_the_forecasts_it_is_given_and_not_those_last_predicted():
    market, forecasts = Market([0.5, 0.5], gamma=1), binary([0.2, 0.6])
    market.predict(forecasts)[:] = 0
    forecasts[0] = [0.1, 0.9]  # the same array, changed in place
    assert market.update(forecasts, 1) == pytest.approx(-np.log(0.75))
    assert_allclose(market.shares, [0.6, 0.4])


@pytest.mark.parametrize("gamma", [0.05, 1, 2, 16, 150])
@pytest.mark.parametrize("states", [2, 6])
def test_shares_far_outside_the_range_of_floats_follow_the_rules(gamma, states):
    rng = np.random.default_rng(states)
    weights = rng.random((60, 4, states)) ** 60
    weights[rng.random((60, 4)) < 0.4] = NAN
    forecasts, outcomes = weights / weights.sum(2, keepdims=True), rng.integers(states, size=60)
    prior = [1e-250, 1e-90, 0.5, 0.5]
    result = combine(forecasts, outcomes, gamma, prior)
    probabilities, shares = by_the_rules(forecasts, outcomes, gamma, prior, Decimal)
    assert_allclose(result.probabilities, probabilities, rtol=1e-9, atol=1e-300)
    assert_allclose(result.shares, shares, rtol=1e-9, atol=1e-140)


def test_a_zero_is_ruin_however_fast_the_share_has_just_grown():
    result = combine(binary([[1, 1e-20], [0, 1e-47]]), [1, 1], gamma=0.5, prior=[1e-45, 1])
    assert (result.shares.tolist(), result.ruined) == ([0, 1], {0: 1})


def test_a_vast_gamma_still_gives_probabilities_when_each_state_has_a_zero():
    assert_allclose(combine(binary([[0, 1]]), [1], gamma=1e100).probabilities, [[0.5, 0.5]])


def test_states_are_not_sorted():
    assert combine([[[0.7, 0.2, 0.1]]], [0]).log_loss == pytest.approx(0.356675, abs=5e-7)


def test_who_sits_out_keeps_its_share():
    result = combine(binary([[0.2, 0.6, None]]), [1], gamma=1, prior=[0.5, 0.3, 0.2])
    assert result.probabilities[0, 1] == pytest.approx(0.35)
    assert result.shares[2] == pytest.approx(0.2)


@pytest.mark.parametrize("gamma", GAMMAS)
def test_all_wrong_and_nobody_trading(gamma):
    chances = [[0, 0, NAN], [NAN, NAN, NAN], [0, 1, 1], [0.5, NAN, NAN]]
    result = combine(binary(chances), [1, 1, 1, 1], gamma, [0.5, 0.3, 0.2], history=True)
    assert_allclose(result.share_path, [[0.5, 0.3, 0.2]] * 3 + [[0, 0.6, 0.4]] * 2)
    assert np.isnan(result.probabilities[[1, 3]]).all()
    assert (result.log_loss, result.scored, result.unscored) == (np.inf, 2, 2)
    assert result.ruined == {0: 2}


@pytest.mark.parametrize("gamma", RULES)
def test_a_pending_period_is_forecast_and_changes_nothing(gamma):
    forecasts = binary([[0.2, 0.7], [0.9, 0.4], [0.9, 0.4]])
    waiting, plain = (
        combine(forecasts, [1, -1, 0], gamma, pending=True),
        combine(forecasts[::2], [1, 0], gamma),
    )
    assert_allclose(waiting.probabilities, plain.probabilities[[0, 1, 1]])
    assert_allclose([waiting.log_loss, *waiting.shares], [plain.log_loss, *plain.shares])


@pytest.mark.parametrize("gamma", RULES)
def test_a_trader_far_behind_comes_back(gamma):
    result = combine(binary([[0.5, 0.4]] * 30_000), [1] * 10_000 + [0] * 20_000, gamma)
    assert result.shares[1] > 0.8


@pytest.mark.parametrize("gamma", GAMMAS)
def test_tiny_probabilities_are_not_ruin(gamma):
    result = combine(binary([[1e-300, 0.5]] * 3 + [[0.5, 0]]), [1] * 4, gamma)
    assert np.isfinite(result.log_loss)
    assert (result.shares.tolist(), result.ruined) == ([1, 0], {1: 3})


@pytest.mark.parametrize("gamma", [1e-6, 0.01, 1000, 1e6])
def test_a_million_periods_stay_accurate(gamma):
    outcomes = np.tile([0, 1], 500_000)
    result = combine(np.broadcast_to(binary([1 / 3, 2 / 3]), (10**6, 2, 2)), outcomes, gamma)
    expected, _ = by_the_rules(binary([[1 / 3, 2 / 3]] * 2), [0, 1], gamma, [0.5, 0.5])
    assert np.abs(result.probabilities.reshape(-1, 2, 2) - expected).max() < 1e-9


@pytest.mark.parametrize("seed", range(2))
def test_tiebreaks_survive_many_changes_of_lead(seed):
    rng, prior = np.random.default_rng(seed), [0.1, 0.2, 0.3, 0.4]
    forecasts = binary(rng.choice([0.4, 0.6, NAN], (2000, 4), p=[0.45, 0.45, 0.1]))
    outcomes = rng.integers(2, size=2000)
    market, ties, leaders = Market(prior, 0), 0, []
    behind, tiebreaks = [0] * 4, list(map(Decimal, prior))  # in steps of ln 1.5

    def leading(among):
        return [i for i in among if behind[i] == min(behind[j] for j in among)]

    for table, outcome in zip(forecasts, outcomes, strict=True):
        if here := np.flatnonzero(~np.isnan(table[:, 0])).tolist():
            if max(behind) - min(behind) > 2:  # favour the last, to keep the race close
                outcome = table[max(here, key=behind.__getitem__)].argmax()
            held, best = sum(tiebreaks[i] for i in leading(here)), behind[leading(here)[0]]
            for i in here:
                behind[i] += int(table[i, outcome] < 0.5)
            scale = held / sum(tiebreaks[i] for i in leading(here))
            slip = behind[leading(here)[0]] - best
            for i in here:
                behind[i], tiebreaks[i] = behind[i] - slip, tiebreaks[i] * scale
        market.update(table, outcome)
        leaders.append(leading(range(4)))
        expected = np.array([tiebreaks[i] * (i in leaders[-1]) for i in range(4)])
        assert_allclose(market.shares, (expected / expected.sum()).astype(float), atol=1e-300)
        ties += len(leaders[-1]) > 1
    assert ties > 500
    assert sum(a != b for a, b in pairwise(leaders)) > 400


def test_a_vast_gamma_is_all_but_the_log_pool():
    forecasts, outcomes, _ = rough_table(3)
    forecasts = np.nan_to_num(forecasts, nan=1 / 3) * 0.7 + 0.1
    pool = np.exp(np.log(forecasts).mean(axis=1))
    said = combine(forecasts, outcomes, 1e100).probabilities
    assert_allclose(said, pool / pool.sum(axis=1, keepdims=True), atol=1e-5)


def test_the_loops_give_the_same_without_numba():
    """As in a browser, where a warning would show on the page."""
    code = (
        "import pickle, sys; sys.modules['numba'] = None; import priceprob as pp;"
        "table, outcomes, rules = pickle.load(sys.stdin.buffer);"
        "[pp.Market([0.25] * 4, g).update(row, 0) for g in rules for row in table];"
        "print(*(pp.combine(table, outcomes, g, lag=1).shares[3] for g in rules))"
    )
    given = *rough_table(7)[:2], RULES
    printed = subprocess.check_output(
        [sys.executable, "-W", "error", "-c", code], input=pickle.dumps(given)
    )
    expected = [combine(*given[:2], gamma, lag=1).shares[3] for gamma in RULES]
    assert_allclose(list(map(float, printed.split())), expected)


@pytest.mark.parametrize("gamma", [2, "mixed", "auto"])
def test_memory_stays_below_the_input(gamma):
    forecasts, outcomes = np.full((200_000, 10, 2), 0.5, np.float32), np.zeros(200_000, int)
    combine(forecasts[:9], outcomes[:9], gamma)  # so that loading the compiler is not counted
    tracemalloc.start()
    combine(forecasts, outcomes, gamma)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < forecasts.nbytes


def test_small_jobs_load_nothing_heavy():
    code = (
        "import sys, priceprob as pp; pp.combine([[[.5, .5]] * 18] * 1000, [0] * 1000, 'mixed');"
        "print(*{'sympy', 'scipy.special', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_pandas_and_masked_arrays():
    expected = combine(binary([[0.2, 0.7], [NAN, 0.4]]), [1, 0], prior=[0.25, 0.75])
    frame = pd.DataFrame({"a": [0.2, None], "b": [0.7, 0.4]}, dtype="Float64")
    wide = pd.concat({c: pd.DataFrame({"no": 1 - frame[c], "yes": frame[c]}) for c in "ab"}, axis=1)
    for table in frame, frame.astype(object), wide:
        result = combine(table, pd.Series([True, False]), prior=pd.Series({"b": 0.75, "a": 0.25}))
        assert_allclose(result.probabilities, expected.probabilities)
        assert result.names == ["a", "b"]
    masked = np.ma.masked_equal(binary([[0.2, 0.7], [0.5, 0.4]]), 0.5)
    assert_allclose(combine(masked, [1, 0], prior=[0.25, 0.75]).losses, expected.losses)


def test_each_block_of_a_stream_may_have_late_outcomes():
    forecasts, outcomes, prior = rough_table(7)
    market, halves = Market(prior), [(forecasts[t : t + 20], outcomes[t : t + 20]) for t in (0, 20)]
    expected = np.concatenate([market.run(*half, lag=3).losses for half in halves])
    assert_allclose(Market(prior).stream([(*half, 3) for half in halves], 40, 3).losses, expected)


def test_no_periods():
    result = combine(np.empty((0, 2, 3)), [])
    assert (result.log_loss, result.probabilities.shape) == (0, (0, 3))


def test_an_error_leaves_the_market_where_it_stood():
    market, forecasts = Market([0.5, 0.5]), binary([[0.1, 0.8]] * 100_000)
    forecasts[-1, 1] = 0.7
    with pytest.raises(InputError, match=r"forecasts\[99999\]\[1\] must sum to 1"):
        market.run(forecasts, [1] * 100_000)
    assert_array_equal(market.shares, [0.5, 0.5])


FAIR = [[[0.5, 0.5]] * 2]
FRAME = pd.DataFrame({"a": [0.2, 0.3], "b": [0.7, 0.4]})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (
            lambda: combine([[[0.5, NAN]]], [0]),
            r"forecasts\[0\]\[0\]\[1\] must be a probability, not nan",
        ),
        (lambda: combine([[[-0.1, 1.1]]], [0]), "a probability, not -0.1"),
        (lambda: combine([[[30, 70]]], [0]), "sums to 100"),
        (lambda: combine([[[np.inf, -np.inf]]], [0]), "a probability, not -inf"),
        (lambda: combine([[0.5, 0.5]], [0]), "shape.*binary"),
        (lambda: combine([[[1], [0.5, 0.5]]], [0]), "regular array"),
        (lambda: combine(FAIR, [0, 1]), "outcomes must have the shape"),
        (lambda: combine(FAIR, [-1]), "pending=True"),
        (lambda: combine(FAIR, [None]), "pending=True"),
        (lambda: combine(FAIR, [-2], pending=True), "from 0 to 1"),
        (lambda: combine(FAIR, [2]), "from 0 to 1"),
        (lambda: combine(FAIR, [0.5]), "from 0 to 1"),
        (lambda: combine(FAIR, ["rain"]), "numbers"),
        (lambda: combine(FAIR, [0], gamma=-1), "gamma"),
        (lambda: combine(FAIR, [0], gamma=NAN), "gamma"),
        (lambda: combine(FAIR, [0], gamma=np.inf), "gamma"),
        (lambda: combine(FAIR, [0], gamma="mix"), "'mixed'"),
        (lambda: combine(FAIR, [0], prior=[0, 1]), "positive"),
        (lambda: combine(FAIR, [0], prior=[1, 1]), "sum to 1"),
        (lambda: combine(FAIR, [0], prior=[1]), "2 traders"),
        (lambda: combine(FAIR, [0], floor=0.5), "below 1/2"),
        (lambda: combine(FAIR, [0], floor=-0.1), "floor"),
        (lambda: combine(FRAME, pd.Series([0, 1], index=[1, 0])), "same index"),
        (lambda: combine(FRAME.assign(b=1 - FRAME.a), [0, 1]), "states and not traders"),
        (lambda: combine(FRAME, [0, 1], prior=pd.Series({"a": 0.5, "c": 0.5})), "name the traders"),
        (lambda: Market([0.5, 0.5]).predict([0.5, 0.5]), "shape"),
        (lambda: Market([0.5, 0.5]).update(FAIR[0], -1), "from 0 to 1"),
        (lambda: combine(FRAME * 100, [0, 1]), "from 0 to 1, not 20"),
        (lambda: Market(pd.Series({"b": 0.9, "a": 0.1})).run(FRAME, [0, 1]), "in order"),
        (lambda: Market([1]).run(FAIR, [0]), "1 traders"),
        (lambda: Market([0.5, 0.5]).stream([(FAIR, [0])], 2, 2), "2 periods in all"),
        (lambda: Market([0.5, 0.5]).update(FAIR[0], None), "outcome must be a state"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
