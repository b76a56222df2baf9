import csv
from collections import Counter
from dataclasses import replace
from datetime import date, datetime
from operator import eq

import pytest
from recipe_support import Case, check, each, run_steps, step, table

from sqlgen.errors import DataError, SpecError
from sqlgen.recipes.compiler import compile_recipe
from sqlgen.recipes.context import Context
from sqlgen.recipes.loader import load_recipe
from sqlgen.recipes.model import Recipe


def masking(operation, pairs, where=(), /, **parameters):
    given, expected = zip(*pairs, strict=True)
    written = step(operation, where, sourceColumns=["x"], **{"maskSymbol": "#", **parameters})
    return Case(written, {"x": [*given, None]}, {"x": [*expected, None]})


def redacting(types, *pairs):
    return masking("MASK_RANGE", [*pairs, ("", "")], entityTypeFilter=types)


CASES = [
    masking(
        "MASK_RANGE",
        [("Zoë 😀-ab", "### 😀-ab"), ("é\n", "#\n"), ("", "")],
        maskMode="MASK_FIRST_N",
        firstN=5,
        alphabet=["WHITESPACE", "SYMBOLS"],
    ),
    masking("MASK_RANGE", [(5550123, "55$$$23"), (123, "123")], start=2, stop=-2, maskSymbol="$"),
    masking(
        "MASK_RANGE",
        [("añb\ncd", "añb###"), ("a", "#"), ("kept", "kept")],
        [("IS_NOT", "x", "kept")],
        start=-3,
    ),
    redacting(
        ["USA_ALL"],
        ("à zoé@example.fr, 078-05-1120 078-05-1121.", "à ##############, ########### ###########."),
        ("SSN: 078051120 tel(212) 555-0123", "SSN: ######### tel##############"),
        ("4111111111111111 4111111111111112 4111 1111 1111 1112", f"{'#' * 16} 4111111111111112 {'#' * 19}"),
        ("order 123456789 to 10001 for 12.50", "order 123456789 to 10001 for 12.50"),
        ("from 192.0.2.1 or 2001:db8::1 at 10:30:00", "from ######### or ########### at 10:30:00"),
        ("10001", "10001"),
        ("to 10001-1234 for 12345.6789", "to 10001-1234 for 12345.6789"),
    ),
    redacting(
        ["PHONE_NUMBER", "PERSON_NAME", "DATE"],
        ("555 0123", "########"),
        ("call 2125550123, not a@example.com", "call ##########, not a@example.com"),
        ("Ask Maria or Olu Okafor by 3 May 2024", "######### or ########## by ##########"),
        ("on 07700 900184, (020) 7946 0958 or 030/12345678", f"on {'#' * 12}, {'#' * 15} or {'#' * 12}"),
        ("Today, order 12345678", "Today, order 12345678"),
    ),
    masking(
        "MASK_DELIMITER",
        [("a<é b>c<d>", "a<# #>c<#>"), ("a<bc", "a<##"), ("ab>c", "####"), ("", "")],
        startDelimiter="<",
        endDelimiter=">",
        alphabet=["WHITESPACE"],
    ),
    masking(
        "MASK_DELIMITER",
        [("zoë@a@b", "####a@b"), ("none", "####"), ("", "")],
        endDelimiter="@",
        preserveDelimiters=False,
    ),
    masking(
        "MASK_DELIMITER",
        [("a--é--b--c", "a#####b###")],
        startDelimiter="--",
        endDelimiter="--",
        preserveDelimiters=False,
    ),
    masking("MASK_DATE", [(date(1958, 4, 21), "1958-##-21")], redact=["MONTH", "HOUR"]),
    masking("MASK_DELIMITER", [("a.b.c\nd", "a.#####")], startDelimiter="."),
    masking("MASK_CUSTOM", [("é.é.x", "####x"), ("éx", "éx"), ("", "")], customValue="é."),
    masking("MASK_CUSTOM", [("12é345", "##é###"), ("no", "no"), ("", "")], customValue=r"(\d)+", regex=True),
    masking("MASK_CUSTOM", [("id=ab id=é", "id=## id=#")], customValue=r"(?<=id=)\S*", regex=True),
    masking(
        "MASK_DATE",
        [
            ("1958-04-21", "####-04-##"),
            ("19580421", "####04##"),
            ("21/4/58", "##/4/##"),
            ("6.3.1928 10:05:59.25 pm", "#.3.#### 10:##:59.25 pm"),
            ("April 22nd, 1958", "April ##, ####"),
            ("2 Apr 1958", "# Apr ####"),
            ("1958-04-21T10:05+02:00", "####-04-##T10:##+02:00"),
            ("né en 1958", "##########"),
            ("1958-21-04", "##########"),
            ("Mon 21 Apr 1958", "###############"),
            ("", ""),
        ],
        redact=["YEAR", "DAY", "MINUTE"],
    ),
    masking(
        "MASK_DATE", [("September 3, 2001", "### 3, 2001"), ("09/13/2001", "##/13/2001")], redact=["MONTH"]
    ),
    masking(
        "MASK_DATE",
        [(datetime(2001, 9, 3, 4, 5, 6, 789000), "2001-09-03 ##:05:##.###")],
        redact=["HOUR", "SECOND", "MILLISECOND"],
    ),
    Case(
        step("REPLACE_WITH_RANDOM_BETWEEN", sourceColumns=["x"], lowerBound=7, upperBound=7),
        {"x": ["é", "", None]},
        {"x": [7, 7, 7]},
    ),
    Case(
        step(
            "REPLACE_WITH_RANDOM_DATE_BETWEEN",
            sourceColumns=["x", "d"],
            startDate="2020-12-12 12:12:12",
            endDate="2020-12-12 12:12:12",
        ),
        {"x": ["é", "", None], "d": [date(2000, 1, 1), None, None]},
        {"x": [datetime(2020, 12, 12, 12, 12, 12)] * 3, "d": [date(2020, 12, 12)] * 3},
    ),
    Case(
        step("SHUFFLE_ROWS", sourceColumns=["x"], groupByColumns=["g"]),
        {"x": ["é", "", None, "é"], "g": [1, None, 3, 1]},
        {"x": ..., "g": ...},
    ),
]


@each(CASES)
def test_operation(engine, case):
    check(engine, case)


@pytest.mark.parametrize("seed", [None, 1])
def test_random_steps_keep_to_their_bounds_and_groups(engine, seed):
    given = {name: list(range(60)) for name in "abnt"} | {"g": [n % 2 for n in range(60)]}
    steps = [
        step("SHUFFLE_ROWS", [("LESS_THAN", "n", "50")], sourceColumns=["a", "b"], groupByColumns=["g"]),
        step("REPLACE_WITH_RANDOM_BETWEEN", sourceColumns=["n"], lowerBound=-1, upperBound=1),
        step(
            "REPLACE_WITH_RANDOM_DATE_BETWEEN",
            sourceColumns=["t"],
            startDate="2024-02-28",
            endDate="2024-03-01",
        ),
    ]
    got = run_steps(engine, steps, given, seed=seed)
    assert given["a"] != got["a"] != got["b"]
    assert Counter(got["a"]) == Counter(got["b"]) == Counter(given["a"])
    assert [value % 2 for value in got["a"]] == got["g"] == given["g"]
    assert got["a"][50:] == given["a"][50:]
    assert set(got["n"]) == {-1, 0, 1}
    assert set(got["t"]) == {date(2024, 2, 28), date(2024, 2, 29), date(2024, 3, 1)}
    if seed:
        assert run_steps(engine, steps, given, seed=seed) == got


def test_a_date_mask_does_not_guess_the_day_from_the_month(duck):
    mask = [step("MASK_DATE", sourceColumns=["x"], maskSymbol="#", redact=["DAY"])]
    with pytest.raises(DataError, match="--date-order") as refusal:
        run_steps(duck, mask, {"x": ["03/04/1990"]})
    assert "1990" not in str(refusal.value)
    assert run_steps(duck, mask, {"x": ["03/04/1990", "25/04/1990"]}, date_order="mdy") == {
        "x": ["03/##/1990", "##/04/1990"]
    }


@pytest.mark.parametrize(
    ("operation", "parameters", "message"),
    [
        ("MASK_RANGE", {"start": 3, "stop": 3}, "nothing to mask"),
        ("MASK_RANGE", {"firstN": 3, "stop": 4}, "disagree"),
        ("MASK_RANGE", {"entityTypeFilter": ["PHONE"]}, "no entity type 'PHONE'"),
        ("MASK_CUSTOM", {"customValue": ""}, "nothing to mask"),
        ("MASK_DATE", {"redact": []}, "nothing to mask"),
        ("MASK_DATE", {"redact": ["DAY"], "locale": "fr"}, "English only"),
    ],
)
def test_a_mask_that_would_cover_nothing_is_refused(duck, operation, parameters, message):
    with pytest.raises(SpecError, match=message):
        run_steps(duck, [step(operation, sourceColumns=["x"], maskSymbol="#", **parameters)], {"x": ["a"]})


def real(shared, engine, name, column):
    folder = shared / "databrew/recipes"
    given, published = (
        [row[0] for row in csv.reader((folder / f"{name}.{kind}.csv").read_text("utf-8-sig").splitlines())][
            1:
        ]
        for kind in ("input", "output")
    )
    return run_steps(engine, load_recipe(folder / f"{name}.json").steps, {column: given})[column], published


def test_the_real_range_mask(shared, engine):
    got, published = real(shared, engine, "pii-mask-range", "email")
    assert got == published


def test_the_real_date_mask(shared, engine):
    """The published input was saved again in another format, so only rows whose day is above 12 compare."""
    got, published = real(shared, engine, "pii-mask-date", "birthdate")
    pairs = [(ours, theirs.replace("/", "-")) for ours, theirs in zip(got, published, strict=True)]
    comparable = [(ours, theirs) for ours, theirs in pairs if theirs.endswith("##")]
    assert len(comparable) == 21
    assert all(ours == theirs for ours, theirs in comparable)


def test_rows_are_shuffled_within_nested_groups(engine):
    given = {"g": [[1, None], [1, None], [2]], "x": [5, 5, 7]}
    shuffle = step("SHUFFLE_ROWS", sourceColumns=["x"], groupByColumns=["g"])
    assert run_steps(engine, [shuffle], given) == given


@pytest.mark.parametrize(("groups", "order", "seed"), [("", "", None), ("g", "", None), ("g", "g", 1)])
def test_a_table_with_no_order_or_with_ties_is_shuffled_too(engine, groups, order, seed):
    given = table({name: list(range(100)) for name in ("id", "a", "b")} | {"g": [0, 1] * 50})
    shuffle = Recipe([step("SHUFFLE_ROWS", sourceColumns=["a", "b"], groupByColumns=list(groups))])
    stored = replace(given, order=()).sort_by_names(list(order))
    rows = compile_recipe(shuffle, stored, Context(engine, seed=seed))
    ids, a, b, _ = zip(*engine.query(rows.sql_for(engine)).rows, strict=True)
    assert sorted(a) == sorted(b) == sorted(ids)
    assert not groups or [n % 2 for n in a] == [n % 2 for n in ids]
    # One or two agree by chance, and 25 less than once in 10**18 runs.
    assert max(sum(map(eq, *pair, strict=True)) for pair in ((ids, a), (ids, b), (a, b))) < 25
