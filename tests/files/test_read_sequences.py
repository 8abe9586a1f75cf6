"""Files as people have them give the sequences they meant, or a message that names the cause."""

import csv
import gzip
import io
import random
from datetime import date
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from priceprob.cli.file_flags import flag
from priceprob.errors import InputError
from priceprob.files import file, labels
from priceprob.files.advice import Unclear
from priceprob.files.file import File, load
from priceprob.files.sequences import Layout, read_sequences, symbols
from priceprob.files.tables import split

pytestmark = pytest.mark.usefixtures("any_blocks")


def spelt(found):
    """The symbols, with | at each gap and between sequences."""
    return " ".join("|" if code < 0 else found.alphabet[code] for code in found.symbols.codes)


def read(path, **layout):
    try:
        return spelt(read_sequences(load(path), Layout(**layout)))
    except Unclear as error:
        raise InputError(error.worded(flag)) from None


X, ROWS, BLANKS = {"column": "x"}, {"rows": True}, {"blank": "label"}

TABLES = [
    ("x\na\nb\na\n", {}, "a b a"),
    ("a\nb\na\n", {}, "a b a"),
    ("7\n1\n1\n", {}, "7 1 1"),
    ("c\nb\nb\n", {"header": False}, "c b b"),
    ("rain\nrain\ndry\n", {"column": "rain"}, "rain dry"),
    ("Rain\nrain\ndry\n", {"header": True}, "rain dry"),
    ("x\nc\na\na\n", {}, "c a a"),
    ("Report\n\nx\na\nb\na\n", {}, "a b a"),
    ("Rain at the station\nx\na\nb\na\n", {}, "a b a"),
    ("Report\nx\na\nb\na\n", X, "a b a"),
    ("Rain, 1987, Alofi\n\nx\na\nb\na\n", X, "a b a"),
    ("Rain, 1987, Alofi\n\nx\na\nb\na\n", {}, "a b a"),
    ("x,\na,\nb,\na,\n", {}, "a b a"),
    ("x\n0,5\n1,5\n0,5\n", {}, "0.5 1.5 0.5"),
    ("x\n0,5\n1\n0,5\n", X, "0.5 1 0.5"),
    ("x\nsun, wind\nfog\n", X, "sun, wind fog"),
    ("x\nc\na|b\nc\n", {}, "c a|b c"),
    ("x\na\nb\nNA\nb\na\na\n", {}, "a b | b a a"),
    ("x\na\n\nb\na\n\n\n", {"blank": "gap"}, "a | b a"),
    ("x\na\n\nb\na\n\n\n", {"blank": "skip"}, "a b a"),
    ("x\nNA\nEU\nNA\n", {"column": "x", "alphabet": "NA,EU"}, "NA EU NA"),
    ("x\nnone\n?\nsome\n", {"column": "x", "missing": ["?"]}, "none | some"),
    ("x\n1.0\n1\n01\n", X, "1 1 01"),
    ("x\n Sun \nsun\nSUN\nsun\n", X, "sun sun sun sun"),
    ("x\nsun\nsun\nsun.\nｓｕｎ\n", X, "sun sun sun sun"),
    ("x\n1\n1.0e+00\n2\n", X, "1 1 2"),
    ("```csv\nt,x\n1,a\n2,b\n```\n", X, "a b"),
    ("x\nA\na\n", {"column": "x", "keep_case": True}, "A a"),
    ("x\nA\nC\nN\nG\n", X, "A C | G"),
    ("x\nA\nC\nN\nG\nNA\nT\n", X, "A C | G | T"),
    ("x\nY\nN\nY\n", X, "Y N Y"),
    ("t,X\n1,a\n\n,\n2,\n3,b\n", X, "a | b"),
    ("t,x\n#1,a\n2,#b\n", X, "a #b"),
    ("t,x\r\n1,a\n2,b\r3,a", X, "a b a"),
    ("\ufeffx;t\na;0,5\nb;0,7\n", X, "a b"),
    ("sep=;\nt;x\n1;a\n2;b\n", X, "a b"),
    ("t;u;x\n0,1;2;a\n0,3;4;b\n0,5;6\n", X, "a b |"),
    ("t,x,note\n1,a\n2,b,late\n", X, "a b"),
    ("a, b, a, a, b, c\n", {}, "a b a a b c"),
    ("a a a\nb b\n", ROWS, "a a a | b b"),
    ("Rain, 1987\nstate\na\nb\na\nc\n", {}, "a b a c"),
    ("Daily weather\nsky\n" + "sun\nfog\n" * 30, {}, " ".join(["sun fog"] * 30)),
    ("sky\nsun\nfog\nsun\n", {"unit": "line"}, "sun fog sun"),
    ("t,sky\n1,fog\n2,sun\n3,sun\n", {"column": "2"}, "fog sun sun"),
    ("t,x\n1,a\n2,b\n\nSource: the station\n* estimated\n", X, "a b"),
    ("a,a,a\nb,b,\nTaken from the survey\n", ROWS, "a a a | b b"),
    ("x\ngood\naverage\ngood\naverage\n", {}, "good average good average"),
    ("t,x\n2024-01-02,a\n2024-01-01,b\n", X | {"newest_first": False}, "a b"),
    ("g,x\n1,b\n2,d\n1,a\n2,c\n", {"group": ["g"], "newest_first": True}, "a b | c d"),
    ("x\na\n\nb\nc\n", {"blank": "gap", "newest_first": True}, "c b | a"),
    ("t,x\n31/01/24,a\n01/02/24,b\n", X, "a b"),
    ("By,me\nOn,Monday\n\nt,x\n1,a\n2,b\n", X, "a b"),
    ("1,a\n2,b\n3,a\n", {"column": "2"}, "a b a"),
    ("2019,2020\n1,2\n1,3\n", {"column": "2020"}, "2 3"),
    ("2,1\n1,3\n", {"column": "2", "header": False}, "1 3"),
    ("g,x\n1.1,a\n1.10,b\n1.1,a\n", {"group": ["g"]}, "a a | b"),
    ("date,g,x\n1e999,u,a\n", X, "a"),
    ("x,x\na,b\na,c\n", {"column": "2"}, "b c"),
    ("g,x\n1,a\n2,c\n1,b\n2,d\n", {"column": "x", "group": ["g"]}, "a b | c d"),
    ("g,x\nNA,a\nEU,c\nNA,b\n", {"group": ["G"]}, "c | a b"),
    ("id,x\n1,ab\n2,ba\n", {"column": "x", "unit": "char"}, "a b | b a"),
    ("a,a,a\nb,b\n", ROWS, "a a a | b b"),
    ("a,a,a\nb,b,\n", ROWS, "a a a | b b"),
    ("a\nb,a,b,a\na,b,b,b\n", ROWS, "a | b a b a | a b b b"),
    ("a,b,c\nb,b,b\n", ROWS, "a b c | b b b"),
    ("a,b,c\n", ROWS, "a b c"),
    ("t1,t2,t3\na,,b\nb,a,\n", ROWS, "a | b | b a"),
    ("Study\n\nwho;t1;t2\nAnn;a;b\nBo;b;b\n", ROWS, "a b | b b"),
    ("Ann,a,b,a\nBo,b,b,a\n", ROWS, "a b a | b b a"),
    ("id,t1,t2\n1,1,2\n2,2,2\n", ROWS, "1 2 | 2 2"),
    ("n,sex,t1,t2\n1,f,a,b\n2,f,b,b\n", {"rows": True, "column": "t1"}, "a b | b b"),
    ("t1,t2,t3,w\na,a,b,2\nb,a,a,1\n", {"column": "t3:t1"}, "b a a | a a b"),
    ("t,a:b\n1,u\n2,u\n", {"column": "a:b"}, "u u"),
    ("id,18,19,20\n18,a,b,a\n19,b,b,a\n20,a,a,b\n", ROWS, "a b a | b b a | a a b"),
    ("2019,2020,2021\nup,down,up\nup,up,down\n", ROWS, "up down up | up up down"),
    ("1\n2\n1\n", {"column": "1"}, "1 2 1"),
    ("sep=,\nsky\nsun\nfog\nsun\n", {}, "sun fog sun"),
    ("sep=,\nx\na\nb\n", X, "a b"),
    ("t,x\n1,a\n2,b\n# moved\n3,a\n", X, "a b a"),
    ("t,x\n1,a\n# 2,b\n3,a\n4,a\n", X, "a b a a"),
    ("x\n#1\n#2\n#1\n", X, "#1 #2 #1"),
    ("t,x\n1,a\n2, \n3,NA\n4,a\n", X | BLANKS, "a (blank) | a"),
    ("t,x\n1,a\n2,\n", X | BLANKS | {"alphabet": "a,b"}, "a (blank)"),
    ("x\na\n\nb\n", X | BLANKS, "a (blank) b"),
    ("t1,t2,t3\na,,b\nb,a,\n", ROWS | BLANKS, "a (blank) b | b a (blank)"),
    ("t1,t2,n\na,b,1\nb,b,2\n", {"rows": True, "group": ["n"]}, "a b | b b"),
]

TEXTS = [
    ("abba\n", {}, "a b b a"),
    ("a b a a b c", {}, "a b a a b c"),
    ("a, b,, a;b\n", {}, "a b | a b"),
    ("a b NA b", {}, "a b | b"),
    ("a\nb\n\na\n", {"blank": "gap"}, "a b | a"),
    ("a,b,,a,NA,b", BLANKS, "a b (blank) a | b"),
    ("up,,down,NA,up", BLANKS | {"unit": "word"}, "up (blank) down | up"),
    ("a\nb\n\na\n", BLANKS, "a b (blank) a"),
    ("N2\nW\nN2\nW\n", {}, "N2 W N2 W"),
    ("a-b-a\n", {}, "a b a"),
    ("a -> b -> a\n", {}, "a b a"),
    ("x\na\nb\na\n", {}, "a b a"),
    ("state\n0\n1\nNA\n1\n", {}, "0 1 | 1"),
    ("1,2,3\na,a,a\nb,b,\n", ROWS, "a a a | b b"),
    ("['sun','fog', 'sun']", {"unit": "word"}, "sun fog sun"),
    ("+-+-", {}, "+ - + -"),
    ("é ü é", {}, "é ü é"),
    ("01" * 30 + " \r\n" + "01" * 30 + "\r\n0\r\n", {}, "0 1 " * 60 + "0"),
    ("aab\nba\n", ROWS, "a a b | b a"),
    ("a,a,a\nb,b,,\n", ROWS, "a a a | b b"),
    ("sun snow sun snow", {"unit": "word"}, "sun snow sun snow"),
    ("“No,” she said; no. 6+ -1", {"unit": "word"}, "No she said No 6+ -1"),
    ("sun fog\nfog NA sun\n", {"unit": "word", "rows": True}, "sun fog | fog | sun"),
    ("light rain\nsun\n", {"unit": "line"}, "light rain sun"),
    ("state\nup\nup\n", {"unit": "line", "header": True}, "up up"),
    ("to  be\nor", {"unit": "char"}, "t o   b e   o r"),
    ("t\tx\n1\tsun\n2\tfog\n", X, "sun fog"),
    (">a\nACgt\nAnR-C\n\n>b x\nGGT\n>empty\n", {}, "A C G T A | | | C | G G T"),
    (">protein\nMNNEXL*\n", {}, "M N N E | L |"),
    ("ACNGT", {}, "A C | G T"),
]


@pytest.mark.parametrize(("content", "layout", "expected"), TABLES)
def test_tables(save, content, layout, expected):
    assert read(save(content), **layout) == expected


@pytest.mark.parametrize(("content", "layout", "expected"), TEXTS)
def test_texts(save, content, layout, expected):
    assert read(save(content, "data.txt"), **layout) == expected


@pytest.mark.parametrize(
    ("name", "content", "layout", "message"),
    [
        ("a.csv", "", {}, "a.csv: the file is empty"),
        ("a.csv", ",,\n,,\n", {}, "every cell is empty"),
        ("a.csv", "t,x\n", X, "no row of data"),
        ("a.csv", "t,x\n1,NA\n", X, "no symbols"),
        ("a.csv", "t,x\n1,a\n", {}, "'t', 'x'.*--column"),
        ("a.csv", "t,weather\n1,a\n", {"column": "wether"}, "Did you mean 'weather'"),
        ("a.csv", "x,x\na,b\n", X, "columns 1 and 2 are both called 'x'"),
        ("a.csv", "x\na\n\nb\na\n", {}, "line 3: .*--blank gap"),
        ("a.txt", "\na\nb\n\na\n", {}, "line 4: .*--blank gap"),
        ("a.csv", "2,1\n1,3\n", {"column": "2"}, "--header.*--no-header"),
        ("a.csv", "Rain\nrain\ndry\n", {}, "--header.*--no-header"),
        ("a.csv", "Report\nx\n" + "a\nb\n" * 30, {}, "any of 'Report', 'x'"),
        ("a.csv", "My title\nsky\nsun\nfog\nsun\n", {}, "any of 'My title', 'sky'"),
        ("a.csv", "c\na\nb\na\nb\n", {}, "'c' may be a header"),
        ("a.csv", "H\nT\nT\nT\n", {}, "'H' may be a header"),
        ("a.txt", "sky\nsun\nfog\nsun\nfog\n", {"unit": "line"}, "'sky' may be a header"),
        ("a.csv", "t,x\n1,a\n2,b\nSource: me, 2020\n", X, "row 4: .* a footnote"),
        ("a.csv", "mm,kph,x\n(mm),km/h,\n1,2,a\n", X, "row 2: .* look like units"),
        ("a.csv", "t1,t2,t3,t4\n", ROWS, "may be a header"),
        ("a.csv", "weather\n", {}, "no row of data"),
        ("a.csv", "seq\nabaabc\n", {"column": "seq"}, "--unit char"),
        ("a.csv", "seq\nabaabc\n", {"unit": "char"}, "'seq' may be a header"),
        ("a.txt", "t,x\n1,a\n2,b\n3,a\n", {}, "'t', 'x'.*--column"),
        ("a.csv", "a,b,c\nd,d,d\n", ROWS, "--header.*--no-header"),
        ("a.csv", "sun,rain,rain\nsnow,rain,rain\n", ROWS, "--column 2:3.*--column 1:3"),
        ("a.csv", "t,x\n1,a\n2,b\nTotal,2\n", X, "row 4: 'Total 2' looks like a total"),
        ("a.csv", "x\na\nb\nSource: me\n", X, "row 4: .* a footnote"),
        ("a.csv", "t,x\n1,a\nt,x\n2,b\n", X, "row 3: the header comes again"),
        ("a.csv", "t,x\n1,a\nb\n3,b\n", X, "row 3: the row ends before column 'x'"),
        ("a.xlsx", {"A": [["x"], ["a"], ["#REF!"]]}, X, "row 3, column 'x': '#REF!' is a formula"),
        ("a.csv", "1,2,3\n1,1,2\n3,2,2\n", ROWS, "--header.*--no-header"),
        ("a.csv", "t,x\n1,a\n\n2,b\n3,a,b\n", X, "row 5: the row has more cells"),
        ("a.csv", 't,x\n1,a\n2,"b\n3,a\n', X, "row 3: its quotes"),
        ("a.csv", 't,x\n1,a\n\n2,"b"c\n3,a\n', X, "row 4: its quotes"),
        ("a.csv", 'T\n\nt,x\n"1\n",a\n2,z\n', X | {"alphabet": "a"}, r"row 5 \(line 6\), column"),
        ("a.csv", "g,x\n1,a\n,b\n", {"group": ["g"]}, "row 3, column 'g': the group is empty"),
        ("a.csv", "x\n" + "".join(f"{i % 40}.5\n" for i in range(99)), {}, "continuous"),
        ("a.csv", "x\n" + "".join(f"day {i}\n" for i in range(99)), X, "dates or ids"),
        ("a.csv", "x\na\n".encode("utf-16-le"), {}, "Save it as UTF-8"),
        ("a.csv", "g,x\n1,a\n2,a\n", {"group": ["g"]}, "nothing follows anything"),
        ("a.txt", "sun snow sun snow", {}, "--unit word"),
        ("a.txt", "sun\nfog\nsun\n", {}, "--unit line"),
        ("a.fa", ">a\nAC\nG7T\n", {}, "line 3: '7'"),
        ("a.fa", ">a\nAC\nG>b\nT\n", {}, "line 3: '>'"),
        ("a.gz", gzip.compress(b"abab" * 99)[:-9], {}, "damaged"),
        ("a.xlsx", b"PK\x03\x04 and no more", {}, "not a workbook"),
        ("a.xlsx", {"A": [["x"], ["a"]], "B": [["x"], ["b"]]}, X, "--sheet A.*--sheet B"),
    ],
)
def test_messages(save, name, content, layout, message):
    with pytest.raises(InputError, match=message):
        read(save(content, name), **layout)


def test_workbook_numbers_dates_and_sheets(save):
    days = [date(2024, 1, 1), date(2024, 1, 2)]
    rows = [["Title"], [], ["day", "x"], [days[0], 1], [days[1], "1"], [days[0], 2.0]]
    path = save({"Notes": [["read me"]], "Data": rows}, "a.xlsx")
    assert read(path, column="x", group=["day"]) == "1 2 | 1"
    assert read(path, column="day", sheet="data") == "2024-01-01 2024-01-02 2024-01-01"
    with pytest.raises(InputError, match="row 6, column 'x': '2' is not in"):
        read(path, column="x", alphabet="1", newest_first=False)


@pytest.mark.parametrize("name", ["*.csv", "[a].csv", 'it\'s "a".csv', "A.CSV.GZ"])
def test_a_name_is_only_a_name(save, name):
    save("x\nwrong\nwrong\n", "a.csv")
    assert read(save(gzip.compress(b"x\nup\nup\n"), name)) == "up up"


@pytest.mark.parametrize(
    ("module", "limit", "name", "content"),
    [
        (file, "MAX_BYTES", "a.txt", "ab" * 60),
        (file, "MAX_BYTES", "a.gz", gzip.compress(b"ab" * 60)),
        (labels, "MAX_SYMBOLS", "a.txt", "ab" * 60),
        (labels, "MAX_SYMBOLS", "a.csv", "a\nb\n" * 150),
        (split, "MAX_COLUMNS", "a.csv", ("a,b," * 60 + "\n") * 2),
        (symbols, "MAX_LABELS", "a.csv", "".join(f"{i}\n{i}\n" for i in range(101))),
    ],
)
def test_limits(save, monkeypatch, module, limit, name, content):
    monkeypatch.setattr(module, limit, 100)
    with pytest.raises(InputError, match="limit"):
        read(save(content, name))


@settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.lists(st.tuples(st.text("#,;\"'\n\t 1é", max_size=5), st.sampled_from("ab")), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_no_row_is_lost_whatever_the_other_columns_hold(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("note", "x"), *rows])
    try:
        found = read_sequences(File("a", Path("a.csv"), text.getvalue().encode()), Layout("x"))
    except Unclear as stop:
        assert "stray quote" in stop.cause  # a cell whose lines look just like rows
    else:
        assert spelt(found).split() == [symbol for _, symbol in rows]


@pytest.mark.parametrize("mark", [" > ", "->", " → ", "/", " | ", "_", ".", " - "])
def test_any_mark_may_join_the_symbols(save, mark):
    journeys = [["ad", "mail", "ad", "ad"], ["mail"], ["web", "ad", "mail"]]
    path = save("\n".join(map(mark.join, journeys)), "a.txt")
    assert read(path, rows=True, unit="word") == " | ".join(map(" ".join, journeys))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(save, encoding):
    found = read_sequences(load(save("x\r\nété\r\nété\r\n".encode(encoding))), Layout("x"))
    assert found.alphabet == ["été"]
    assert any(encoding[:6] in note for note in found.notes) == (encoding != "utf-8-sig")


def test_an_encoding_that_is_named(save):
    assert read(save("x\nда\nнет\n".encode("cp1251")), column="x", encoding="cp1251") == "да нет"
    with pytest.raises(InputError, match="cannot be read as ascii"):
        read(save("x\nда\n"), column="x", encoding="ascii")
    with pytest.raises(InputError, match="--encoding NAME"):
        read(save("été".encode("cp1252"), "a.txt"), unit="char")


@pytest.mark.parametrize(
    ("content", "layout", "given"),
    [
        ("g,s,x\n1,p,a\n2,q,b\n1,,b\n2,P,a\n", X | {"group": ["g"]}, [0, -1, -1, 1, 0]),
        ("s,t1,t2\nq,a,b\np,b,\n", ROWS, [1, 1, -1, 0]),
        ("s,x\nq,ab\np,b\n", X | {"unit": "char"}, [1, 1, -1, 0]),
    ],
)
def test_a_given_column_lies_beside_the_symbols(save, content, layout, given):
    found = read_sequences(load(save(content)), Layout(given=["S"], **layout))
    assert (found.given["s"].alphabet, found.given["s"].codes.tolist()) == (("p", "q"), given)
    assert found.given["s"].starts.tolist() == found.symbols.starts.tolist()


@pytest.mark.parametrize(
    ("joint", "layout"), [("\n", {"unit": "line"}), (" ", {"unit": "word"}), (" > ", {})]
)
def test_a_text_of_several_megabytes(save, joint, layout):
    words = ["sunshine", "hailstorm", "hailstorm"] * 80_000
    found = read_sequences(load(save(joint.join(words), "a.txt")), Layout(**layout))
    assert found.symbols.codes.tolist() == [1, 0, 0] * 80_000


def test_a_formula_with_no_value_stops_only_the_column_that_has_it(save):
    path = save({"S": [["x", "y"], ["a", "=A2"], ["b", "=A3"]]}, "a.xlsx")
    assert read(path, column="x") == "a b"
    with pytest.raises(InputError, match="row 2, column 'y': this formula was never calculated"):
        read(path, column="y")


def test_a_row_of_gaps_shifts_no_other_rows_positions(save):
    found = read_sequences(load(save("t1,t2,t3\nNA,NA,NA\na,b,a\nb,b,a\n")), Layout(rows=True))
    assert (found.sequences, found.symbols.starts.tolist()) == (2, [0, 4, 8])


@pytest.mark.parametrize("seed", range(10))
def test_rare_symbols_are_never_left_out_as_ids(save, seed):
    draws, pages = random.Random(seed), [f"page{i}" for i in range(300)]
    weights = [1 / (i + 1) for i in range(300)]
    rows = [draws.choices(pages, weights, k=draws.randint(2, 9)) for _ in range(40)]
    path = save("\n".join(",".join([f"user{i}", *row]) for i, row in enumerate(rows)))
    assert read(path, rows=True) == " | ".join(map(" ".join, rows))


def test_monthly_dates_with_the_month_first_are_months(save):
    rows = (f"{m}/1/{y},{'ab'[m % 3 % 2]}" for y in (2019, 2020, 2021) for m in range(1, 13))
    found = read_sequences(load(save("\n".join(["date,x", *rows]))), Layout("x"))
    assert str(found.times[1]).startswith("2019-02-01") and not found.notes


def test_a_condition_keeps_the_case_when_labels_do(save):
    path = save("id,x\na,u\na,v\nA,v\n")
    assert read(path, **X, where=["id=a"]) == "u v v"
    assert read(path, **X, where=["id=a"], keep_case=True) == "u v"


@pytest.mark.parametrize("space", ["  ", "\t", "\u2003", "\u200b"])
def test_a_cell_of_any_white_space_is_empty(save, space):
    path = save(f'c,x\nu,"{space}"\nu,aab\nv,bbb\nv,bba\n')
    assert read_sequences(load(path), Layout("x", unit="char", by="c")).by == ["u", "v", "v"]
    with pytest.raises(InputError, match="group is empty"):
        read(save(f'id,x\na,u\na,v\n"{space}",u\nb,v\nb,u\n'), **X, group=["id"])
