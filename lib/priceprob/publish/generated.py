"""The Markdown that a build writes itself: claims, checks, concordance, definitions, exhibits."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from inspect import getsource
from types import ModuleType
from typing import Any

import yaml

from priceprob import market, markov
from priceprob.claims import claims
from priceprob.claims.ledger import Row, source_code
from priceprob.claims.model import Part
from priceprob.publish import graph
from priceprob.publish.source import find_root
from priceprob.publish.stage import exhibits

NEEDS_LEDGER = re.compile(r"^\{\{ (claims_\w+|checks) \}\}$", re.M)
LIVE = ("symbolic", "written", "exact")
"""The kinds of evidence whose checks a reader can run in the page."""
HEADINGS = {"massari": "Massari", "radner": "Radner", "ours": "Our own results"}
LINKS = {
    "claim": "{{claim}}`the statement <{0}>` · {{check}}`its check <{0}>`",
    "read": "{{passage}}`{0}`",
    "proof": "{{ref}}`proof <{0}>`",
    "erratum": "{{ref}}`erratum <{0}>`",
    "code": "{{function}}`{0}`",
    "check": "check of {{check}}`{0}`",
}
"""The Markdown for each kind of link in `book/concordance.yml`."""
FUNCTION = re.compile(r'(def (?!_)(\w+).*?:\n) +"""(.+?): (.*?)(?:>>>.*?)?"""\n(.*)', re.S)
"""A function's head and name; its docstring's number and words, less any example; and its body."""


@dataclass(frozen=True)
class Results:
    """What a build ran, by chapter and by claim, and with which versions."""

    runs: dict[str, dict[str, Any]]
    checks: dict[str, dict[str, Any]]
    versions: dict[str, str]

    @property
    def rows(self) -> dict[str, Row]:
        return {claim: check["row"] for claim, check in self.checks.items()}


def fill(text: str, results: Results) -> str:
    """A page with each line such as `{{ checks }}` replaced by that part of the results."""
    writers = {
        "claims_table": _claims_table,
        "claims_graph": _claims_graph,
        "checks": _checks,
        "concordance": lambda _: _concordance(),
        "market_definitions": lambda _: definitions(market.exact),
        "markov_definitions": lambda _: definitions(markov.exact),
        "exhibits": _exhibits,
        "runs": _runs,
        "versions": _versions,
    }
    slot = rf"^\{{\{{ ({'|'.join(writers)}) \}}\}}$"
    return re.sub(slot, lambda match: "\n\n".join(writers[match[1]](results)), text, flags=re.M)


def literal(text: str) -> str:
    r"""Markdown that shows `text` as it is.

    >>> print(literal("p* < 1"))
    p\* \< 1
    """
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def anchor(kind: str, name: str) -> str:
    return f"{kind}-{name.replace('.', '-').lower()}"


def badge(verdict: str) -> str:
    return f"{{verdict}}`{verdict}`"


def link(text: str, label: str | None, role: str = "ref") -> str:
    """Markdown for a link to `label`, and a space; or nothing, if there is no label."""
    return f"{{{role}}}`{text} <{label}>` " if label else ""


def evidence(row: Row, scope: str = "") -> str:
    return f"Evidence{scope}: **{row['evidence']}**; {literal(row['covers'].rstrip('.'))}."


def live_bar(**data: str) -> str:
    """HTML for the place of the buttons, which `live.js` fills in if the site carries Python."""
    attributes = "".join(f' data-{key}="{escape(value)}"' for key, value in data.items())
    advice = "To edit and run this in the page, build the book with <code>make live</code>."
    return f'<p class="live-bar"{attributes}>{advice}</p>'


def steps(lines: Sequence[str]) -> str:
    """A check's record, a paragraph to a step, marked as asserted, refuted or only said."""
    marks = {"✓": "step-held", "✗": "step-refuted"}
    rows = (f"{{.{marks.get(x[0], 'step-note')}}}\n{literal(x)}" for x in lines if x.strip())
    return ":::{container} steps\n" + "\n\n".join(rows) + "\n:::"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], widths: str) -> str:
    lines = "\n".join(f"| {' | '.join(r)} |" for r in [header, [":--"] * len(header), *rows])
    return f":::{{table}}\n:class: longtable\n:widths: {widths}\n\n{lines}\n:::"


def _by_author(results: Results) -> Iterable[tuple[str, list[Row]]]:
    for author, heading in HEADINGS.items():
        if rows := [row for row in results.rows.values() if row["id"].startswith(f"{author}.")]:
            yield heading, rows


def _claims_table(results: Results) -> Iterable[str]:
    for heading, rows in _by_author(results):
        yield f"### {heading}"
        cells = [
            [
                f"{{claim}}`{row['id']}`"
                + ("" if row["source"] == "Ours" else f": {literal(row['title'])}"),
                badge(row["verdict"])
                + "".join({", with a part open" for p in row["parts"] if p["verdict"] == "open"})
                + f" {link('erratum', row['erratum'])}",
                f"{{check}}`{row['evidence']} <{row['id']}>`",
            ]
            for row in rows
        ]
        yield _table(["Statement", "Verdict", "Evidence"], cells, "54 28 18")


def _claims_graph(results: Results) -> Iterable[str]:
    """A graph and a list for each paper. Ours join the paper that they rest on, or the last."""
    rows = results.rows

    def papers(name: str) -> set[str]:
        if name.startswith("ours."):
            return {p for other in rows[name]["depends"] for p in papers(other)} or {"radner"}
        return {name.partition(".")[0]}

    for paper in ("massari", "radner"):
        if drawn := {name: row for name, row in rows.items() if paper in papers(name)}:
            svg = graph.draw(drawn, f"What rests on what in {HEADINGS[paper]}")
            yield f"```{{rubric}} {HEADINGS[paper]}\n```\n```{{raw}} html\n{svg}\n```"
            lines = (f"- {{claim}}`{n}`. {_rests(r)}" for n, r in drawn.items() if r["depends"])
            yield ":::{dropdown} The same, in words\n" + "\n".join(lines) + "\n:::"


def _rests(row: Row) -> str:
    others = ", ".join(f"{{claim}}`{other}`" for other in row["depends"])
    return f"It rests on {others}. " if others else ""


def _checks(results: Results) -> Iterable[str]:
    for heading, rows in _by_author(results):
        yield f"## {heading}"
        for row in rows:
            number = row["source"].partition(", ")[2]
            yield f"({anchor('check', row['id'])})="
            yield f"### {number + ': ' if number else ''}{literal(row['title'])}"
            yield f"{badge(row['verdict'])} {literal(row['statement'])}"
            yield (
                f"{{claim}}`Read it in the book. <{row['id']}>` {_rests(row)}"
                + link("Read the erratum.", row["erratum"])
                + f"From a terminal: `priceprob verify {row['id']}`"
            )
            for part, result in zip(claims()[row["id"]].parts, row["parts"], strict=True):
                yield from _part(row["id"], part, result)


def _part(claim_id: str, part: Part, result: Row) -> Iterable[str]:
    yield f":::{{rubric}} Part “{literal(part.name)}” {badge(result['verdict'])}\n:::"
    yield literal(part.statement)
    if not part.check:
        return
    yield f"{evidence(result)} {link('Read the proof.', result['proof'])}"
    yield ":::::{container} check"
    yield f":::{{dropdown}} The code\n````python\n{source_code(part)}````\n:::"
    if part.evidence in LIVE:
        yield f"```{{raw}} html\n{live_bar(claim=claim_id, part=part.name)}\n```"
    yield "::::{container} check-record"
    yield steps(result["steps"])
    yield "**Foil,** which the same check rejects:"
    yield steps([result["foil_step"]])
    yield "::::\n:::::"


def _concordance() -> Iterable[str]:
    data = find_root() / "book" / "concordance.yml"
    for author, parts in yaml.safe_load(data.read_bytes()).items():
        yield f"## {author}"
        for heading, items in parts.items():
            rows = [_item(f"{author}, {name}", **fields) for name, fields in items.items()]
            yield f"### {heading}"
            yield _table(["Item", "What it says", "In this book"], rows, "20 42 38")


def _item(name: str, says: str, why: str = "", **targets: str) -> list[str]:
    """The cells of one row of the concordance."""
    links = [LINKS[kind].format(x) for kind, text in targets.items() for x in text.split()]
    return [f"{{item}}`{name}`", says, " · ".join(filter(None, [*links, why]))]


def definitions(module: ModuleType) -> Iterable[str]:
    """A module's source: each function under the number that opens its docstring, then the rest."""
    rest = []
    for block in getsource(module).strip().split("\n\n\n"):
        if block.startswith("# "):
            yield f"##{block}"
        elif found := FUNCTION.match(block):
            head, name, number, words, body = found.groups()
            words = re.sub(r"(`.*?`)|[*_\[]", lambda mark: mark[1] or f"\\{mark[0]}", words)
            yield f"({anchor('function', f'{module.__name__}.{name}')})="
            yield f"**{number}:** {' '.join(words.split())}\n\n```python\n{head}{body}\n```"
        else:
            rest.append(block)
    yield ":::{dropdown} The rest of the file\n```python\n" + "\n\n\n".join(rest) + "\n```\n:::"


def _exhibits(results: Results) -> Iterable[str]:
    cells = []
    for name, run in results.runs.items():
        for exhibit in exhibits(run["notebook"]):
            caption = " ".join(exhibit["caption"].split()).replace("|", r"\|")
            message = re.split(r"(?<=[^A-Z]\.) (?=[A-Z])", caption)[0]
            cells.append([f"{{numref}}`{exhibit['label']}`", message, f"{{doc}}`/{name}`"])
    if cells:
        yield _table(["Exhibit", "What it shows", "Chapter"], cells, "15 60 25")


def _runs(results: Results) -> Iterable[str]:
    cells = [
        [
            f"{{doc}}`{name} </{name}>`",
            ", ".join(literal(f"{k} = {v!r}") for k, v in run["parameters"].items()),
            ", ".join(map(literal, run["read"])),
            f"{run['seconds']:.1f}",
        ]
        for name, run in results.runs.items()
    ]
    seconds = sum(check["seconds"] for check in results.checks.values())
    cells.append([f"{len(results.checks)} claims", "seed = 0", "", f"{seconds:.1f}"])
    yield _table(["Chapter", "Parameters", "Files read", "Seconds"], cells, "24 34 30 12")


def _versions(results: Results) -> Iterable[str]:
    main = ("python", "numpy", "scipy", "sympy", "numba", "matplotlib", "papermill", "jupyter-book")
    named = {name: f"{name} {version}" for name, version in sorted(results.versions.items())}
    yield ", ".join(named.pop(name) for name in main if name in named) + "."
    yield f":::{{dropdown}} The other packages\n{', '.join(named.values())}.\n:::"
