"""Each message that offers options leads, when followed, to the reading that it promises."""

import re
from math import log

import pytest
from pytest import approx

from priceprob.files.advice import Unclear
from priceprob.files.file import load
from priceprob.files.options import Layout
from priceprob.files.sequences import read_sequences

X = "--column x"
RARE = "sun\nfog\n" * 15


def table(header, *columns):
    rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
    return "\n".join([header, *rows]) + "\n"


DAYS = [f"2024-01-{day:02}" for day in range(1, 13)]
PANEL = "sex,t1,t2,t3\n1,1,2,2\n2,2,2,1\n1,1,1,2\n"
INNER_ID = "".join(f"a,b,user{i},b,a\n" for i in range(8))

SEQUENCES = [  # name, content, options, purpose, a value for any placeholder, symbols, sequences
    ("a.csv", "Rain\nrain\ndry\n", "", "skip it", None, 2, 1),
    ("a.csv", "Rain\nrain\ndry\n", "", "read it as data", None, 3, 1),
    ("a.csv", "Report\nsky\n" + RARE[:16], "", "take 'sky'", None, 4, 1),
    ("a.csv", "Report\nsky\n" + RARE[:16], "", "read them as data", None, 6, 1),
    ("a.csv", f"snow\n{RARE}snow\n", "", "read it as data", None, 32, 1),
    ("a.csv", f"x\n{RARE}x\n", X, "read it as a symbol", "sun,fog,x", 31, 1),
    ("a.csv", f"x\n{RARE}a b c\n", X, "read it as a symbol", "sun,fog,a b c", 31, 1),
    ("a.csv", "x\na\n\nb\na\n", "", "read it as missing", None, 3, 1),
    ("a.csv", "x\na\n\nb\na\n", "", "skip it", None, 3, 1),
    ("a.csv", "t,x\n1,a\n2,a\n", "", "read down", "x", 2, 1),
    ("a.csv", "a,b,a\nb,b,a\n", "", "read each row", None, 6, 2),
    ("a.csv", "a,b,a\nb,b,a\n", "--no-header", "read all the cells", None, 6, 1),
    ("a.csv", "t x\n1 a\n2 a\n", X, "split it", "space", 2, 1),
    ("a.csv", "abba\n", "", "read it as characters", None, 4, 1),
    ("a.csv", "up down up\n", "", "read it as words", None, 3, 1),
    ("a.txt", "up up\ndown\n", "", "read it as characters", None, 10, 1),
    ("a.txt", "up up\ndown\n", "", "read it as words", None, 3, 1),
    ("a.txt", "up up\ndown\n", "", "read it as lines", None, 2, 1),
    ("a.txt", "t,sky\n1,up\n2,up\n", "", "read a table", "sky", 2, 1),
    ("a.txt", "Tosses\n" + "0 1 " * 20, "--unit word", "skip it", None, 40, 1),
    ("a.txt", "0 1 " * 20 + "\nthe end", "--unit word", "read it as sym", "0,1,the,end", 42, 1),
    ("a.txt", "NNANNTNN", "", "read it as a gap", None, 2, 1),
    ("a.csv", "x\nabbaabbaabbaabba\nbabababababababa\n", X, "read it as char", None, 32, 2),
    ("a.csv", "x\nsunshine hailstorm\nhailstorm snowfall\n", X, "read it as words", None, 4, 2),
    ("a.csv", "x\na > b > a\nb > b > b\na > b > a\n", X, "read it as a single", None, 3, 1),
    ("a.csv", table("x", [i + 0.5 for i in range(5)]), X, "read them", "0.5,1.5,2.5,3.5,4.5", 5, 1),
    ("a.csv", "x\na\n#REF!\na\n", X, "read it as no value", None, 2, 1),
    ("a.csv", "x\na\n?\na\n", X + " --alphabet a,b", "read it as no value", None, 2, 1),
    (
        "a.csv",
        "abba,\nbaab,\n",
        "--rows --no-header",
        "take that cell and read it as characters",
        None,
        8,
        2,
    ),
    (
        "a.csv",
        "a b b,\nb a a,\n",
        "--rows --no-header",
        "take that cell and read it as w",
        None,
        6,
        2,
    ),
    ("a.csv", PANEL, "--rows", "leave that out", None, 9, 3),
    ("a.csv", INNER_ID, "--rows", "leave that out", None, 32, 8),
    ("a.csv", INNER_ID, "--rows", "keep it", None, 40, 8),
    ("a.csv", table("born,x", DAYS[1::2] + DAYS[::2], "ab" * 6), X, "keep the rows", None, 12, 1),
    ("a.csv", table("id,date,x", "1122", DAYS[:2] * 2, "abba"), X, "read each as", None, 4, 2),
    ("a.csv", table("c,x", "pqpq", "abba"), X + " --by c", "read the rows of each", None, 4, 2),
    ("a.txt", ("up,down," * 9000 + "up\n") * 2, "--rows", "read each line", None, 36_002, 2),
    ("a.xlsx", {"A": [["x"], ["a"]], "B": [["x"], ["b"], ["b"]]}, X, "read 'B'", None, 2, 1),
]


@pytest.mark.parametrize("case", SEQUENCES, ids=lambda case: case[3])
def test_advice_on_sequences(save, follow, case):
    name, content, options, purpose, value, *expected = case
    result = follow(["order", save(content, name), *options.split(), "--steady"], purpose, value)
    assert [result["symbols"], result["sequences"]] == expected


LONG = "q,who,h,p,y\n1,a,0,.8,1\n1,a,1,.5,1\n2,a,0,.2,0\n2,a,1,.5,0\n"
ASKED = "--question q --forecaster who --forecast p"
P = "--forecast p"

FORECASTS = [  # content, options, purpose, a value for any placeholder, the chances of the outcomes
    ("p,y\n80,1\n", P, "read percentages", None, [0.8]),
    ("p,y\n1.25,1\n", P, "read odds", None, [0.8]),
    ("p,y\n0.8,1\n", P + " --odds", "read probabilities", None, [0.8]),
    ("p,y\n0.8,1\n", P + " --percent", "read them so", None, [0.8]),
    ("p,y\n0.8,1\n", P + " --percent", "read them as percentages", None, [0.008]),
    ("p,y\n0.8,1\n-1,1\n", P, "read it as no forecast", None, [0.8]),
    ("p,y\n0.8,1\nlate,1\n", P, "read it as no forecast", None, [0.8]),
    ("p,y\n0.8,1\n0.5,TBD\n", P, "read it as no value", None, [0.8]),
    ("p,y\n0.8,wet\n", P + " --event wet", "name the outcomes", "wet,dry", [0.8]),
    ("p,y\n0.8,wet\n", P + " --states wet,dry", "make it 'dry'", None, [0.2]),
    ("a,b,y\n0.8,0.2,1\n", "--forecast a,b", "name the states", "1,0", [0.8]),
    ("a,b,c,y\n.8,.1,.1,u\n", "--states u,v,w --forecast a", "name a column", "m=a,b,c", [0.8]),
    ("a,b,y\n.8,.2,1\n", "--states 1,0 --forecast a,b --percent", "read them so", None, [0.8]),
    (LONG, ASKED, "keep the rows with one 'h'", None, [0.8, 0.8]),
    ("q,who,p,y\n2,a,.8,1\n1,b,.5,0\n2,b,.5,1\n", ASKED, "sort", None, [0.8]),
    ("p,y\n0.8,1\n", P + " --forecast P", "give each a name", "q=p", [0.8]),
    ("q,h,who,p,y\n1,0,a,.8,1\n1,1,b,.5,0\n", ASKED, "tell the questions", "h", [0.8]),
    ("q,who,p,y\n1,a,.8,1\n", P + " --question q", "read it", "who", [0.8]),
    (table("q,c,p,y", "112233", "ababab", [0.5] * 6, "001100"), P, "score each", None, [0.5] * 3),
]


@pytest.mark.parametrize("case", FORECASTS, ids=lambda case: case[2])
def test_advice_on_forecasts(save, follow, case):
    content, options, purpose, value, given = case
    words = ["combine", save(content), "--outcome", "y", "--gamma", "1", *options.split()]
    result = follow(words, purpose, value)
    assert result["forecasters"][0]["log_loss"] == approx(-sum(map(log, given)))


def delete_rows(lines, message):
    """Do as "Delete" says, to the row or the run of rows that is named first."""
    first, last = re.search(r"rows? (\d+)(?: to (\d+))?", message).groups()
    return lines[: int(first) - 1] + lines[int(last or first) :]


SKY = table("date,x", DAYS, "aabbbaabbbaa")
NUMBERED = table("n,mm,x", range(12), range(12), "aabbbaabbbaa")
EVENTS = table("q,p,y", "uvw", [0.8, 0.3, 0.6], "101")
ORDER, COMBINE = "order --column x --steady", "combine --outcome y --gamma 1 "

INTRUDERS = [  # a clean file, the command, and lines that are put in before the line at an index
    (SKY, ORDER, 13, ["Total,12"]),
    (SKY, ORDER, 13, ["2024-01-13,see sheet two"]),
    (SKY, ORDER, 13, [",checked"]),
    (SKY, ORDER, 6, ["date,x"]),
    (SKY, ORDER, 13, SKY.splitlines()[3:8]),
    (SKY, ORDER, 1, ["datetime,string"]),
    (SKY, ORDER, 1, ["---,---"]),
    (NUMBERED, ORDER, 1, ["count,(mm),"]),
    ("x\n" + RARE, ORDER, 20, ["x"]),
    ("x\n" + RARE, ORDER, 31, ["(30 rows)"]),
    ("x\n" + RARE, ORDER, 31, ["Source: the station"]),
    (EVENTS, COMBINE + P, 4, ["Average,0.57,"]),
    (EVENTS, COMBINE + P, 2, ["q,p,y"]),
    ("q,who,p,y\n1,a,.8,1\n2,a,.2,0\n", COMBINE + ASKED, 3, ["1,a,.8,1"]),
]


@pytest.mark.parametrize(("clean", "line", "at", "intruders"), INTRUDERS)
def test_advice_to_delete_rows(save, run, clean, line, at, intruders):
    command, *options = [*line.split(), "--json"]
    right = run(command, save(clean), *options)
    lines = clean.splitlines()
    lines[at:at] = intruders
    message = run(command, save("\n".join(lines)), *options, status=2)
    assert "Delete" in message
    assert run(command, save("\n".join(delete_rows(lines, message))), *options) == right


THREE = "--states H,D,A --forecast m=h,d,a"

SLIPS = [  # a clean file, the command, what a slip changes and to what, and the advice
    (SKY, ORDER, "04,b", "04,#REF!", "Correct it"),
    (SKY, ORDER + " --alphabet a,b", "04,b", "04,v", "Correct it"),
    (SKY, ORDER + " --time date", "2024-01-04", "soon", "Write it as"),
    (SKY, ORDER, "04,b", '04,"b"c', "Put a cell"),
    (SKY, ORDER, "04,b", "04,b,c", "Put quotes"),
    (SKY, ORDER, "2024-01-04,b", "b", "Keep the ','"),
    (table("g,x", "1122", "abba"), ORDER + " --group g", "2,b", ",b", "Fill it in"),
    (EVENTS, COMBINE + P, "0.3", "0.3.", "Correct it"),
    (EVENTS, COMBINE + P, "0.3,0", "0.3,o", "Correct it"),
    ("p,y\n5%,0\n1%,0\n", COMBINE + P, "1%", "1", "Write which"),
    ("p,y\n1.5,1\n1001,0\n", COMBINE + P + " --odds", "1001", '"1,001"', "Take the comma out"),
    ("p,y\n1.5,1\n2.4,0\n", COMBINE + P + " --odds", "2.4", "+140", "Write it as decimal"),
    ("h,d,a,y\n.5,.2,.3,H\n.1,.4,.5,A\n", COMBINE + THREE, ".4", ".9", "Correct them"),
    ("h,d,a,y\n.5,.2,.3,H\n.1,.4,.5,A\n", COMBINE + THREE, ".4", "", "Fill in every state"),
    ("q,who,p,y\n1,a,.8,1\n1,b,.2,1\n", COMBINE + ASKED, ".2,1", ".2,0", "Correct it"),
]


@pytest.mark.parametrize(("clean", "line", "meant", "typed", "advice"), SLIPS)
def test_advice_to_correct_a_row(save, run, clean, line, meant, typed, advice):
    """The user retypes the row that the message names, and no other."""
    command, *options = [*line.split(), "--json"]
    right = run(command, save(clean), *options)
    lines = clean.replace(meant, typed).splitlines()
    message = run(command, save("\n".join(lines)), *options, status=2)
    assert advice in message
    row = int(re.search(r"row (\d+)", message)[1]) - 1
    lines[row] = clean.splitlines()[row]
    assert run(command, save("\n".join(lines)), *options) == right


def test_a_column_that_is_only_partly_in_percent(save, run, follow):
    words = ["combine", save(table("p,y", [80] * 5 + [0.8] * 5, "1" * 10)), "--outcome", "y"]
    words += ["--forecast", "p", "--percent", "--gamma", "1"]
    kept = follow(words, "read them as percentages")
    assert kept["forecasters"][0]["log_loss"] == approx(-5 * log(0.8 * 0.008))
    save(table("p,y", [80] * 10, "1" * 10))
    assert run(*words, "--json")["forecasters"][0]["log_loss"] == approx(-10 * log(0.8))


def test_from_python_the_advice_names_no_flag(save):
    with pytest.raises(Unclear, match="use header=True") as raised:
        read_sequences(load(save("Rain\nrain\ndry\n")), Layout())
    assert "--" not in raised.value.cause


def test_two_stops_in_a_row_get_one_piece_of_advice(save, advice):
    ways = advice(["order", save("Rain\nrain\n\ndry\n")])
    purpose = "skip it as the header and skip it (2 symbols in 1 sequence)"
    assert ways[purpose][2:] == ["--header", "--blank", "skip"]


def test_advice_that_cannot_get_through_gives_way_to_the_obstacle(save, run):
    message = run("order", save("Rain\nrain\ndry\nNA\n#UNCALCULATED!\n"), status=2)
    assert " use " not in message
    assert re.search("may be a header.*row 5.*never calculated", message)
