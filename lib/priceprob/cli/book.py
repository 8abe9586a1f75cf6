"""Run the chapters and the checks, and build the book. Only what has changed runs again."""

import argparse
import shutil
import sys
from pathlib import Path

from priceprob.errors import InputError
from priceprob.publish import BuildError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "chapters",
        nargs="*",
        metavar="CHAPTER",
        help="the pages that -p, --only or --preview is for",
    )
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter, such as seed, in the named chapters or in each that has it",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: _build/html")
    parser.add_argument("--only", action="store_true", help="build the named pages alone")
    parser.add_argument("--no-solutions", action="store_true", help="leave out the solutions")
    parser.add_argument("--preview", action="store_true", help="as --only, in _build/preview")
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument(
        "--live", action="store_true", help="add Python for the browser, in _build/live"
    )
    forms.add_argument("--pdf", action="store_true", help="typeset a PDF, in _build/pdf")


def run(args: argparse.Namespace) -> int:
    try:
        from priceprob.publish.build import Form, build
    except ModuleNotFoundError as error:
        raise InputError(
            f"the book needs the `book` extra ({error.name} is not installed). "
            'In a copy of the project, run: pip install ".[book]"'
        ) from None
    if (args.only or args.preview) and not args.chapters:
        raise InputError(f"{'--only' if args.only else '--preview'} needs the name of a chapter.")
    if args.pdf and not (shutil.which("latexmk") and shutil.which("xelatex")):
        raise InputError("the PDF needs latexmk and xelatex, which come with TeX Live.")
    if args.live and not shutil.which("npm"):
        raise InputError("--live needs npm, which comes with Node.js, to fetch Pyodide.")

    form: Form = "pdf" if args.pdf else "live" if args.live else "html"
    scope = {"only": args.only, "preview": args.preview, "solutions": not args.no_solutions}
    try:
        print(build(args.chapters, args.parameter, args.out, form=form, **scope))
    except BuildError as error:
        print(f"\npriceprob book: the build failed.\n\n{error}", file=sys.stderr)
        return 1
    return 0
