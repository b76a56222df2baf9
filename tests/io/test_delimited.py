import bz2
import csv
import gzip
import io
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqlgen import DataError, SpecError
from sqlgen.documents import load_yaml
from sqlgen.encoding import detect_encoding
from sqlgen.errors import Problems
from sqlgen.io.limits import MAX_COLUMNS, MAX_ROW_BYTES
from sqlgen.io.options import ReadOptions

CLEAN = "name,amount,day\n#Zoë,1.5,2024-01-31\nJosé €,20,2024-02-01\n"
ROWS = [("name", "amount", "day"), ("#Zoë", 1.5, date(2024, 1, 31)), ("José €", 20.0, date(2024, 2, 1))]
HEADER, FIRST, SECOND = CLEAN.splitlines()
SEMICOLONS = CLEAN.replace(",", ";").replace("1.5", "1,5")

SAVED_AS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "cp1252": CLEAN.encode("cp1252"),
    "UTF-16 LE": ("\ufeff" + CLEAN).encode("utf-16-le"),
    "UTF-16 BE": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line endings": f"{HEADER}\r\n{FIRST}\n{SECOND}\r\n",
    "a title with another line ending": "Sales report\n" + CLEAN.replace("\n", "\r\n"),
    "no final line ending": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons and decimal commas": SEMICOLONS,
    "sep line": ("sep=;\r\n" + SEMICOLONS.replace("\n", "\r\n")).encode("utf-8-sig"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "title": "Sales\n" + CLEAN,
    "title with a comma": "Sales, first quarter\n" + CLEAN,
    "quoted title": '"Sales, ""Q1""\nand more"\n\n' + CLEAN,
    "padded titles": "Sales report,,\nPrinted:,2024-03-01,\n,,\n" + CLEAN,
    "title over semicolons": "Sales, first quarter, by name\n\n" + SEMICOLONS,
    "remarks as wide as the table": "# exported today\n# by us, unit 3, floor 2\n" + CLEAN,
    "two files joined": f"\ufeff{HEADER}\n{FIRST}\n\ufeff{HEADER}\n{SECOND}\n",
    "units": f"{HEADER}\n-,[EUR],\n{FIRST}\n{SECOND}\n",
    "blank rows": f"\n\n{HEADER}\n\n{FIRST}\n\n{SECOND}\n\n\n",
    "rows of commas": f",,\n{HEADER}\n{FIRST}\n,,\n{SECOND}\n,,\n",
    "rows of spaces": f"{HEADER}\n  \n{FIRST}\n , ,\t\n{SECOND}\n",
    "a comma ends every line": CLEAN.replace("\n", ",\n"),
    "a comma ends the header": f"{HEADER},\n{FIRST}\n{SECOND}\n",
    "a comma ends each row": f"{HEADER}\n{FIRST},\n{SECOND},\n",
    "empty margins": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "gzip without the ending": gzip.compress(CLEAN.encode("cp1252")),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_result(table, save, way):
    assert table(save(SAVED_AS[way])) == ROWS


@pytest.mark.parametrize(
    "name", ["DATA.CSV", "it's a [1] *.csv", '[x]/"a".txt', "year=1/data.csv", "part-0000", "export.dat"]
)
def test_any_name_will_do(table, save, name):
    save("other\n1\n", "it's a 1 x.csv")
    assert table(save(CLEAN, name)) == ROWS


def test_compressed_files(table, save):
    assert table(save(gzip.compress(CLEAN.encode()), "a.CSV.GZ")) == ROWS
    assert table(save(bz2.compress(CLEAN.encode()), "a.csv.bz2")) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_late_accent_is_not_misread(table, save, encoding):
    text = "name,note\n" + f"plain,{'x' * 1000}\n" * 2200 + "Müller €,é\n"
    assert table(save(text.encode(encoding)))[-1] == ("Müller €", "é")


@pytest.mark.parametrize("text", ["n\n€\n", "é", "x\n½¼¾±§©®\n", "# coding: cp1252\né", "“q” – \x1b[0m"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_short_texts_keep_their_encoding(text, encoding):
    data = text.encode(encoding)
    assert data.decode(detect_encoding(data)).removeprefix("\ufeff") == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,,A,a_2, b \n1,2,3,4,5\n", [("a", "Column_2", "A_3", "a_2", "b"), ("1", "2", "3", "4", "5")]),
        (",a\n0,x\n1,y\n", [("Column_1", "a"), ("0", "x"), ("1", "y")]),
        ("name,,\nAl,1,2\nBo,3,4\n", [("name", "Column_2", "Column_3"), ("Al", "1", "2"), ("Bo", "3", "4")]),
        ("a,b\n", [("a", "b")]),
        ("size,n\nL,\nXL,5\n", [("size", "n"), ("L", None), ("XL", "5")]),
        ("Account:,12\nday,n\n2024-01-31,5\n", [("day", "n"), ("2024-01-31", "5")]),
        (
            "# of units,item\n2000,bolts\n15,nuts\n",
            [("# of units", "item"), ("2000", "bolts"), ("15", "nuts")],
        ),
        ("Name:,Score:\nAl,absent\nBo,5\n", [("Name:", "Score:"), ("Al", "absent"), ("Bo", "5")]),
        ("a,b\n(50.00),(none)\n1.50,2\n", [("a", "b"), ("(50.00)", "(none)"), ("1.50", "2")]),
        ("a,b\n[hidden],\nx@example.com,\n", [("a", "b"), ("[hidden]", None), ("x@example.com", None)]),
        ("# id,n\nx,5\ny,6\n", [("# id", "n"), ("x", "5"), ("y", "6")]),
        ('a,b\n"",\n,x\n', [("a", "b"), (None, "x")]),
        ('"a\nb",c\r\n1,2\r\n', [("a\nb", "c"), ("1", "2")]),
        ("1,Al\n2,Bo\n", [("Column_1", "Column_2"), ("1", "Al"), ("2", "Bo")]),
        ("land,2019,2020\nx,1.5,70\n", [("land", "2019", "2020"), ("x", "1.5", "70")]),
        ("land,2019,2020\nx,1999,2005\n", [("land", "2019", "2020"), ("x", "1999", "2005")]),
        ("name,1,2,3\nx,7,8,5\n", [("name", "1", "2", "3"), ("x", "7", "8", "5")]),
        ("id,2024-01-01\nx,5\n", [("id", "2024-01-01"), ("x", "5")]),
        ("0,1\n5,6\n", [("0", "1"), ("5", "6")]),
        ("x\n1\n\n2\n\n", [("x",), ("1",), (None,), ("2",)]),
        ('x\n1\n""\n', [("x",), ("1",), (None,)]),
        ("tags\na|b\nc|d\n", [("tags",), ("a|b",), ("c|d",)]),
        ("All names\nname,city\nAl,Rome\n", [("name", "city"), ("Al", "Rome")]),
        ("a,,c\n\nx,y,z\n", [("a", "Column_2", "c"), ("x", "y", "z")]),
        ("price\n1,5\n2,5\n", [("price",), ("1,5",), ("2,5",)]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", [("id", "tags"), ("1", "a;b;c"), ("2", "d;e;f")]),
        ('a,b\n1,5" disk\n2,c:\\tmp\n', [("a", "b"), ("1", '5" disk'), ("2", "c:\\tmp")]),
        ('a,b\n1,"say \\"hi\\" c:\\tmp"\n', [("a", "b"), ("1", 'say "hi" c:\\tmp')]),
        ('a\tb\n1\t"Weird" Al\n', [("a", "b"), ("1", '"Weird" Al')]),
        ('a,b\n1,"Weird"\n2, x \n', [("a", "b"), ("1", "Weird"), ("2", " x ")]),
    ],
)
def test_layouts(table, save, text, expected):
    assert table(save(text), infer_types=False) == expected


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a,b\nc,d\n", {"header": False}, [("Column_1", "Column_2"), ("a", "b"), ("c", "d")]),
        ("5,7\n3,4\n", {"header": True}, [("5", "7"), (3, 4)]),
        ("x,y\na,b\nc,d\n", {"skip_rows": 1}, [("a", "b"), ("c", "d")]),
        ("a^b\n1,2^x\n", {"delimiter": "^", "decimal": ","}, [("a", "b"), (1.2, "x")]),
        ("a\nŁódź\n".encode("cp1250"), {"encoding": "cp1250"}, [("a",), ("Łódź",)]),
        ("a\né\n".encode("utf-16-le"), {"encoding": "utf-16-le"}, [("a",), ("é",)]),
    ],
)
def test_options_override_guesses(table, save, content, options, expected):
    assert table(save(content), **options) == expected


FAULTS = {
    "short row": ('a,b\n"1\n1",2\n3\n4,5\n', "data.csv:4: this row has 1 cell and the header .* has 2"),
    "long row": ("a,b\n1,2\n3,4,5\n", "data.csv:3: this row has 3 cells"),
    "unquoted comma before an empty cell": ("a,b,c\n1,x,y\n2,Doe, Jo,\n", "data.csv:3: this row has 4 cells"),
    "every row is long": ("name,city\nAl,Paris,x\nBo,Rome,y\n", "data.csv:2: this row has 3 cells"),
    "every row is short": ("a,b,c\n1,2\n3,4\n", "data.csv:2: this row has 2 cells"),
    "late ragged row": ("a,b\n" + "1,2\n" * 50_000 + "1,2,\n", "data.csv:50002: "),
    "footer": ("a,b\n1,2\n3,4\n2 rows\n", "data.csv:4: .*'2 rows'"),
    "cut off in quotes": ('a,b\n1,2\n3,"fo', "data.csv:3: a quote opens"),
    "stray quote": ('a,b\n1,"5" disk\n', "data.csv:2: text follows a closing quote"),
    "empty": ("", "data.csv: the file is empty"),
    "blank": ("\ufeff\r\n \r\n", "data.csv: the file is empty"),
    "only commas": (",,\n,,\n", "data.csv: the file holds nothing but delimiters"),
    "cut-off gzip": (gzip.compress(CLEAN.encode() * 50)[:-12], "data.csv: the gzip data is cut off"),
    "two encodings": (
        "a\né\n".encode() + b"x\n" * 600_000 + b"\xe9\n",
        "data.csv:600003: the bytes e9 are not",
    ),
    "binary": (b"\x89PNG\r\n\x1a\n\0\0\x81\x8d", "data.csv: the file is not text"),
    "UTF-16 without a mark": ("a,b\n1,2\n".encode("utf-16-le"), "utf-16-le"),
    "web page": ("<!DOCTYPE html>\n<html></html>", "web page"),
    "workbook": (b"PK\x03\x04....", "holds a workbook"),
    "JSON": ('{"a": 1}\n', "holds JSON, not CSV"),
    "too wide": ("a," * MAX_COLUMNS + "b\n", "over the limit of 20,000"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(table, save, fault):
    content, message = FAULTS[fault]
    with pytest.raises(DataError, match=message):
        table(save(content), infer_types=False)


def test_long_cells_pass_up_to_the_limit(table, save):
    assert table(save(f"a,b\n1,{'x' * 3_000_000}\n"))[1] == (1, "x" * 3_000_000)
    with pytest.raises(DataError, match=r"data\.csv:2: the row is over the limit of 32 MB"):
        table(save(f"a,b\n1,{'x' * MAX_ROW_BYTES}\n"))


@settings(max_examples=120)
@given(
    st.lists(st.lists(st.text('a1é ,;"\\#\t\r\n', max_size=4), min_size=3, max_size=3), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "\n", "A title\n\n"]),
)
def test_what_python_writes_comes_back(local, tmp_path_factory, rows, delimiter, ending, quoting, above):
    from sqlgen.io.reader import read

    lines = []
    for row in [["x", "y", "z"], *rows]:
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, quoting=quoting).writerow(row)
        lines.append(text.getvalue().removesuffix("\r\n") + ending)
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes((above.replace("\n", ending) + "".join(lines)).encode())
    data = read(local, path, infer_types=False)
    assert list(data.schema) == ["x", "y", "z"]
    assert local.query(data.select_sql).rows == [
        tuple(cell or None for cell in row) for row in rows if "".join(row).strip()
    ]


def test_options_from_yaml(save):
    problems = Problems()
    good = load_yaml(save("delimiter: tab\nheader: no\nskip_rows: 2\n", "a.yaml"), problems)
    assert ReadOptions.from_settings(good.mapping("options"), problems) == ReadOptions(
        delimiter="\t", header=False, skip_rows=2
    )
    bad = load_yaml(save("encoding: klingon\nskip_rows: x\n", "b.yaml"), problems)
    ReadOptions.from_settings(bad.mapping("options"), problems)
    with pytest.raises(SpecError) as raised:
        problems.raise_if_any()
    assert sorted(problem.where[-1] for problem in raised.value.problems) == ["1", "2"]


@pytest.mark.parametrize(
    "given", [{"header": "false"}, {"skip_rows": "2"}, {"delimiter": 59}, {"sheet": 1.0}]
)
def test_an_option_of_the_wrong_type_is_named(given):
    with pytest.raises(SpecError, match=f"{next(iter(given))} cannot be"):
        ReadOptions(**given)
