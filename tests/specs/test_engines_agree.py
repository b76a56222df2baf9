"""Generated text, through every conversion and through the functions that macros use."""

from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import product

from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sql_support import evaluate, same

from sqlgen.engines.duckdb import DuckDB
from sqlgen.sql.types import DOUBLE, VARCHAR

PIECES = [
    *"0123456789" * 2,
    *"+-.,eE_ \t\n\xa0xd()$:/TZ",
    "000",
    "inf",
    "NaN",
    "é",
    "ß",
    "١",
    "yes",
    "😀",
    "e\u0301",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
NUMBER = st.from_regex(
    r" ?[-+]?[0-9]{0,4}([,. ][0-9]{3}){0,2}([.,][0-9]{0,4})?(e-?[0-9]{1,3})? ?", fullmatch=True
)
MOMENT = st.from_regex(
    r"(19|20|00)[0-9]{2}([-/]?)[01]?[0-9]\2[0-3]?[0-9]"
    r"([T ][0-2]?[0-9]:?[0-6][0-9](:?[0-6][0-9](\.[0-9]{1,8})?)?(Z|[-+][01][0-9](:?30)?)?)?",
    fullmatch=True,
)
NUMBERS = [f"parse_number(x, '{t}', '{mark}')" for t in ("int", "double", "decimal(9,2)") for mark in ".,"]
CASTS = [f"TRY_CAST(x AS {t})" for t in ("bigint", "double", "decimal(9,2)", "boolean", "date", "timestamp")]
FUNCTIONS = [
    "parse_boolean(x)",
    "is_blank(x)",
    "trim(x)",
    "upper(x)",
    "reverse(x)",
    "substr(x, length(x) - 4, length(x) - 2)",
    "split_part(x, '.', 2)",
    "lpad(x, 3, 'ab')",
    r"regexp_replace(x, '\s*\b', '_')",
    r"regexp_extract(x, '(\d+)?\W$', 1)",
    r"regexp_split(x, '[^\w.]')",
]


def batches(cells):
    """Few examples of many cells, since a query is slow and a cell is not."""
    quick = settings(max_examples=3, phases=[Phase.generate])
    return lambda test: quick(given(cells=st.lists(cells, min_size=120, max_size=120))(test))


def assert_agree(trino, templates, type_, cells):
    with DuckDB() as duck:
        local, remote = (evaluate(engine, templates, type_, cells) for engine in (duck, trino))
    pairs = ((t, *row) for t in templates for row in zip(cells, local[t], remote[t], strict=True))
    assert [row for row in pairs if not same(*row[2:])] == []


@batches(TEXT | NUMBER)
def test_numbers_and_text(trino, cells):
    assert_agree(trino, NUMBERS + CASTS + FUNCTIONS, VARCHAR, cells)


@batches(MOMENT)
def test_dates(trino, cells):
    templates = [
        "parse_date(x)",
        "parse_timestamp(x)",
        "parse_timestamp(x, '%Y/%m/%d %H:%M', '%Y%m%d')",
        *CASTS[-2:],
    ]
    assert_agree(trino, [f"to_text({template})" for template in templates], VARCHAR, cells)


def test_plain_days_follow_the_calendar(engine):
    days = list(product((1000, 1500, 1582, 1900, 2000, 9999), (0, 2, 10, 13), (0, 10, 29, 31, 32)))

    def by_python(day):
        with suppress(ValueError):
            return date(*day)

    texts = ["{}-{:02}-{:02}".format(*day) for day in days]
    found = evaluate(engine, ["parse_date(x)", "_usual_date(x, 'any')"], VARCHAR, texts)
    assert list(found.values()) == [list(map(by_python, days))] * 2


FORMATS = ["%m/%d/%y %I:%M %p", "%d%b%Y", "%B %d, %Y", "%Y%m%d%H%M", "%d.%m.%Y %H:%M:%S.%f%z"]


@st.composite
def nearly_formatted(draw):
    zones = st.integers(-24, 28).map(lambda half: timezone(timedelta(minutes=30 * half)))
    moment = draw(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1), timezones=zones))
    text = moment.strftime(draw(st.sampled_from(FORMATS)))
    at = draw(st.integers(0, 2 * len(text)))
    return text[:at] + draw(st.sampled_from(["", *"0139 "])) + text[at + 1 :] if at < len(text) else text


@batches(nearly_formatted())
def test_formats(trino, cells):
    assert_agree(trino, [f"parse_timestamp(x, '{format_}')" for format_ in FORMATS], VARCHAR, cells)


def test_offsets_give_utc_whatever_the_time_zone_of_the_client(duck):
    duck.query("SET TimeZone = 'Asia/Tokyo'")
    templates = ["parse_timestamp(x)", "parse_timestamp(x, '%Y-%m-%d %H:%M:%S%z')"]
    found = evaluate(duck, templates, VARCHAR, ["2024-03-05 00:30:00+02:00"])
    assert list(found.values()) == [[datetime(2024, 3, 4, 22, 30)]] * 2


@batches(st.floats(-1e15, 1e15) | st.decimals(-1000, 1000, places=3).map(float))
def test_doubles(trino, cells):
    templates = [
        "round(x, 2)",
        "CAST(x AS bigint)",
        "TRY_CAST(x AS decimal(12,2))",
        "parse_number(to_text(x), 'double')",
    ]
    assert_agree(trino, templates, DOUBLE, cells)


@batches(st.decimals(-(10**9), 10**9, places=2))
def test_written_numbers_read_back(engine, cells):
    texts = [f"{number:,}" for number in cells]
    european = [text.translate(str.maketrans(",.", ".,")) for text in texts]
    for mark, written in ((".", texts), (",", european)):
        got = evaluate(
            engine,
            [f"parse_number(x, '{t}', '{mark}')" for t in ("decimal(12,2)", "double", "bigint")],
            VARCHAR,
            written,
        )
        whole = [int(number) if number % 1 == Decimal(0) else None for number in cells]
        assert list(got.values()) == [cells, list(map(float, cells)), whole]


@batches(st.tuples(st.datetimes(datetime(1500, 1, 1), datetime(9000, 1, 1)), st.integers(-24, 28)))
def test_written_timestamps_read_back_in_utc(engine, cells):
    texts = [
        f"{at.isoformat()}{'-+'[half >= 0]}{abs(half) // 2:02}:{abs(half) % 2 * 30:02}" for at, half in cells
    ]
    nudged = [at - timedelta(minutes=30 * half, microseconds=-500) for at, half in cells]
    expected = [at.replace(microsecond=at.microsecond // 1000 * 1000) for at in nudged]
    assert evaluate(engine, ["parse_timestamp(x)"], VARCHAR, texts) == {"parse_timestamp(x)": expected}
