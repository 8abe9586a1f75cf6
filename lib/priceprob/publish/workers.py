"""A process for each core, of which nothing is left when the build ends, however it ends."""

import os
import signal
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

ALIKE = {"PYTHONHASHSEED": "0", "MPLBACKEND": "module://matplotlib_inline.backend_inline"} | {
    f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA")
}
"""The environment of each job: the same results on every run, and one core each."""


@contextmanager
def running(jobs: Mapping[str, Callable[[], Any]], **env: str) -> Iterator[dict[Future, str]]:
    """Start the jobs in order, with `env` in their environment. Give each one's name by future."""
    # A kernel's sockets go 22 bytes below this folder, and the path of a socket has at most 103.
    too_long = os.name == "posix" and len(os.fsencode(gettempdir())) > 80
    with TemporaryDirectory(prefix="", dir="/tmp" if too_long else None) as scratch:
        pool = ProcessPoolExecutor(env=ALIKE | env | {"TMPDIR": scratch})
        try:
            with _interrupts_held():
                futures = {pool.submit(job): name for name, job in jobs.items()}
            yield futures
        finally:
            pool.shutdown(kill_workers=True)  # and every process that they have started


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Processes started here never see Ctrl-C, which a terminal sends to each of them."""
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
