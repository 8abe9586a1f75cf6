"""What a claim is: a numbered statement, split into parts that each have a check and a foil."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Required, TypedDict, TypeVar, Unpack, get_args

from priceprob.errors import InputError

Verdict = Literal["holds", "misprinted", "false-as-stated", "open", "unsettled", "refuted"]
Evidence = Literal["symbolic", "written", "exact", "numerical", "simulated", "illustrated"]
Check = TypeVar("Check", bound=Callable[..., None])
Arguments = Mapping[str, Any]

SETTLED: tuple[Verdict, ...] = ("holds", "misprinted", "false-as-stated")
"""The verdicts that settle a statement, from best to worst."""

PAPERS = ("massari", "radner")


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict on a claim whose parts have these. A failed check outweighs any other.

    >>> worst(["holds", "open", "misprinted"])
    'misprinted'
    """
    return max(verdicts, key=("open", *SETTLED, "unsettled", "refuted").index)


@dataclass(frozen=True)
class Foil:
    """A nearby wrong statement, and the keyword arguments that make the check test it."""

    statement: str
    arguments: Arguments


def foil(statement: str, /, **arguments: Any) -> Foil:
    """The wrong `statement`, which the check tests when it is called with `arguments`."""
    return Foil(statement, arguments)


class Details(TypedDict, total=False):
    """What may be said of a `Part` when it is added to a claim."""

    covers: Required[str]
    evidence: Evidence
    foil: Foil | None
    proof: str | None
    breaks: Mapping[str, Arguments]


@dataclass(frozen=True)
class Part:
    """One assertion of a claim. An open part has no check, and a reader's needs no foil.

    `aim` is the verdict that the check sets out to earn; `verify` gives it only if the steps do.
    `proof` is the label of a proof in the book, which is the `evidence` unless another is named.
    `covers` says how far the evidence reaches, and gives a simulation's error rate. `breaks` has,
    for each hypothesis of a counterexample, arguments with which the example no longer meets it.
    """

    name: str
    statement: str
    aim: Verdict
    evidence: Evidence | None = "written"
    covers: str = ""
    check: Callable[..., None] | None = None
    foil: Foil | None = None
    proof: str | None = None
    breaks: Mapping[str, Arguments] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.check and self.evidence not in get_args(Evidence):
            kinds = ", ".join(get_args(Evidence))
            raise InputError(f"the evidence of part {self.name!r} must be one of {kinds}.")
        if not isinstance(self.foil, Foil | None):
            raise InputError(f"the foil of part {self.name!r} must be a call of foil().")
        if self.evidence == "written" and not self.proof:
            raise InputError(
                f"part {self.name!r} must name its proof, or evidence of another kind."
            )


@dataclass(frozen=True)
class Claim:
    """A numbered statement of a paper, or a result of ours. Its first part is the main one.

    `erratum` is the label of the place in the book that says what is wrong with it.
    """

    id: str
    title: str
    statement: str
    depends: tuple[str, ...] = ()
    erratum: str | None = None
    parts: list[Part] = field(default_factory=list)

    @property
    def source(self) -> str:
        """Whose claim it is, and under which number.

        >>> Claim("massari.prop-2", "NNL in closed form", "...").source
        'Massari, Proposition 2'
        """
        author, _, name = self.id.partition(".")
        if author not in PAPERS:
            return author.title()
        kind, _, number = name.partition("-")
        kind = {"prop": "proposition", "cor": "corollary", "thm": "theorem"}.get(kind, kind)
        return f"{author.title()}, {kind.title()} {number}"

    @property
    def aim(self) -> Verdict:
        """The verdict that the claim has if all its checks pass."""
        return worst(part.aim for part in self.parts)

    def part(
        self, name: str, statement: str, *, aim: Verdict = "holds", **details: Unpack[Details]
    ) -> Callable[[Check], Check]:
        """Add a part that holds, with its `Details`.

        Its check is the decorated function, which takes a `Steps`. What the part asserts stands in
        the defaults of its keyword arguments, so that the foil runs the same code on other values.
        """

        def add(check: Check) -> Check:
            self.parts.append(Part(name, statement, aim, check=check, **details))
            return check

        return add

    def misprint(
        self, name: str, statement: str, **details: Unpack[Details]
    ) -> Callable[[Check], Check]:
        """Add a `part` that is right but for a printed value, which `Steps.misprint` shows up."""
        return self.part(name, statement, aim="misprinted", **details)

    def counterexample(
        self, name: str, statement: str, **details: Unpack[Details]
    ) -> Callable[[Check], Check]:
        """Add a `part` whose statement is false. The decorated function checks the counterexample.

        It shows that the example meets each `Steps.hypothesis` named in `breaks`, and then, in
        `Steps.contradiction`, that the conclusion fails.
        """
        return self.part(name, statement, aim="false-as-stated", **details)

    def open_part(self, name: str, statement: str) -> None:
        """Add a part that we can neither prove nor refute."""
        self.parts.append(Part(name, statement, "open", evidence=None))
