"""A chapter as a notebook for plain Jupyter.

The prose is written from the finished page, where each number, citation and status is settled.
"""

import re
from collections.abc import Iterator, Mapping
from textwrap import indent
from typing import Any

from docutils import nodes

from priceprob.publish.runtime import WHEEL

NOTE = """\
**To run this notebook,** save `{wheel}` beside it. The page that gave you the notebook has \
that file, under "How to run it". Then, in that folder, with Python 3.15 or later:

{commands}

**The numbers in the prose and captions are frozen** at the book's own run. If you change a \
parameter or a cell, its outputs follow, and the prose does not."""


def commands(name: str) -> str:
    """The shell commands that lead from a download to a running notebook."""
    return (
        "python3 -m venv env\n"
        ". env/bin/activate  # on Windows: env\\Scripts\\activate\n"
        f"pip install {WHEEL} jupyterlab pandas\n"
        f"jupyter lab {name}"
    )


def notebook(
    page: nodes.document, run: dict[str, Any], numbers: Mapping[str, str], name: str
) -> Any:
    """`run["cells"]` maps the place of each code cell to the cell. `numbers` names the exhibits."""
    due = {int(place): cell for place, cell in run["cells"].items()}
    title, *blocks = _blocks(page, numbers, 0)
    prose = f"{title}\n\n{NOTE.format(wheel=WHEEL, commands=indent(commands(name), '    '))}"
    cells: list[dict[str, Any]] = []
    for block in [*blocks, max(due)]:
        if isinstance(block, str):
            prose = f"{prose}\n\n{block}" if prose else block
        else:  # a code cell, with those before it that the page does not show
            texts, prose = re.split(r"\n\n(?=##+ )", prose) if prose else [], ""
            cells += [{"cell_type": "markdown", "metadata": {}, "source": text} for text in texts]
            cells += [due.pop(place) for place in sorted(due) if place <= block]
    return run | {"cells": [cell | {"id": f"cell-{i}"} for i, cell in enumerate(cells)]}


def _blocks(node: Any, numbers: Mapping[str, str], depth: int) -> Iterator[str | int]:
    """The Markdown blocks under `node`, and the place of each code cell among them."""
    number = next((numbers[i] for i in node["ids"] if i in numbers), "")
    if node.get("nb_element") == "cell_code":
        yield node["cell_index"]
    elif isinstance(node, nodes.raw | nodes.comment | nodes.target | nodes.label):
        return
    elif isinstance(node, nodes.math_block):
        tag = rf" \tag{{{number.removeprefix('Equation ')}}}" if number else ""
        yield f"$$\n{node.astext().strip()}{tag}\n$$"
    elif isinstance(node, nodes.literal_block):
        yield f"```\n{node.astext()}\n```"
    elif isinstance(node, nodes.figure):
        yield f"**{number}.** {_inline(node.next_node(nodes.caption))}"
    elif isinstance(node, nodes.table) and "exhibit" in node["classes"]:
        yield f"**{number}.** {_inline(node[0])}"  # its cell shows the table itself
    elif isinstance(node, nodes.table):
        rows = [[_inline(c).replace("|", r"\|") for c in row] for row in node.findall(nodes.row)]
        rows.insert(1, ["---"] * len(rows[0]))
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    elif isinstance(node, nodes.list_item | nodes.footnote):
        mark = "- " if isinstance(node.parent, nodes.bullet_list) else "1. "
        mark = f"- [{node[0].astext()}] " if isinstance(node, nodes.footnote) else mark
        yield mark + indent("\n\n".join(map(str, _inside(node, numbers, depth))), "   ").lstrip()
    elif isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
        yield f"{'#' * depth} {_inline(node)}"
    elif isinstance(node, nodes.title | nodes.rubric | nodes.term):
        owner = next((numbers[i] for i in node.parent["ids"] if i in numbers), "")
        yield f"**{' '.join(f'{owner} {_inline(node)}'.split()).replace(' Exercise', '')}**"
    elif isinstance(node, nodes.TextElement):
        yield _inline(node)
    else:
        yield from _inside(node, numbers, depth + isinstance(node, nodes.section))


def _inside(node: Any, numbers: Mapping[str, str], depth: int) -> Iterator[str | int]:
    for child in node.children:
        if isinstance(child, nodes.Element):
            yield from filter(lambda block: block != "", _blocks(child, numbers, depth))


def _inline(node: Any) -> str:
    if isinstance(node, nodes.Text):
        return re.sub(r"([\\`*_<$])", r"\\\1", node.astext())
    if isinstance(node, nodes.raw):
        return ""
    text = "".join(map(_inline, node.children))
    forms = {
        nodes.math: f"${node.astext()}$",
        nodes.math_block: f"$${node.astext()}$$",
        nodes.literal: f"`{node.astext()}`",
        nodes.strong: f"**{text}**",
        nodes.emphasis: f"*{text}*",
        nodes.footnote_reference: f"[{text}]",
    }
    if node.get("refuri", "").startswith("http"):
        return f"[{text}]({node['refuri']})"
    return forms.get(type(node), text)
