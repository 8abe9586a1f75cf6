"""The Python that a site carries: our wheel and, in the live site, all that a browser needs."""

import hashlib
import json
import shutil
import subprocess
import sys
from base64 import b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.wheel import WheelBuilder

from priceprob import __version__
from priceprob.publish import BuildError, cache
from priceprob.publish.stage import write

WHEEL = f"priceprob-{__version__}-py3-none-any.whl"

PYODIDE = "pyodide@314.0.8"
PYODIDE_SHA512 = (
    "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ=="
)
PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
PYODIDE_TAGS = ("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32")
PINS = Path(__file__).with_suffix(".txt")


def fetch(work: Path) -> Path:
    """A folder with Pyodide and the pinned wheels. They are downloaded once, by npm and pip."""
    folder = work / "runtime" / cache.digest(PYODIDE_SHA512, PYODIDE_FILES, PINS.read_text())[:12]
    if folder.is_dir():
        return folder
    print("Fetching Python for the browser", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        _run([*pip, *PYODIDE_TAGS, "-r", str(PINS), "-d", str(draft)], scratch)
        _run([shutil.which("npm") or "npm", "pack", PYODIDE], scratch)
        (package,) = Path(scratch).glob("*.tgz")
        if b64encode(hashlib.sha512(package.read_bytes()).digest()).decode() != PYODIDE_SHA512:
            raise BuildError(f"npm gave a {PYODIDE} that does not have the pinned digest")
        shutil.unpack_archive(package, scratch, filter="data")
        for name in PYODIDE_FILES:
            shutil.move(Path(scratch, "package", name), draft)
        draft.rename(folder)
    return folder


def add_to_site(site: Path, project: Path, runtime: Path | None) -> None:
    """Put in the `project`'s wheel and any runtime, and list for `live.js` what it has to load."""
    (wheel,) = WheelBuilder(str(project)).build(directory=str(site), versions=["standard"])
    listing = None
    if runtime:
        folder = shutil.copytree(runtime, site / "_python" / runtime.name)
        files = [*sorted(folder.iterdir()), Path(wheel)]
        sizes = {path.relative_to(site).as_posix(): path.stat().st_size for path in files}
        listing = {"sizes": sizes, "version": cache.contents(site, [WHEEL])[WHEEL]}
    write(site / "_static/live-files.js", f"const LIVE_FILES = {json.dumps(listing)};\n")


def _run(command: list[str], folder: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise BuildError(f"{' '.join(command)}\n{done.stderr.rstrip()}")
