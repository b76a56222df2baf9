import pytest
from project_support import STAGES, built, write_project

import sqlgen


def test_each_of_many_views_gets_its_own_misfits(tmp_path):
    files = {"sqlgen.yaml": STAGES + "views:\n  b.again: a.v3\n", "config/b/again.yaml": "n: {type: boolean}"}
    for view in range(60):
        mark, price = [(".", "1.5"), (",", "1,5")][view % 2]
        files[f"config/a/v{view}.yaml"] = (
            f"typed: {{type: int}}\nprice: {{type: double, decimal: '{mark}'}}\nn: {{type: int}}"
        )
        files[f"raw/a/v{view}.parquet"] = {
            "n": ["7", *[f"bad {view}"] * view],
            "price": ["1,5,5", *[price] * view],
            "typed": [0.5, *[2.0] * view],
        }
    write_project(tmp_path, files)
    reports = {str(report.name): report for report in sqlgen.run(folder=tmp_path)}

    def misfits(name):
        return [(found.column.name, found.count, found.examples) for found in reports[name].misfits]

    for view in range(60):
        assert reports[f"a.v{view}"].rows == view + 1
        assert misfits(f"a.v{view}") == [
            ("typed", 1, ["0.5"]),
            ("price", 1, ["1,5,5"]),
            *[("n", view, [f"bad {view}"])] * (view > 0),
        ]
    assert misfits("b.again") == [("n", 1, ["7"])]
    assert built(tmp_path, "FROM a.v1").rows == [(None, None, 7), (2, 1.5, None)]


def test_a_failing_action_is_blamed_on_its_view_alone(tmp_path):
    files = {"macros/strict.sql": "{% macro whole(field) %}CAST({{ field }} AS integer){% endmacro %}"}
    for name, cell in {"first": "1", "second": "two", "third": "3"}.items():
        files[f"config/a/{name}.yaml"] = "n: {type: int, clean_actions: [whole]}"
        files[f"raw/a/{name}.parquet"] = {"n": [cell]}
    write_project(tmp_path, files)
    with pytest.raises(sqlgen.DataError, match="two") as failure:
        sqlgen.run(folder=tmp_path)
    [problem] = failure.value.problems
    assert problem.where.endswith("second.yaml:1")


def test_an_action_that_reads_another_column_reads_that_of_its_own_view(tmp_path):
    files = {}
    for name, spare in {"first": "1", "second": "none"}.items():
        files[f"config/a/{name}.yaml"] = "n: {type: int, clean_actions: [coalesce: cell]}"
        files[f"raw/a/{name}.parquet"] = {"n": [""], "cell": [spare]}
    write_project(tmp_path, files)
    first, second = sqlgen.run(folder=tmp_path)
    assert (first.misfits, second.misfits[0].examples) == ([], ["none"])
