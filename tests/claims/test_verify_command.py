"""The ledger must notice a check that fails, that cannot fail, or that merely crashes."""

import json
import re
import runpy
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import sympy as sp

from priceprob.claims import Claim, foil, ledger, load, verify
from priceprob.cli import main


def sound(steps, total=4):
    steps.equal(2 + 2, total, f"2 + 2 = {total}")


def false(steps, total=3):
    sound(steps, total)


def blind(steps, total=4):
    sound(steps)


def silent(steps, total=4):
    steps.note("nothing is asserted")


def crashes_on_its_foil(steps, total=4):
    steps.equal(1 // (5 - total), 1, "no crash")


@pytest.mark.parametrize(
    ("check", "passed", "foil_rejected"),
    [
        (sound, True, True),
        (false, False, True),
        (blind, True, False),
        (silent, False, False),
        (crashes_on_its_foil, True, False),
    ],
)
def test_only_a_sound_check_exits_0(check, passed, foil_rejected, monkeypatch, capsys):
    claim = Claim("ours.sum", "A sum", "2 + 2 = 4.")
    claim.part("sum", "2 + 2 = 4.", evidence="exact", covers="all", foil=foil("5.", total=5))(check)
    claim.open_part("rest", "Unsettled.")
    monkeypatch.setitem(ledger.claims(), claim.id, claim)
    status = main(["verify", claim.id, "--json"])
    (row,) = json.loads(capsys.readouterr().out)
    assert (row["passed"], row["foil_rejected"]) == (passed, foil_rejected)
    assert row["verdict"] == {sound: "holds", false: "refuted"}.get(check, "unsettled")
    assert status == (0 if check is sound else 1)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("masari.lemma-1", "massari.lemma-1"),
        ("radner.theorem-9", "radner.thm-9"),
        ("massari.proposition-4", "massari.prop-4"),
    ],
)
def test_a_mistyped_id_suggests_the_nearest(typed, meant, capsys):
    assert main(["verify", typed]) == 2
    assert f"Did you mean '{meant}'?" in capsys.readouterr().err


def test_one_claim_is_shown_step_by_step(capsys):
    assert main(["verify", "massari.lemma-1"]) == 0
    printed = capsys.readouterr().out
    assert "✓" in printed and "Foil:" in printed


def manual_examples():
    page = Path(__file__).parents[2] / "book/manual/verify.md"
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    ("example", "verdict"), [(0, "holds"), (1, "holds"), (2, "false-as-stated")]
)
def test_the_manuals_claims_run_from_a_users_file(example, verdict, tmp_path, capsys):
    path = tmp_path / "my claim.py"
    path.write_text(manual_examples()[example] + "\nprint('noise')\n", "utf-8")
    assert main(["verify", str(path), "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)
    assert row["verdict"] == verdict
    assert row == verify(runpy.run_path(str(path))["claim"])


def test_a_users_false_inequality_shows_values(tmp_path, capsys):
    path = tmp_path / "mine.py"
    path.write_text(manual_examples()[1].replace("(price, bayes,", "(bayes, price,"), "utf-8")
    assert main(["verify", str(path)]) == 1
    assert "It fails: at a = " in capsys.readouterr().out


def test_a_users_check_may_import_its_neighbour(tmp_path):
    (tmp_path / "beside_the_claim.py").write_text("TWO = 2\n")
    text = "from beside_the_claim import TWO\n" + manual_examples()[2].replace("n=2", "n=TWO")
    (tmp_path / "mine.py").write_text(text, "utf-8")
    assert main(["verify", str(tmp_path / "mine.py")]) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "there is no file"),
        ("x = 1\n1 / 0\n", "line 2: ZeroDivisionError"),
        ("def f(:\n", "SyntaxError"),
        ("raise SystemExit(0)\n", "SystemExit"),
        ("from priceprob.claims.massari.prices import LEMMA_1\n", "defines no Claim"),
        ("from priceprob.claims import Claim\nc = Claim('a', 'b', 'c')\n", "has no check"),
        (manual_examples()[2].replace('"exact"', '"proof"'), "must be one of symbolic"),
        (manual_examples()[2].replace('"exact"', '"written"'), "must name its proof"),
    ],
)
def test_a_file_that_cannot_be_checked_exits_2(text, message, tmp_path, capsys):
    if text:
        (tmp_path / "mine.py").write_text(text, "utf-8")
    assert main(["verify", str(tmp_path / "mine.py")]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("with steps.contradiction():", "if True:"),
        ('with steps.hypothesis("prime"):', "if True:"),
        ('{"prime": {"n": 4}}', "{}"),
    ],
)
def test_a_counterexample_must_show_all_that_it_says(old, new, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(manual_examples()[2].replace(old, new), "utf-8")
    assert main(["verify", str(tmp_path / "mine.py"), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)[0]["verdict"] == "unsettled"


def test_no_false_claim_passes():
    rows = [verify(claim) for claim in load(Path(__file__).with_name("false_claims.py"))]
    assert [row["verdict"] for row in rows] == ["refuted", "unsettled", "unsettled"]
    assert not any(row["passed"] for row in rows)


x = sp.Symbol("x", positive=True)


def carries_on(steps):
    steps.equal(1, 1, "true")
    with suppress(Exception):
        steps.equal(1, 2, "false")


@pytest.mark.parametrize(
    ("entered", "check", "verdict", "evidence"),
    [
        ("symbolic", lambda s: s.less(0, x, ""), "holds", "symbolic"),
        ("symbolic", lambda s: s.less(1, x, ""), "refuted", "symbolic"),
        ("symbolic", lambda s: s.less(0, 1 / (x - 1) ** 2, ""), "unsettled", "symbolic"),
        ("symbolic", lambda s: s.require(0.3**2 < 0.3, ""), "unsettled", "symbolic"),
        ("symbolic", lambda s: s.less(0, 1, ""), "unsettled", "symbolic"),
        ("symbolic", lambda s: [s.less(0, x, ""), s.close(1, 1, "")], "unsettled", "symbolic"),
        ("symbolic", lambda s: [s.less(0, x, ""), s.require(0.3 < 1, "")], "holds", "numerical"),
        ("exact", lambda s: s.less(0, 1, ""), "holds", "exact"),
        ("exact", lambda s: s.less(0, x, ""), "holds", "exact"),
        ("exact", lambda s: s.close(1, 1, ""), "unsettled", "exact"),
        ("exact", lambda s: s.require(0.3**2 < 0.3, ""), "holds", "numerical"),
        ("exact", carries_on, "unsettled", "exact"),
        ("exact", lambda s: sys.exit(0), "unsettled", "exact"),
        ("numerical", lambda s: s.close(1, 2, ""), "unsettled", "numerical"),
        ("simulated", lambda s: s.less(s.rng.integers(9), 0, ""), "unsettled", "simulated"),
    ],
)
def test_the_verdict_and_the_evidence_are_earned(entered, check, verdict, evidence):
    claim = Claim("ours.mine", "Mine", "It needs no foil.")
    claim.part("mine", "It is so.", evidence=entered, covers="all")(check)
    row = verify(claim)
    assert (row["verdict"], row["evidence"]) == (verdict, evidence)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("2 * (p - q)", "2 * (p - y)", "line 13: NameError: name 'y' is not defined"),
        ("2 * (p - q)", "0.5 * (p - q)", "line 13: 0.5*(p - q)**2 has a floating-point number"),
        ("q: (0, 1)", "q: 1", "line 13: `where` takes symbol: (low, high)"),
        ("pinsker(steps)", "pinsker()", "line 10: TypeError: pinsker() takes 0 positional"),
    ],
)
def test_a_slip_in_a_check_gets_its_line(old, new, said, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(manual_examples()[0].replace(old, new), "utf-8")
    assert main(["verify", str(tmp_path / "mine.py")]) == 1
    assert f"✗ mine.py, {said}" in " ".join(capsys.readouterr().out.split())
