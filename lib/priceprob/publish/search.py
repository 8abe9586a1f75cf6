"""The index that `_static/search.js` reads: every passage, with the names that it goes by.

Sphinx's own search knows whole pages, drops numbers from a query, and has no excerpts without a
server. A passage here is a statement, a definition, a heading, a paragraph or the like.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from priceprob.publish.stage import write

Passage = dict[str, Any]

WHOLE = (
    nodes.paragraph,
    nodes.literal_block,
    nodes.doctest_block,
    nodes.math_block,
    nodes.row,
    nodes.figure,
    nodes.citation,
    nodes.rubric,
)
"""What is searched as one piece, as boxes with a name are too."""

ABBREVIATION = re.compile(r"(?:, or | \()([A-Z]{2,})\b")
"""What may follow a term in italics: ", or BMA" or " (BMA)"."""


def add_page(app: Sphinx, doctree: nodes.document, docname: str, numbers: dict[str, str]) -> None:
    """Keep the page's passages in its metadata, and give each an anchor. `numbers` has labels."""
    passages = []
    for count, (node, headings) in enumerate(_passages(doctree, [])):
        target = node[0] if isinstance(node, addnodes.desc) else _item(node) or node
        target["ids"] = target["ids"] or [f"passage-{count}"]
        anchor = target["ids"][0]
        place = {"link": f"{docname}.html#{anchor}", "where": list(dict.fromkeys(headings))}
        label = {"label": numbers[anchor]} if anchor in numbers else {}
        passages.append(place | _describe(node) | label)
    app.env.metadata[docname].update(passages=passages, nosearch=True)  # Sphinx need not index it


def save(app: Sphinx, error: Exception | None) -> None:
    """Write the passages of all pages, in the order of the book."""
    if app.builder.format == "html" and not error:
        pages = (app.env.metadata[name] for name in app.env.collect_relations())
        passages = [passage for page in pages for passage in page["passages"]]
        text = json.dumps(passages, ensure_ascii=False, separators=(",", ":"))
        write(Path(app.outdir, "passages.js"), f"const PASSAGES = {text};\n")


def _passages(parent: nodes.Element, headings: list[str]) -> Iterator[tuple[Any, list[str]]]:
    """Each passage under `parent`, with the titles of its page and of its innermost section."""
    for node in parent.children:
        if not isinstance(node, nodes.Element) or "toctree-wrapper" in node["classes"]:
            continue
        whole = isinstance(node, WHOLE) or _is_box(node)
        # The body of a proof or a solution is a section too, but has no title.
        titled = isinstance(node, nodes.section) and any(isinstance(n, nodes.title) for n in node)
        if whole or titled or isinstance(node, nodes.table | addnodes.desc):
            yield node, headings
        if not whole:
            yield from _passages(node, [*headings[:1], _text(node[0])] if titled else headings)


def _is_box(node: nodes.Element) -> bool:
    """Whether the node is a claim, an exercise, or a definition or its like. A proof is not."""
    return bool({"claim", "exercise"} & set(node["classes"]) or node.get("realtype"))


def _item(node: nodes.Element) -> Any:
    """The name at the head of a row of the concordance. Other nodes have none."""
    name = isinstance(node, nodes.row) and node.next_node(nodes.strong)
    return name if name and "item" in name else None


def _describe(node: Any) -> Passage:
    """A passage's kind and text, and any label ("Lemma 1"), title and terms that it defines."""
    if isinstance(node, nodes.section):
        return {"kind": "heading", "title": _text(node[0]), "opening": _opening(node)}
    if isinstance(node, addnodes.desc):
        name = _text(node[0].next_node(addnodes.desc_name))
        return {"kind": "function", "title": name, "opening": _opening(node[-1])}
    if item := _item(node):
        first = node[2].next_node(nodes.reference)  # its passage, if the build has one
        row = {"kind": "item", "label": item["item"], "text": _text(*node[1].children)}
        return row | ({"passage": first["refuri"]} if first else {})
    if isinstance(node, nodes.literal_block | nodes.doctest_block):
        return {"kind": "code", "text": " ".join(node.astext().split())}
    if "claim" in node["classes"]:
        label, _, title = _text(node[0]).partition(": ")
        statement = _text(*(n for n in node[1:] if "claim-status" not in n["classes"]))
        return {"kind": "claim", "label": label, "title": title, "text": statement}
    if isinstance(node, nodes.citation):  # its italics define nothing
        return {"kind": "prose", "text": _text(node)}

    passage: Passage = {"kind": "prose", "text": _text(node), "terms": list(_terms(node))}
    if _is_box(node):
        passage |= {"title": _text(node[0]).strip("()"), "text": _text(*node[1:])}
        passage["kind"] = "definition" if node.get("realtype") else "prose"
    if isinstance(node, nodes.table):  # its rows follow
        passage |= {"text": _text(*(n for n in node if isinstance(n, nodes.title))), "terms": []}
    return passage


def _opening(node: nodes.Element) -> str:
    return next((_text(child) for child in node if isinstance(child, nodes.paragraph)), "")


def _terms(node: nodes.Element) -> Iterator[str]:
    """What the passage has in italics, which is how the book defines a term."""
    for term in node.findall(nodes.emphasis):
        yield _text(term)
        following = term.next_node(descend=False, siblings=True)
        if following and (short := ABBREVIATION.match(" ".join(following.astext().split("\n")))):
            yield short[1]


def _text(*parts: nodes.Node) -> str:
    r"""The words on one line, with each formula between \( and \) for KaTeX."""
    return " ".join("".join(map(_spelt, parts)).split())


def _spelt(node: nodes.Node) -> str:
    if isinstance(node, nodes.math):
        return rf"\({node.astext()}\)"
    if isinstance(node, nodes.math_block):
        return rf" \({node.astext()}\) "
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, nodes.raw | nodes.comment | nodes.label):
        return ""
    words = "".join(map(_spelt, node.children))
    if isinstance(node, nodes.entry) and node.next_node(descend=False, siblings=True):
        return f"{words} · "
    return words if isinstance(node, nodes.Inline) else f" {words} "
