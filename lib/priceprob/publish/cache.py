"""Results of earlier runs, each kept with a digest of all that it depends on."""

import hashlib
import json
import os
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from priceprob.publish.source import LIBRARY


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def contents(folder: Path, names: Iterable[str] | None = None) -> dict[str, str | None]:
    """The digest of each named file, or of every file under `folder`; None if it is gone."""
    if names is None:
        names = (p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir())
    paths = {name: folder / name for name in sorted(names)}
    return {
        name: hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
        for name, path in paths.items()
    }


def versions(root: Path) -> dict[str, str]:
    """The installed version of Python, and of each package that `requirements.txt` pins."""
    pinned = {pin.partition("==")[0] for pin in _pins(root)}
    named = ((re.sub(r"[-_.]+", "-", d.name or "").lower(), d) for d in distributions())
    return {"python": platform.python_version()} | {n: d.version for n, d in named if n in pinned}


def environment(root: Path) -> str:
    """A digest of what every result depends on: the library, and the versions under it."""
    paths = [*LIBRARY.rglob("*.py"), *LIBRARY.rglob("*.pyi")]
    code = (path.relative_to(LIBRARY).as_posix() for path in paths)
    return digest(contents(LIBRARY, code), _pins(root), versions(root))


def _pins(root: Path) -> list[str]:
    return re.findall(r"^[\w.-]+==\S+", (root / "requirements.txt").read_text("utf-8"), re.M)


@dataclass(frozen=True)
class Entry:
    """The place of one result. It holds while `key` and the files that it read stay the same."""

    path: Path
    key: str

    def load(self, folder: Path) -> dict[str, Any] | None:
        if not self.path.is_file():
            return None
        key, result = json.loads(self.path.read_bytes())
        read = result.get("read", {})
        return result if key == self.key and contents(folder, read) == read else None

    def save(self, result: dict[str, Any]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps([self.key, result]), "utf-8")
        draft.replace(self.path)
