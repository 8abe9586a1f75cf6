"""Executed chapters as the files that Jupyter Book reads."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

Cell = dict[str, Any]

ON_WHITE = {"needs_background": "light"}
"""Tells Jupyter's dark theme to put a figure on white."""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def exhibits(notebook: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The figures and tables of an executed chapter."""
    for cell in notebook["cells"]:
        yield from filter(None, map(_exhibit, cell.get("outputs", [])))


def _exhibit(output: dict[str, Any]) -> Any:
    return output.get("metadata", {}).get("exhibit")


def stage_chapter(folder: Path, name: str, notebook: dict[str, Any]) -> None:
    """Write NAME.ipynb, in which each exhibit has become a directive after its cell.

    The code cells are kept as they ran, by their places in that file, for `download`.
    """
    cells: list[Cell] = []
    code: dict[int, Cell] = {}
    for cell in notebook["cells"]:
        outputs = cell.get("outputs", [])
        shown = [output for output in outputs if _exhibit(output)]
        tags = cell["metadata"]["tags"]
        drawn = any(_exhibit(output)["kind"] == "figure" for output in shown)
        if drawn and not {"show-input", "remove-input", "hide-cell"} & set(tags):
            tags = [*tags, "hide-input"]
        metadata = cell["metadata"] | {"tags": sorted(set(tags))}
        rest = {"outputs": [o for o in outputs if o not in shown]} if shown else {}
        if cell["cell_type"] == "code":
            code[len(cells)] = _for_jupyter(cell, tags, len(code) + 1)
        cells.append(cell | rest | {"metadata": metadata})
        for output in shown:
            prose = _directive(folder, name, _exhibit(output), output["data"])
            place = {"place": metadata["place"]}
            cells.append({"cell_type": "markdown", "metadata": place, "source": prose})
    cells = [cell | {"id": f"cell-{index}"} for index, cell in enumerate(cells)]
    write(folder / f"{name}.ipynb", json.dumps(notebook | {"cells": cells}, sort_keys=True))
    write(folder / f"_code/{name}.json", json.dumps(notebook | {"cells": code}, sort_keys=True))


def _for_jupyter(cell: Cell, tags: list[str], count: int) -> Cell:
    """A code cell with the marks of our build taken off, and folded if the page hides it."""
    folded = bool({"hide-input", "hide-cell", "remove-input", "remove-cell"} & set(tags))
    metadata = {"tags": sorted(set(tags)), "jupyter": {"source_hidden": folded}}
    outputs = [
        output | {"metadata": ON_WHITE} if _exhibit(output) else output
        for output in cell["outputs"]
    ]
    outputs = [o | {"execution_count": count} if "execution_count" in o else o for o in outputs]
    return cell | {"metadata": metadata, "outputs": outputs, "execution_count": count}


def _directive(folder: Path, page: str, exhibit: dict[str, Any], data: dict[str, str]) -> str:
    label, caption = exhibit["label"], " ".join(exhibit["caption"].split())
    if exhibit["kind"] == "table":
        body = data["text/markdown"]
        return f":::{{table}} {caption}\n:name: {label}\n:class: exhibit\n\n{body}\n:::"
    from priceprob.plots.style import darken

    frames = exhibit.get("frames", [data["image/svg+xml"]])
    for index, svg in enumerate(frames):
        write(folder / f"_extra/_figures/{label}-{index}.svg", svg)
        write(folder / f"_extra/_figures/{label}-{index}-dark.svg", darken(svg))
    stem = "../" * page.count("/") + f"_figures/{label}"
    write(folder / f"_figures/{label}.html", _picture(stem, exhibit, frames[0]))
    (folder / f"_figures/{label}.pdf").write_bytes(b64decode(exhibit["pdf"]))
    if "texts" in exhibit:
        caption += f" {{still}}`Drawn at {exhibit['texts'][exhibit['first']]}.`"
    return f":::{{figure}} /_figures/{label}.pdf\n:name: {label}\n\n{caption}\n:::"


def _picture(stem: str, exhibit: dict[str, Any], svg: str) -> str:
    """A figure on the web: an image for each theme and, if it has frames, a slider."""
    first, alt = exhibit.get("first", 0), escape(" ".join(exhibit["alt"].split()))
    width, height = (round(1.5 * float(size)) for size in re.findall(r'"([\d.]+)pt"', svg)[:2])
    html = "".join(
        f'<img class="exhibit only-{theme}" src="{stem}-{first}{suffix}.svg" alt="{alt}" '
        f'width="{width}" height="{height}">'
        for theme, suffix in (("light", ""), ("dark", "-dark"))
    )
    if texts := exhibit.get("texts"):
        html += (
            f'<div class="slider" data-stem="{stem}" data-texts="{escape(json.dumps(texts))}">'
            f'<input type="range" max="{len(texts) - 1}" value="{first}" autocomplete="off" '
            f'aria-label="{escape(exhibit["name"])}" aria-valuetext="{escape(texts[first])}">'
            f"<output>{escape(texts[first])}</output></div>"
        )
    return html
