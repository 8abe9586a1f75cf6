"""The live site in headless Chromium, which can reach no host but the site's own."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

from priceprob.claims import claims
from priceprob.publish.generated import LIVE
from priceprob.publish.runtime import WHEEL
from priceprob.publish.source import page_names

from .phone import served

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("book")]

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build/live"
TOC = yaml.safe_load((ROOT / "_toc.yml").read_bytes())
CHAPTERS = [name for part in TOC["parts"] if part.get("numbered") for name in page_names(part)]
PATIENCE = 120_000
TOUR = """
import numpy as np
import priceprob as pp

rng = np.random.default_rng(1)
for m, order in ((2, 3), (4, 2), (30, 1), (300, 1)):
    chain = pp.MarkovChain(rng.dirichlet([0.2] * m, m**order))
    x = chain.simulate(1500, seed=1)
    post, tree = pp.order_posterior(x), pp.context_tree(x)
    print(post.order, f"{tree.log_evidence:.4f}", f"{chain.log_likelihood(x):.4f}")
    print(pp.order_posterior([x[:700], x[700:]], max_order=40).order)
    print(f"{pp.forecast_sequence(x[:300], max_order=5).log_loss:.4f}")
x = rng.random(600) < np.resize([0.2, 0.3, 0.9], 600)
why = pp.explain(x)
print(why.kind, why.order, f"{why.log_evidence:.4f}", pp.change_points(np.sort(x)))
forecasts, outcomes = rng.dirichlet([1, 1, 1], (100, 4)), rng.integers(3, size=100)
for gamma in (0, 1, 2.5, "mixed", "auto"):
    print(f"{pp.combine(forecasts, outcomes, gamma=gamma).log_loss:.6f}")
"""


@pytest.fixture(scope="module")
def server():
    """Serves `_build`, so that each site is in a subfolder, as on Pages. It lists the requests."""
    for flags in ([], ["--live"]):
        subprocess.run([sys.executable, "-m", "priceprob", "book", *flags], cwd=ROOT, check=True)
    with served(SITE.parent) as server:
        yield server


@pytest.fixture
def page(browser, server):
    address = f"http://127.0.0.1:{server.server_port}/"
    context = browser.new_context(base_url=f"{address}live/")
    faults = []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    context.route(lambda url: not url.startswith((address, "file:")), refuse)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    server.asked.clear()
    yield page
    context.close()
    assert faults == []


def checks(page, claim):
    return page.locator(f".check:has([data-claim='{claim}'])").all()


def click(box, name):
    box.get_by_role("button", name=name, exact=True).click()


def edit(box, change):
    if box.locator("textarea").is_hidden():
        click(box, "Edit")
    before = box.locator("textarea").input_value()
    assert change(before) != before
    box.locator("textarea").fill(change(before))


def state(box):
    """How the run ended."""
    bar = box.locator(".live-bar")
    expect(bar).not_to_have_attribute("data-state", "running", timeout=PATIENCE)
    return bar.get_attribute("data-state")


def run(box, code=None):
    if code:
        edit(box, lambda _: code)
    click(box, "Run")
    return state(box)


def steps(box, where=".live-output"):
    """The steps shown, less the spacing and the curly apostrophes that Sphinx gives them."""
    shown = box.locator(f"{where} .steps p").all_text_contents()
    return [" ".join(step.split()).replace("’", "'") for step in shown]


def test_lemma_1_and_the_examples_pass(page):
    page.goto("checks.html")
    names = ["lemma-1", "example-1", "example-2", "example-3"]
    found = [checks(page, f"massari.{name}") for name in names]
    assert all(found)
    boxes = [box for group in found for box in group]
    for box in boxes:
        click(box, "Run")
    assert {state(box) for box in boxes} == {"passed"}
    for box in boxes:
        assert steps(box) == steps(box, ".check-record")


def test_nine_in_ten_checks_run_and_the_others_say_why_not(page):
    page.goto("checks.html")
    parts = [(c.id, p) for c in claims().values() for p in c.parts if p.evidence in LIVE]
    boxes = page.locator(".check:has(.live-run)").all()
    assert len(boxes) == len(parts)
    ran = []
    for (claim, part), box in zip(parts, boxes, strict=True):
        if run(box) != "passed":
            assert "which the browser does not have" in box.inner_text(), (claim, box.inner_text())
        if part.evidence != "written":
            ran.append(state(box) == "passed")
    assert sum(ran) >= 0.9 * len(ran)


def test_an_edited_check_fails_at_the_right_step(page):
    page.goto("checks.html")
    box = checks(page, "massari.example-1")[0]
    built = steps(box, ".check-record")
    place = next(i for i, step in enumerate(built) if "17/18" in step)
    edit(box, lambda code: code.replace('"17/18"', '"17/19"'))
    assert run(box) == "failed"
    *held, last = steps(box)
    assert held == built[:place] and last.startswith("✗") and "17/19" in last
    expect(box.locator(".live-error")).to_contain_text("steps.equal(ratio, factor,")

    assert run(box, "def cases_a_and_b(steps, **foil):\n    steps.require(True, 'so')") == "failed"
    assert run(box, "def other(steps): pass") == "halted"
    assert run(box, "def cases_a_and_b(steps):\n    import scipy.stats") == "halted"
    expect(box).to_contain_text("needs scipy, which the browser does not have")
    click(box, "Reset")
    expect(box.locator(".check-record")).to_be_visible()
    assert run(box) == "passed"


def test_an_endless_loop_can_be_stopped(page):
    page.goto("bet.html")
    box = page.locator(".tag_live").first
    edit(box, lambda _: "print('begun')\nwhile True: pass")
    click(box, "Run")
    expect(box.locator(".live-printed")).to_have_text("begun", timeout=PATIENCE)
    with page.workers[0].expect_event("close"):
        click(box, "Stop")
    assert state(box) == "halted"
    assert run(box, "while True: print('more')") == "halted"
    assert run(box, "print('<b>', 6 * 7)\n1 / 0") == "failed"
    expect(box.locator(".live-printed")).to_have_text("<b> 42")
    expect(box.locator(".live-error")).to_contain_text("line 2")
    expect(box.locator(".live-error")).to_contain_text("ZeroDivisionError")


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_python_before_a_click_and_then_the_output_of_the_page(page, server, name):
    page.goto(f"{name}.html", wait_until="networkidle")
    python = ("_python/", ".whl", "worker")
    assert [path for path in server.asked if any(word in path for word in python)] == []
    boxes = page.locator(".tag_live").all()
    assert boxes
    for box in boxes:
        assert run(box) == "passed", box.inner_text()
        printed = box.locator(".live-printed").text_content()
        built = (page.locator(".tag_laboratory") if name.endswith("-lab") else box).locator(
            ".cell_output pre"
        )
        assert printed.strip() == "\n".join(built.all_text_contents()).strip()
    assert any(WHEEL in path for path in server.asked)


def test_a_laboratory_runs_on_its_edited_box(page):
    page.goto("market-lab.html")
    box = page.locator(".tag_live")
    edit(box, lambda code: code.replace("gamma = 2", "gamma = [0.5, 1, 4]"))
    assert run(box) == "passed"
    expect(box.locator(".live-printed")).to_contain_text("the γ lie on both sides of 1")
    edit(box, lambda code: code.replace("beta = 0.95", "beta = 2"))
    assert run(box) == "failed"
    expect(box.locator(".live-error")).to_have_text("beta must be a number above 0, and at most 1")


def test_the_parameters_lead_to_a_live_cell_that_takes_two_clicks_and_numbers_its_lines(page):
    page.goto("bet.html")
    page.locator(".tag_parameters").get_by_role("link", name="the cell marked “Try it”").click()
    box = page.locator(".tag_live").first
    expect(box.get_by_text("Try it")).to_be_in_viewport()
    box.get_by_role("button", name="Run").dblclick()
    assert state(box) == "passed"
    assert run(box, "x = 1\n\nx / 0") == "failed"
    expect(box.locator(".live-error")).to_contain_text("line 3")
    assert box.locator(".live-numbers").inner_text() == "1\n2\n3"


def test_after_back_the_code_shown_is_the_code_run(page):
    page.goto("bet.html")
    box = page.locator(".tag_live").first
    edit(box, lambda _: "print('the edit')")
    page.goto("economy.html")
    page.go_back()  # Playwright keeps no pages in the cache
    expect(box.locator("textarea")).to_be_hidden()
    assert run(box) == "passed"
    expect(box.locator(".live-printed")).not_to_contain_text("the edit")


def test_the_library_gives_the_same_answers_with_32_bit_indices_and_no_numba(page):
    page.goto("bet.html")
    box = page.locator(".tag_live").first
    assert run(box, TOUR) == "passed", box.inner_text()
    here = subprocess.check_output([sys.executable, "-c", TOUR], text=True)
    assert box.locator(".live-printed").text_content() == here


def test_loading_shows_progress_and_can_fail_and_be_tried_again(page):
    page.goto("bet.html")
    box = page.locator(".tag_live").first
    page.context.route("**/*.wasm", lambda route: route.abort())
    assert run(box) == "halted"
    expect(box).to_contain_text("did not supply")
    page.context.unroute("**/*.wasm")
    box.get_by_role("status").evaluate(
        """status => {
          window.said = [];
          const note = () => said.push(status.textContent);
          new MutationObserver(note).observe(status, {childList: true});
        }"""
    )
    assert run(box) == "passed"
    said = page.evaluate("said")
    assert len({text for text in said if text.endswith(" MB")}) > 3 and "Starting Python…" in said


def test_pages_that_cannot_run_say_how_to_get_ones_that_do(page):
    for address in ("../html/bet.html", "../html/checks.html", (SITE / "bet.html").as_uri()):
        page.goto(address)
        expect(page.locator(".live-bar").first).to_contain_text("make live")
        expect(page.locator(".live-bar button")).to_have_count(0)
    assert not (ROOT / "_build/html/_python").exists()


@pytest.mark.parametrize("address", ["bet.html", (ROOT / "_build/html/bet.html").as_uri()])
def test_the_notebook_and_the_wheel_download_from_a_server_and_from_a_file(page, address):
    page.goto(address)
    page.get_by_text("How to run it").click()
    for text, name in (
        ("Download as a notebook", "bet.ipynb"),
        ("the library’s install file", WHEEL),
    ):
        with page.expect_download() as saved:
            page.get_by_role("link", name=text).click()
        assert saved.value.suggested_filename == name
        assert saved.value.path().read_bytes() == (SITE / name).read_bytes()
    assert "frozen" in json.loads((SITE / "bet.ipynb").read_bytes())["cells"][0]["source"]
