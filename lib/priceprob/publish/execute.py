"""One chapter, or one claim, run from the start."""

import os
import re
import time
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat.v4 import new_code_cell
from papermill.engines import NBClientEngine

from priceprob.claims import text, verify
from priceprob.errors import InputError
from priceprob.publish import BuildError
from priceprob.publish.cache import contents
from priceprob.publish.kernel import INLINE
from priceprob.publish.parameters import declared, with_values
from priceprob.publish.source import Document, where


def run_claim(claim_id: str) -> dict[str, Any]:
    """The ledger's row for a claim that passes its check and rejects its foil."""
    start = time.perf_counter()
    row = verify(claim_id)
    if text.status(row) != "passed":
        raise BuildError(f"claim {claim_id}: {text.status(row)}\n{text.derivation(row)}")
    return {"row": row, "seconds": time.perf_counter() - start}


def run_chapter(page: Document, parameters: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The executed notebook with its prose filled in, and the files of `folder` that it read."""
    start, notebook, taken = time.perf_counter(), deepcopy(page.notebook), declared(page)
    ranges = ", ".join(f"{name}={p.ends}" for name, p in taken.items() if p.ends)
    cells = [_hidden("start()")]
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and INLINE.search(cell.source):
            cell = _hidden(f"fill({cell.source!r}, globals())", prose=True, **cell.metadata)
        cells.append(cell)
        if "parameters" in cell.metadata.tags:
            cells.append(_hidden(f"explain_failures({ranges})"))
            if parameters:  # the page shows the values that it used
                cell.source = with_values(page, cell.source, parameters)
                cell.metadata.tags = [tag for tag in cell.metadata.tags if tag != "remove-cell"]
    notebook.cells = [*cells, _hidden("finish()")]
    try:
        _execute(notebook, folder)
    except DeadKernelError:
        raise BuildError(
            f"book/{page.name}.md: the kernel died, perhaps for want of memory"
        ) from None
    _, *notebook.cells, last = notebook.cells
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if parameters and output.get("ename") == "InputError":
                raise InputError(f"{page.name}: {output.evalue}")
        if reason := _fault(cell):
            values = ", ".join(f"{name} = {value!r}" for name, value in parameters.items())
            note = f"\nThis run had {values}." if values else ""
            raise BuildError(f"{where(page.name, cell.metadata)}: {reason}{note}")
        if cell.metadata.pop("prose", False):
            cell.update(cell_type="markdown", source=cell.pop("outputs")[-1].data["text/markdown"])
            del cell["execution_count"]
    return {
        "notebook": notebook,
        "parameters": {name: p.default for name, p in taken.items()} | dict(parameters),
        "read": contents(folder, last.outputs[-1].data["application/json"]["read"]),
        "seconds": time.perf_counter() - start,
    }


def _hidden(call: str, **metadata: Any) -> Any:
    """A cell that makes this `call` of `publish.kernel`. By default the page does not show it."""
    code = f"from priceprob.publish import kernel as _kernel; _kernel.{call}"
    return new_code_cell(code, metadata={"tags": ["remove-cell"], "place": [0, 1]} | metadata)


def _execute(notebook: Any, folder: Path) -> None:
    """Run the notebook as far as its first error, in this Python with none of the user's setup."""
    with TemporaryDirectory(prefix="") as scratch:

        class Kernel(AsyncKernelManager):
            def __init__(self, **options: Any) -> None:
                if os.name == "posix":  # kernels that start together could race for a TCP port
                    options |= {"transport": "ipc", "ip": f"{scratch}/k"}
                super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        notebook.metadata["papermill"] = {}
        NBClientEngine.execute_notebook(
            notebook,
            "python3",
            resources={"metadata": {"path": str(folder)}},
            progress_bar=False,
            record_timing=False,
            coalesce_streams=True,  # how output is cut into messages depends on timing
            kernel_manager_class=Kernel,
            extra_arguments=[f"--ipython-dir={scratch}", "--HistoryManager.enabled=False"],
            shutdown_kernel="immediate",
        )
    for part in (notebook, *notebook.cells):
        del part.metadata["papermill"]  # the run's times


def _fault(cell: Any) -> str:
    """What is wrong with a cell's output, if anything."""
    for output in cell.get("outputs", []):
        if output.output_type == "error":
            trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(output.traceback[1:]))
            return output.evalue if "prose" in cell.metadata else f"the cell failed\n{trace}"
        if output.get("name") == "stderr":
            return f"the cell gave a warning\n{output.text.rstrip()}"
        pictured = any(kind.startswith("image/") for kind in output.get("data", {}))
        if pictured and "exhibit" not in output.metadata:
            return "a figure has no alt text: end the cell with book.figure(label, caption, alt=…)"
    kinds = {output.output_type for output in cell.get("outputs", [])}
    tags = set(cell.metadata.tags)
    if {"live", "laboratory"} & tags and "parameters" not in tags and kinds != {"stream"}:
        return "a live cell must print, and show nothing in any other way"
    return ""
