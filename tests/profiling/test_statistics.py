import json
import sys

import numpy as np
import pandas
import pyarrow
import pytest
from profile_support import (
    AWKWARD,
    OTHER_TYPES,
    assert_figures,
    expected_figures,
    overriding,
    profile_of,
    profile_on,
)

import sqlgen
from sqlgen import DataError
from sqlgen.profiling.plans import counting
from sqlgen.profiling.profiler import profile_relation
from sqlgen.profiling.reports import render
from sqlgen.sql.expression import sql
from sqlgen.sql.relation import Relation
from sqlgen.sql.types import BIGINT

ARROW = {
    "bigint": pyarrow.int64(),
    "double": pyarrow.float64(),
    "varchar": pyarrow.string(),
    "boolean": pyarrow.bool_(),
}


def random_table(random, rows):
    table = {
        "few": ("bigint", random.integers(-3, 9, rows)),
        "spread": ("bigint", random.integers(-(10**6), 10**9, rows)),
        "negative": ("bigint", -random.zipf(1.6, rows) - 40),
        "normal": ("double", random.normal(5, 3, rows)),
        "skewed": ("double", random.lognormal(0, 3, rows)),
        "rounded": ("double", random.uniform(0, 2, rows).round(1)),
        "tight": ("double", random.normal(1e9, 1e-3, rows)),
        "giant": ("double", np.append(random.random(rows - 1), 1e15)),
        "words": ("varchar", np.array(["é" * n + "ab"[: n % 3] for n in random.geometric(0.2, rows) - 1])),
        "flag": ("boolean", random.random(rows) < 0.3),
    }
    missing = random.choice([0, 0.1, 0.6])
    return {
        name: (type_, [None if random.random() < missing else value for value in values.tolist()])
        for name, (type_, values) in table.items()
    }


def frame_of(table):
    return {name: pyarrow.array(values, ARROW[type_]) for name, (type_, values) in table.items()}


def check_random_table(seed, rows):
    random = np.random.default_rng(seed)
    table, bins, threshold = random_table(random, rows), int(random.integers(1, 30)), random.uniform(0.5, 3)
    config = overriding(
        VALUE_DISTRIBUTION={"binNumber": str(bins)},
        Z_SCORE_DISTRIBUTION={"binNumber": str(bins)},
        OUTLIER_DETECTION={"threshold": str(threshold)},
    )
    profile = profile_of(frame_of(table), config)
    for name, (type_, values) in table.items():
        assert_figures(
            profile.column(name).figures, expected_figures(values, type_, bins=bins, threshold=threshold)
        )
    frame = pyarrow.table(frame_of(table)).to_pandas()
    assert (profile.rows, profile.duplicate_rows) == (rows, frame.duplicated().sum())
    numbers = frame.select_dtypes("number")
    for name, found in (numbers - numbers.median()).corr().items():
        expected = found.dropna().to_dict() | {name: 1.0}
        assert profile.column(name).correlations == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("seed", "rows"), list(enumerate([3, 4, 11, 40, 101, 400])))
def test_statistics_equal_numpy_and_scipy(seed, rows, each_local_plan):
    check_random_table(seed, rows)


def test_columns_with_few_and_with_many_values_together():
    check_random_table(99, 6000)


def test_columns_that_are_measured_together_keep_their_own_statistics(monkeypatch):
    monkeypatch.setattr(counting, "ENOUGH_NUMBERS", 3000)
    random = np.random.default_rng(5)
    table = {
        f"{name}{copy}": column for copy in range(12) for name, column in random_table(random, 900).items()
    }
    config = overriding(VALUE_DISTRIBUTION={"binNumber": "7"}, Z_SCORE_DISTRIBUTION={"binNumber": "7"})
    config["ColumnStatisticsConfigurations"][0]["Selectors"] = [{"Regex": ".*3"}]
    only_sums = {"Selectors": [{"Regex": "few.*"}], "Statistics": {"IncludedStatistics": ["SUM"]}}
    config["ColumnStatisticsConfigurations"].append(only_sums)
    profile = profile_of(frame_of(table), config)
    for name, (type_, values) in table.items():
        if name[-1] in "39":
            expected = expected_figures(values, type_, bins=7 if name[-1] == "3" else 20)
            assert_figures(
                profile.column(name).figures, {"sum": expected["sum"]} if "few" in name else expected
            )


def check_awkward_table(engine):
    profile = profile_on(engine, AWKWARD)
    for name, (type_, values) in AWKWARD.items():
        assert_figures(profile.column(name).figures, expected_figures(values, type_))
    assert (profile.rows, profile.duplicate_rows) == (12, 0)
    finite = pandas.DataFrame({name: AWKWARD[name][1] for name in ("plain", 'Odd "name"')}).replace(
        [np.inf, -np.inf], np.nan
    )
    assert profile.column("plain").correlations['Odd "name"'] == pytest.approx(finite.corr().iloc[0, 1])
    assert profile.column("constant").correlations == {"constant": 1.0}
    assert profile.column("huge").whole_quartiles == [9 * 10**18 + step for step in (1, 5, 21)]
    for format_ in ("databrew", "dataplex"):
        json.loads(render(profile, format_), parse_constant=pytest.fail)
    assert "one_giant" in render(profile, "html") and "one_giant" in render(profile, "text")


def test_awkward_table(duck, each_local_plan):
    check_awkward_table(duck)


def test_trino_agrees_on_the_awkward_table(trino):
    check_awkward_table(trino)


def test_other_types(engine):
    profile = profile_on(engine, OTHER_TYPES)
    figures = {column.name: column.figures for column in profile.columns}
    assert (figures["day"]["min"], figures["day"]["max"]) == ("1900-01-01", "2024-02-29")
    assert figures["day"]["valueDistribution"][0]["bucket"] == ["1900-01-01", "1906-03-18"]
    assert figures["day"]["mostCommonValues"][0] == {"value": "2024-02-29", "count": 2}
    assert (figures["moment"]["min"], figures["moment"]["max"]) == (
        "1969-12-31 00:00:00",
        "2024-01-01 12:00:00.250",
    )
    assert (figures["price"]["sum"], figures["price"]["mode"]) == (0.4, 0.1)
    assert figures["long"]["mostCommonValues"] == [
        {"value": 10**25, "count": 2},
        {"value": 10**25 + 1, "count": 1},
    ]
    assert figures["long"]["mean"] == pytest.approx(1e25)
    assert (figures["single"]["min"], figures["single"]["mode"]) == (0.1, 0.1)
    assert figures["bytes"]["mostCommonValues"][0] == {"value": "/w==", "count": 2}
    assert [figures[name] for name in ("tags", "place", "scores")] == [
        {"missingValuesCount": n} for n in (1, 3, 1)
    ]
    assert profile.duplicate_rows == 0


@pytest.mark.parametrize("rows", [0, 1])
def test_no_rows_and_one_row(engine, rows):
    table = {
        name: (type_, values[:rows])
        for name, (type_, values) in AWKWARD.items()
        if name in ("plain", "one_giant", "text")
    }
    profile = profile_on(engine, table)
    assert (profile.rows, profile.duplicate_rows) == (rows, 0)
    for name, (type_, values) in table.items():
        assert_figures(profile.column(name).figures, expected_figures(values, type_))
    for format_ in ("databrew", "dataplex", "html", "text"):
        assert "one_giant" in render(profile, format_)


def test_duplicate_rows_count_the_repeats_whatever_they_hold(engine):
    table = {
        "a": ("double", [1.0, 1.0, 1.0, np.nan, np.nan, None, None, 2.0]),
        "b": ("varchar", ["x", "x", "x", "", "", None, None, "x"]),
        "c": ("array(integer)", [[1, None], [1, None], [1], None, None, [], [], [1]]),
    }
    assert profile_on(engine, table, {"ProfileColumns": [{"Name": "b"}]}).duplicate_rows == 3


def test_rows_that_agree_only_in_their_most_distinct_columns_are_not_duplicates():
    keys = [*range(50), 0, 1]
    assert profile_of({"a": keys, "b": keys, "c": keys, "last": [0] * 51 + [1]}).duplicate_rows == 1


def test_numbers_whose_squares_overflow(each_local_plan):
    shape = [1.0, -1.0, 0.0, 3.0]
    other = [1, 2, 7, 4]
    profile = profile_of(
        {
            "vast": [1e200 * x for x in shape],
            "tiny": [1e-200 * x for x in shape],
            "other": other,
            "ends": [-1.7e308, 1.7e308, 0, 1],
        }
    )
    for name, scale in (("vast", 1e200), ("tiny", 1e-200)):
        assert profile.column(name).figures["standardDeviation"] / scale == pytest.approx(
            np.std(shape, ddof=1)
        )
        assert profile.column(name).correlations["other"] == pytest.approx(np.corrcoef(shape, other)[0, 1])
    assert json.loads(render(profile, "databrew"))["columns"][0]["variance"] == "Infinity"
    assert render(profile, "html")


def test_mild_outliers_and_list_sizes(each_local_plan):
    values = [0] * 80 + list(range(1, 61)) + [110, 110, 200]
    z = abs((values - np.mean(values)) / np.std(values, ddof=1))
    config = overriding(
        OUTLIER_DETECTION={"threshold": "5", "mildThreshold": "2.5", "sampleSize": "ALL"},
        MOST_COMMON_VALUES={"sampleSize": "2"},
        MINIMUM_VALUES={"sampleSize": "ALL"},
        MAXIMUM_VALUES={"sampleSize": "1"},
    )
    figures = profile_of({"a": values}, config).column("a").figures
    assert (
        (figures["zScoreOutliersCount"], figures["zScoreMildOutliersCount"]) == ((z > 5).sum(), 2) == (1, 2)
    )
    assert [entry["value"] for entry in figures["zScoreOutliersSample"]] == [200, 110]
    assert figures["mostCommonValues"] == [{"value": 0, "count": 80}, {"value": 110, "count": 2}]
    assert [entry["value"] for entry in figures["minimumValues"]] == sorted(set(values))
    assert figures["maximumValues"] == [{"value": 200, "count": 1}]


def test_every_run_on_a_small_table_gives_the_same_digits():
    table = frame_of(random_table(np.random.default_rng(7), 200))
    first, *others = (profile_of(table).to_databrew()["columns"] for _ in range(12))
    assert others == [first] * 11


def test_a_column_that_fails_stops_every_connection(duck):
    rows = Relation.scan("range(60000) AS t(a)", {"a": BIGINT})
    columns = {
        f"c{index}": sql("IF(x = n, fail('bad cell'), x)", x=rows["a"], n=index - 3) for index in range(8)
    }
    with pytest.raises(DataError, match="bad cell"):
        profile_relation(duck, rows.select(columns), is_columnar=True)
    assert duck.query("SELECT count(*) FROM duckdb_tables()").rows == [(0,)]


def test_many_columns_of_long_text_fit_into_little_memory(duck, tmp_path):
    cells = ", ".join(f"repeat(md5(CAST(i + {n} AS VARCHAR)), 32) AS c{n}" for n in range(40))
    duck.query(f"COPY (SELECT {cells} FROM range(2500) AS rows(i)) TO '{tmp_path}/long.parquet'")
    config = {"EntityDetectorConfiguration": {"EntityTypes": ["EMAIL"]}}
    profile = sqlgen.profile(tmp_path / "long.parquet", config, memory_limit="250MB")
    assert {(c.figures["distinctValuesCount"], c.figures["max"]) for c in profile.columns} == {(2500, 1024)}


def test_a_thousand_columns():
    config = {
        "DatasetStatisticsConfiguration": {
            "Overrides": [{"Statistic": "CORRELATION", "Parameters": {"columnNumber": "50"}}]
        }
    }
    profile = profile_of({f"c{index}": [index, index + 2, None] for index in range(1000)}, config)
    assert [column.figures["median"] for column in profile.columns] == list(range(1, 1001))
    assert profile.column("c49").correlations == pytest.approx({f"c{index}": 1 for index in range(50)})


def test_the_largest_double_as_a_mark_for_no_data(engine):
    values = [-sys.float_info.max, -sys.float_info.max, -sys.float_info.max, 1.0]
    profile = profile_on(engine, {"one": ("double", values), "both": ("double", [*values[1:], 1e308])})
    assert profile.column("one").figures["mean"] == pytest.approx(-sys.float_info.max * 0.75)
    assert json.dumps([profile.to_databrew(), profile.to_dataplex()], allow_nan=False)


def test_huge_integers_correlate_and_maps_have_no_order(engine):
    steps = [1, 1, 4, 3]
    maps = [{"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": None}, None]
    table = {"huge": ("bigint", [10**18 + step for step in steps]), "small": ("integer", [2, 2, 5, 9])}
    profile = profile_on(engine, table | {"map": ("map(varchar, integer)", maps)})
    expected = np.corrcoef(steps, [2, 2, 5, 9])[0, 1]
    assert profile.column("small").correlations["huge"] == pytest.approx(expected)
    assert profile.duplicate_rows == 1
