import pytest
from recipe_support import run_steps, step

GIVEN = {"price": ["1.5 kg", ""], "mixed": ["n/a", "2"], "serial": [32957, None], "empty": ["", None]}
TOTAL = {"targetColumnName": "y", "sourceColumnName": "price"}


@pytest.mark.parametrize(
    ("written", "warning"),
    [
        (
            step("MULTIPLY", sourceColumn1="price", value2=2, targetColumn="y"),
            "'price' (varchar) is a number",
        ),
        (step("YEAR", sourceColumn="serial", targetColumn="y"), "'serial' (integer) is a date"),
        (step("YEAR", sourceColumn="price", targetColumn="y"), "'price' (varchar) is a date"),
        (step("REMOVE_VALUES", [("LESS_THAN", "price", "2")], sourceColumn="price"), "is a number"),
        (
            step("GROUP_BY", sourceColumns=[], groupByAggFunctions=[TOTAL | {"functionName": "SUM"}]),
            "is a number",
        ),
        (step("GROUP_BY", sourceColumns=[], groupByAggFunctions=[TOTAL | {"functionName": "MAX"}]), None),
        (step("MULTIPLY", sourceColumn1="mixed", sourceColumn2="empty", targetColumn="y"), None),
        (step("CHANGE_DATA_TYPE", sourceColumn="serial", columnDataType="timestamp"), None),
    ],
)
def test_a_column_whose_cells_are_lost_is_named(duck, caplog, written, warning):
    run_steps(duck, [written], GIVEN)
    assert [warning in line and "step 1" in line for line in caplog.messages] == [True] * bool(warning)
