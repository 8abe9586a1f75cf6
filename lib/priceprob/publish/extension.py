"""The Sphinx extension that `_config.yml` loads."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.ext import mathjax
from sphinx.roles import XRefRole
from sphinx.util import docname_join
from sphinx.util.docutils import SphinxRole
from sphinx_proof.nodes import proof_node

from priceprob.publish import interactive, printed, search, theorems


class Mark(SphinxRole):
    """Text with the role's name as a class: a verdict's badge, or a note on a still frame."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        if self.name == "verdict":
            word = nodes.strong("", self.text.replace("-", " "), classes=["verdict"])
            return [nodes.inline("", "", word, classes=[self.text])], []
        return [nodes.inline("", self.text, classes=[self.name])], []


def tidy(app: Sphinx, doctree: nodes.document) -> None:
    """Fold each solution, and expand the macros, so that no output format needs to know them."""
    for node in doctree.findall(nodes.Element):
        if node.get("type") == "solution":
            node["classes"].append("dropdown")
        elif isinstance(node, nodes.math | nodes.math_block):
            node[:] = [nodes.Text(interactive.expand(app, node.astext()))]


def unlink(app: Sphinx, doctree: nodes.document) -> None:
    """Turn each reference to a part of the book that this build leaves out into text."""
    absent = app.config.left_out
    for link in list(doctree.findall(pending_xref)):
        target = link["reftarget"]
        if link["reftype"] == "doc" or target.endswith(".md"):
            target = f"/{docname_join(app.env.docname, target.removesuffix('.md'))}"
        if target in absent:
            words = link[0].children if link.get("refexplicit") else [nodes.Text(absent[target])]
            link.replace_self(nodes.inline("", "", *words, classes=["left-out"]))


def plain_docstring(*event: Any) -> None:
    """Docstrings are plain text: outside code, |x|, weak* and c_ are not reStructuredText."""
    lines = event[-1]
    kept = r"(^ *>>> (?:.+\n?)+|`+[^`]+`+)"
    pieces = re.split(kept, "\n".join(lines), flags=re.M)
    pieces[::2] = [re.sub(r"[|*]|_(?![^\W_])", r"\\\g<0>", text) for text in pieces[::2]]
    lines[:] = "".join(pieces).split("\n")


def for_the_web(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Finish a page of the site, and write its notebook and its part of the search index."""
    if app.builder.format != "html":
        return

    def link(match: re.Match[str]) -> str:
        page, label = theorems.place(app.env, "claim", match[1]) or (docname, "")
        return f'href="{app.builder.get_relative_uri(docname, page)}#{label}"'

    for raw in doctree.findall(nodes.raw):  # the boxes of the graph
        raw[:] = [nodes.Text(re.sub(r'href="claim:(\S+)"', link, raw.astext()))]
    for image in list(doctree.findall(nodes.image)):
        if "_figures/" in image["uri"]:  # themed images and any slider, in the place of the PDF
            html = Path(app.srcdir, image["uri"]).with_suffix(".html").read_text("utf-8")
            image.parent.replace(image, nodes.raw("", html, format="html"))
    for proof in doctree.findall(proof_node):
        for label in proof["ids"]:  # which sphinx-proof leaves out of the page
            proof.insert(0, nodes.raw("", f'<span id="{label}"></span>', format="html"))
    numbers = {
        label: f"{kind.replace('displaymath', 'equation').title()} {'.'.join(map(str, number))}"
        for kind, labels in app.env.toc_fignumbers.get(docname, {}).items()
        for label, number in labels.items()
    }
    interactive.offer_notebook(app, doctree, docname, numbers)
    search.add_page(app, doctree, docname, numbers)
    interactive.mark_cells(doctree)  # last, as these notes are not to be searched


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_js_file("live-files.js")  # `runtime` writes it, once the pages are rendered
    for name in ("maths_macros", "ledger", "left_out"):
        app.add_config_value(name, {}, "env")
    # KaTeX's own writer leaves a "<" in a displayed formula unescaped; Sphinx's does not.
    writers: Any = (mathjax.html_visit_math, None), (mathjax.html_visit_displaymath, None)
    app.add_html_math_renderer("escaped", *writers)
    app.add_directive("claim", theorems.ClaimBlock)
    app.add_directive("claim-steps", theorems.ClaimSteps)
    for name in ("claim", "check"):
        app.add_role(name, theorems.ClaimLink())
    for name in ("verdict", "still"):
        app.add_role(name, Mark())
    for name in ("passage", "proof", "function"):
        app.add_role(name, XRefRole(warn_dangling=True))
    app.add_role("item", theorems.Item())
    app.add_role("claim-count", theorems.ClaimCount())
    app.connect("autodoc-process-docstring", plain_docstring, priority=100)
    app.connect("missing-reference", theorems.resolve)
    app.connect("doctree-read", tidy, priority=100)  # before titles are copied to the contents
    app.connect("doctree-read", unlink)
    app.connect("doctree-read", printed.mark_parts)
    app.add_post_transform(printed.ForPrint)
    app.connect("doctree-resolved", for_the_web, priority=900)  # once the page is complete
    app.connect("build-finished", search.save)
    return {"parallel_read_safe": False}
