"""Each case is Athena SQL, an input and what Athena's documentation says it gives. Both engines must agree."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from decimal import Decimal as D
from math import inf, nan

import pytest
from sql_support import rows_of, same

from sqlgen.errors import DataError, SpecError
from sqlgen.sql.expression import literal, render, sql
from sqlgen.sql.relation import Relation
from sqlgen.sql.types import BIGINT, DATE, DOUBLE, INTEGER, TIMESTAMP, VARCHAR, array_of, decimal

T = datetime.fromisoformat
INTS = array_of(INTEGER)

# template, type of x, then pairs of input and result
CASES = {
    "casts": [
        ("TRY_CAST(x AS bigint)", VARCHAR,
         {"12": 12, "+12": 12, "-007": -7, " 12 ": None, "1.5": None, "1e3": None, "1_000": None,
          "0x1F": None, "١٢": None, "12\n": None, "9223372036854775808": None, None: None}),
        ("TRY_CAST(x AS double)", VARCHAR,
         {"1.5": 1.5, " 1e3 ": 1000.0, "inf": None, "nan": None, "1_0.5": None, "1d": None, "0x1p3": None,
          "+-1": None, "Infinity": inf}),
        ("TRY_CAST(x AS decimal(5,2))", VARCHAR,
         {"1.5": D("1.50"), " 1.5 ": None, "1_0": None, "1.005": D("1.01"), "1000": None}),
        ("TRY_CAST(x AS boolean)", VARCHAR, {"TRUE": True, "f": False, "1": True, "yes": None, "N": None}),
        ("TRY_CAST(x AS date)", VARCHAR,
         {"2024-3-5": date(2024, 3, 5), "2024/03/05": None, "2024-03-05 10:00": None, "epoch": None,
          "infinity": None, "24-03-05": None, "2023-02-29": None, "0000-01-02": None}),
        ("TRY_CAST(x AS timestamp)", VARCHAR,
         {"2024-03-05T10:00:00": None, "2024-03-05 24:00:00": None, "2024-03-05 10:00:00+02:00": None,
          "2024-03-05 10:00:00.123756": T("2024-03-05 10:00:00.124"),
          "1960-01-01 00:00:00.1235": T("1960-01-01 00:00:00.124"), "2024-03-05": T("2024-03-05")}),
        ("try(CAST(x AS integer))", VARCHAR, {"7": 7, "7.5": None, None: None}),
        ("CAST(x AS bigint)", DOUBLE, {0.5: 1, 2.5: 3, -2.5: -3}),
        ("CAST(x AS decimal(10,2))", DOUBLE, {1.005: D("1.01"), 0.125: D("0.13"), 1e-7: D("0.00")}),
        ("CAST(x AS varchar)", TIMESTAMP,
         {T("2024-03-05 10:00:09.120"): "2024-03-05 10:00:09.120",
          T("2024-03-05"): "2024-03-05 00:00:00.000"}),
        ("CAST(x AS varchar)", decimal(2, 2), {D("0.5"): "0.50", D("-0.05"): "-0.05"}),
        ("CAST(x AS varchar(3))", VARCHAR, {"abcdef": "abc"}),
        ("CAST(x AS decimal)", decimal(3, 1), {D("2.5"): D("3")}),
        ("to_text(x)", DOUBLE,
         {1.5: "1.5", 100.0: "100.0", 1e20: "1e+20", 1.5e-7: "1.5e-7", 12345678.25: "12345678.25",
          0.0001: "0.0001", -0.0: "0.0", 0.1 + 0.2: "0.30000000000000004", nan: "NaN", -inf: "-Infinity",
          None: None}),
        ("to_text(CAST(x AS real))", DOUBLE, {0.1: "0.1", 16777216.0: "16777216.0"}),
        ("to_text(x)", TIMESTAMP,
         {T("2024-03-05 10:00:09.120"): "2024-03-05 10:00:09.120", T("2024-03-05"): "2024-03-05 00:00:00"}),
        ("to_text(ARRAY[x, NULL])", VARCHAR, {'a"é\n': '["a\\"é\\n",null]'}),
        ("to_text(CAST(ROW(x, map(ARRAY['b', 'a'], ARRAY[x, 2]))"
         " AS ROW(n integer, m map(varchar, integer))))",
         INTEGER, {1: '{"n":1,"m":{"a":2,"b":1}}'}),
    ],
    "numbers": [
        ("x / 2", INTEGER, {7: 3, -7: -3}),
        ("x % 2", INTEGER, {-7: -1}),
        ("try(1 / x)", INTEGER, {0: None}),
        ("x / 3e0", INTEGER, {1: 1 / 3}),
        ("x / 1000", BIGINT, {9007199254740993001: 9007199254740993}),
        ("x * 1.25 + 1", decimal(18, 2), {D("9999999999999999.99"): D("12500000000000000.9875")}),
        ("- - x - (1 - x)", INTEGER, {5: 9}),
        ("round(x, 2)", DOUBLE, {2.675: 2.68, -2.675: -2.68, 1e300: 1e300}),
        ("round(x, -1)", INTEGER, {15: 20, -15: -20}),
        ("round(x, 1)", decimal(3, 2), {D("9.95"): D("10.00")}),
        ("floor(x)", INTEGER, {3: 3}),
        ("ceil(x)", decimal(2, 1), {D("9.5"): D("10")}),
        ("truncate(x)", DOUBLE, {-2.7: -2.0}),
        ("sign(x)", DOUBLE, {-2.5: -1.0, nan: nan}),
        ("ARRAY[x > 0, x = x, x <> x, 0 < x, x <= 1, x BETWEEN 0 AND 2]", DOUBLE,
         {nan: [False, False, True, False, False, False], 1.0: [True, True, False, True, True, True],
          None: [None] * 6}),
        ("ARRAY[greatest(x, 1), least(x, 1)]", DOUBLE, {nan: [1.0, 1.0], None: [None, None], 2.0: [2.0, 1.0]}),
        ("x IN (1, 2, 3, 4, 5, 6)", BIGINT, {6: True, 7: False, None: None}),
        ("x NOT IN (1, NULL)", INTEGER, {1: False, 2: None}),
        ("CASE x WHEN 1 THEN 1.5 ELSE 2 END", INTEGER, {1: D("1.5"), 2: D("2.0")}),
        ("log(2, x)", INTEGER, {8: 3.0}),
    ],
    "text": [
        ("trim(x)", VARCHAR, {"\t a\n": "a", "\xa0a\xa0": "\xa0a\xa0", "\u2003é\u3000": "é", "": "", "a b": "a b"}),
        ("trim(LEADING '0' FROM x) || rtrim(x, '0') || ltrim(x)", VARCHAR, {"010": "1001010"}),
        ("upper(x)", VARCHAR, {"straße é": "STRAßE É"}),
        ("reverse(x)", VARCHAR, {"e\u0301a": "a\u0301e", "": ""}),
        ("ARRAY[substr(x, 0, 3), substr(x, 3, -1), substr(x, -3, 2), substr(x, -3),"
         " substring(x FROM 2 FOR 1)]",
         VARCHAR, {"Hello": ["", "", "ll", "llo", "e"], "ab": ["", "", "", "", "b"], None: [None] * 5}),
        ("split_part(x, ',', 2)", VARCHAR, {"a,b": "b", "a": None, "a,": ""}),
        ("replace('ab', x, '-')", VARCHAR, {"": "ab", "a": "-b"}),
        ("concat(x, 'b') IS NULL AND concat_ws('-', x, 'b') = 'b'", VARCHAR, {None: True}),
        ("x LIKE 'a\\_' AND x NOT LIKE 'a!_' ESCAPE '!'", VARCHAR, {"a\\b": True, "a_": False}),
        ("ARRAY[length(x), strpos(x, '😀'), position('b' IN x), levenshtein_distance(x, 'eb'), codepoint(x)]",
         VARCHAR, {"é😀b": [3, 2, 3, 2, 233]}),
        ("strip_accents(x)", VARCHAR, {"Éloïse 한": "Eloise 한"}),
        ("ends_with(x, 'é')", VARCHAR, {"café": True, "": False}),
        ("lower(to_hex(md5(to_utf8(x)))) || to_base64(to_utf8(x))", VARCHAR,
         {"a": "0cc175b9c0f1b6a831c399e269772661YQ=="}),
        ("from_utf8(from_hex(x))", VARCHAR, {"C3A9": "é", "61FF": None}),
        ("json_extract_scalar(x, '$.a')", VARCHAR,
         {'{"a":"é"}': "é", '{"a":{"b":1}}': None, '{"a":1': None, "x": None, '{"a":1.50}': "1.5",
          '{"a":1e2}': "100.0", '{"a":12}': "12", '{"a":true}': "true", '{"a":null}': None}),
    ],
    "patterns": [
        ("regexp_extract(x, '[0-9]+')", VARCHAR, {"a12": "12", "a": None}),
        ("regexp_extract(x, '(x)?(a*)b', 1) IS NULL AND regexp_extract(x, '(x)?(a*)b', 2) = ''", VARCHAR,
         {"b": True}),
        (r"regexp_replace(x, '(?<first>\w)(\w)', '$2${first}1\$\\')", VARCHAR, {"ab": "ba1$\\"}),
        ("regexp_like(x, '^[0-9]+$')", VARCHAR, {"12": True, "12\n": False}),
        ("ARRAY[regexp_like(x, '[[:alpha:]]'), regexp_like(x, '\\p{Alpha}'), regexp_like(x, '\\xe9')]",
         VARCHAR, {"é": [True, False, True]}),
        (r"regexp_replace(x, '\b', '|')", VARCHAR, {"café au": "|café| |au|"}),
        (r"regexp_like(x, '\bcaf\b')", VARCHAR, {"café": False, "a caf": True}),
        (r"ARRAY[regexp_like(x, '\s'), regexp_like(x, '[\S]')]", VARCHAR,
         {"\x0b": [True, False], "\xa0": [False, True]}),
        ("regexp_replace(x, '.*', '-')", VARCHAR, {"ab": "--", "": "-"}),
        ("regexp_replace(x, 'a*?', '-')", VARCHAR, {"aa": "-a-a-"}),
        (r"regexp_extract(x, '(?<=id=)\d+(?!\d*x)')", VARCHAR, {"id=12x id=34": "34", "": None, None: None}),
        (r"regexp_replace(x, '(.)\1++', '$1')", VARCHAR, {"aaab": "ab"}),
        (r"regexp_replace(x, '[a-z&&[^aeiou]]|\Q.*\E')", VARCHAR, {"bead.*": "ea"}),
        (r"regexp_replace(x, '[\w-.]', '')", VARCHAR, {"a-.,": ","}),
        (r"regexp_split(x, '\d')", VARCHAR, {"a1b2": ["a", "b", ""], "": [""]}),
        (r"regexp_split(x, '^a')", VARCHAR, {"aab": ["", "ab"]}),
        (r"regexp_extract_all(x, '\d*')", VARCHAR, {"a12": ["", "12", ""]}),
        (r"regexp_count(x, '(?i)é')", VARCHAR, {"Éé": 2}),
    ],
    "dates": [
        ("ARRAY[date_diff('month', DATE '2024-01-31', x), date_diff('year', DATE '2023-02-02', x)]", DATE,
         {date(2024, 2, 1): [0, 0], date(2024, 2, 29): [1, 1]}),
        ("date_diff('hour', TIMESTAMP '2024-01-01 10:59:00', x)", TIMESTAMP, {T("2024-01-01 11:01"): 0}),
        ("ARRAY[extract(dow FROM x), day_of_week(x), week(x), year_of_week(x), doy(x), hour(x)]", DATE,
         {date(2023, 1, 1): [7, 7, 52, 2022, 1, 0]}),
        *((f"extract({field} FROM x)", TIMESTAMP, {T("2022-01-02 03:04:05"): value}) for field, value in {
            "year": 2022, "quarter": 1, "month": 1, "week": 52, "day": 2, "day_of_month": 2, "day_of_week": 7,
            "day_of_year": 2, "doy": 2, "year_of_week": 2021, "yow": 2021, "hour": 3, "minute": 4, "second": 5,
        }.items()),
        ("millisecond(x)", TIMESTAMP, {T("2024-01-01 10:00:09.120"): 120}),
        ("date_trunc('month', x) + INTERVAL '1' DAY", DATE, {date(2024, 3, 5): date(2024, 3, 2)}),
        ("date_add('month', 1, x)", DATE, {date(2024, 1, 31): date(2024, 2, 29)}),
        ("date_format(x, '%e %M %y %h:%i:%s.%f %p %W')", TIMESTAMP,
         {T("2024-03-05 13:02:09.120"): "5 March 24 01:02:09.120000 PM Tuesday"}),
        ("try(date_parse(x, '%d/%m/%y'))", VARCHAR,
         {"05/03/69": T("2069-03-05"), "5/3/70": T("1970-03-05"), "31/02/24": None, "x": None}),
        ("to_unixtime(from_unixtime(x))", DOUBLE, {-1.5: -1.5, 1700000000.1234: 1700000000.123}),
        ("from_iso8601_timestamp(x)", VARCHAR, {"2024-03-05T10:00:00+02:00": T("2024-03-05 08:00")}),
        ("x < current_date AND x < current_timestamp", DATE, {date(2000, 1, 1): True}),
    ],
    "arrays": [
        ("ARRAY[x[1], element_at(x, -1), element_at(x, 9), array_max(x)]", INTS,
         {(3, None, 1): [3, 1, None, None], (3, 4): [3, 4, None, 4], (): [None] * 4}),
        ("contains(x, 2)", INTS, {(1, None): None, (2, None): True, (1,): False, None: None}),
        ("array_distinct(x) || array_sort(x) || 0", INTS,
         {(3, None, 1, 3, None): [3, None, 1, 1, 3, 3, None, None, 0], None: None}),
        ("array_join(x, '-')", INTS, {(None, 1, 2, None): "1-2", (None,): "", (): "", None: None}),
        ("slice(x, -2, 1) || slice(x, 2, 5)", INTS, {(1, 2, 3): [2, 2, 3], (1,): []}),
        ("transform(filter(x, n -> n > 1), n -> n / 2)", INTS, {(1, 3, None): [1]}),
        ("reduce(x, 0, (total, n) -> total + n, total -> total * 2)", INTS, {(1, 2): 6, (): 0, None: None}),
        ("ARRAY[any_match(x, n -> n > 1), all_match(x, n -> n > 1)]", INTS,
         {(2, None): [True, None], (): [False, True]}),
        ("ARRAY[array_sum(x), cardinality(array_intersect(x, ARRAY[2, 2, NULL])), array_position(x, 9)]",
         INTS, {(2, 2, None): [4, 1, 0], (): [0, 0, 0], None: [None] * 3}),
        ("sequence(x, 1)", INTEGER, {3: [3, 2, 1]}),
        ("element_at(map(ARRAY['a'], ARRAY[1]), x)", VARCHAR, {"a": 1, "b": None}),
    ],
}  # fmt: skip


@pytest.mark.parametrize("family", CASES)
def test_expressions_have_athenas_meaning(engine, family):
    cases = CASES[family]
    height = max(len(pairs) for _, _, pairs in cases)
    columns = [(list(pairs) * height)[:height] for _, _, pairs in cases]
    given = Relation.values(
        {f"x{i}": case[1] for i, case in enumerate(cases)}, list(zip(*columns, strict=True))
    )
    computed = given.select(
        {name: sql(case[0], x=given[name]) for name, case in zip(given.columns, cases, strict=True)}
    )
    wrong = defaultdict(dict)
    results = zip(*rows_of(engine, computed), strict=True)
    for (template, _, pairs), inputs, outputs in zip(cases, columns, results, strict=True):
        for value, result in zip(inputs, outputs, strict=True):
            if not same(result, pairs[value]):
                wrong[template][value] = result
    assert not wrong


def test_aggregates_agree(engine):
    given = Relation.values(
        {"n": INTEGER, "d": DOUBLE, "k": INTEGER, "t": VARCHAR},
        [(1, 1.0, 5, "a"), (2, nan, 5, "b"), (4, 3.0, 5, "a"), (10, None, 5, None)],
    )
    expected = {
        "sum(n)": 17,
        "avg(n)": 4.25,
        "max(d)": 3.0,
        "count_if(n > 99)": 0,
        "count(DISTINCT t)": 2,
        "count(*) FILTER (WHERE n > 1)": 3,
        "max_by(t, n)": None,
        "quantile(n, 0.5)": 3.0,
        "var_samp(n)": 16.25,
        "skewness(n)": (144.375 / 4) / (48.75 / 4) ** 1.5,
        "skewness(k)": None,
        "kurtosis(k)": None,
        "corr(n, k)": None,
        "corr(n, 3 * n)": 1.0,
        "array_agg(t ORDER BY n DESC) FILTER (WHERE n > 1)": [None, "a", "b"],
    }
    totals = given.group_by(
        {}, {f"c{i}": sql(template, **given.columns) for i, template in enumerate(expected)}
    )
    [row] = rows_of(engine, totals)
    assert {
        template: got
        for (template, want), got in zip(expected.items(), row, strict=True)
        if not same(got, want)
    } == {}


@pytest.mark.parametrize(
    "template", ["CAST(x AS bigint)", "1 / (length(x) - 3)", "IF(x = '', 1, fail('no ' || x))"]
)
def test_both_engines_fail(engine, template):
    given = Relation.values({"x": VARCHAR}, [["1.5"]])
    with pytest.raises(DataError, match=r"1\.5|ivision by zero"):
        rows_of(engine, given.select({"y": sql(template, x=given["x"])}))


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("n = '1'", "does not mix integer with varchar"),
        ("'a' || n", "cannot concatenate"),
        ("n / 3.0", "division of decimals"),
        ("CAST(n * 1e0 AS varchar)", "to_text"),
        ("format('%.2f', n)", "to_text"),
        ("avg(n * 1.0)", "average of decimals"),
        ("approx_distinct(n)", "count"),
        ("replace('a', '', '-')", "empty"),
        ("regexp_like('a', to_text(n))", "must be a constant"),
        ("regexp_like('a', '(')", "not a valid regular expression"),
        ("regexp_replace('a', 'a', '$1')", "no such group"),
        ("row_number() OVER ()", "cannot be used here"),
        ("(SELECT 1)", "cannot be used here"),
        ("uper('a')", "Did you mean 'upper'"),
        ("lower(n)", r"does not take \(integer\)"),
        ("try(fail('x'))", "inside try"),
        ("1; DROP TABLE t", "one SQL expression"),
        ("CASE WHEN", "not valid Athena SQL"),
        ("(" * 2000 + "1" + ")" * 2000, "nested too deeply|not valid"),
    ],
    ids=lambda value: value[:30],
)
def test_what_would_differ_is_refused(template, message):
    with pytest.raises(SpecError, match=message):
        sql(template, n=Relation.values({"n": INTEGER}, [])["n"])


def test_text_stays_text(engine):
    texts = ["it's", "\\", "{0} {{ x }}", "a\0b", "--", "\0over\0"]
    given = Relation.values({'a"b': VARCHAR}, [["!"]])
    computed = given.select(
        {f"c{i}": sql("x || t", x=given['a"b'], t=literal(t)) for i, t in enumerate(texts)}
    )
    assert rows_of(engine, computed) == [tuple("!" + text for text in texts)]


def test_nesting_does_not_multiply_the_text(engine):
    given = Relation.values({"x": VARCHAR}, [["  ab "]])
    nested = sql("trim(upper(" * 12 + "x" + "))" * 12, x=given["x"])
    assert len(render(nested, engine.dialect)) < 20_000
    assert rows_of(engine, given.select({"y": nested})) == [("AB",)]


def test_a_lambda_hides_no_column(engine):
    names = ["x__1", "Y__1", "v__1", "item__", "i__", "i", "part", "x__1___"]
    given = Relation.values(dict.fromkeys(names, VARCHAR), [["ab"] * len(names)])
    long = "concat(c, '" + "-" * 300 + "')"
    templates = {
        "transform(ARRAY['x__1'], item -> item || c || 'x__1' || other)": ["x__1abx__1ab"],
        "ARRAY[reduce(ARRAY['1'], '', (so_far, item) -> item || c, so_far -> so_far)]": ["1ab"],
        "ARRAY[array_join(ARRAY['1', '2'], upper(c))]": ["1AB2"],
        f"ARRAY[to_text(strpos(substr({long}, length(c) - 1, 2), c))]": ["1"],
        "_grams(c, 1)": ["a", "b"],
    }
    values = {
        f"{name} {number}": sql(template, c=given[name], other=given["x__1___"])
        for name in names
        for number, template in enumerate(templates)
    }
    assert rows_of(engine, given.select(values)) == [tuple(templates.values()) * len(names)]


def test_a_separator_may_be_a_column(engine):
    given = Relation.values({"x": VARCHAR}, [["é-"], [""], [None]])
    templates = ["array_join(ARRAY['a', NULL, '', 'b'], x)", "array_join(slice(ARRAY['a'], 2, 1), x)"]
    joined = given.select({f"c{n}": sql(template, x=given["x"]) for n, template in enumerate(templates)})
    assert rows_of(engine, joined) == [("aé-é-b", ""), ("ab", ""), (None, None)]


def test_date_add_takes_more_than_an_integer(engine):
    given = Relation.values({"n": BIGINT}, [[3_456_000_001], [-3_456_000_001], [None]])
    start = T("2020-01-01")
    units = ("millisecond", "second")
    moved = given.select({u: sql("date_add(unit, n, x)", unit=u, n=given["n"], x=start) for u in units})
    expected = [
        tuple(start + timedelta(**{f"{unit}s": n}) for unit in units) for n in (3_456_000_001, -3_456_000_001)
    ]
    assert rows_of(engine, moved) == [*expected, (None, None)]
