import json
import math
import statistics
from datetime import date
from decimal import Decimal

import pytest
from profile_support import INF, NAN, overriding, relation_of
from recipe_support import table

from sqlgen.entities.detection import Finding
from sqlgen.errors import SpecError
from sqlgen.profiling.config import ProfileConfig, load_profile_config
from sqlgen.profiling.profiler import profile_relation
from sqlgen.profiling.recorder import Recorder
from sqlgen.profiling.validation import run_statements, validate
from sqlgen.rules.loader import load_ruleset

PEOPLE = {
    "age": [10, 20, 20, 90, None, 10],
    "cap": [10.5, 19.0, 0.1, 90.0, 1.0, None],
    "it's": ["Zoë", "ab'c", "", None, "900", "Zoë"],
    "born": [date(2000, 1, 1), date(2001, 6, 30), None, date(1999, 12, 31), None, date(2000, 1, 1)],
    "ok": [True, False, None, True, True, True],
}
AGES = [10, 20, 20, 90, 10]


def rule(expression, *values, **more):
    """The values stand for :a, :b, :c and so on."""
    names = {f":{letter}": str(value) for letter, value in zip("abcdef", values, strict=False)}
    return {"Name": expression, "CheckExpression": expression, "SubstitutionMap": names, **more}


def results(engine, rules, given=PEOPLE, schema=None):
    report = validate(engine, table(given, schema), load_ruleset(rules))
    return report.to_databrew()["rulesetResults"][0]["ruleResults"]


ROW_RULES = [
    (rule(":a == :b", "`age`", 20), 4),
    (rule(":a != :b", "`AGE`", 20), 3),
    (rule(":a < :b", "`age`", 20.5), 2),
    (rule(":a <= :b", "`age`", "`cap`"), 4),
    (rule(":a == :b", "`cap`", 0.1), 5),
    (rule(":a is between :b and :c", "`age`", 10, 20), 2),
    (rule(":a IS_NOT_BETWEEN :b AND :c", "`age`", 10, 20), 5),
    (rule(":a IN :b", "`age`", '["10", 90, "n/a"]'), 3),
    (rule(":a NOT IN :b", "`it's`", '["Zoë", "900"]'), 4),
    (rule(":a starts_with :b", "`it's`", "Z"), 4),
    (rule(":a NOT_ENDS_WITH :b", "`it's`", "ë"), 3),
    (rule(":a CONTAINS :b", "`it's`", "'"), 5),
    (rule(":a matches :b", "`it's`", r"\d|Z.."), 4),
    (rule("LENGTH(:a) == :b", "`it's`", 3), 3),
    (rule(":a < :b", "`it's`", 1800), 5),
    (rule(":a >= :b", "`born`", "2000-01-01"), 3),
    (rule(":a == :b", "`ok`", "TRUE"), 2),
    (rule(":a == :b OR :a == :c AND :d < :b", "`age`", 10, 20, "`cap`"), 3),
    (rule("(:a == :b OR :a == :c) AND :d < :b", "`age`", 10, 20, "`cap`"), 5),
]


def test_row_rules_count_failing_rows_and_nulls(engine):
    found = results(engine, [written for written, _ in ROW_RULES])
    assert [(r["name"], r["failedCount"]) for r in found] == [(w["Name"], n) for w, n in ROW_RULES]


EDGES = {
    "double": ("double", [1.0, NAN, INF, -0.0]),
    "real": ("real", [0.1, NAN, 2.5, None]),
    "big": ("bigint", [2**63 - 1, 2**53 + 1, 2**53, -(2**63)]),
    "unsigned": ("decimal(20,0)", [2**64 - 1, 2**64 - 2, 9, 10]),
    "fine": ("decimal(38,18)", [Decimal("0.1"), Decimal("0.100000000000000001"), Decimal("-0.2"), None]),
    "money": ("decimal(15,2)", [Decimal("1000000000000.01"), Decimal("0.01"), None, None]),
    "tenths": ("double", [0.1, 0.2, None, None]),
    "day": ("date", [date(2024, 1, 1), date(2024, 1, 31), None, None]),
}


def test_row_rules_lose_no_digit_and_take_nan_as_null(engine):
    satisfying = [
        (rule(":a != :b", "`double`", 1), 2),
        (rule(":a IS NOT BETWEEN :b AND :c", "`double`", 0, 5), 1),
        (rule(":a != :b", "`tenths`", "`double`"), 1),
        (rule(":a < :b", "`real`", "1e100"), 2),
        (rule(":a == :b", "`real`", "0.1"), 1),
        (rule(":a IN :b", "`big`", f"[{2**53}, 0.5, 1e30, 1e60]"), 1),
        (rule(":a < :b", "`big`", f"{2**53}.5"), 2),
        (rule(":a <= :b", "`big`", f"{2**53}.5"), 2),
        (rule(":a > :b", "`big`", "-1e60"), 4),
        (rule(":a != :b", "`big`", "0.5"), 4),
        (rule(":a == :b", "`unsigned`", 2**64 - 1), 1),
        (rule(":a < :b", "`unsigned`", 2**64 - 1), 3),
        (rule(":a == :b", "`fine`", "0.100000000000000001"), 1),
        (rule(":a >= :b", "`fine`", "0.1000000000000000001"), 1),
        (rule(":a > :b", "`fine`", "-0.2000000000000000001"), 3),
        (rule(":a NOT IN :b", "`day`", '["N/A", "2024-01-01"]'), 1),
        (rule(":a != :b", "`day`", "N/A"), 2),
    ]
    report = validate(engine, relation_of(EDGES), load_ruleset([written for written, _ in satisfying]))
    assert [(found.rule.wording, 4 - found.outcomes[0].failed_rows) for found in report.results()] == [
        (found.rule.wording, rows) for found, (_, rows) in zip(report.results(), satisfying, strict=True)
    ]


def test_an_infinity_counts_and_the_last_digits_of_a_sum_do_not(engine):
    passing = [
        rule("AGG(:a, MAX) > :b", "`double`", "1e300"),
        rule("AGG(:a, MIN) == :b", "`double`", 0),
        rule("AGG(:a, Z_SCORE_OUTLIERS_COUNT) == :b", "`double`", 1),
        rule("AGG(:a, SUM) == :b", "`tenths`", "0.3"),
        rule("AGG(:a, MEAN) <= :b", "`tenths`", "0.15"),
        rule("AGG(:a, SUM) == :b", "`money`", "1000000000000.02"),
    ]
    failing = [
        *(rule(f"AGG(:a, {name}) < :b", "`double`", 100) for name in ("MAX", "SUM", "MEAN", "VARIANCE")),
        rule("AGG(:a, STANDARD_DEVIATION) != :b", "`double`", 100),
        rule("AGG(:a, SUM) > :b", "`tenths`", "0.3"),
        rule("AGG(:a, SUM) == :b", "`tenths`", "0.300000000001"),
        rule("AGG(:a, SUM) == :b", "`money`", "1000000000000.01"),
    ]
    report = validate(engine, relation_of(EDGES), load_ruleset(passing + failing))
    assert [found.passed for found in report.results()] == [True] * len(passing) + [False] * len(failing)


def test_every_statistic(engine):
    central = [statistics.fmean((age - 30) ** power for age in AGES) for power in range(5)]
    expected = {
        "ROWS_COUNT": 6,
        "COLUMNS_COUNT": 2,
        "DUPLICATE_ROWS_COUNT": 1,
        "DUPLICATE_ROWS_PERCENTAGE": 100 / 6,
        ":d, MISSING_VALUES_COUNT": 2,
        ":d, MAX": 4,
        ":c, MISSING_VALUES_PERCENTAGE": 100 / 6,
        ":c, VALID_VALUES_COUNT": 5,
        ":c, DISTINCT_VALUES_PERCENTAGE": 50,
        ":c, DUPLICATE_VALUES_COUNT": 2,
        ":c, UNIQUE_VALUES_COUNT": 1,
        ":c, Z_SCORE_OUTLIERS_COUNT": 0,
        ":c, Z_SCORE_OUTLIERS_COUNT, :e": 3,
        ":c, Z_SCORE_OUTLIERS_PERCENTAGE, :f": 100 / 6,
        ":c, MIN": 10,
        ":c, MAX": 90,
        ":c, MEDIAN": 20,
        ":c, MEAN": 30,
        ":d, MODE": 3,
        ":c, SUM": 150,
        ":c, STANDARD_DEVIATION": statistics.stdev(AGES),
        ":c, VARIANCE": 1150,
        ":c, ENTROPY": -0.8 * math.log(0.4) - 0.2 * math.log(0.2),
        ":c, SKEWNESS": central[3] / central[2] ** 1.5,
        ":c, KURTOSIS": central[4] / central[2] ** 2 - 3,
        ":c, MEDIAN_ABSOLUTE_DEVIATION": 10,
        ":c, QUANTILE, :e": 20,
        ":c, QUANTILE, :f": 20,
    }
    rules = [
        rule(f"AGG({name}) IS BETWEEN :a AND :b", value + low, value + high, "`age`", "`it's`", 0.5, 0.75)
        for name, value in expected.items()
        for low, high in ((-1e-9, 1e-9), (1e-6, 1e6))
    ]
    found = results(engine, rules, {name: PEOPLE[name] for name in ("age", "it's")})
    assert [(r["name"], r["status"]) for r in found] == [
        (r["Name"], status) for r, status in zip(rules, ["SUCCEEDED", "FAILED"] * len(expected), strict=True)
    ]


@pytest.mark.parametrize(
    ("threshold", "status"),
    [
        ({"Value": 50}, "SUCCEEDED"),
        ({"Value": 50, "Type": "GREATER_THAN"}, "FAILED"),
        ({"Value": 3, "Type": "LESS_THAN_OR_EQUAL", "Unit": "COUNT"}, "SUCCEEDED"),
        ({"Value": 3, "Type": "LESS_THAN", "Unit": "COUNT"}, "FAILED"),
        (None, "FAILED"),
    ],
)
def test_a_threshold_counts_the_rows_that_satisfy(duck, threshold, status):
    assert results(duck, [rule(":a > :b", "`age`", 10, Threshold=threshold)])[0]["status"] == status


def test_selectors_dates_and_failure_lines(engine):
    rules = [
        rule("AGG(MISSING_VALUES_COUNT) < :a", 2, ColumnSelectors=[{"Regex": ".*"}], Name="gaps"),
        rule(">= :a", 1, ColumnSelectors=[{"Name": "cap"}, {"Regex": "a.."}], Name="positive"),
        rule("AGG(:a, MAX) == :b", "`born`", "2001-06-30"),
        rule("AGG(:a, SUM) > :b", "`it's`", 0, Name="sum"),
        rule("AGG(:a, MAX) < :b", "`cap`", 0, Name="cap"),
        rule("nonsense", Disabled=True),
    ]
    given = table(PEOPLE | {"tags": [["a"]] * 6})
    known = profile_relation(engine, given, ProfileConfig.only({}))
    known.column("cap").entity = Finding(["CREDIT_CARD"], 1)
    report = validate(engine, given, load_ruleset(rules), known=known)
    assert not report.passed
    assert report.failures == [
        "gaps (AGG(MISSING_VALUES_COUNT) < 2): it's: MISSING_VALUES_COUNT is 2; "
        "born: MISSING_VALUES_COUNT is 2",
        "positive (>= 1): age: 5 of 6 rows satisfy it and 1 do not, where at least 100% must; "
        "cap: 4 of 6 rows satisfy it and 2 do not, where at least 100% must",
        "sum (AGG(`it's`, SUM) > 0): SUM is not defined for these varchar values",
        "cap (AGG(`cap`, MAX) < 0): MAX is not shown for personal data",
    ]
    assert report.to_databrew()["rulesetResults"][0]["ruleResults"][1]["columnResults"] == [
        {"name": "age", "failedCount": 1, "status": "FAILED"},
        {"name": "cap", "failedCount": 2, "status": "FAILED"},
    ]


def test_no_rows(engine):
    rules = [
        rule(":a > :b", "`n`", 0),
        rule("AGG(:a, MISSING_VALUES_PERCENTAGE) == :b", "`n`", 0),
        rule("AGG(ROWS_COUNT) > :a", 0),
        rule("AGG(:a, MEAN) != :b", "`n`", 1),
    ]
    found = results(engine, rules, {"n": []}, {"n": "integer"})
    assert [r["status"] for r in found] == ["SUCCEEDED", "SUCCEEDED", "FAILED", "FAILED"]


@pytest.mark.parametrize("is_local", [True, False])
def test_more_rules_take_no_more_queries(duck, is_local):
    def statements(count):
        pairs = [(rule(":a > :b", "`age`", n), rule("AGG(:a, MEAN) > :b", "`age`", n)) for n in range(count)]
        rules = load_ruleset([written for pair in pairs for written in pair])
        recorder = Recorder(duck if is_local else None)
        run_statements(recorder, table(PEOPLE), rules, None)
        return recorder.statements

    assert len(statements(40)) == len(statements(1)) > 1


STATISTIC_RULES = [
    rule("AGG(:a, MEAN) == :b", "`age`", 30),
    rule("AGG(:a, DUPLICATE_VALUES_COUNT) == :b", "`age`", 2),
    rule("AGG(:a, Z_SCORE_OUTLIERS_COUNT) == :b", "`age`", 0),
    rule("AGG(DUPLICATE_ROWS_COUNT) == :a", 0),
]


def test_statistics_that_the_profile_has_are_not_measured_again(duck):
    rows, recorder = table(PEOPLE), Recorder(duck)
    assert validate(recorder, rows, load_ruleset(STATISTIC_RULES), known=profile_relation(duck, rows)).passed
    assert not recorder.statements


@pytest.mark.parametrize(
    "config",
    [
        {"includeFields": {"fieldNames": ["ok"]}},
        {
            "ColumnStatisticsConfigurations": [
                {"Statistics": {"IncludedStatistics": ["MISSING_VALUES_COUNT"]}}
            ]
        },
        overriding(OUTLIER_DETECTION={"threshold": "1"}),
    ],
)
def test_the_profiles_configuration_does_not_change_a_rules_statistic(duck, config):
    rows = table(PEOPLE)
    known = profile_relation(duck, rows, load_profile_config(config))
    assert validate(duck, rows, load_ruleset(STATISTIC_RULES), known=known).failures == []


def test_rules_that_do_not_fit_the_columns_are_all_named(duck):
    rules = [
        rule(":a > :b", "`agee`", 1),
        rule(":a > :b", "`age`", "old"),
        rule("AGG(:a, MAX) > :b", "`born`", 5),
        rule("> :a", 1, ColumnSelectors=[{"Regex": "ag"}]),
        rule(":a > :b", "`born`", "0001-01-01T00:00:00+05:00"),
        rule(":a != :b", "`born`", "31/01/2000"),
        rule(":a > :b", "`ok`", 0),
    ]
    with pytest.raises(SpecError) as caught:
        results(duck, rules)
    wanted = ["Did you mean 'age'", "'old' is not a number", "not a date", "matches 'ag'", "not a date"]
    wanted += ["not a date", "not true or false"]
    for number, (problem, text) in enumerate(zip(caught.value.problems, wanted, strict=True), 1):
        assert f"rule {number}" in problem.where
        assert text in str(problem)


@pytest.mark.parametrize("name", ["failed", "succeeded"])
def test_the_report_has_the_real_reports_keys_and_definitions(duck, shared, name):
    real = json.loads((shared / f"databrew/profile-examples/validation-report-{name}.json").read_text())
    [ruleset] = real["rulesetResults"]
    given = {"first_name": ["Ann"], "last_name": ["Lee"], "email_address": ["a@example.com"]}
    given |= {"birth_day": [1], "birth_month": [12]}
    rules = load_ruleset([result["definition"] for result in ruleset["ruleResults"]])
    report = validate(duck, table(given), rules)
    ours = report.to_databrew()
    assert report.passed
    assert list(ours) == list(real)
    assert list(ours["rulesetResults"][0]) == list(ruleset)
    for mine, theirs in zip(ours["rulesetResults"][0]["ruleResults"], ruleset["ruleResults"], strict=True):
        assert list(mine) == list(theirs)
        assert json.dumps(mine["definition"]) == json.dumps(theirs["definition"])
