"""The model of effects: that it competes fairly, and that the true cause wins."""

import pickle
from datetime import date, timedelta
from itertools import product
from math import comb

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logsumexp

import priceprob as pp
from priceprob.markov import Symbols, encode
from priceprob.markov.effects import proposals, rare_labels, search, terms, timeline
from priceprob.markov.effects.profiles import profile_of
from priceprob.markov.effects.search import Search
from priceprob.markov.effects.summaries import effect_of
from priceprob.markov.effects.terms import Model, Term
from priceprob.markov.explanations import PRIOR

T = 3000
t, WEEKEND = np.arange(T), np.arange(T) % 7 > 4


def tosses(logits, pulls=(), seed=3):
    """A row of tosses for each of `logits`. The toss k + 1 back moves a logit by ±pulls[k]."""
    rng, logits = np.random.default_rng(seed), np.atleast_2d(logits)
    x, draws = np.zeros(logits.shape, int), rng.logistic(size=logits.shape)
    if not pulls:
        return 1 * (draws < logits)
    for i in range(x.shape[1]):
        pull = sum(b * (2 * x[:, i - 1 - k] - 1) for k, b in enumerate(pulls) if i > k)
        x[:, i] = draws[:, i] < logits[:, i] + pull
    return x


def people(n, length, seed=1):
    return np.random.default_rng(seed).normal(size=(n, 1)) + np.zeros(length)


def forms(found):
    return [effect.term and effect.term.form for effect in found.effects]


# The contest is fair.


@pytest.fixture
def fixed_order(monkeypatch):
    monkeypatch.setattr(timeline, "shuffled", lambda spans, columns: spans)


def fillings(layout, m):
    """Every way to fill the x of a layout, in which _ is a missing value and | a new sequence."""
    starts = [0, *(i + 1 for i, mark in enumerate(layout) if mark == "|")]
    for symbols in product(range(m), repeat=layout.count("x")):
        left = list(symbols)
        yield Symbols([left.pop(0) if mark == "x" else -1 for mark in layout], range(m), starts)


def scores(data, models):
    given = {"side": [np.arange(n) % 2 for n in data.lengths]}
    line = timeline.timeline(data, np.ones(len(data.starts), bool), None, given)
    return [Search(line).score(Model(model)) for model in models]


SUMS = [
    [],
    [Term("memory", 2), Term("repeat", 1), Term("lag", 3)],
    [Term("groups", 1), Term("waves", 0, 3), Term("waves", 0, 1), Term("own drift", 0, 16)],
    [Term("cycle", 1, (2, 2, False)), Term("drift", 1, 16), Term("changes", 0, (2,))],
]


@pytest.mark.parametrize(("layout", "m"), [("xxxxx", 2), ("xx|x_x|xxxx", 2), ("x|xxx", 3)])
def test_each_model_is_a_probability_that_its_forecast_continues(fixed_order, layout, m):
    more = [[Term("given", 1, "side")], [Term("types", 0, 2), Term("memory", 1)]]
    longer = [[s.log_evidence for s in scores(x, SUMS + more)] for x in fillings(layout, m)]
    assert np.exp(longer).sum(axis=0) == approx(1)
    shorter = [scores(x, SUMS) for x in fillings(layout[:-1], m)]
    continued = [[np.exp(s.log_evidence) * s.forecast for s in row] for row in shorter]
    continued = np.transpose(continued, (0, 2, 1)).reshape(len(longer), -1)
    assert continued == approx(np.exp(longer)[:, : len(SUMS)])


@pytest.mark.parametrize(("layout", "m"), [("x" * 7, 2), ("xxx|x_x|xx", 2), ("xx|xx", 3)])
def test_the_evidence_sums_to_at_most_1(fixed_order, monkeypatch, layout, m):
    monkeypatch.setattr(search, "FEWEST_SEQUENCES", 3)
    found = [pp.explain(data) for data in fillings(layout, m)]
    assert PRIOR["steady"] + PRIOR["tree"] + 0.05 < sum(np.exp(e.log_evidence) for e in found) <= 1
    for e in found:
        assert e.probability(0) + e.probability(1) + e.probability_above(1) == approx(1)


def test_the_choice_of_common_labels_is_paid_for(monkeypatch):
    for module in timeline, rare_labels:
        monkeypatch.setattr(module, "MOST_CLASSES", 2)
    logs = [[s.log_evidence for s in scores(x, SUMS[:2])] for x in fillings("xxxx", 4)]
    assert 0.25 < np.exp(logs).sum(axis=0).min() <= np.exp(logs).sum(axis=0).max() <= 1


def test_the_terms_of_each_form_share_its_weight():
    lags = {"memory": range(1, 999), "repeat": [1], "lag": range(2, 999)}
    for name, form in terms.FORMS.items():
        choices = product(lags.get(name, range(6)), form.settings or [None], [0], form.variances)
        total = np.exp(logsumexp([Term(name, *choice).log_weight for choice in choices]))
        assert form.weight / 2 < total <= form.weight + 1e-12, name
    assert sum(PRIOR.values()) == approx(1)
    assert terms.log_prior(Model()) == -sum(form.weight for form in terms.FORMS.values())


def test_the_given_columns_share_one_prior_and_so_do_the_calendars_cycles():
    hours = np.datetime64("2020-01-01T00") + np.arange(20_000)
    given = {name: np.arange(20_000) % m for m, name in enumerate("abc", 2)}
    line = timeline.timeline(encode(given["a"]), np.ones(1, bool), hours, given)
    offered = [*proposals._candidates(line, Model(), np.ones((2, len(line))))]
    costs = [term.cost for term in offered if (term.form, term.lag) == ("given", 0)]
    assert len(costs) == 3 and np.exp(-np.array(costs)).sum() == approx(1)
    calendar = [term for term in offered if (term.form, term.lag) == ("cycle", 0)][:3]
    assert [term.setting[0] for term in calendar] == [*line.clock.calendar]
    assert sum(np.exp(-term.cost) for term in calendar) == approx(0.1)


def test_the_cycles_that_may_be_proposed_cost_enough():
    time, costs = np.arange(200), {}
    for frequency in np.linspace(0, 0.5, 1500):
        residuals = np.cos(2 * np.pi * frequency * time)[None]
        costs |= {term.setting: term.cost for term in proposals._cycles(time, residuals, True)}
    assert 0.4 < np.exp(-np.array([*costs.values()])).sum() <= 0.45


def test_the_sets_of_cuts_cost_enough():
    line = timeline.timeline(encode("a" * 30 + "b" * 30 + "a" * 30), np.ones(1, bool), None, {})
    (term,) = search._cuts(line, 0)
    assert term.setting == (30, 60)
    assert sum(comb(89, j) * np.exp(-term.cost * j / 2) for j in range(1, 90)) <= 1


# The true cause wins. Each form of term, and each rival, is needed by one of these.


def stayers(m):
    rng = np.random.default_rng(m)
    chain = pp.MarkovChain(0.4 * np.eye(m) + 0.6 / m)
    x = np.array([chain.simulate(10, rng) for _ in range(1000)])
    x[:400] = rng.integers(m, size=(400, 1))
    return x


def walks(n, length):
    return people(n, length) + np.random.default_rng(2).normal(0, 0.15, (n, length)).cumsum(1)


CASES = {
    "break": (lambda: tosses(np.where(t < 1000, -1, 0.5)), 0, {"changes"}),
    "trend": (lambda: tosses(3 * t / T - 1.5), 0, {"drift"}),
    "week": (lambda: tosses(3 * WEEKEND - 1), 0, {"cycle"}),
    "tides": (lambda: tosses(2 * np.sin(2 * np.pi * t / 12.42)), 0, {"cycle"}),
    "people": (lambda: tosses(people(60, 50)), 0, {"groups"}),
    "people who drift": (lambda: tosses(walks(15, 200)), 0, {"own drift"}),
    "waves": (lambda: tosses(people(20, 200).T), 0, {"waves"}),
    "three at once": (
        lambda: tosses(people(40, 140) + 2 * WEEKEND[:140] + t[:140] / 35 - 2.5),
        0,
        {"groups", "cycle", "drift"},
    ),
    "opening": (lambda: tosses([[2, -1, 0, 0, 0, 0]] * 800, [0.5]), 1, {"waves"}),
    "people, order 2": (lambda: tosses(people(60, 80), [0.5, -0.4]), 2, {"groups", "memory"}),
    "lag 24": (lambda: tosses(0 * t, [0] * 23 + [1]), 24, {"lag"}),
    "stayers": (lambda: stayers(2), 1, {"types"}),
    "stayers on three labels": (lambda: stayers(3), 1, {"types"}),
}


@pytest.mark.parametrize("name", CASES)
def test_the_true_cause_wins(name):
    draw, order, truth = CASES[name]
    found = pp.explain(list(draw()))
    assert found.order == order and truth <= set(forms(found))
    kinds = {terms.FORMS[form].kind for form in truth} - {"memory", "lag"}
    assert set(found.causes) == (kinds or {"steady"})
    assert found.shares(order)[found.causes] > 0.4
    assert found.effects == sorted(found.effects, key=lambda effect: -effect.nats)
    assert found.transitions().mean.sum(axis=1) == approx(1)


@pytest.mark.parametrize(("m", "k"), [(2, 0), (2, 1), (2, 3), (4, 2), (20, 1)])
@pytest.mark.parametrize("shape", [-1, (-1, 50)])
def test_true_chains_keep_their_order(m, k, shape):
    rng = np.random.default_rng(m + k)
    x = pp.MarkovChain(rng.dirichlet(np.ones(m), m**k)).simulate(T, rng)
    found = pp.explain(x.reshape(shape))
    assert found.order == k and found.kind in ("steady", "tree")


@pytest.mark.parametrize(("n", "name"), [(1, "drift"), (15, "each sequence's own drift")])
def test_a_drift_is_each_sequences_own_only_among_several(n, name):
    search, term = pp.explain(list(tosses(walks(n, 200)))).search, Term("own drift", 0, 16)
    assert str(effect_of(term, Model([term]), search)) == name


def test_a_steady_chain_or_a_tree_that_wins_is_one_effect_of_memory():
    rng = np.random.default_rng(0)
    found = pp.explain(pp.MarkovChain(rng.dirichlet([0.5] * 4, 16)).simulate(T, rng))
    assert (found.kind, found.order, forms(found)) == ("steady", 2, [None])
    evidence = found.steady.log_evidence
    assert found.effects[0].nats == approx(evidence(2) - evidence(0))
    found = pp.explain("".join(rng.choice(["a" * 20 + "b", "ac", "bb", "cab"], 600)))
    assert (found.kind, found.order, forms(found)) == ("tree", found.tree.depth, [None])


@pytest.mark.parametrize("m", [10, 1000])
def test_many_labels_that_tend_to_repeat_have_order_1(m):
    rng = np.random.default_rng(0)
    x = np.repeat(rng.integers(m, size=T), rng.geometric(0.8, T))
    found = pp.explain(x, range(m))
    assert (found.order, found.kind, forms(found)[0]) == (1, "steady", "repeat")
    rows = found.transitions()
    again = [row[label] for (label,), row in zip(rows.contexts, rows.mean, strict=True)]
    assert np.median(again) == approx(0.2 + 0.8 / m, abs=0.04)
    assert rows.mean.sum(axis=1) == approx(1)


def test_long_data_are_searched_on_a_sample(monkeypatch):
    monkeypatch.setattr(search, "SAMPLE", 2**14)
    x = tosses(np.repeat([-2, 2, 0], 10_000))[0]
    for i in np.flatnonzero(np.random.default_rng(1).random(len(x)) < 0.15):
        x[i] = x[i - 3]
    found = pp.explain(x)
    assert (found.order, found.kind) == (3, "drift")
    assert [change.position for change in found.changes()] == approx([10_000, 20_000], abs=30)


def test_the_blur_of_a_sample_does_not_pass_for_memory(monkeypatch):
    monkeypatch.setattr(search, "SAMPLE", 2**13)
    assert pp.explain(tosses(np.repeat([-2, 2], [37_000, 23_000]))[0]).order == 0
    assert pp.explain(tosses(np.repeat([-1, 2, -1], [38_500, 3000, 18_500]))[0]).order == 0


# What it reports.


def test_a_faint_hot_hand_is_measured_within_the_players():
    found = pp.explain(tosses(people(100, 100), [0.15]))
    ratio = found.odds_ratio()
    assert found.order == 1 and ratio.lower < np.exp(0.3) < ratio.upper < 1.6


def test_the_odds_ratio_of_one_chain_has_the_usual_interval():
    x = tosses(0 * t, [0.4])[0]
    counts = pp.markov.count(x, 1).dense()
    centre, error = np.log(counts).ravel() @ [1, -1, -1, 1], np.sqrt((1 / counts).sum())
    usual = centre + 1.96 * error * np.array([0, -1, 1])
    assert np.log(pp.explain(x).odds_ratio()) == approx(usual, abs=0.03)


def test_the_transitions_are_a_typical_sequences():
    found = pp.explain(tosses(1.5 * people(100, 60), [0.4]))
    rows = found.transitions()
    assert rows.mean[:, 1] == approx(expit([-0.4, 0.4]), abs=0.05)
    assert (rows.lower < rows.mean).all() and (rows.mean < rows.upper).all()
    assert found.steady.transitions(1).mean[1, 1] > 0.65


@pytest.mark.parametrize("seed", range(3))
def test_shorter_contexts_are_fitted_afresh(seed):
    found = pp.explain(tosses(1.5 * WEEKEND - 0.5, [1.2, -0.6], seed))
    assert found.chain_order == 2
    for k in 0, 1, 3:
        rows = found.transitions(k)
        counted = (rows.counts + 0.5) / (rows.counts + 0.5).sum(axis=1, keepdims=True)
        assert rows.mean == approx(counted, abs=0.035 if k < 2 else 0.2)


def test_a_chain_with_a_break_forecasts_from_the_new_regime():
    old, new = pp.MarkovChain([[0.9, 0.1], [0.4, 0.6]]), pp.MarkovChain([[0.3, 0.7], [0.1, 0.9]])
    x = np.concatenate([old.simulate(1300, 1), new.simulate(1700, 2), [0]])
    found = pp.explain(x)
    assert (found.order, found.causes) == (1, ("drift",))
    assert found.forecast() == approx([0.3, 0.7], abs=0.08)
    assert pp.change_points(x) == approx([1300], abs=20)


def test_the_order_of_the_sequences_does_not_matter():
    x = list(tosses(walks(20, 120), [0.3]))
    times = [np.arange(120) + 3 * i for i in range(20)]
    given = list(tosses(np.zeros((20, 120)), seed=5))
    one, other = (
        pp.explain(x[way], times=times[way], given={"side": given[way]})
        for way in (slice(None), slice(None, None, -1))
    )
    assert one.log_evidence == approx(other.log_evidence, rel=1e-12)
    assert one.effects == other.effects and one.order == other.order == 1


def test_the_seam_between_two_sequences_is_no_change():
    assert pp.change_points(tosses(np.repeat([[-2], [2], [0]], 500, axis=1))) == []
    shared = tosses(people(10, 300) + 2 * (t[:300] >= 100) - 1)
    assert pp.change_points(shared) == approx([100], abs=2)


@pytest.mark.parametrize("seed", range(4))
def test_a_sensor_that_sticks_for_a_while_has_two_changes_and_no_memory(seed):
    x = np.random.default_rng(seed).random(5000) < 0.3
    x[1617:1817] = True
    assert pp.explain(x).order == 0
    assert pp.change_points(x) == approx([1617, 1817], abs=10)


def test_changes_count_the_gaps():
    assert pp.change_points([*"a" * 300, *[None] * 50, *"a" * 7, *"b" * 200], order=0) == [357]
    assert pp.change_points(np.random.default_rng(0).integers(3, size=T)) == []


# Times and given columns.


def test_a_gap_keeps_the_phase():
    x = 1.0 * tosses(3.6 * WEEKEND[:1993] - 1.4)[0]
    x[np.random.default_rng(1).random(1993) < 0.1] = np.nan
    found = pp.explain(np.append(x, np.nan))
    assert (found.order, found.causes, found.period) == (0, ("cycle",), 7)
    assert found.forecast()[1] == approx(0.9, abs=0.05)


@pytest.mark.parametrize(
    ("times", "period", "length", "unit"),
    [
        (t * 0.25, 7, None, None),
        ([date(2020, 1, 1) + timedelta(int(i)) for i in t], 7, 7, "day"),
        (pd.Series(pd.date_range("2020", periods=T, freq="15min", tz="UTC")), 96, 1440, "minute"),
        (pd.date_range("1800", periods=T, freq="ME").to_numpy(), 12, 12, "month"),
        (np.datetime64("1500-01") + 3 * t, 4, 4, "quarter"),
    ],
)
def test_a_cycle_follows_the_clock_over_absent_steps(times, period, length, unit):
    kept = np.flatnonzero(np.random.default_rng(1).random(T) > 0.05)
    x = tosses(3 * (t % period < period / 3) - 1)[0]
    found = pp.explain(x[kept], times=pd.Series(times).iloc[kept])
    effect = found.effects[0]
    assert (found.order, found.period, effect.length, effect.unit) == (0, period, length, unit)


def test_a_gap_may_have_a_time_or_none_and_a_sequence_may_be_empty():
    x = 1.0 * tosses(3.6 * WEEKEND[:1993] - 1.4)[0]
    x[np.random.default_rng(1).random(1993) < 0.7] = np.nan
    found = pp.explain([[], [*x, None]], times=[[], t[:1994]])
    assert found.period == 7 and found.forecast()[1] == approx(0.9, abs=0.06)
    assert pp.explain([x, []], times=[np.where(np.isnan(x), np.nan, t[:1993]), []]).order == 0


def test_an_empty_sequence_may_stand_among_dated_ones():
    x, days = tosses(3 * WEEKEND[:700] - 1)[0], np.datetime64("2020-01-01") + t[:700]
    assert pp.explain([x, [], x[:350]], times=[days, [], days[:350]]).effects[0].unit == "day"


def test_a_cycle_follows_the_rows_of_an_irregular_log():
    times = np.random.default_rng(1).exponential(size=T).cumsum()
    found = pp.explain(tosses(3 * WEEKEND - 1)[0], times=times)
    assert (found.order, found.period) == (0, 7)


def test_a_given_column_takes_the_credit_from_memory():
    server = np.cumsum(np.random.default_rng(1).random(T) < 0.2) % 2
    x = tosses(2 * server - 1)[0]
    found = pp.explain(x, given={"server": server, "noise": t % 2})
    assert (found.order, found.causes, found.effects[0].name) == (0, ("given",), "server")
    profile = profile_of(found.search.line, found.effects[0].term)
    assert profile.shares[:, 0] == approx(expit([-1, 1]), abs=0.04)
    assert pp.explain(x).order > 0


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"times": [1, 2, 3]}, "shaped like"),
        ({"times": [[1, 2], [1, 2, 3]]}, "shaped like"),
        ({"times": [[1, 3, 2], [1, 2]]}, "must not fall"),
        ({"times": [[1, None, 2], [1, 2]]}, "a time for each symbol"),
        ({"times": [["a", "b", "c"], ["d", "e"]]}, "numbers or dates"),
        ({"given": [1, 2]}, "must map"),
        ({"given": {"side": "lrlrl"}}, "shaped like"),
        ({"given": {"side": [[-1, 0, 2], [1, 1]]}}, r"given\['side'\]: -1 .* pp.markov.encode"),
        ({"max_order": -1}, "max_order"),
    ],
)
def test_bad_options_are_refused(options, reason):
    with pytest.raises(pp.InputError, match=reason):
        pp.explain([[0, 1, 0], [1, 1]], **options)


# The edges.


def test_copies_count_once_unless_chance_explains_them():
    records = np.random.default_rng(0).integers(4, size=(6, 200))
    found = pp.explain(records[[0, 1, 2, 1, 3, 4, 5, 1, 0]])
    assert (found.order, found.copies) == (0, [(0, 8), (1, 3, 7)])
    assert found.log_evidence == approx(pp.explain(records).log_evidence)
    assert pp.explain([[i % 3] * 100 for i in range(30)]).copies == []


@pytest.mark.parametrize("x", ["a", "aaaa", "ab", [["a"], ["b"], []], [None, "a", None], []])
def test_the_least_data(x):
    for alphabet in ("ab", "a" if "b" not in str(x) else "abc"):
        found = pickle.loads(pickle.dumps(pp.explain(x, alphabet)))
        assert (found.order, found.kind, found.effects) == (0, "steady", [])
        assert found.forecast().sum() == approx(1) and found.changes() == []
        if len(alphabet) > 1 and x:
            assert found.odds_ratio().lower < 1 < found.odds_ratio().upper


def test_max_order_binds_every_kind():
    x = pp.MarkovChain([[0.9, 0.1]] * 2 + [[0.1, 0.9]] * 2).simulate(999, 0)
    for most in (0, 1):
        found = pp.explain(x, None, most)
        assert found.order <= most and found.probability_above(most) == 0


def test_a_rare_event_has_no_effects():
    assert pp.explain(np.random.default_rng(0).random(20_000) < 0.002).effects == []
