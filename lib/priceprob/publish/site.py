"""The folder that receives a finished site. Only a site of ours is ever replaced."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from priceprob import __version__
from priceprob.errors import InputError
from priceprob.publish.cache import contents

MANIFEST = ".priceprob-site.json"
"""In each site: the version that built it, and a digest of each of its files."""


def check(out: Path) -> None:
    """Raise `InputError` if `out` holds anything that a build did not put there."""
    advice = "Move it away, or give --out a new or empty folder."
    if out.is_file():
        raise InputError(f"{out} is a file. {advice}")
    ours: dict[str, str | None] = {}  # each file's digest, and None for each folder
    with suppress(FileNotFoundError, ValueError):
        _, ours = json.loads((out / MANIFEST).read_bytes())
        ours |= contents(out, [MANIFEST])
    ours |= {parent.as_posix(): None for name in ours for parent in Path(name).parents}
    for path in out.rglob("*"):
        name = path.relative_to(out).as_posix()
        is_ours = name in ours and contents(out, [name])[name] == ours[name]
        if not is_ours and path.name != ".DS_Store":
            raise InputError(f"{out} holds {name}, which a build did not write. {advice}")


def install(site: Path, out: Path) -> None:
    """Put `site` in the place of `out`, whole or not at all."""
    (site / MANIFEST).write_text(json.dumps([__version__, contents(site)]), "utf-8")
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".priceprob-", dir=out.parent) as beside:
        new, old = Path(beside, "new"), Path(beside, "old")
        shutil.move(site, new)
        check(out)  # a file may have been saved there while the book was running
        try:
            if out.exists():
                out.rename(old)
            new.rename(out)
        finally:
            if old.exists() and not out.exists():
                old.rename(out)
