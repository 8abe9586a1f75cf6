"""Jupyter Book on the staged pages, from a fresh start each time so that no warning is skipped."""

import gc
import json
import re
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

from jupyter_book.sphinx import build_sphinx

from priceprob.publish import BuildError
from priceprob.publish.printed import typeset
from priceprob.publish.source import where


def render(stage: Path, builder: str, settings: dict[str, Any]) -> Path:
    """The folder of HTML, or with the PDF, made from `stage`. Any warning is an error.

    `settings` join those of `_config.yml`.
    """
    gc.set_threshold(100_000)  # or a third of the time goes on searching the pages for garbage
    out = stage.parent / builder
    overrides = {"external_toc_path": "_toc.yml", "latex_individualpages": False} | settings
    with redirect_stderr(StringIO()) as log:
        status = build_sphinx(
            stage,
            out,
            noconfig=True,
            path_config=stage / "_config.yml",
            confoverrides=overrides,
            builder=builder,
            quiet=True,
        )
    text = re.sub(r"\x1b\[[\d;]*m", "", log.getvalue())
    text = text.partition("The full traceback has been saved")[0]  # in a folder that is now going
    if status or text.strip():
        raise BuildError(_in_source(text.strip(), stage))
    return typeset(out) if builder == "latex" else out


def _in_source(warnings: str, stage: Path) -> str:
    """The warnings, each with its place in `book/`. MyST-NB counts 10,000 lines to a cell."""

    def place(match: re.Match[str]) -> str:
        name, suffix, line = match[1], match[2], int(match[3] or 0)
        if suffix != ".ipynb" or line < 10_000:
            return f"book/{name}.md" + (f":{line}" if line and suffix == ".md" else "")
        cells = json.loads((stage / f"{name}.ipynb").read_bytes())["cells"]
        return where(name, cells[line // 10_000 - 1]["metadata"], max(line % 10_000 - 2, 0))

    return re.sub(re.escape(str(stage)) + r"[/\\]([\w/-]+)(\.\w+)?(?::(\d+))?", place, warnings)
