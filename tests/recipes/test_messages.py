"""What a recipe's messages show of its inputs, and what they advise."""

import json

import pytest
from project_support import write_project
from recipe_support import step, table

from sqlgen.errors import DataError
from sqlgen.io.text_types import TextType
from sqlgen.recipes.input_types import typed_for
from sqlgen.recipes.model import Recipe
from sqlgen.sql.types import DATE, INTEGER

DELETE = step("DELETE", sourceColumns=["secret"])
FILES = {
    "not a number": ("id,secret\n1,10\n2,20\n3,4711x\n", "'secret' stays text: text of the form '9999x'"),
    "not a date": ("id,secret\n1,2020-01-02\n2,2020-01-03\n3,4711-02-30\n", "'9999-99-99' is not a date"),
    "date order": ("id,secret\n1,01/02/4711\n", "'99/99/9999' could be day first"),
    "decimal mark": ('id,secret\n1,"4,711"\n', "'9,999' could be read two ways"),
    "ragged row": ("id,secret\n1,a\n2,4711,Zoë\n", "v.csv:3: this row has 3 cells"),
    "totals": ("id,secret\na,4000\nb,711\nTotal,4711\n", "v.csv:4: left out the row of totals"),
    "doubtful totals": ("id,secret\na,1\nb,5\nTotal,4711\n", "v.csv:4: this row is labelled as totals"),
    "title": ("Account 4711 of May\n\nid,secret\n1,2\n", "skipped 2 lines"),
}


@pytest.mark.parametrize("name", FILES)
def test_no_cell_is_shown(cli, tmp_path, name):
    text, said = FILES[name]
    write_project(tmp_path, {"config/a/v.recipe.json": json.dumps([DELETE.to_plain()]), "raw/a/v.csv": text})
    assert "711" in cli("convert", "raw/a/v.csv").err.replace(str(tmp_path), "")
    for result in (cli("recipe", "run", "config/a/v.recipe.json", "raw/a/v.csv", "-v"), cli("run")):
        assert said in result.err
        assert "711" not in "".join(
            line for line in result.err.splitlines() if "secret" in line or said in line
        )


@pytest.mark.parametrize(
    ("cell", "recorded", "form"),
    [
        ("Zoë 47-11", TextType(INTEGER), "xxx 99-99"),
        ("4711-02-30", TextType(DATE, formats=("%Y-%m-%d",)), "9999-99-99"),
    ],
)
def test_a_later_cell_that_does_not_fit_is_told_by_its_form(engine, cell, recorded, form):
    rows = typed_for(Recipe([DELETE]), table({"secret": [cell]}), {"secret": recorded})
    with pytest.raises(DataError, match=f"'secret' was inferred as .* of the form {form} ") as raised:
        engine.query(rows.sql_for(engine))
    assert "11" not in raised.value.problems[0].message.partition("secret")[2].partition("(9")[0]


def test_the_advice_for_a_second_input_works(cli, tmp_path):
    keys = [{"key": "id", "value": "id"}]
    joining = step("JOIN", joinKeys=keys, joinType="INNER_JOIN", rightColumns=["n"], secondaryDatasetName="b")
    second = "Rates of May\n\nid,n\n1,5\n2,7\nExported by hand\n"
    write_project(tmp_path, {"r.json": json.dumps([joining.to_plain()]), "a.csv": "id\n2\n", "b.csv": second})
    refused = cli("recipe", "run", "r.json", "a.csv", "--with", "b=b.csv")
    assert (refused.code, refused.err.count("give that option to `sqlgen convert`")) == (1, 2)
    assert cli("convert", "b.csv", "--skip-footer", "1", "-o", "b.parquet").code == 0
    assert cli("recipe", "run", "r.json", "a.csv", "--with", "b=b.parquet").out.split() == ["id,n", "2,7"]
    assert "sqlgen convert" not in cli("recipe", "run", "r.json", "b.csv", "--with", "b=a.csv").err


def test_a_project_is_told_the_setting(cli, tmp_path):
    write_project(tmp_path, {"config/a/v.recipe.json": "[]", "raw/a/v.csv": "id,n\n1,5\n2,7\nThe end\n"})
    assert "the view's `skip_footer`" in cli("run").err
