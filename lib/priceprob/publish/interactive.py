"""What lets a reader run a page: in the browser, or as a notebook."""

import json
import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from priceprob.publish import download, stage
from priceprob.publish.generated import live_bar
from priceprob.publish.parameters import RANGE
from priceprob.publish.runtime import WHEEL

RANGES = "Brackets give the range in which we have tested that the text stays true."


def expand(app: Sphinx, tex: str) -> str:
    return re.sub(r"\\\\|\\[A-Za-z]+", lambda m: app.config.maths_macros.get(m[0], m[0]), tex)


def mark_cells(doctree: nodes.document) -> None:
    """Give each live cell its mark and its bar, and say under the parameters what a range is."""
    cells = list(doctree.findall(nodes.container))
    live = [cell for cell in cells if "tag_live" in cell["classes"]]
    for cell in live:
        anchor = ' id="try-it"' if cell is live[0] else ""
        cell.insert(0, nodes.raw("", f'<p class="live-mark"{anchor}>Try it</p>', format="html"))
        cell.insert(2, nodes.raw("", live_bar(), format="html"))
    for box in cells:
        if "tag_parameters" in box["classes"] and box not in live:
            note = nodes.paragraph("", RANGES if RANGE.search(box.astext()) else "")
            link = ' To play in the page, go to <a href="#try-it">the cell marked “Try it”</a>.'
            note += nodes.raw("", link if live else "", format="html")
            box += nodes.container("", note, classes=["box-note"])


def offer_notebook(
    app: Sphinx, doctree: nodes.document, docname: str, numbers: dict[str, str]
) -> None:
    """Write a chapter's notebook, and link to it under the title. `numbers` names the exhibits."""
    code = Path(app.srcdir, "_code", f"{docname}.json")
    if not code.exists() or docname == "index":
        return
    run = json.loads(code.read_bytes())
    for output in (o for cell in run["cells"].values() for o in cell["outputs"]):
        if table := output.get("data", {}).get("text/markdown"):
            output["data"]["text/markdown"] = expand(app, table)
    path = Path(app.outdir, f"{docname}.ipynb")
    notebook = download.notebook(doctree, run, numbers, path.name)
    text = json.dumps(notebook, indent=1, ensure_ascii=False)
    stage.write(path, text)
    stage.write(path.with_suffix(".ipynb.js"), f"saveNotebook({json.dumps(text)});\n")
    if title := doctree.next_node(nodes.title):
        links = _links(path.name, wheel="../" * docname.count("/") + WHEEL)
        title.parent.insert(1, nodes.raw("", links, format="html"))


def _links(notebook: str, wheel: str) -> str:
    return (
        f'<div class="notebook"><a download href="{notebook}">Download as a notebook</a>'
        "<details><summary>How to run it</summary>"
        f'<p>Save the notebook and <a download href="{wheel}">the library’s install file</a> in '
        f"one folder. There, with Python 3.15 or later:</p><pre>{download.commands(notebook)}</pre>"
        "</details></div>"
    )
