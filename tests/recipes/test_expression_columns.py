import math
import re
import statistics
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from recipe_support import Case, check, each, run_steps, step
from sql_support import same
from text_support import refuses

from sqlgen.recipes.expressions.aggregates import AGGREGATES
from sqlgen.recipes.expressions.functions import FUNCTIONS

ROWS = {"a.b": [1, 5, None], "word": ["café", "", None]}


def choosing(test, yes, no, expected, **parameters):
    results = {"trueValueExpression": yes} | ({} if no is None else {"falseValueExpression": no})
    written = step("BOOLEAN_OPERATION", valueExpression=test, targetColumn="new", **results, **parameters)
    return Case(written, ROWS, {"a.b": ..., "word": ..., "new": expected})


def aggregate(name, value):
    return {"name": name, "value": value, "type": "aggregate"}


CASES = [
    choosing("`a.b` < 2", "It's é.", "1.50", ["It's é.", "1.50", "1.50"], withExpressions=[]),
    choosing("`word` = 'café'", "true", "false", [True, False, False]),
    choosing("!isMissing(`word`)", "1", "0", [1, 0, 0]),
    choosing("`a.b` > 1", "`word`", "007", ["007", "", "007"]),
    choosing("`a.b` > 1", "'10'", None, [None, "10", None]),
    choosing(
        "`a.b` < `:avg.a`",
        "`:max.a`",
        "0.5",
        [5.0, 0.5, 0.5],
        withExpressions=[aggregate("avg.a", "avg(`a.b`)"), aggregate("max.a", "max(`a.b`)")],
    ),
    Case(
        step(
            "CASE_OPERATION",
            valueExpression="case when word IS NULL then 'N/A' when `a.b` >= `:top` then 1 else `word` end",
            withExpressions=[aggregate("top", "max(`a.b`)")],
            targetColumn="new",
        ),
        ROWS,
        {"a.b": ..., "word": ..., "new": ["café", "1", "N/A"]},
    ),
    Case(
        step("CUSTOM_EXPRESSION", expression="(`timestamp` + `offset`) * 1000.0", targetColumn="new"),
        {"timestamp": [1.5, 1.0, 1.0, None], "offset": ["2", "é", "", "1"]},
        {"timestamp": ..., "offset": ..., "new": [3500.0, None, None, None]},
    ),
]


@each(CASES)
def test_expression_columns(engine, case):
    check(engine, case)


ROW = {
    "n": 7, "big": 2**62 + 1, "f": -2.5, "s": "Café au lait", "digits": "12", "blank": "", "yes": True,
    "d": date(2024, 1, 31), "t": datetime(2024, 3, 10, 14, 5, 9), "items": ["a", "b"], "who": {"name": "Zoë"},
}  # fmt: skip

# Per expression: its value on ROW, and on a row of nulls where that is not null.
TESTS = {
    "contains(s, 'é a') and !contains(s, 'x')": True,
    "startsWith(s, 'Caf') and endsWith(s, 'it')": True,
    r"matches(digits, '^\d+$') and matches(digits, '\\d')": True,
    "isBetween(digits, 9, 12) and not isBetween(n, 8, 9)": True,
    "isMissing(blank)": (True, True),
    "isMissing(items)": (False, True),
    "isValid(digits, int)": (True, False),
    "isValid(s, 'date') or isValid(f, integer)": (False, False),
    "isValid(items, array)": (True, False),
    "digits > 9": True,
    "digits > '9'": False,
    "big = '4611686018427387905' and big != '4611686018427387904'": True,
    "yes = TRUE and yes == 'true'": True,
    "d < '2024-02-01' and t > d and d >= '1/31/2024'": True,
    "s > 1": None,
    "null": None,
    "n <=> null": (False, True),
    "yes is not true": (False, True),
    "n in (1, '7') and s not in ('a', 'b')": True,
    "n not between 1 and 6": True,
    "s like 'Caf_ %' and s not like 'caf%' and s ilike 'CAFÉ%'": True,
    r"'5%' like '5\%' and s not like 'C.%'": True,
    "s rlike 'au|x'": True,
}
NUMBERS = {
    "n / 2": 3.5, "n / 0": None, "n div 2": 3, "-n % 4": -3, "mod(n, 0)": None, "n * 1.5": Decimal("10.5"),
    "big * 4": None, "digits - -1": 13.0, "abs(f)": 2.5, "round(f)": -3.0, "round(n / 3, 2)": 2.33,
    "round(digits, -1)": 10.0, "floor(f)": -3, "ceil(f)": -2, "sign(f)": -1.0, "pow(n, 2)": 49.0,
    "ln(f)": None, "log(2, n + 1)": 3.0, "log10(n + 93)": 2.0, "sqrt(n + 9)": 4.0, "cos(n * pi())": -1.0,
    "cast(f as int)": -2, "cast(s as double)": None, "cast(f as decimal(5, 2))": Decimal("-2.50"),
    "int(digits)": 12, "cast(n as string) || 'é'": "7é", "greatest(n, f, null)": 7.0, "least(n, 9)": (7, 9),
    "if(n > 1, 'x', 2)": ("x", "2"), "coalesce(n, 0)": (7, 0), "nvl(s, n)": "Café au lait",
    "nvl2(n, 1, 2)": (1, 2), "nullif(n, '7')": None, "isnull(n)": (False, True), "isnan(f)": (False, False),
    "case n when 1 then 'a' when 7 then 'b' end": "b",
}  # fmt: skip
TEXTS = {
    "upper(s)": "CAFÉ AU LAIT", "lcase(s)": "café au lait", "initcap(s)": "Café Au Lait", "length(s)": 12,
    r"trim(' \t' || digits || ' ')": "\t12", "lpad(n, 3, '0')": "007", "rpad(s, 2, '')": "Ca",
    'concat(n, "\'", digits)': "7'12", "concat_ws('-', n, null, f)": ("7--2.5", ""), "substr(s, 4, 3)": "é a",
    "substring(s, 0, 2)": "Ca", "substr(s, -4)": "lait", "substr(digits, -3, 2)": "1", "left(s, 4)": "Café",
    "right(s, n)": "au lait", "right(s, -1)": "", "replace(s, 'a', '$')": "C$fé $u l$it",
    "reverse(digits)": "21", "translate(s, 'aé', 'A')": "CAf Au lAit", "instr(s, 'au')": 6,
    "locate('x', s)": 0, "regexp_replace(s, '(.)u', '$1')": "Café a lait",
    "regexp_extract(s, ' (.+) ')": "au", "regexp_extract(s, 'x', 0)": "", "split(s, ' ')[1]": "au",
    "md5(blank)": "d41d8cd98f00b204e9800998ecf8427e", "size(items)": (2, -1), "items[2]": None,
    "items[-1]": None, "element_at(items, -1)": "b", "who.name": "Zoë", "who['name']": "Zoë",
    "array_contains(items, 'b')": True, "array_join(array(n, 1), '+')": ("7+1", "1"),
}  # fmt: skip
DATES = {
    "year(d)": 2024, "extract(hour from t)": 14, "dayofweek(t)": 1, "dayofyear(t)": 70, "weekofyear(d)": 5,
    "last_day(t)": date(2024, 3, 31), "datediff(t, d)": 39, "timestampdiff(HOUR, d, t)": 39 * 24 + 14,
    "date_trunc('MONTH', t)": datetime(2024, 3, 1), "date_add(d, n)": date(2024, 2, 7),
    "date_sub(d, 31)": date(2023, 12, 31), "add_months(d, 1)": date(2024, 2, 29), "d + 1": date(2024, 2, 1),
    "d + big": None, "d - date '2024-01-01'": 30, "d - interval 2 hours": datetime(2024, 1, 30, 22),
    "date_format(t, 'mm MM')": "05 03",
    "to_date(concat(digits, '/01/2020'), 'dd/MM/yyyy')": date(2020, 1, 12),
    "to_timestamp(n)": datetime(1970, 1, 1, 0, 0, 7), "unix_timestamp(d)": 1706659200,
    "from_unixtime(n)": "1970-01-01 00:00:07",
    "from_utc_timestamp(t, 'Asia/Tokyo')": datetime(2024, 3, 10, 23, 5, 9),
    "to_utc_timestamp(t, '+01:00')": datetime(2024, 3, 10, 13, 5, 9), "current_date > d and now() > t": True,
}  # fmt: skip


@pytest.mark.parametrize(
    "meanings", [TESTS, NUMBERS, TEXTS, DATES], ids=["tests", "numbers", "texts", "dates"]
)
def test_meaning(engine, meanings):
    steps = [
        step("CUSTOM_EXPRESSION", expression=text, targetColumn=f"c{n}") for n, text in enumerate(meanings)
    ]
    got = run_steps(engine, steps, {name: [value, None] for name, value in ROW.items()})
    wrong = {
        text: got[f"c{n}"]
        for n, (text, value) in enumerate(meanings.items())
        if not same(got[f"c{n}"], value if isinstance(value, tuple) else (value, None))
    }
    assert wrong == {}


def test_aggregates(engine):
    values = [2, 2, -3, 5, 14]
    moment = {power: statistics.fmean(abs(v - 4) ** power for v in values) for power in (1, 2, 4)}
    expected = {
        "sum(x)": 20,
        "avg(x)": 4.0,
        "median(x)": 2.0,
        "min(x)": -3,
        "max(x)": 14,
        "count(x)": 5,
        "count(*)": 6,
        "count(distinct x)": 4,
        "product(x)": -840.0,
        "stddev(x)": statistics.stdev(values),
        "variance(x)": float(statistics.variance(values)),
        "mean_absolute_deviation(x)": moment[1],
        "standard_error_of_mean(x)": statistics.stdev(values) / math.sqrt(5),
        "skewness(x)": statistics.fmean((v - 4) ** 3 for v in values) / moment[2] ** 1.5,
        "kurtosis(x)": moment[4] / moment[2] ** 2 - 3,
    }
    steps = [
        step(
            "CASE_OPERATION",
            valueExpression="`:it`",
            withExpressions=[aggregate("it", text)],
            targetColumn=f"c{n}",
        )
        for n, text in enumerate(expected)
    ]
    got = run_steps(engine, steps, {"x": [*values, None]})
    assert got.pop("x") == [*values, None]
    assert same(list(got.values()), [[value] * 6 for value in expected.values()]), got


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("`xx` + 1", "Did you mean 'x'"),
        ("uper(x)", "Did you mean 'upper'"),
        ("upper(x, x)", "upper(text)"),
        ("n +", "not valid near"),
        ("'open", "quote left open"),
        ("1; 2", "one expression"),
        ("(select 1)", "not supported"),
        ("n & 1", "not supported"),
        ("lag(n) over (order by n)", "not supported"),
        ("sum(n)", "withExpressions"),
        ("`:total`", "does not define 'total'"),
        ("if(n, 1, 2)", "true or false"),
        ("x like x", "single quotes"),
        ("matches(x, '(')", "not a valid regular expression"),
        ("x.y", "has no members"),
        ("cast(x as array<int>)", "not supported"),
        ("now() - 1", "INTERVAL"),
        ("date_format(now(), 'DDD')", "not supported"),
        pytest.param("(" * 5000 + "1" + ")" * 5000, "nested too deeply", id="deep"),
        pytest.param("1+" * 20000 + "1", "more than 32,768", id="long"),
    ],
)
def test_bad_expressions(duck, expression, message):
    refuses(duck, step("CUSTOM_EXPRESSION", expression=expression, targetColumn="new"), message)


def test_bad_definitions(duck):
    written = step("CASE_OPERATION", valueExpression="1", withExpressions=[{"name": "a"}], targetColumn="new")
    refuses(duck, written, "is not an aggregate")


def test_the_manual_names_every_function():
    manual = (Path(__file__).parents[2] / "docs" / "recipe-expressions.md").read_text(encoding="utf-8")
    assert {*FUNCTIONS, *AGGREGATES} - set(re.findall(r"`(\w+)[`(]", manual.lower())) == set()


def test_long_intervals_and_typed_nulls(engine):
    expressions = {
        "a": "x + INTERVAL 3456000000 MILLISECONDS",
        "b": "x + INTERVAL 3155760000 SECONDS",
        "c": "x - INTERVAL 999999999999 SECONDS",
        "d": "round(1e0, cast(null as int))",
    }
    steps = [step("CUSTOM_EXPRESSION", expression=text, targetColumn=n) for n, text in expressions.items()]
    got = run_steps(engine, steps, {"x": [datetime(1920, 1, 1)]})
    assert [got[name] for name in "abcd"] == [[datetime(1920, 2, 10)], [datetime(2020, 1, 1)], [None], [None]]
