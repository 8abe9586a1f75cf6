"""A course cut from the book: `--only`, `--no-solutions`, a shorter `_toc.yml`, and the recipe."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from priceprob.publish import selection
from priceprob.publish.runtime import WHEEL

ROOT = Path(__file__).parents[2]
LINKS = "See {doc}`coin`, {numref}`coin-line`, {ref}`it <coin-double>` and {claim}`massari.lemma-1`"
LINKS += ", or [there](coin.md)"
AS_TEXT = "See “Coin”, an exhibit in “Coin”, it and Lemma 1, or there"


def dead_links(site):
    pages = {
        p.resolve(): BeautifulSoup(p.read_bytes(), "html.parser") for p in site.rglob("*.html")
    }
    for path, page in pages.items():
        for link in page.select("a[href]") if "_static" not in path.parts else []:
            address = urlsplit(link["href"])
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            if not address.scheme and not (
                target.exists()
                and (not address.fragment or pages[target].find(id=address.fragment))
            ):
                yield f"{path.name}: {link['href']}"


def everything_in(site):
    """The text of all the site's files, and of those in its wheel."""
    with zipfile.ZipFile(site / WHEEL) as wheel:
        packed = [wheel.read(name) for name in wheel.namelist()]
    return b"".join([*packed, *(p.read_bytes() for p in site.rglob("*") if p.is_file())])


def test_the_contents_keep_their_parts_and_a_section_outlives_its_chapter():
    part = {"caption": "A", "chapters": [{"file": "book/a", "sections": [{"file": "book/a/b"}]}]}
    toc = {"root": "book/index", "parts": [part, {"chapters": [{"file": "book/c"}]}, {}]}
    kept = {"root": "index", "parts": [{"caption": "A", "chapters": [{"file": "a/b"}]}]}
    assert selection.contents(toc, ["a/b"]) == kept


def test_any_page_can_stand_alone():
    """There are words for each label that a page of ours refers to."""
    words = selection.left_out(ROOT, {})
    for path in (ROOT / "book").rglob("*.md"):
        text = re.sub(r"(?ms)^````\w+$.*?^````$|`` .*? ``", "", path.read_text("utf-8"))
        labels = re.findall(r"\{(?:ref|numref|eq|prf:ref|passage)\}`(?:[^`<]*<)?([\w-]+)>?`", text)
        assert [label for label in labels if label not in words] == [], path.name


def test_no_solution_is_left_in_our_sources(tmp_path):
    selection.remove_solutions(shutil.copytree(ROOT / "book", tmp_path / "book"))
    for page in tmp_path.rglob("*.md"):
        assert "{solution" not in page.read_text("utf-8") or page.name == "building.md"
    assert "{exercise}" in (tmp_path / "book/bet.md").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("how", ["--only", "_toc.yml"])
def test_a_reference_to_what_is_left_out_is_text(book, how):
    book.edit("book/die.md", "sides.", f"sides. {LINKS}")
    if how == "_toc.yml":
        toc = "format: jb-book\nroot: book/index\nchapters:\n  - file: book/die\n"
        (book.root / how).write_text(toc)
    assert book.reruns("die", *[how] * (how == "--only")) == {"die"}
    site = book.root / "_build/html"
    assert AS_TEXT in BeautifulSoup(book.page("die"), "html.parser").article.text
    assert AS_TEXT in (site / "die.ipynb").read_text("utf-8")
    assert "die.html" in book.page("index") and not (site / "coin.html").exists()
    assert list(dead_links(site)) == []


@pytest.mark.slow
def test_a_label_that_no_page_has_still_fails(book):
    book.edit("book/die.md", "sides.", "sides. {ref}`nowhere`")
    assert "nowhere" in book.build("die", "--only", status=1)


@pytest.mark.slow
def test_no_solutions(book):
    book.edit("book/die.md", "sides.", "sides. See {numref}`coin-days`.")
    assert b"Twice the days" in everything_in(book.root / "_build/html")
    book.build("--no-solutions")
    assert b"Twice the days" not in everything_in(book.root / "_build/html")
    assert "Double the days" in book.page("coin") and "an exhibit in “Coin”" in book.page("die")


@pytest.mark.slow
def test_the_recipe_in_a_fresh_environment(tmp_path):
    manual = (ROOT / "book/manual/course.md").read_text("utf-8")
    script = re.search(r"```sh\n(.*?)```", manual, re.S)[1]
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    fresh = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "VIRTUAL_ENV"))}
    subprocess.run(["sh", "-c", script], cwd=tmp_path, env=fresh, check=True)

    site = tmp_path / "site"
    chapters = {"bet", "economy", "market-lab"}
    assert {p.stem for p in site.glob("*.html")} == chapters | {"index", "bibliography", "search"}
    laboratory = BeautifulSoup((site / "market-lab.html").read_bytes(), "html.parser")
    assert "gamma = 3" in laboratory.select_one(".tag_parameters").text
    assert "trails Bayes by at most 2.197" in laboratory.article.text  # (3 − 1) ln 3
    assert list(dead_links(site)) == []
    solution = re.search(
        r"solution-start.*\n```\n(.{30})", (ROOT / "book/bet.md").read_text("utf-8")
    )
    assert solution[1].encode() not in everything_in(site)
