"""The directives and roles that show a claim with its result, and link the papers to the book."""

from pydoc import locate
from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.util.docutils import ReferenceRole, SphinxDirective, SphinxRole
from sphinx.util.logging import getLogger
from sphinx.util.nodes import make_refnode

from priceprob.claims import claims
from priceprob.claims.ledger import Row
from priceprob.claims.model import SETTLED
from priceprob.errors import did_you_mean
from priceprob.publish import generated
from priceprob.publish.generated import anchor, badge, evidence, literal

log = getLogger(__name__)


def _unknown(claim_id: str) -> str:
    return f"no claim is called {claim_id!r}.{did_you_mean(claim_id, claims())}"


def _status(row: Row) -> str:
    """What stands under a claim: its verdict, evidence and links, and those of its parts."""
    main, *others = row["parts"]
    proof = main["proof"] if main["verdict"] == row["verdict"] else None
    links = generated.link("See the check.", row["id"], "check")
    links += generated.link("Read the proof.", proof, "proof")
    links += generated.link("Read the erratum.", row["erratum"])
    if all(p["verdict"] == main["verdict"] and p["proof"] in (None, main["proof"]) for p in others):
        return f"{badge(row['verdict'])} {evidence(row)} {links}"
    head = f"{badge(row['verdict'])} {evidence(row, ' for the main part')} {links}"
    parts = "\n".join(map(_part_status, row["parts"]))
    return f"{head}\n\n:::{{dropdown}} Part by part\n{parts}\n:::"


def _part_status(part: Row) -> str:
    line = f"- {badge(part['verdict'])} {literal(part['statement'])}"
    if part["proof"]:
        return f"{line} *({part['evidence']}: {{proof}}`the proof <{part['proof']}>`)*"
    return f"{line} *({part['evidence']})*" if part["evidence"] else line


class _AboutClaim(SphinxDirective):
    def row(self) -> Any:
        if self.arguments[0] not in claims():
            raise self.error(_unknown(self.arguments[0]))
        return self.config.ledger[self.arguments[0]]


class ClaimBlock(_AboutClaim):
    """`{claim} ID`: the one home of a claim. The body is its statement."""

    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        row = self.row()
        block = nodes.admonition(classes=["claim", row["verdict"]])
        self.set_source_info(block)
        block += nodes.title("", f"{row['source']}: {row['title']}")
        block += self.parse_content_to_nodes() or self.parse_text_to_nodes(
            literal(row["statement"])
        )
        block += nodes.container(
            "", *self.parse_text_to_nodes(_status(row)), classes=["claim-status"]
        )

        label, homes = anchor("claim", row["id"]), self.env.domaindata["std"]["anonlabels"]
        if label in homes or label in self.state.document.nameids:
            other = homes.get(label, [self.env.docname])[0]
            raise self.error(f"{row['id']} has two homes: here, and in {other}")
        target = nodes.target(names=[label])
        self.state.document.note_explicit_target(target)
        return [target, block]


class ClaimSteps(_AboutClaim):
    """`{claim-steps} ID PART`: the steps that the check of one part computed."""

    required_arguments = 2
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        parts = {part["name"]: part for part in self.row()["parts"] if "steps" in part}
        if self.arguments[1] not in parts:
            raise self.error(f"the checked parts of {self.arguments[0]} are {list(parts)}")
        return self.parse_text_to_nodes(generated.steps(parts[self.arguments[1]]["steps"]))


class ClaimLink(ReferenceRole):
    """{claim}`ID` links to a claim's home, and {check}`ID` to its check."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        claim = claims().get(self.target)
        if not claim:
            log.warning(_unknown(self.target), location=self.get_location())
            return [], []
        title = claim.source.partition(", ")[2] or claim.title
        text = nodes.inline("", self.title if self.has_explicit_title else title)
        target = {"reftype": self.name, "reftarget": claim.id, "refdoc": self.env.docname}
        return [pending_xref("", text, refdomain="", **target)], []


class ClaimCount(SphinxRole):
    """{claim-count}`VERDICT`: how many of the papers' statements have it, or `all` of them."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        if self.text not in ("all", *SETTLED):
            log.warning(f"{self.text!r} is not one of {SETTLED}", location=self.get_location())
        theirs = [claim for claim in claims().values() if not claim.id.startswith("ours.")]
        return [nodes.Text(str(sum(self.text in ("all", c.aim) for c in theirs)))], []


class Item(SphinxRole):
    """{item}`Massari, Footnote 11`: the name of a row of the concordance, less its author."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        name = self.text.partition(", ")[2]
        return [nodes.strong("", name, ids=[nodes.make_id(self.text)], item=self.text)], []


def place(env: Any, kind: str, name: str) -> tuple[str, str] | None:
    """The page and anchor of a claim, check or function. A claim with no home has its check."""
    labels = env.domaindata["std"]["anonlabels"]
    return labels.get(anchor(kind, name)) or labels.get(anchor("check", name))


def resolve(app: Sphinx, env: Any, link: pending_xref, text: nodes.Element) -> nodes.Element | None:
    """The link for one of our roles. None leaves Sphinx to warn of it, which fails the build."""
    kind, name = link["reftype"], link["reftarget"]
    if kind in ("claim", "check"):
        found = place(env, kind, name)
    elif kind == "function" and locate(name := f"priceprob.{name}"):
        found = place(env, kind, name) or env.domaindata["py"]["objects"].get(name)
        text = nodes.literal("", name.rpartition(".")[2])
    elif kind in ("passage", "proof") and (found := _labelled(env, name)):
        if kind == "proof" and not _holds_proof(env.get_doctree(found[0]), found[1]):
            log.warning(f"there is no prf:proof under the label {name!r}", location=link)
        heading = env.domaindata["std"]["labels"].get(name, [env.titles[found[0]].astext()])[-1]
        text = nodes.inline("", text.astext() if link["refexplicit"] else heading)
    else:
        return None
    return make_refnode(app.builder, link["refdoc"], found[0], found[1], text) if found else text


def _labelled(env: Any, label: str) -> tuple[str, str] | None:
    """The page and anchor of any label: of a formula, a definition, a heading or a paragraph."""
    if formula := env.domaindata["math"]["objects"].get(label):
        return formula[0], f"equation-{label}"
    if box := getattr(env, "proof_list", {}).get(label):
        return box["docname"], label
    return env.domaindata["std"]["anonlabels"].get(label)


def _holds_proof(page: nodes.document, anchor: str) -> bool:
    marked = (node for node in page.findall(nodes.Element) if anchor in node["ids"])
    return any(inner.tagname == "proof_node" for n in marked for inner in n.findall(nodes.Element))
