import json
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

from priceprob.cli import main


@pytest.fixture
def data():
    return Path(__file__).parents[2] / "book" / "data"


@pytest.fixture(params=["one block", "many blocks"])
def any_blocks(request, monkeypatch):
    """Run a test a second time with blocks of two rows, so that its file is many blocks long."""
    if request.param == "many blocks":
        for module in ("tables.table", "tables.split"):
            monkeypatch.setattr(import_module(f"priceprob.files.{module}"), "BLOCK", 2)


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, or a workbook's {sheet: rows}, and return the path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        if isinstance(content, dict):
            from openpyxl import Workbook

            book = Workbook()
            book.remove(book.active)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


@pytest.fixture
def run(capsys):
    """Run a command that should end with `status`; return its JSON, its text or its message."""

    def run(*words, status=0):
        ended = main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert ended == status, err
        if status:
            assert not out
            assert err.count("\n") == 1
            return err
        return json.loads(out, parse_constant=pytest.fail) if "--json" in words else out

    return run


@pytest.fixture
def advice(run):
    """Run a command that should stop, and return each purpose that it offers, with the command
    as it is advised to be. A placeholder, such as COLUMN, is filled in with `value`."""

    def advice(words, value=None):
        message, ways = run(*words, status=2), {}
        for purpose, verb, change in re.findall(
            r" To (.*?), (use|leave out) (.*?)\.(?= To |$)", message
        ):
            new, _, old = (
                change.partition(" in place of your ") if verb == "use" else ("", "", change)
            )
            kept, new = list(words), shlex.split(new)
            for flag in re.findall(r"--\S+", old):
                while flag in kept:
                    at = kept.index(flag)
                    del kept[at : at + (1 if flag in ("--odds", "--percent") else 2)]
            ways[purpose] = [*kept, *new] if value is None else [*kept, *new[:-1], value]
        return ways

    return advice


@pytest.fixture
def follow(run, advice):
    """Do as a command that stops advises for `purpose`, and return the JSON."""

    def follow(words, purpose, value=None):
        ways = advice(words, value)
        chosen = [way for said, way in ways.items() if said.startswith(purpose)]
        assert chosen, run(*words, status=2)
        return run(*chosen[0], "--json")

    return follow
