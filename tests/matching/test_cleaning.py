"""What is left of a value to compare, on both engines."""

import unicodedata

from sqlgen.matching import expressions as x
from sqlgen.matching.columns import infer_columns

from sqlgen.sql.quoting import quote_text

WORDS = {
    "Núñez-Ørsted, Straße": "nunez orsted strasse",
    unicodedata.normalize("NFD", "José Núñez"): "jose nunez",
    "Nguyễn Thị Đào": "nguyen thi dao",
    "Ștefan İşık": "stefan isik",
    "Γιώργος": "γιωργοσ",
    "ΓΙΩΡΓΟΣ": "γιωργοσ",
    "Пётр": "петр",
    "किरण कुमार": "किरण कुमार",
    "ガス・東京": "ガス 東京",
    "김민준": "김민준",
    "60012.0": "60012",
    "-3.0": "3",
    "1.05": "1 05",
    "1971-02-03 00:00:00.000": "1971 02 03",
    "1971-02-03T00:00:00": "1971 02 03",
    "1971-02-03 00:00:01": "1971 02 03 00 00 01",
}
NUMBERS = {"$1,299.50": 1299.5, "1e-5": 1e-5, "-1.5E7": -1.5e7, "12 euros": 12, "none": None}


def cleaned(engine, template, values):
    rows = ", ".join(f"({quote_text(value)})" for value in values)
    select = f"SELECT c0, {x.spell(template, engine.dialect)} FROM (VALUES {rows}) AS t(c0)"
    return dict(engine.query(select).rows)


def test_words_lose_accents_and_padding(engine):
    assert cleaned(engine, x.words("c0"), WORDS) == WORDS


def test_numbers(engine):
    assert cleaned(engine, x.number("c0"), NUMBERS) == NUMBERS


def test_a_postcode_held_as_a_float_is_a_code():
    codes = [str(60000 + 7 * n) for n in range(50)]
    raw = {"postcode": [f"{code}.0" for code in codes], "price": [f"{n}.50" for n in range(50)]}
    clean = {"postcode": codes, "price": [f"{n} 50" for n in range(50)]}
    assert [column.kind for column in infer_columns(raw, clean, keep=False)] == ["code", "number"]
