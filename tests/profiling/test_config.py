import json
from dataclasses import replace
from datetime import date, datetime

import pytest
from profile_support import assert_figures, athena_statements, overriding, profile_of, relation_of

import sqlgen
from sqlgen.profiling.config import load_profile_config
from sqlgen.profiling.profiler import profile_relation
from sqlgen.profiling.statistics import STATISTICS
from sqlgen.sql.expression import sql

TABLE = {
    "id": [1, 2, 3, 4],
    "example": [2, 4, 6, 9],
    "example_2": [1.5, 0.5, 0, 3],
    "an example": list("abca"),
}


def including(*statistics, selectors=None):
    return {"Selectors": selectors, "Statistics": {"IncludedStatistics": list(statistics)}}


def correlating(**parameters):
    return {
        "DatasetStatisticsConfiguration": {
            "Overrides": [{"Statistic": "CORRELATION", "Parameters": parameters}]
        }
    }


def figures_by_column(profile):
    return {column.name: list(column.figures) for column in profile.columns}


def test_a_regex_matches_whole_names_and_a_name_any_case(caplog):
    profile = profile_of(TABLE, {"ProfileColumns": [{"Regex": "example.*"}, {"Name": "ID"}, {"Name": "idd"}]})
    assert [column.name for column in profile.columns] == ["id", "example", "example_2"]
    assert "ProfileColumns[2].Name: there is no column 'idd'" in caplog.text


def test_the_last_matching_configuration_wins():
    first = including("MIN", "MAX")
    first["Statistics"]["Overrides"] = [{"Statistic": "VALUE_DISTRIBUTION", "Parameters": {"binNumber": "2"}}]
    choices = [
        first,
        including("VALUE_DISTRIBUTION", "CORRELATION", selectors=[{"Regex": "example.*"}]),
        including("NONE", selectors=[{"Name": "example_2"}]),
    ]
    profile = profile_of(TABLE, {"ColumnStatisticsConfigurations": choices})
    assert figures_by_column(profile) == {
        "id": ["max", "min"],
        "example": ["valueDistribution"],
        "example_2": [],
        "an example": ["max", "min"],
    }
    assert len(profile.column("example").figures["valueDistribution"]) == 8


def test_each_statistic_alone_gives_what_it_gives_among_all(each_local_plan):
    values = [1, 2, 2, 3, 5, 8, 130, 0, None, 1, 1, 4, 4]
    together = profile_of({"a": values}).column("a").figures
    choices = [including(name, selectors=[{"Name": name}]) for name in STATISTICS]
    profile = profile_of(dict.fromkeys(STATISTICS, values), {"ColumnStatisticsConfigurations": choices})
    alone = [item for column in profile.columns for item in column.figures.items()]
    assert len(STATISTICS) == 25
    assert [key for key, _ in alone] == list(together)
    assert_figures(dict(alone), together)


def test_what_is_switched_off_is_not_computed(duck):
    rows = relation_of({"a": ("integer", [1, 2]), "b": ("integer", [3, 5])})
    rows = rows.with_columns({"trap": sql("IF(x > 0, fail('read'), x)", x=rows["a"])})
    config = {
        "DatasetStatisticsConfiguration": {"IncludedStatistics": ["NONE"]},
        "ColumnStatisticsConfigurations": [including("SUM"), including("NONE", selectors=[{"Name": "trap"}])],
    }
    profile = profile_relation(duck, rows, load_profile_config(config), is_columnar=True)
    assert [column.figures for column in profile.columns] == [{"sum": 3}, {"sum": 8}, {}]
    assert "duplicateRowsCount" not in profile.to_databrew()
    statements = " ".join(athena_statements(rows, load_profile_config(config)))
    assert [
        word for word in ("whole_sum", "upto", "_place", "bins", "corr", "fail") if word in statements
    ] == ["whole_sum"]


@pytest.mark.parametrize(
    ("config", "count"),
    [
        (None, 10),
        (correlating(columnNumber="3"), 3),
        (correlating(columnNumber="ALL"), 12),
        (correlating(columnSelectors=json.dumps([{"name": "c0"}, {"regex": "c[1-3]|text"}])), 4),
    ],
)
def test_correlated_columns(config, count):
    table = {"text": ["a", "b", "c"], **{f"c{index}": [1, 2, index + 3] for index in range(12)}}
    profile = profile_of(table, config)
    names = [f"c{index}" for index in range(count)]
    assert {c.name: list(c.correlations) for c in profile.columns if c.correlations} == dict.fromkeys(
        names, names
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "job.json",
            '{"Name": "j", "RoleArn": "r", "Configuration": {"ProfileColumns": [{"Name": "id"}]},'
            ' "JobSample": {"Mode": "CUSTOM_ROWS", "Size": 3}}',
        ),
        (
            "cdk.json",
            '{"profileConfiguration": {"profileColumns": [{"name": "id"}]}, "jobSample": {"size": 3}}',
        ),
        (
            "stack.yaml",
            "Parameters: {Rows: {Type: Number, Default: 3}}\n"
            "Resources:\n Job:\n  Type: AWS::DataBrew::Job\n  Properties:\n"
            "   Type: PROFILE\n   RoleArn: !Ref Role\n"
            "   JobSample: {Size: !Ref Rows}\n   ProfileConfiguration:\n    ProfileColumns:\n    - Name: id\n",
        ),
        (
            "scan.yaml",
            "data: {resource: r}\ndataProfileSpec:\n  samplingPercent: 0\n  rowFilter: id > 1\n"
            "  includeFields: {fieldNames: [id, example]}\n  exclude_fields: {field_names: [example]}\n",
        ),
    ],
)
def test_shapes_of_file(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    profile = profile_of(TABLE, tmp_path / name)
    assert (profile.rows, [column.name for column in profile.columns]) == (3, ["id"])


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"ProfileColums": []}, ["ProfileColums", "Did you mean 'ProfileColumns'"]),
        ([], ["expected an object with ProfileColumns"]),
        ({"ProfileColumns": [{"Name": None}]}, ["ProfileColumns[0]", "a Name or a Regex"]),
        ({"excludeFields": {"fieldNames": None}}, ["excludeFields", "fieldNames is missing"]),
        ({"rowFilter": "EXTRACT(WEEK FROM DATE '2024-01-01') = id"}, ["rowFilter", "ISOWEEK"]),
        ({"rowFilter": "DATE_TRUNC(DATE '2024-01-01', WEEK) IS NULL"}, ["rowFilter", "other rows"]),
        ({"rowFilter": "CURRENT_DATE() > 'Monday'"}, ["rowFilter", "'Monday' is not a date"]),
        ({"ProfileColumns": ["id"]}, ["ProfileColumns[0]", "Name, Regex"]),
        ({"ProfileColumns": [{"Regex": "("}]}, ["ProfileColumns[0].Regex", "not a valid regular expression"]),
        ({"ProfileColumns": [{"Regex": "zz"}]}, ["selects no column", "example_2"]),
        (
            {"ColumnStatisticsConfigurations": [including("AVERAGE")]},
            ["[0].Statistics.IncludedStatistics[0]", "MEAN", "ZEROS_COUNT"],
        ),
        (
            {"DatasetStatisticsConfiguration": {"IncludedStatistics": ["MEAN"]}},
            ["CORRELATION, DUPLICATE_ROWS_COUNT"],
        ),
        (
            overriding(VALUE_DISTRIBUTION={"binNumber": "0"}),
            ["Overrides[0].Parameters.binNumber", "from 1 to 10,000"],
        ),
        (
            overriding(MOST_COMMON_VALUES={"sampleSize": "1.5", "size": "1"}),
            ['or "ALL"', "unknown key 'size'"],
        ),
        (overriding(OUTLIER_DETECTION={"mildThreshold": "3"}), ["less than threshold, 3"]),
        (overriding(OUTLIER_DETECTION={"threshold": "nan"}), ["0 or more"]),
        (correlating(columnNumber="1"), ["2 or more"]),
        (correlating(columnSelectors="[{"), ["columnSelectors", "not valid JSON"]),
        ({"EntityDetectorConfiguration": {"EntityTypes": ["MAIL"]}}, ["EntityTypes[0]", "EMAIL"]),
        ({"EntityDetectorConfiguration": {}}, ["EntityTypes must list"]),
        ({"JobSample": {"Mode": "SOME"}, "samplingPercent": 101}, ["FULL_DATASET, CUSTOM_ROWS", "0 to 100"]),
        ({"excludeFields": {"fieldNames": ["idd"]}}, ["excludeFields.fieldNames[0]", "Did you mean 'id'"]),
        ({"rowFilter": "id > 1; DROP TABLE t"}, ["rowFilter", "not a condition"]),
        ({"rowFilter": "id IN (SELECT 1)"}, ["rowFilter"]),
        ({"rowFilter": "sum(id) > 1"}, ["one row at a time"]),
        ({"rowFilter": "idd > 1"}, ["rowFilter", "Did you mean 'id'"]),
        ({"postScanActions": {"bigqueryExport": {"resultsTable": "a b"}}}, ["resultsTable", "<db>.<table>"]),
    ],
)
def test_a_bad_configuration_names_the_path_and_what_is_allowed(tmp_path, config, words):
    (tmp_path / "bad.json").write_text(json.dumps(config))
    with pytest.raises(sqlgen.SpecError) as raised:
        profile_of(TABLE, tmp_path / "bad.json")
    assert [word for word in ["bad.json", *words] if word not in str(raised.value)] == []


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        ("id >= 2 AND id < 4", [2, 3]),
        ('`the name` = "it\'s" OR `the name` IS NULL', [1, 4]),
        ("id / 2 = 1.5", [3]),
        ("day BETWEEN '2024-01-02' AND '2024-01-03' AND id NOT IN (2)", [3]),
        ("day > DATE '2024-01-02' AND EXTRACT(YEAR FROM day) = 2024", [3, 4]),
        ("REGEXP_CONTAINS(`the name`, r'^\\w$') AND LOWER(`the name`) LIKE 'b%'", [2]),
        ("DATE(seen) = '2024-1-2' OR EXTRACT(DATE FROM seen) IN ('2024-01-03')", [2, 3]),
        ("seen BETWEEN '2024-01-02T14:00:00+02:00' AND '2024-01-03 12:00:00 UTC'", [2, 3]),
        ("day >= '2024-01-03' AND seen < TIMESTAMP('2024-01-04 12:00:00Z')", [3]),
        ("seen < TIMESTAMP_SUB(TIMESTAMP '2024-01-03 12:00:00', INTERVAL 24 HOUR)", [1]),
        ("id = 1 AND seen < DATETIME_ADD(CURRENT_DATETIME(), INTERVAL -1 DAY)", [1]),
        ("(place.zip = 1) IS NOT TRUE", [3, 4]),
        ("(place.zip = 1) IS FALSE", [3]),
        (r"REPLACE(`the name`, 'c', '_') LIKE '\\_'", [3]),
        ("SUBSTR(`the name`, 0, 1) = 'B'", [2]),
        ("CAST(id / 4 AS NUMERIC) = 0.75", [3]),
        ("place.zip != 1 AND STARTS_WITH(`the name`, 'c')", [3]),
    ],
)
def test_row_filters_in_bigquery_sql(condition, ids):
    table = {
        "id": [1, 2, 3, 4],
        "the name": ["it's", "B", "c", None],
        "day": [date(2024, 1, day) for day in (1, 2, 3, 4)],
        "seen": [datetime(2024, 1, day, 12) for day in (1, 2, 3, 4)],
        "place": [{"zip": 1}, {"zip": 1}, {"zip": 2}, None],
    }
    profile = profile_of(table, {"rowFilter": condition, "includeFields": {"fieldNames": ["id"]}})
    assert [entry["value"] for entry in profile.column("id").figures["minimumValues"]] == ids


@pytest.mark.parametrize(
    "config", [{"samplingPercent": 10}, {"JobSample": {"Mode": "CUSTOM_ROWS", "Size": 500}}]
)
def test_samples_are_repeatable_and_spread_over_the_rows(config):
    one, other = (profile_of({"id": range(5000)}, config) for _ in range(2))
    assert one.column("id").figures["sum"] == other.column("id").figures["sum"]
    assert one.rows == pytest.approx(500, abs=60 * ("samplingPercent" in config))
    assert one.column("id").figures["mean"] == pytest.approx(2500, abs=200)


def test_a_sample_of_a_table_depends_on_its_rows_and_not_on_their_order(engine):
    config = load_profile_config(
        {"JobSample": {"Size": 60}, "ColumnStatisticsConfigurations": [including("SUM")]}
    )
    values = [0] * 60 + [1] * 60
    sums = []
    for ordered in (values, values[::-1]):
        rows = replace(relation_of({"a": ("integer", ordered)}), order=())
        profile = profile_relation(engine, rows, config)
        assert profile.rows == 60
        sums.append(profile.column("a").figures["sum"])
    assert 20 < sums[0] == sums[1] < 40
