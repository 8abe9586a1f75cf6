"""Where the book's sources are, and which pages it has."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from priceprob.errors import InputError, did_you_mean
from priceprob.publish import BuildError

LIBRARY = Path(__file__).resolve().parents[1]
PACKAGED = LIBRARY / "_book"
"""Where a wheel keeps its copy of the sources."""
HOME = PACKAGED if PACKAGED.is_dir() else LIBRARY.parents[1]
"""The sources that came with the running library."""


def find_root() -> Path:
    """The folder with `_config.yml` and `book/`: this one if it is a copy of ours, or our own."""
    config = Path("_config.yml")
    if config.is_file() and b"priceprob.publish" in config.read_bytes():
        return Path.cwd()
    return HOME


def copy(root: Path, folder: Path) -> Path:
    """`folder`, made a whole project: the running library, with the book that is in `root`."""
    skip = shutil.ignore_patterns(".*", "__pycache__", "_book")
    for tree, name in (LIBRARY, "lib/priceprob"), (root / "book", "book"):
        shutil.copytree(tree, folder / name, ignore=skip, copy_function=shutil.copyfile)
    for name in ("_config.yml", "_toc.yml", "requirements.txt"):
        shutil.copyfile(root / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copyfile(HOME / name, folder / name)
    return folder


@dataclass(frozen=True)
class Document:
    """A file of `book/`. A page with code cells is a chapter, and has a `notebook`."""

    name: str
    text: str
    notebook: Any

    def cells(self, tag: str) -> list[Any]:
        """The cells that have this tag."""
        cells = self.notebook.cells if self.notebook else []
        return [cell for cell in cells if tag in cell.metadata.tags]


def where(name: str, metadata: Mapping[str, Any], offset: int = 0) -> str:
    """The place of a cell, for a message.

    >>> where("bet", {"place": (3, 40)})
    'book/bet.md:40 (chapter bet, cell 3)'
    """
    number, line = metadata["place"]
    return f"book/{name}.md:{line + offset} (chapter {name}, cell {number})"


def read_page(root: Path, name: str) -> Document:
    """The page `book/NAME.md`. Each cell's `place` is its number and its first line."""
    from jupytext.myst import MystMetadataParsingError, myst_to_notebook

    text = (root / "book" / f"{name}.md").read_text("utf-8-sig")
    try:
        notebook = myst_to_notebook(text, add_source_map=True)
    except MystMetadataParsingError as error:
        raise BuildError(f"book/{name}.md: {error}") from None
    if not any(cell.cell_type == "code" for cell in notebook.cells):
        return Document(name, text, None)
    lines = text.split("\n")
    for index, start in enumerate(notebook.metadata.source_map):
        first = next((i for i in range(start, len(lines)) if lines[i].strip()), start)
        notebook.cells[index].metadata["place"] = [index + 1, first + 1]
        notebook.cells[index].metadata.setdefault("tags", [])
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata = {"kernelspec": kernel}
    return Document(name, text, notebook)


def page_names(toc: Any) -> Iterator[str]:
    """The pages of a table of contents, in order.

    >>> list(page_names({"root": "book/index", "parts": [{"chapters": [{"file": "book/bet"}]}]}))
    ['index', 'bet']
    """
    for key in ("root", "file"):
        if key in toc:
            yield toc[key].removeprefix("book/")
    for key in ("parts", "chapters", "sections"):
        for entry in toc.get(key) or []:
            yield from page_names(entry)


def choose(typed: Sequence[str], names: Sequence[str]) -> list[str]:
    """The pages that the user named, as `bet`, `bet.md` or `book/bet.md`."""
    chosen = [t.lower().removeprefix("./").removeprefix("book/").removesuffix(".md") for t in typed]
    for name in chosen:
        if name not in names:
            hint = did_you_mean(name, names) or f" It has {', '.join(names)}."
            raise InputError(f"_toc.yml has no chapter {name!r}.{hint}")
    return list(dict.fromkeys(chosen))
