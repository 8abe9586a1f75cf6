"""The whole build: run what has changed, stage every page, render, and put the site in place."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import as_completed
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import yaml

from priceprob.claims import claims
from priceprob.errors import InputError
from priceprob.publish import (
    BuildError,
    cache,
    execute,
    generated,
    render,
    runtime,
    selection,
    site,
    source,
    stage,
    workers,
)
from priceprob.publish.parameters import assign

Form = Literal["html", "live", "pdf"]
Job = tuple[cache.Entry, Callable[[], dict[str, Any]]]


def build(
    chapters: Sequence[str] = (),
    parameters: Sequence[Sequence[str]] = (),
    out: Path | None = None,
    *,
    only: bool = False,
    preview: bool = False,
    solutions: bool = True,
    form: Form = "html",
) -> Path:
    """Build the book, and return the file to open. `parameters` go to `chapters`, or to all.

    `only` leaves out the other pages. So does a `preview`, which has a folder of its own.
    """
    whole = source.find_root()
    home = (Path.cwd() if whole == source.PACKAGED else whole) / "_build"
    work = home.resolve() / ".priceprob"
    out = (out or home / ("preview" if preview and form != "pdf" else form)).resolve()
    if work.is_relative_to(out) or out.is_relative_to(work):
        raise InputError(f"--out needs a folder of its own, apart from the cache in {work}.")
    site.check(out)

    toc = yaml.safe_load((whole / "_toc.yml").read_bytes())
    names = list(source.page_names(toc))
    front = names[0]
    chosen = source.choose(chapters, names) or names
    if only or preview:
        names = [name for name in names if name in (*chosen, "bibliography")]
    work.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=work) as scratch:
        root = source.copy(whole, Path(scratch, "project"))
        if not solutions:
            selection.remove_solutions(root / "book")
        pages = {name: source.read_page(root, name) for name in names}
        changed = assign(parameters, [pages[name] for name in chosen])
        python = runtime.fetch(work) if form == "live" else None
        results = _results(whole, work, pages, changed)

        staged = Path(scratch, "book")
        absent = selection.left_out(whole, {name: page.text for name, page in pages.items()})
        pages.setdefault(front, source.Document(front, selection.FRONT, None))
        _stage(root, staged, pages, results)
        stage.write(staged / "_toc.yml", yaml.safe_dump(selection.contents(toc, names)))
        builder = "latex" if form == "pdf" else "html"
        settings = {"ledger": results.rows, "left_out": absent}
        key = cache.digest(cache.environment(root), cache.contents(staged), settings)
        rendered = work / "rendered" / (f"{builder}-preview" if preview else builder) / key
        if not rendered.exists():
            print(f"Rendering {len(pages)} pages", file=sys.stderr)
            job = partial(render.render, staged, builder, settings)
            with workers.running({"render": job}) as (future,):  # so that TeX too ends with us
                shutil.rmtree(rendered.parent, ignore_errors=True)
                os.renames(future.result(), rendered)

        made = shutil.copytree(rendered, Path(scratch, "site"))
        if form != "pdf":
            runtime.add_to_site(made, root, python)
        site.install(made, out)
    return out / ("priceprob.pdf" if form == "pdf" else f"{chosen[0]}.html")


def _results(
    root: Path,
    work: Path,
    pages: Mapping[str, source.Document],
    changed: Mapping[str, dict[str, Any]],
) -> generated.Results:
    """Run the chapters among `pages`, with their `changed` parameters, and the claims shown."""
    environment, jobs = cache.environment(root), dict[str, Job]()
    chapters = [name for name, page in pages.items() if page.notebook]
    for name in sorted(chapters, key=lambda name: not changed.get(name)):  # a refusal comes early
        values = changed.get(name, {})
        path = work / "chapters" / f"{name}-{cache.digest(values)[:12]}.json"
        theirs = cache.contents(Path.cwd(), map(str, values.values()))  # files that are named
        run = partial(execute.run_chapter, pages[name], values, root / "book")
        jobs[name] = cache.Entry(path, cache.digest(environment, pages[name].text, theirs)), run
    ids = _claims_shown(list(pages.values()))
    for claim in ids:
        entry = cache.Entry(work / "claims" / f"{claim}.json", environment)
        jobs[claim] = entry, partial(execute.run_claim, claim)
    # PRICEPROB_FOLDER is where a page finds a reader's own file.
    done = _run(
        jobs, root / "book", NUMBA_CACHE_DIR=str(work / "numba"), PRICEPROB_FOLDER=str(Path.cwd())
    )
    runs, checks = {name: done[name] for name in chapters}, {claim: done[claim] for claim in ids}
    return generated.Results(runs, checks, cache.versions(root))


def _claims_shown(pages: Sequence[source.Document]) -> list[str]:
    """The claims whose results stand on these pages."""
    text = "\n".join(page.text for page in pages)
    named = re.findall(r"^[`:]{3,}\{claim(?:-steps)?\} +(\S+)", text, re.M)
    return [claim for claim in claims() if claim in named or generated.NEEDS_LEDGER.search(text)]


def _run(jobs: Mapping[str, Job], folder: Path, **env: str) -> dict[str, dict[str, Any]]:
    """The result of each job, from the cache or from a run. Only successes are kept."""
    results = {name: found for name, (entry, _) in jobs.items() if (found := entry.load(folder))}
    due = [name for name in jobs if name not in results]
    print(f"{len(due)} chapters and claims to run, {len(results)} unchanged", file=sys.stderr)
    faults = []
    with workers.running({name: jobs[name][1] for name in due}, **env) as futures:
        for count, future in enumerate(as_completed(futures), 1):
            name = futures[future]
            try:
                results[name] = json.loads(json.dumps(future.result()))
                jobs[name][0].save(results[name])
                outcome = f"ran in {results[name]['seconds']:.1f} s"
            except BuildError as error:
                faults.append(str(error))
                outcome = "FAILED"
            print(f"[{count}/{len(due)}] {name} {outcome}", file=sys.stderr)
    if faults:
        raise BuildError("\n\n".join(faults))
    return results


def _stage(
    root: Path, folder: Path, pages: Mapping[str, source.Document], results: generated.Results
) -> None:
    skip = shutil.ignore_patterns(".*", "*.md", "*.ipynb", "data", "__pycache__")
    shutil.copytree(root / "book", folder, ignore=skip, copy_function=shutil.copyfile)
    shutil.copyfile(root / "_config.yml", folder / "_config.yml")
    stage.write(folder / "_extra/.nojekyll", "")
    for name, page in pages.items():
        if page.notebook:
            stage.stage_chapter(folder, name, results.runs[name]["notebook"])
        else:
            stage.write(folder / f"{name}.md", generated.fill(page.text, results))
