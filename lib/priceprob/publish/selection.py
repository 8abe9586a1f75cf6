"""A part of the book: some of its pages, or its pages without their solutions."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

FRONT = """\
# Selected pages

These pages come from a longer book. A reference with no link is to a part that was left out.

```{tableofcontents}
```
"""
"""The front page of a selection that leaves out the book's own."""

_LISTING = r"(?ms)(^````\w+$.*?^````$)"  # it may show how to write a label or a solution
_SOLUTION = re.compile(_LISTING + r"|^```\{solution-start\}.*?^```\{solution-end\}\s*```")
_LABELS = {
    r"^\((?P<label>\S+)\)=$": "a passage of “{page}”",
    r"^\((?P<label>\S+)\)=\n+#+ (?P<heading>.+)": "“{heading}”",
    r"^:(?:label|name): (?P<label>\S+)": "a passage of “{page}”",
    r"\$\$ \((?P<label>\S+)\)$": "(a formula in “{page}”)",
    r'book\.(?:figure|slider|table)\(\s*"(?P<label>\S+)"': "an exhibit in “{page}”",
}
"""The ways to write a label, and the words that stand for a reference to it."""


def remove_solutions(folder: Path) -> None:
    """Put blank lines in the place of each solution, in every page under `folder`."""
    for page in folder.rglob("*.md"):
        text = _SOLUTION.sub(lambda m: m[1] or "\n" * m[0].count("\n"), page.read_text("utf-8"))
        page.write_text(text, "utf-8")


def left_out(root: Path, kept: Mapping[str, str]) -> dict[str, str]:
    """Words for each "/page" and label that the sources have, and the `kept` texts have not."""
    words: dict[str, str] = {}
    for path in sorted((root / "book").rglob("*.md")):
        name = path.relative_to(root / "book").with_suffix("").as_posix()
        words |= _targets(name, path.read_text("utf-8-sig"))
    staying = {target for name, text in kept.items() for target in _targets(name, text)}
    return {target: text for target, text in words.items() if target not in staying}


def _targets(name: str, text: str) -> dict[str, str]:
    title = next(iter(re.findall(r"^# (.+)", text, re.M)), name)
    return {f"/{name}": f"“{title}”"} | {
        match["label"]: words.format(page=title, **match.groupdict())
        for pattern, words in _LABELS.items()
        for match in re.finditer(pattern, re.sub(_LISTING, "", text), re.M)
    }


def contents(toc: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """A table of contents, or an entry of one, cut down to `names` and seen from inside `book/`."""

    def staying(entries: Any) -> Iterator[dict[str, Any]]:
        for entry in (contents(entry, names) for entry in entries or []):
            if entry.get("file") in names or entry.get("chapters"):
                yield entry
            else:  # its sections move up
                yield from entry.get("sections", [])

    cut = dict(toc) | {key: toc[key].removeprefix("book/") for key in {"root", "file"} & set(toc)}
    cut |= {key: list(staying(toc[key])) for key in {"parts", "chapters", "sections"} & set(toc)}
    return {key: value for key, value in cut.items() if value != []}
