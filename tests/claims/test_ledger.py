"""pytest runs the same ledger as `priceprob verify`, and holds the book to it."""

import re
from dataclasses import replace
from fractions import Fraction
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
import sympy as sp

from priceprob import claims
from priceprob.claims import ledger, text
from priceprob.claims.expressions import Refuted
from priceprob.claims.massari import staircase

BOOK = Path(__file__).parents[2] / "book"
NUMBERED = {
    "massari": {"lemma": 4, "prop": 5, "cor": 2, "thm": 2, "example": 3},
    "radner": ["prop"] * 5 + ["thm", "lemma", "cor", "thm", "thm"],
}
PARTS = {f"{c.id}:{part.name}": part for c in claims.claims().values() for part in c.parts}
FAULTY = [name for name, part in PARTS.items() if part.aim in ("false-as-stated", "misprinted")]
COUNTEREXAMPLES = [name for name in FAULTY if PARTS[name].aim == "false-as-stated"]


@pytest.mark.parametrize("claim_id", claims.claims())
def test_each_check_passes_and_rejects_its_foil(claim_id):
    """The foil's line states the wrong claim and why it fails, and repeats no proved step."""
    row = claims.verify(claim_id)
    assert row["passed"] and row["foil_rejected"], text.derivation(row)
    for part, result in zip(claims.claims()[claim_id].parts, row["parts"], strict=True):
        if part.check:
            line = result["foil_step"]
            proved = [step[2:] for step in result["steps"] if step.startswith("✓")]
            assert line.startswith(f"✗ {part.foil.statement} ")
            assert [step for step in proved if step in line] == []
            assert not line.endswith("It fails."), "no values say why"
            assert result["evidence"] == part.evidence


@pytest.mark.parametrize("name", COUNTEREXAMPLES)
def test_a_counterexample_fails_at_any_hypothesis_that_is_broken(name):
    assert PARTS[name].breaks
    for hypothesis, arguments in PARTS[name].breaks.items():
        steps = claims.Steps(0)
        with pytest.raises(Refuted):
            PARTS[name].check(steps, **arguments)
        assert steps.heading == hypothesis


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_statement_cannot_be_relabelled(name):
    row = ledger.verify_part(replace(PARTS[name], aim="holds"), 0)
    assert not row["passed"] and row["verdict"] == "unsettled"


def fading(k):
    return sp.Piecewise((staircase.wobble(k), k <= 3), (sp.Integer(64) ** -k, True))


def stuck(k):
    return sp.Piecewise((staircase.wobble(k), k <= 3), (sp.Rational(1, 16), True))


@pytest.mark.parametrize(
    ("name", "arguments", "step"),
    [
        ("massari.thm-1:knows-the-truth", {"d": fading}, "cost 1/1152"),
        ("massari.thm-1:knows-the-truth", {"d": stuck}, "8d or more"),
        ("massari.thm-1:knows-the-truth", {"leave": lambda k: sp.S.Half}, "chances of leaving"),
        ("radner.thm-9:impostors", {"ratio": Fraction(1)}, "the impostors score"),
        ("radner.thm-9:impostors", {"ratio": Fraction(1, 2)}, "geometric series"),
    ],
)
def test_a_wrong_counterexample_is_refuted_where_it_goes_wrong(name, arguments, step):
    steps = claims.Steps(0)
    with pytest.raises(Refuted):
        PARTS[name].check(steps, **arguments)
    assert step in steps.lines[-1]


def test_a_true_statement_cannot_be_relabelled():
    part = replace(PARTS["massari.lemma-4:bounds"], aim="false-as-stated")
    assert not ledger.verify_part(part, 0)["passed"]


def test_every_numbered_statement_is_in_the_ledger():
    counts = NUMBERED["massari"].items()
    massari = {f"massari.{kind}-{n + 1}" for kind, count in counts for n in range(count)}
    radner = {f"radner.{kind}-{n}" for n, kind in enumerate(NUMBERED["radner"], 1)}
    assert massari | radner == set(claims.select(NUMBERED))


def test_dependencies_exist_and_make_no_circle():
    graph = {name: claim.depends for name, claim in claims.claims().items()}
    assert set(TopologicalSorter(graph).static_order()) == set(graph)


def test_no_claim_rests_on_a_simulation_or_an_illustration():
    weak = ("simulated", "illustrated")
    assert [c.id for c in claims.claims().values() if c.parts[0].evidence in weak] == []


def test_each_statement_that_holds_is_proved():
    main = {c.id: c.parts[0] for c in claims.claims().values() if c.parts[0].aim == "holds"}
    assert [
        name for name, part in main.items() if part.evidence not in ("symbolic", "written")
    ] == []


def test_the_table_of_errata_lists_just_the_faulty_statements():
    table = re.findall(r"^\| \{ref\}`(.+) <(\S+)>`", (BOOK / "errata.md").read_text("utf-8"), re.M)
    faulty = {c.source: c.erratum for c in claims.claims().values() if c.aim != "holds"}
    assert dict(table) == faulty


def test_the_algebra_and_the_examples_are_symbolic():
    names = ["prop-2", "prop-3", "cor-1", "cor-2", "thm-2", "example-1", "example-2", "example-3"]
    names += [f"lemma-{n}" for n in range(1, 5)]
    assert {claims.claims()[f"massari.{name}"].parts[0].evidence for name in names} == {"symbolic"}
