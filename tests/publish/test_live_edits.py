"""Live cells survive their own invitations: an edit gives a right result, or a plain reason.

A cell's inputs are the assignments in its first paragraph after the imports.
"""

import ast
import re
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from math import comb, log
from pathlib import Path

import pytest
import yaml

from priceprob import InputError
from priceprob.publish.source import page_names, read_page

ROOT = Path(__file__).parents[2]
TOC = yaml.safe_load((ROOT / "_toc.yml").read_bytes())
CHAPTERS = [  # test_laboratories.py has the laboratories
    name
    for part in TOC["parts"]
    if part.get("numbered")
    for name in page_names(part)
    if not name.endswith("-lab")
]
REFUSED = "Refused: "


@cache
def live_cell(name):
    (cell,) = read_page(ROOT, name).cells("live")
    return cell.source


def inputs(name):
    """The cell's inputs, with their values."""
    heading, given = [], {}
    for paragraph in live_cell(name).split("\n\n"):
        heading.append(paragraph)
        if not paragraph.startswith(("import ", "from ")):
            break
    exec("\n".join(heading), given)
    lines = (line for line in ast.parse(heading[-1]).body if isinstance(line, ast.Assign))
    return {line.targets[0].id: given[line.targets[0].id] for line in lines}


def run(name, **edits):
    """What the edited cell prints, or the reason that it or the library gives for stopping."""
    assert set(edits) <= set(inputs(name))
    code, waiting = ast.parse(live_cell(name)), set(edits)
    for line in code.body:
        if isinstance(line, ast.Assign) and (key := ast.unparse(line.targets[0])) in waiting:
            line.value = ast.parse(repr(edits[key]), mode="eval").body
            waiting.remove(key)
    source = ast.unparse(code)
    with redirect_stdout(StringIO()) as printed:
        try:
            exec(source, {})
        except ValueError as error:
            where = error.__traceback__.tb_next.tb_lineno
            if isinstance(error, InputError) or "raise " in source.split("\n")[where - 1]:
                return f"{REFUSED}{error}"
            raise
    return printed.getvalue()


def variants(value):
    """Values that a reader might type in this one's place: longer, empty or mistyped."""
    match value:
        case str():
            unquoted = [101] if value.isdigit() else []
            return [value * 5, value * 40, "", value[0], value.swapcase(), f"{value} é?", *unquoted]
        case list():
            return [value * 3, [], value[:1], value[::-1]]
        case _:
            return [0, 1, -1, 0.5, 10 * float(value), 30, str(value), (0, 5)]


@pytest.mark.parametrize("name", CHAPTERS)
def test_any_edit_gives_a_readable_result_or_a_reason(name):
    assert inputs(name) and not run(name).startswith(REFUSED)
    for key, value in inputs(name).items():
        for variant in variants(value):
            try:
                said = run(name, **{key: variant})
                assert said.strip() and not re.search(r"\b(nan|inf)\b|\d{15}/", said), said
            except Exception as error:
                error.add_note(f"with {key} = {variant!r:.60}")
                raise


def sure_profit(t):
    """At γ = 0 and an even t, on £100 of a…a, where R = 1. Only level paths have R = 4/3."""
    prices = [comb(t, k) * 2 ** max(k, t - k) for k in range(t + 1)]
    return 100 - 100 / (1 + prices[t // 2] / sum(prices) / 3)


RIGHT = [
    ("bet", {"your_path": "ab" * 50}, f"You pay £{50 * log(18 / 17):.2f}"),
    ("bet", {"your_path": "aab" * 50}, "We pay £0."),
    ("bet", {"your_path": "ab" * 50, "our_gamma": 0}, f"We pay £{50 * log(4 / 3):.2f}"),
    ("bet", {"your_path": ""}, "You pay £0.00"),
    ("bet", {"your_path": "AB"}, "Refused: the symbol 'A'"),
    ("bet", {"chances_of_a": [0, 1]}, "Refused: each chance must be above 0"),
    ("economy", {"chances_of_a": [0.5, 0.5]}, f"{1 / 0.95 - 1:.1%} a"),
    ("economy", {}, f"{1 / (0.95 * 0.9) - 1:.1%} a"),  # R = 1 − 2c(1 − c)(1 − ρ)
    ("economy", {"risk_aversion": 0.5}, f"{1 / (0.95 * 2 * 0.34**0.5) - 1:.1%} a"),
    ("economy", {"chances_of_a": [0, 1]}, "Refused: .* probability 0"),
    ("prices", {"your_path": "a" * 8}, f"SNML {log(2) + 7 * log(1.5):.3f} {log(4 / 3):.3f}"),
    ("prices", {"your_path": "ab" * 20}, f"Bayes {20 * log(9 / 2):.3f} 0.000"),
    ("prices", {"your_path": "ab" * 2000}, f"Bayes {2000 * log(9 / 2):.3f} 0.000"),
    ("inconsistency", {"ticket": "aa"}, "Sell the first.* keep £10 for"),  # 1/3 against 3/10
    ("inconsistency", {"ticket": "a" * 32}, f"Sell the first.* keep £{sure_profit(32):.3g} "),
    ("inconsistency", {"ticket": "ab" * 16}, "Buy the first"),
    ("inconsistency", {"dealers_gamma": 0.5}, "Buy the first"),
    ("inconsistency", {"dealers_gamma": 1}, "The prices add up"),
    ("inconsistency", {"dealers_gamma": 4}, "Sell the first"),
    (
        "inconsistency",
        {"chances_of_a": [0.8, 0.9], "ticket": "", "dealers_gamma": 1},
        "£ 85.000 for a ",
    ),
    ("beating-bayes", {"tosses": "ab" * 20}, f"Bayes: .{20 * log(18 / 17):.3f} guaranteed: -0.693"),
    ("beating-bayes", {"patience": 0.5}, "no guarantee"),
    ("not-bayes", {"their_gamma": 1}, "draw 0.10–0.10 0.100 inside"),
    (
        "not-bayes",
        {"pundits": [[0.1, 0.9, 0], [0.1, 0, 0.9]]},
        f"{0.1 / (0.1 + 2 * 0.9 / 2**4):.3f} OUTSIDE",
    ),
    ("not-bayes", {"pundits": [[0.5, 0.5]] * 2}, "Refused: each row needs"),
    ("not-bayes", {"pundits": [[0.1, 0.8, 0.2]] * 2}, "Refused: .* must sum to 1"),
    ("argument", {"growth": 0}, r"0.60 [\d.]+ lasts"),
    ("argument", {"growth": 0.01}, r"0.60 [\d.]+ lasts"),
    ("argument", {"growth": 0, "betas": [0.95] * 3}, f"0.50 {-log(0.95):.3f} lasts"),
    ("memory", {"memory": 0}, "0X0"),
    ("memory", {"memory": 10}, r"[1-9]\d* odd runs .* distance [1-9]"),
    ("known-order", {"diary": "0011", "strength": 10}, f"1 0 1 {11 / 21:.3f}"),
    ("known-order", {"diary": "0011", "memory": 2}, "00 0 1 0.750 ± 0.250"),
    ("known-order", {"diary": "", "memory": 3}, "111 0 0 0.500"),
    ("too-little-memory", {"pattern": "0011" * 100}, "010 [\\d.]+ 0 ← far off"),
    ("too-little-memory", {"pattern": "0011" * 100, "memory": 2}, "^[^←]*$"),
    ("unknown-order", {"sequence": "001" * 100}, r" 2 0\.\d+ █+ .* next: 0"),
    ("unknown-order", {"sequence": "CDECCDECEFGEFGGAGFECGAGFECCgCCgC" * 20}, "next: C"),
    ("theorem-9", {"tosses": "1" + "0" * 3 + "1"}, f" 3 {2**3 / (2**4 - 1) / 8:.3g} "),
    ("theorem-9", {"tosses": "0" * 5000}, r" 8 [\d.]+e\+\d{4}"),
    ("revision", {"data": "01" * 4, "times": [0, 4, 8]}, r"8 0: 0\.\d+ 1: 0\.\d+ 2: 0\.\d+ $"),
    ("revision", {"doubt": 1}, "24 3: 1.00"),
    ("revision", {"doubt": 2}, "Refused: .*doubt"),
    ("beyond-markov", {"angle": 0.6}, "300 symbols: order 4 1000 symbols: order 4 "),
    ("beyond-markov", {"angle": 0.414214}, r"1000 symbols: order \d\d"),
    ("market-of-memories", {"pieces": ["0", "1"]}, r" 1 \+0.00 nats order 0, .* 16 -"),
    ("market-of-memories", {"pieces": ["0", "11"]}, r" 16 \+"),
    ("stakes-and-taxes", {"tosses": "HT" * 20, "stake": 1}, "shares: 0.5 0.5"),
    ("stakes-and-taxes", {"tosses": "t"}, "shares: 0.45 0.55"),
    ("real-sequences", {"text": "Où est l'été, à Noël? Cœur."}, "18 letters, of which 10 are"),
    ("real-sequences", {"text": "Příliš žluťoučký kůň"}, "18 letters, of which 7 are"),
    ("real-sequences", {"text": "Мой дядя"}, "Refused: the text has none"),
    ("context-trees", {"pattern": "xo" * 50}, "after o x o 0 49 x 50 0"),
    (
        "context-trees",
        {"pattern": ("x.o." * 3 + "xooo") * 2},
        r"^(?!.*[.ox]{5})",
    ),  # no long context
    ("false-memory", {}, "Steady chains: order [1-9].* changes.* Order 0"),
    ("false-memory", {"chances": [0.3, 0.7]}, "Steady chains: order [1-9].* changes.* Order 0"),
    ("false-memory", {"stretch": 20}, "Steady chains: order [1-9].* cycle.* Order 0"),
]


@pytest.mark.parametrize(("name", "edits", "pattern"), RIGHT)
def test_an_edit_gives_the_right_result(name, edits, pattern):
    assert re.search(pattern, re.sub(r"\s+", " ", run(name, **edits)))
