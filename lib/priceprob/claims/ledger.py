"""The list of all claims, and the run that checks them."""

import inspect
import pkgutil
import re
import runpy
import sys
import traceback
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from priceprob.claims.expressions import Counterexample, Refuted, Undecided
from priceprob.claims.model import PAPERS, Arguments, Claim, Foil, Part, worst
from priceprob.claims.steps import Steps
from priceprob.errors import InputError, did_you_mean

Row = dict[str, Any]
"""The result for one claim, or for one of its parts, as `priceprob verify --json` prints it."""

AUTHORS = (*PAPERS, "ours")
KINDS = ("lemma", "prop", "cor", "thm", "example")


@cache
def claims() -> dict[str, Claim]:
    """Every claim that a module under `priceprob.claims` defines, by id."""
    package = import_module("priceprob.claims")
    modules = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    names = (m.name for m in modules if m.name != "priceprob.claims.solver")  # it would load z3
    values = (value for name in names for value in vars(import_module(name)).values())
    found = {value.id: value for value in values if isinstance(value, Claim)}
    return {name: found[name] for name in sorted(found, key=_position)}


def _position(claim_id: str) -> tuple[int, int, str]:
    """Massari numbers each kind of statement apart; Radner numbers all in one series."""
    author, _, name = claim_id.partition(".")
    kind, _, number = name.partition("-")
    if author == "massari":
        return 0, KINDS.index(kind), number
    return AUTHORS.index(author), int(number) if author == "radner" else 0, name


def select(names: Iterable[str]) -> list[str]:
    """The ids that `names` stand for: each is an id, or an author for all of theirs."""
    chosen: list[str] = []
    for typed in names:
        name = typed.strip().lower()
        matches = [i for i in claims() if name in (i, i.partition(".")[0])]
        if not matches:
            short = re.sub(r"(prop)osition|(cor)ollary", r"\1\2", name).replace("theorem", "thm")
            hint = did_you_mean(short, [*claims(), *AUTHORS])
            raise InputError(f"no claim is called {typed!r}.{hint} `priceprob verify` lists them.")
        chosen += matches
    return list(dict.fromkeys(chosen))


def load(path: Path) -> list[Claim]:
    """The claims that a Python file defines. The file is run, and may import its neighbours."""
    if not path.is_file():
        raise InputError(f"there is no file {path}.")
    ours = list(claims().values())
    sys.path.insert(0, str(path.parent))
    try:
        values = runpy.run_path(str(path)).values()
    except (Exception, SystemExit) as error:
        raise InputError(_slip(error, str(path))) from error
    finally:
        sys.path.remove(str(path.parent))
    found = {id(v): v for v in values if isinstance(v, Claim) and v not in ours}
    if not found:
        raise InputError(f"{path} defines no Claim of its own at its top level.")
    return list(found.values())


def verify(claim_id: str | Claim, seed: int = 0) -> Row:
    """Run each check of one claim, given by its id or itself, and then run it again on its foil."""
    claim = claim_id if isinstance(claim_id, Claim) else claims()[select([claim_id])[0]]
    if not any(part.check for part in claim.parts):
        raise InputError(f"{claim.id} has no check: decorate a function with its `part`.")
    parts = [verify_part(part, seed) for part in claim.parts]
    checked = [part for part in parts if part["verdict"] != "open"]
    return {
        "id": claim.id,
        "source": claim.source,
        "title": claim.title,
        "statement": claim.statement,
        "depends": list(claim.depends),
        "erratum": claim.erratum,
        "verdict": worst(part["verdict"] for part in parts),
        "evidence": checked[0]["evidence"],
        "covers": checked[0]["covers"],
        "passed": all(part["passed"] for part in checked),
        "foil_rejected": all(part["foil_rejected"] is not False for part in checked),
        "parts": parts,
    }


def source_code(part: Part) -> str:
    """The text of a part's check, without its decorator."""
    assert part.check is not None, "an open part has no check"
    text = inspect.getsource(part.check)
    return text[text.index(f"def {part.check.__name__}") :]


def verify_part(part: Part, seed: int) -> Row:
    """Run the check of one part, and then its foil. The verdict is what the steps show."""
    row: Row = {
        "name": part.name,
        "statement": part.statement,
        "verdict": "open",
        "evidence": part.evidence,
        "covers": part.covers,
        "proof": part.proof,
    }
    if part.check is None:
        return row
    failure, steps = _attempt(part, {}, seed)
    row |= {"passed": not failure, "steps": steps.lines}
    row |= {"foil": None, "foil_rejected": None, "foil_step": None}
    if part.foil:
        foil_failure, foil_steps = _attempt(part, part.foil.arguments, seed)
        rejected = isinstance(foil_failure, Refuted)
        line = _rejection(part.foil, foil_steps, steps) if rejected else foil_steps.lines[-1]
        row |= {"foil": part.foil.statement, "foil_rejected": rejected, "foil_step": line}
    partly_unseen = part.evidence == "symbolic" and "unseen" in steps.evidence
    wholly_unseen = part.evidence == "exact" and steps.evidence == {"unseen"}
    if (partly_unseen or wholly_unseen) and not failure:
        steps.note("This counts as numerical: `require` cannot see whether floats were used.")
        row["evidence"] = "numerical"
    if isinstance(failure, Counterexample) and part.aim == "holds" and part.evidence != "simulated":
        return row | {"verdict": "refuted"}
    earned = not failure and row["foil_rejected"] is not False
    return row | {"verdict": steps.verdict if earned else "unsettled"}


def _attempt(part: Part, arguments: Arguments, seed: int) -> tuple[BaseException | None, Steps]:
    """Run a check: what stopped it, if anything did, and its steps.

    A check that crashes, or asserts nothing, has neither held nor refuted anything.
    """
    assert part.check is not None, "an open part has no check"
    steps = Steps(seed)
    try:
        part.check(steps, **arguments)
        fault = _fault(part, steps)
    except (Exception, SystemExit) as error:
        if steps.failed and isinstance(error, Refuted | Undecided):
            return error, steps
        code = getattr(inspect.unwrap(part.check), "__code__", None)
        fault = _slip(error, code.co_filename, code.co_firstlineno) if code else repr(error)
    if fault:
        steps.lines.append(f"✗ {fault}")
    return Undecided(fault) if fault else None, steps


def _fault(part: Part, steps: Steps) -> str:
    """Why steps that did not stop the check do not show what the part says, or "" if they do."""
    if steps.failed:
        return "the check went on after a step had failed"
    if not steps.held:
        return "the check asserted nothing"
    if steps.verdict != part.aim:
        return f"the part is entered as “{part.aim}”, but its steps show “{steps.verdict}”"
    if steps.hypotheses != set(part.breaks):
        met, listed = sorted(steps.hypotheses), sorted(part.breaks)
        return f"the steps meet the hypotheses {met}, but `breaks` names {listed}"
    if part.evidence in ("symbolic", "exact") and "numerical" in steps.evidence:
        return f"the evidence is entered as “{part.evidence}”, but `close` is numerical"
    if part.evidence == "symbolic" and "symbolic" not in steps.evidence:
        return "the evidence is entered as “symbolic”, but no equal, at_most or less has a symbol"
    return ""


def _rejection(foil: Foil, steps: Steps, sound: Steps) -> str:
    """The wrong claim, and why it fails. Words that the `sound` run has proved are not repeated."""
    text, why = steps.failed
    if text in sound.held:
        return f"✗ {foil.statement} That changes step {len(steps.held) + 1}. {why or 'It fails'}."
    return f"✗ {foil.statement} That would need “{text}”. {why or 'It is not so'}."


def _slip(error: BaseException, file: str, first_line: int | None = None) -> str:
    """An error in plain words, after the last line of `file` that led to it, or `first_line`."""
    frames = traceback.walk_tb(error.__traceback__)
    line = [first_line, *(n for frame, n in frames if frame.f_code.co_filename == file)][-1]
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{Path(file).name}{f', line {line}' if line else ''}: {kind}{error}"
