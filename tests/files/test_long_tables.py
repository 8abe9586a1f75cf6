"""Long tables, conditions on rows, and ranges of columns give what the plain wide table does."""

import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from priceprob.errors import InputError
from priceprob.files.file import load
from priceprob.files.forecasts import read_forecasts
from priceprob.files.options import Columns

pytestmark = pytest.mark.usefixtures("any_blocks")

LONG = {"question": ["due"], "forecaster": "who"}


def read(path, *forecast, **options):
    return read_forecasts(load(path), Columns("y", forecast, **options))


@pytest.mark.parametrize("seed", range(3))
def test_rows_in_any_order_give_the_wide_table(save, seed):
    draws = random.Random(seed)
    wide = [[draws.choice([np.nan, 0.1, 0.4, 0.7, 0.9]) for _ in "abcd"] + [0.5] for _ in range(30)]
    outcomes = [draws.randint(0, 1) for _ in wide]
    rows = [
        f"{1990 + t}-01-01,{who},{p},{outcomes[t]}"
        for t, row in enumerate(wide)
        for who, p in zip("abcde", row, strict=True)
        if not np.isnan(p)
    ]
    path = save("\n".join(["due,who,p,y", *draws.sample(rows, len(rows))]))
    with pytest.raises(InputError, match="looks like a long table"):
        read(path, "p")
    events = read(path, "p", **LONG)
    assert_array_equal(events.forecasts[:, :, 1], wide)
    assert (events.outcomes.tolist(), events.times.tolist()) == (outcomes, list(range(30)))
    assert events.labels(np.array([1])) == {"due": ["1991-01-01"]}


def test_a_column_that_gives_the_outcome_away_makes_no_table_long(save):
    draws = random.Random(0)
    margins = [draws.choice([-1, 1]) * draws.randint(1, 9) for _ in range(200)]
    rows = [f"{draws.choice('abcdef')},{margin},0.5,{int(margin > 0)}" for margin in margins]
    assert len(read(save("\n".join(["team,margin,p,y", *rows])), "p").outcomes) == 200


def test_conditions_and_the_table_that_comes_back(run, save, tmp_path):
    path = save("due,who,h,p,y\n2,a,4,.2,\n1,a,4,.8,1\n1,0,4,.1,1\n1,a,0,.9,1\n1,b,4.0,.4,\n")
    words = ["combine", path, "--outcome", "y", "--forecast", "p", "--gamma", "1"]
    words += ["--question", "due", "--forecaster", "who", "--where", "who!=0", "--time", "due"]
    result = run(*words, "--where", "h=4", "--json", "--out", tmp_path / "out.csv")
    assert ([f["name"] for f in result["forecasters"]], result["pending_rows"]) == (["a", "b"], [2])
    averages = [line.split(",")[5] for line in (tmp_path / "out.csv").read_text().splitlines()]
    assert averages == ["average", "0.2", "0.6", "", "", "0.6"]
    assert "no cell is '5'. It has '4', '0'" in run(*words, "--where", "h=5", status=2)


@pytest.mark.parametrize(
    ("spec", "names"),
    [
        ("p1:p3", ["p1", "p2", "p3"]),
        ("P?", ["p1", "p2", "p3", "p*"]),
        ("p*", ["p*"]),
        ("a:b", ["a:b"]),
    ],
)
def test_ranges_and_globs(save, spec, names):
    assert read(save("p1,p2,y,p3,p*,a:b\n.1,.2,1,.3,.4,.5\n"), spec).names == names


def test_equal_times_have_equal_ranks(save):
    events = read(save("t,p,y\n9,.1,1\n5,.2,0\n9,.3,0\n,.4,\n"), "p", time="t")
    assert (events.row_numbers.tolist(), events.times.tolist()) == ([3, 2, 4, 5], [0, 1, 1, 2])


@pytest.mark.parametrize("keep", ["first", "last"])
@pytest.mark.parametrize("seed", range(2))
def test_states_and_revisions_in_any_order_give_the_wide_table(save, seed, keep):
    rng = np.random.default_rng(seed)
    versions, outcomes = rng.dirichlet([1, 1, 1], (3, 20, 2)), rng.integers(3, size=20)
    rows = [
        f"q{t},{who},2024-{v + 1:02}-{t + who + 1:02},{'uvw'[s]},{p},{'uvw'[outcomes[t]]}"
        for (v, t, who, s), p in np.ndenumerate(versions)
    ]
    path = save("\n".join(["due,who,made,s,p,y", *rng.permutation(rows)]))
    with pytest.raises(InputError, match=r"use state='s' keep='last'.$"):
        read(path, "p", **LONG)
    events = read(path, "p", **LONG, state="s", states="u,v,w", keep=keep)
    np.testing.assert_allclose(events.forecasts, versions[0 if keep == "first" else -1])
    assert (events.outcomes.tolist(), events.times.tolist()) == (outcomes.tolist(), list(range(20)))


def test_a_question_is_as_late_as_its_latest_forecast(save):
    text = "due,who,made,p,y\nA,a,2024-01-01,.1,1\nB,a,2024-01-02,.2,0\nA,b,2024-01-03,.3,1\n"
    assert read(save(text), "p", **LONG).row_numbers.tolist() == [3, 2]
    assert read(save(text), "p", **LONG, lag=0).row_numbers.tolist() == [2, 3]


def test_questions_out_of_order_stop_though_their_first_rows_were_revised(save):
    path = save("due,who,p,y\n2,a,.1,1\n1,a,.2,0\n3,a,.3,0\n2,a,.4,1\n3,b,.5,0\n2,b,.6,1\n")
    with pytest.raises(InputError, match=r"row 3, column 'due': .* time='due'"):
        read(path, "p", **LONG, keep="last")


def test_a_state_with_no_row_is_named(save):
    path = save("due,who,s,p,y\n1,a,u,.5,u\n1,a,v,.5,u\n2,a,u,1,v\n")
    with pytest.raises(InputError, match=r"row 4, column 'p': .* only part of a forecast"):
        read(path, "p", **LONG, state="s")


@pytest.mark.parametrize(
    ("cells", "options", "times"),
    [
        ("2024-01-01|2024-01-01|2024-01-09", {}, [0, 0, 1]),
        ("20240101|20240101|20240109", {}, [0, 0, 1]),
        ("1 Jan 2024|1 Jan 2024|9 Jan 2024", {"lag": 0}, None),
        ("1 Jan 2024|1 Jan 2024|9 Jan 2024", {"lag": 2, "time": "date"}, [0, 0, 1]),
        ("2024-01-09|2024-01-01|2024-01-01", {"newest_first": False}, [0, 1, 1]),
        *((f"{form}1|{form}1|{form}2", {}, None) for form in ("202", "2024-W0", "2024Q", "2024-0")),
        ("2019/20|2019/20|2020/21", {}, None),
    ],
)
def test_only_full_dates_are_used_unasked(save, cells, options, times):
    rows = [f"{cell},0.{i + 1},1" for i, cell in enumerate(cells.split("|"))]
    found = read(save("\n".join(["date,p,y", *rows])), "p", **options).times
    assert (found if found is None else found.tolist()) == times


def test_an_outcome_dated_today_is_not_known_this_morning(save):
    rows = ["2024-01-01 09:00,2024-01-02,.1,1", "2024-01-02 09:00,2024-01-02,.2,0"]
    path = save("\n".join(["made,due,p,y", *rows, "2024-01-03 09:00,,.3,"]))
    with pytest.raises(InputError, match="use known='due'"):
        read(path, "p")
    events = read(path, "p", known="due")
    learns = events.known[:2] < events.times[:, None]
    assert learns.tolist() == [[False, False], [False, False], [True, True]]
    assert read(path, "p", lag=1).times is None


@pytest.mark.parametrize("days", [(1, 28), (15, 1), (1, 13)])
@pytest.mark.parametrize("spelling", ["{m}/{d}/2020", "{d}/{m}/2020"])
def test_one_column_of_dates_settles_the_order_of_day_and_month_in_another(save, spelling, days):
    def events(spelling):
        dates = (
            (spelling.format(m=m, d=days[0]), spelling.format(m=m + 1, d=days[1]))
            for m in range(1, 7)
        )
        text = "made,came,y,p\n" + "".join(f"{made},{came},1,.5\n" for made, came in dates)
        found = read(save(text), "p", time="made", known="came")
        return found.times.tolist(), found.known.tolist()

    assert events(spelling) == events("2020-{m:02}-{d:02}")


def test_rounded_forecasts_may_have_a_row_for_each_state(save):
    path = save("q,s,p,y\n1,a,.33,a\n1,b,.33,a\n1,c,.33,a\n")
    assert read(path, "p", question=["q"], state="s").forecasts[0, 0] == pytest.approx([1 / 3] * 3)
