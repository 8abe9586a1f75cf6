"""`priceprob order`, from the file to the answer."""

import csv
import gzip
import io
import subprocess
import sys
from math import log
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from priceprob import MarkovChain
from priceprob.cli.order_formatting import Labels
from priceprob.cli.order_results import answer_order
from priceprob.files.file import load
from priceprob.files.sequences import Layout, read_sequences

FAULTS = Path(__file__).parent / "faults"


def counts(result):
    return {"".join(row["context"]): row["counts"] for row in result["transitions"]}


@pytest.mark.parametrize(
    ("words", "order", "posterior", "evidence"),
    [
        (["alofi_rain.csv"], 1, 1, [-1144.923119, -1059.048826, -1070.164394]),
        (
            ["seattle_weather.csv", "--column", "weather"],
            2,
            1,
            [-1767.613602, -1317.636623, -1275.826322],
        ),
        (["lambda_phage.fasta"], 3, 0.9996, [-67207.099509, -66767.182250, -66186.108596]),
    ],
)
def test_reference_values(run, data, words, order, posterior, evidence):
    result = run("order", data / words[0], *words[1:], "--steady", "--json")
    orders = result["orders"]
    assert result["order"] == order
    assert [row["k"] for row in orders] == list(range(order + 3))
    assert orders[order]["posterior"] == approx(posterior, abs=5e-5)
    assert [row["log_evidence"] for row in orders[:3]] == approx(evidence, abs=5e-7)
    assert sum(row["posterior"] for row in orders) + result["tail_posterior"] == approx(1)


def test_the_printed_answer(run, data):
    text = " ".join(run("order", data / "alofi_rain.csv").split())
    for part in ("1,096 symbols in 1 sequence", "Order 1,", "AIC", "nats", "a hidden state"):
        assert part in text
    steady = words(run("order", data / "alofi_rain.csv", "--steady"))
    assert "'0' 0.462" in steady and "0.66 (0.62–0.70)" in steady
    assert text.index("What helps to predict") < text.index("among the explanations tried")
    assert "100%" not in text and "1.0000" not in text + steady


def test_max_order(run, data):
    result = run("order", data / "alofi_rain.csv", "--max-order", 5, "--json")
    assert (len(result["orders"]), result["tail_posterior"]) == (6, 0)
    assert result["orders"][1]["log_likelihood"] == approx(-1040.418547, abs=5e-7)
    assert "may be longer" in run("order", data / "alofi_rain.csv", "--max-order", 0)
    assert "--max-order" in run("order", data / "alofi_rain.csv", "--max-order", -1, status=2)


@pytest.mark.parametrize("zipped", [bytes, gzip.compress])
@pytest.mark.parametrize("name", ["alofi_rain.csv", "lambda_phage.fasta"])
def test_standard_input(run, data, monkeypatch, name, zipped):
    piped = io.TextIOWrapper(io.BytesIO(zipped((data / name).read_bytes())))
    monkeypatch.setattr(sys, "stdin", piped)
    assert run("order", "-", "--steady", "--json") == run(
        "order", data / name, "--steady", "--json"
    )


def test_a_symbol_seen_only_last_has_the_priors_row(run, save):
    path = save("a b a a b c", "a.txt")
    last = run("order", path, "--chain", 1, "--json")["transitions"][-1]
    assert (last["context"], last["has_data"], last["mean"]) == (["c"], False, approx([1 / 3] * 3))
    assert "no data" in run("order", path, "--chain", 1)


def test_nothing_bridges_a_gap(run, save):
    result = run("order", save("a\nb\nNA\nb\na\na\n"), "--chain", 1, "--json")
    assert (result["symbols"], result["sequences"], result["gaps"]) == (5, 1, 1)
    assert counts(result) == {"a": [1, 1], "b": [1, 0]}


@pytest.mark.parametrize("second", ["b,b", "b,b,"])
def test_nothing_bridges_two_rows(run, save, second):
    result = run("order", save(f"a,a,a\n{second}\n"), "--rows", "--chain", 1, "--json")
    assert (result["sequences"], result["gaps"]) == (2, 0)
    assert counts(result) == {"a": [2, 0], "b": [0, 1]}


def test_a_thousand_labels(run, save):
    path = save("\n".join(map(str, [*range(1000)] * 2)))
    result = run("order", path, "--chain", 7, "--steady", "--json")
    assert (result["symbols"], result["order"], result["contexts_seen"]) == (2000, 1, 1000)
    assert result["orders"][1]["posterior"] == approx(0.9188, abs=5e-5)


def test_words_keep_their_names(run, save):
    result = run("order", save("sun snow sun snow", "a.txt"), "--unit", "word", "--json")
    assert result["alphabet"] == ["snow", "sun"]


def test_two_symbols_from_the_chain_of_a_file(data):
    read = read_sequences(load(str(data / "lambda_phage.fasta")), Layout())
    answer = answer_order(read, steady=True)
    assert len(answer.posterior.chain(3).simulate(2, seed=1)) == 2


def test_an_unseen_label_of_the_alphabet_counts(run, save):
    result = run("order", save("a", "a.txt"), "--alphabet", "c,b,a", "--json")
    assert result["alphabet"] == ["c", "b", "a"]
    assert result["orders"][0]["log_evidence"] == approx(-log(3))


@pytest.mark.parametrize("content", ["a", "aaaa", "ab", "a\nba\n"])
def test_the_least_data_get_an_answer_and_a_picture(run, save, tmp_path, content):
    text = run(
        "order", save(content, "a.txt"), "--rows", "--chain", 2, "--plot", tmp_path / "a.svg"
    )
    assert "rder 0" in text or "order is 0" in text


def test_it_says_what_it_merged(run, save):
    rows = "1,Sun\n2,sun\n3,fog\n"
    text = run("order", save("day,x\n" + rows), "--column", "x")
    assert "'Sun' = 'sun'" in text


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from priceprob.cli import main\n"
        "try: main(['order', '--help'])\n"
        "except SystemExit: sys.exit(bool({'numpy', 'duckdb'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def words(text):
    return " ".join(text.split())


def column(values):
    return "x\n" + "\n".join(map(str, values))


@pytest.mark.parametrize(
    ("command", "order", "kind"),
    [
        ("unlike_groups.csv --column x --group id", 0, "groups"),
        ("panel.csv --rows --column m0", 1, "waves"),
        ("panel.csv --rows --column m2", 1, None),
        ("many_labels.csv", 1, "steady"),
        ("repeated_records.fasta", 0, "steady"),
    ],
)
def test_what_passes_for_memory_or_hides_it(run, tmp_path, command, order, kind):
    name, *options = command.split()
    result = run("order", FAULTS / name, *options, "--json", "--plot", tmp_path / "a.svg")
    assert result["order"] == order and kind in (None, result["kind"])
    assert sum(row["posterior"] for row in result["orders"]) + result["tail_posterior"] == approx(1)


def test_copies_are_named(run):
    path = FAULTS / "repeated_records.fasta"
    copies, text = run("order", path, "--json")["copies"], words(run("order", path))
    assert [len(names) for names in copies] == [2] * 4
    assert all(f"counted once: '{first}', '{second}'" in text for first, second in copies)


def test_long_labels_can_be_told_apart(run, tmp_path):
    text = run("order", FAULTS / "long_labels.csv", "--chain", 1, "--plot", tmp_path / "a.svg")
    short = Labels(run("order", FAULTS / "long_labels.csv", "--json")["alphabet"]).short
    assert len(set(short)) == len(short)
    assert all(name in text and name in (tmp_path / "a.svg").read_text("utf-8") for name in short)


def test_a_change_is_named_by_the_users_date(run, data):
    command = "order", data / "seattle_weather.csv", "--column", "weather"
    result, text = run(*command, "--json"), words(run(*command))
    assert (result["order"], result["causes"], result["changes"][-1]) == (1, ["drift"], 455)
    assert result["orders"][2]["log_evidence"] == approx(-1275.826322)
    assert "2013/03/31 (row 457)" in text


def test_a_week_and_the_day_to_come(run, save, tmp_path):
    chances = np.where(np.arange(705) % 7 > 4, 0.9, 0.2)
    path = save(column(np.where(np.random.default_rng(0).random(705) < chances, "out", "in")))
    result = run("order", path, "--json", "--plot", tmp_path / "a.png")
    assert (result["order"], result["period"], result["changes"]) == (0, 7, [])
    assert result["next"] == approx([0.1, 0.9], abs=0.07)
    assert "a cycle of 7" in words(run("order", path))


@pytest.mark.parametrize("command", ["absent_days.csv", "unequal_starts.csv --group id"])
def test_a_week_follows_the_dates_with_no_option(run, command):
    name, *options = command.split()
    result = run("order", FAULTS / name, "--column", "shop", *options, "--json")
    (effect,) = result["effects"]
    assert (result["order"], result["period"]) == (0, 7)
    assert (effect["kind"], effect["length"], effect["unit"]) == ("cycle", 7, "day")


def test_a_given_column_takes_the_credit(run, save, tmp_path):
    rng = np.random.default_rng(0)
    serves = np.cumsum(rng.random(3000) < 0.15) % 2
    won = rng.random(3000) < np.where(serves, 0.75, 0.3)
    rows = [f"{['bo', 'al'][s]},{'yes' if w else 'no'}" for s, w in zip(serves, won, strict=True)]
    command = "order", save("\n".join(["server,won", *rows])), "--column", "won"
    assert run(*command, "--json")["order"] > 0
    result = run(*command, "--given", "server", "--json", "--plot", tmp_path / "a.svg")
    assert (result["order"], result["kind"], result["effects"][0]["name"]) == (0, "given", "server")
    assert result["odds_ratio"]["lower"] < 1 < result["odds_ratio"]["upper"]
    text = words(run(*command, "--given", "server"))
    assert "al 0.7" in text and "could have been missed" in text


def test_every_output_has_the_winning_models_transitions(run, save, tmp_path):
    old, new = MarkovChain([[0.8, 0.2], [0.2, 0.8]]), MarkovChain([[0.3, 0.7], [0.7, 0.3]])
    x = np.concatenate([old.simulate(3000, 1), new.simulate(1000, 2)])
    path, out = save(column(x)), tmp_path / "out.csv"
    row = run("order", path, "--json", "--out", out)["transitions"][0]
    assert row["mean"] == approx([0.3, 0.7], abs=0.05) and row["lower"][0] < 0.3 < row["upper"][0]
    assert row["counts"] == np.bincount(x[1:][x[:-1] == 0]).tolist()
    written = next(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert float(written["probability"]) == approx(row["mean"][0])
    assert f"{row['mean'][0]:.2f} ({row['lower'][0]:.2f}–" in run("order", path)


def test_a_change_of_one_sequence_has_its_name(run, save):
    chances = {"Ely": [0.3] * 400, "Rye": [0.1] * 250 + [0.8] * 150, "Wem": [0.7] * 400}
    rng, lines = np.random.default_rng(0), ["town,date,wet"]
    for town, each in chances.items():
        days = np.datetime64("2020-01-01") + np.arange(400)
        lines += [f"{town},{day},{rng.random() < p}" for day, p in zip(days, each, strict=True)]
    command = "order", save("\n".join(lines)), "--column", "wet", "--group", "town"
    assert run(*command, "--json")["changes"] == approx([401 + 250], abs=5)
    assert "Rye: 2020-09-0" in run(*command)


def test_aic_and_bic_need_more_symbols_than_parameters(run, save):
    result = run("order", save("abcd" * 10, "a.txt"), "--json")
    assert [row["aic"] is None for row in result["orders"]] == [False, False, True, True]
    assert [row["bic"] is None for row in result["orders"]] == [False, False, True, True]


def test_the_contexts_that_matter(run, save, tmp_path):
    rows = [[0.9, 0.1] if h == 5 else [0.2, 0.8] if h % 2 else [0.5, 0.5] for h in range(8)]
    path = save(column(MarkovChain(rows).simulate(3000, 0)))
    result = run("order", path, "--json", "--plot", tmp_path / "a.svg")
    assert (result["order"], result["kind"]) == (3, "tree")
    assert ["".join(h) for h in result["contexts"]] == ["0", "001", "101", "11"]
    rows = {"".join(row["context"]): row["mean"] for row in result["transitions"]}
    assert rows["000"] == rows["110"] != rows["101"]
    assert "The contexts that matter" in run("order", path)


@pytest.mark.parametrize(("people", "length"), [(60, 40), (2, 1000)])
@pytest.mark.parametrize("differ", [False, True])
def test_by_tells_unlike_classes_from_unlike_people(run, save, people, length, differ):
    rng, lines = np.random.default_rng(0), ["id,arm,x"]
    for i in range(people):
        chance = (0.6 * rng.beta(2, 2) if people > 2 else 0.3) + 0.4 * differ * (i % 2)
        lines += [f"p{i},{'AB'[i % 2]},{int(u < chance)}" for u in rng.random(length)]
    command = "order", save("\n".join(lines)), "--column", "x", "--group", "id", "--by", "arm"
    by = run(*command, "--json")["by"]
    assert by["groups"] == ["A", "B"] and (by["log_bayes_factor"] > 0) == differ
    assert ("They follow different chains" in words(run(*command))) == differ


@pytest.mark.parametrize("stay", [0.15, 0.17])
def test_by_allows_for_the_memory_of_long_sequences(run, save, stay):
    lines = ["id,arm,x"]
    for i, p in enumerate([0.15, stay]):
        chain = MarkovChain([[p, 1 - p], [1 - p, p], [1 - p, p], [p, 1 - p]])
        lines += [f"p{i},{'AB'[i]},{x}" for x in chain.simulate(120_000, i)]
    command = "order", save("\n".join(lines)), "--column", "x", "--group", "id", "--by", "arm"
    assert (run(*command, "--json")["by"]["log_bayes_factor"] > 0) == (stay != 0.15)


def test_classes_with_one_label_between_them_do_not_differ(run, save):
    path = save("arm,x\n" + "A,yes\n" * 20 + "B,yes\n" * 20)
    assert run("order", path, "--column", "x", "--by", "arm", "--json")["by"] == {
        "groups": ["A", "B"],
        "log_bayes_factor": 0,
    }


def test_a_rare_move_is_printed_and_written(run, save, tmp_path):
    path, out = save(column(["=on"] * 3000 + ["off"] * 3000)), tmp_path / "out.csv"
    text = run("order", path, "--chain", 1, "--out", out)
    assert "0.00050" in text and "0.00–0.00" not in text.replace("0.000", "")
    rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert [row["count"] for row in rows] == ["2999", "1", "0", "2999"]
    assert (rows[1]["context"], float(rows[1]["probability"])) == ("'=on", approx(1.5 / 3001))
    assert all(float(r["lower"]) < float(r["probability"]) < float(r["upper"]) for r in rows)


def test_an_order_too_high_to_count_still_has_its_answer(run, save, monkeypatch, tmp_path):
    monkeypatch.setattr("priceprob.markov.counts.MAX_ORDER", 30)
    path = save(column((["off"] * 40 + ["on"] * 20) * 100))
    assert run("order", path, "--steady", "--json")["order"] == 40
    assert "too long" in run("order", path, "--steady", "--plot", tmp_path / "a.svg")
    assert "--chain" in run("order", path, "--steady", "--out", tmp_path / "a.csv", status=2)
