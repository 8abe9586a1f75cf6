"""The command as a process: signals, the encoding of its output, and files that are large."""

import gzip
import os
import re
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from priceprob.files.file import load
from priceprob.files.options import Layout
from priceprob.files.sequences import read_sequences

FAULTS = Path(__file__).parent / "faults"
SLOW_PLOT = """
import sys, time
from priceprob.cli import figures, main
figures.save = lambda *_: print(flush=True) or [time.sleep(0.1) for _ in range(600)]
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_traceback_and_no_copy(save, tmp_path, name):
    number = signal.Signals[name]
    words = ["combine", save("p,y\n0.5,1\n"), "--outcome", "y", "--forecast", "p", "--gamma", "1"]
    words += ["--out", tmp_path / "out.csv", "--plot", tmp_path / "a.png"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_PLOT, *words], env=environment, **pipes
    ) as run:
        run.stdout.readline()
        run.send_signal(number)
        assert (run.communicate()[1], run.returncode) == (b"", 128 + number)
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_output_in_cp1252(save):
    words = ["combine", save("雨,y\n0.5,1\n"), "--outcome", "y", "--forecast", "1", "--gamma", "1"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    command = [sys.executable, "-m", "priceprob", *words]
    text = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    assert b"gamma = 1" in text
    assert rb"\u96e8" in text


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_cell_of_commas_costs_nothing(save):
    def cost(cell):
        file = load(save(f"note,x\n{cell},a\n" + "ok,a\nok,b\n" * 50_000))
        return peak_memory(lambda: read_sequences(file, Layout("x")))

    assert cost('"' + "a," * 3000 + '"') < 1.2 * cost("a")


def test_sequences_do_not_keep_their_table(save):
    rows = (f"2024-01-01 00:00:{i / 1000:06.3f},{'ab'[i % 2]},{'z' * 200}" for i in range(20_000))
    file = load(save("\n".join(["date,x,note", *rows])))
    read_sequences(file, Layout("x"))  # so that the caches are filled
    tracemalloc.start()
    found = read_sequences(file, Layout("x"))
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 20_000 * 50
    assert found.place(19_999) == "2024-01-01 00:00:19.999 (row 20,001)"


def test_a_huge_gzip_is_refused_without_being_held(run, save):
    path = save(gzip.compress(b"ACGT" * 2_500_000, 1) * 190, "bases.gz")
    messages = []
    run("order", save("abab", "a.txt"))  # so that what it imports is not counted
    assert peak_memory(lambda: messages.append(run("order", path, status=2))) < 20e6
    assert "over the limit" in messages[0]


def shared_strings(save):
    """A workbook of some 300 kB, whose 60,000 cells share two strings of 32,000 characters."""
    path = save({"S": [["x"]]}, "a.xlsx")
    cells = (f'<row r="{i}"><c r="A{i}" t="s"><v>{i % 2}</v></c></row>' for i in range(1, 60_001))
    strings = (f"<si><t>{letter * 32_000}</t></si>" for letter in "ab")
    with ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    parts["xl/worksheets/sheet1.xml"] = (
        f"<worksheet><sheetData>{''.join(cells)}</sheetData></worksheet>"
    )
    parts["xl/sharedStrings.xml"] = f"<sst>{''.join(strings)}</sst>"
    with ZipFile(path, "w", ZIP_DEFLATED) as book:
        for name, part in parts.items():
            book.writestr(name, part)
    return path


def test_cells_that_share_long_strings_are_refused_unloaded(run, save):
    assert "over the limit" in run("order", shared_strings(save), status=2)


def test_headings_with_no_cells_below_cost_little(save):
    file = load(save(",".join(f"c{i}" for i in range(16_000)) + "\n" + "a\nb\n" * 14_000))
    found = []
    assert peak_memory(lambda: found.append(read_sequences(file, Layout("c0")))) < 100e6
    assert found[0].symbols.size == 28_000


def test_questions_with_a_forecaster_each_are_refused(run, save):
    path = save("q,who,p,y\n" + "".join(f"{i},f{i},0.5,{i % 2}\n" for i in range(7000)))
    words = ["--outcome", "y", "--forecast", "p", "--question", "q", "--forecaster", "who"]
    assert "hardly any two can be compared" in run("combine", path, *words, status=2)


def test_an_opendocument_sheet_with_its_padding_is_read(save, tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rest = '<table:table-cell table:number-columns-repeated="1000"/></table:table-row>'
    row = '<table:table-row table:number-rows-repeated="{}">{}' + rest
    rows = row.format(3, cell.format(1)) + row.format(2, cell.format(2)) + row.format(10**6, "")
    with ZipFile(FAULTS / "repeated_rows.ods") as old, ZipFile(tmp_path / "a.ods", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub("<table:table-row.*-row>", rows, old.read(name).decode()))
    assert read_sequences(load(str(tmp_path / "a.ods")), Layout()).counts.tolist() == [3, 2]


@pytest.mark.slow
def test_five_years_of_a_timer(run, save):
    path = save("state\n" + ("off\n" * 960 + "on\n" * 480) * 1826)
    assert run("order", path, "--json")["symbols"] == 1440 * 1826
