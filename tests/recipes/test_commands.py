import csv
import json
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import duckdb
import pyarrow
import pyarrow.parquet
import pytest
from recipe_support import step

from sqlgen import SpecError, recipe
from sqlgen.io.writer import write
from sqlgen.recipes.api import open_job

FIXTURES = Path(__file__).parents[2] / "fixtures/recipes"
CHESS, GAMES = FIXTURES / "chess.json", FIXTURES / "games.csv"
# Games 2, 6 and 11 have a weak player, 5 and 9 are draws, and game 8's unknown rating is not below 1800.
WINS = [
    ("white", "checkmate", 3),
    ("black", "other player resigned", 2),
    ("black", "ran out of time", 1),
    ("white", "other player resigned", 1),
]
JOIN = step(
    "JOIN",
    joinKeys=[{"key": "winner", "value": "side"}],
    joinType="INNER_JOIN",
    leftColumns=["id"],
    rightColumns=["points"],
    secondaryDatasetName="side points",
    secondInputLocation="s3://sample/points.csv",
)


def save(*steps, name="r.json"):
    Path(name).write_text(json.dumps([written.to_plain() for written in steps]))
    return name


@pytest.fixture
def text_table(engine):
    """Loads a CSV file as Athena's CSV reader shows it: all text, and empty cells as ''."""
    prefix = "memory." * (engine.dialect == "athena") + f"recipes_{uuid.uuid4().hex[:10]}"
    engine.query(f"CREATE SCHEMA {prefix}")
    made = []

    def load(path):
        header, *rows = csv.reader(Path(path).read_text("utf-8").splitlines())
        cells = (
            ", ".join("CAST('" + cell.replace("'", "''") + "' AS varchar)" for cell in row) for row in rows
        )
        made.append(f"{prefix}.{Path(path).stem}")
        engine.query(
            f"CREATE TABLE {made[-1]} AS SELECT * FROM (VALUES ({'), ('.join(cells)})) t({', '.join(header)})"
        )
        return made[-1]

    yield load
    for name in made:
        engine.query(f"DROP TABLE {name}")
    engine.query(f"DROP SCHEMA {prefix}")


def test_the_chess_recipe_runs(cli):
    ran = cli("recipe", "run", CHESS, GAMES)
    assert ran.out.splitlines() == [
        "winner,victory_status,winner_count",
        *(",".join(map(str, w)) for w in WINS),
    ]
    assert recipe.run(CHESS, GAMES, "wins.parquet") == 4
    assert duckdb.sql("FROM 'wins.parquet'").fetchall() == WINS


def test_the_chess_recipe_as_sql(cli, engine, text_table):
    arguments = ("recipe", "sql", CHESS, GAMES, "--dialect", engine.dialect, "--table", text_table(GAMES))
    assert sorted(engine.query(cli(*arguments).out).rows) == sorted(WINS)
    assert engine.query(cli(*arguments, "--order-by", "id").out).rows == WINS


def test_sql_reads_second_tables_and_gives_the_seeded_values_of_a_run(cli, engine, text_table):
    Path("points.csv").write_text("side,points\nwhite,1\ndraw,\n")
    path = save(JOIN, step("RANDOM", targetColumn="draw"))
    shared = (path, GAMES, "--with", "side points=points.csv", "--seed", "3", "--order-by", "id DESC")
    tables = ("--table", text_table(GAMES), "--with-table", f"side points={text_table('points.csv')}")
    rows = engine.query(cli("recipe", "sql", *shared, "--dialect", engine.dialect, *tables).out).rows
    expected = [("g12", 1), ("g09", None), ("g08", 1), ("g06", 1), ("g05", None), ("g04", 1), ("g01", 1)]
    assert [row[:2] for row in rows] == expected
    cli("recipe", "run", *shared, "-o", "out.parquet")
    assert duckdb.sql("FROM 'out.parquet'").fetchall() == rows


def test_duckdb_sql_without_a_table_reads_the_file():
    assert duckdb.connect().sql(recipe.sql(CHESS, GAMES, "duckdb")).fetchall() == WINS


def test_sql_over_a_typed_table(duck):
    duck.query(f"CREATE TABLE games AS FROM '{GAMES}'")
    assert duck.query(recipe.sql(CHESS, GAMES, "duckdb", table="games", typed=True)).rows == WINS


def test_the_api_takes_steps_and_frames():
    steps = [step("ADD", sourceColumn1="n", value2="1", targetColumn="m").to_plain()]
    assert recipe.run(steps, pyarrow.table({"n": [1, None]})).to_pydict() == {"n": [1, None], "m": [2, None]}


def test_seeded_values_do_not_depend_on_threads(tmp_path):
    path = tmp_path / "n.parquet"
    duckdb.sql(f"COPY (FROM range(20000)) TO '{path}' (ROW_GROUP_SIZE 2048)")
    results = []
    for threads, seed in ((1, 5), (8, 5), (8, 6)):
        with open_job([step("RANDOM", targetColumn="r").to_plain()], path, seed=seed) as job:
            job.engine.query(f"SET threads = {threads}")
            results.append(job.engine.query(job.select_sql()).rows)
    assert results[0] == results[1] != results[2]
    assert sum(share for _, share in results[0]) / 20000 == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_windows_keep_the_order_of_rows_on_many_threads(tmp_path, ending):
    path, size = tmp_path / f"n.{ending}", 300_000
    options = "(ROW_GROUP_SIZE 10000)" * (ending == "parquet")
    duckdb.sql(f"COPY (SELECT {size} - range AS n FROM range({size})) TO '{path}' {options}")
    steps = [
        step("PREV", sourceColumn="n", numRows=1, targetColumn="above"),
        step("REMOVE_MISSING", sourceColumn="above"),
        step("ROLLING_MAX", sourceColumn="n", numRowsBefore=0, numRowsAfter=2, targetColumn="top"),
    ]
    with open_job([written.to_plain() for written in steps], path) as job:
        job.engine.query("SET threads = 8")
        write(job.engine, job.select_sql(), tmp_path / "out.parquet")
    result = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pydict()
    assert result["n"] == result["top"] == list(range(size - 1, 0, -1))
    assert result["above"] == list(range(size, 1, -1))


def test_check_lists_each_problem_and_no_consequences(cli):
    path = save(
        step("RENAME", sourceColumn="winer", targetColumn="side"),
        step("UPPER_CASE", sourceColumn="side"),
        step("DROP_NULLS", sourceColumn="id"),
        step("ADD", sourceColumn1="white_rating", value2="many", targetColum="x"),
        step("REMOVE_VALUES", [("IS_ABOUT", "id", "1")]),
        step("GET_STEP_DATAFRAME", stepIndex="1"),
        step("SORT", expressions=[{"sourceColumn": "side"}]),
        step("DELETE", sourceColumn="openning", hiddenColumns="[]", startPosition="NaN"),
    )
    checked = cli("recipe", "check", path, GAMES)
    steps = [line.split()[3] for line in checked.err.splitlines() if line.startswith("error")]
    assert (checked.code, steps) == (2, ["1", "3", "4", "4", "4", "5", "6", "8"])
    for part in (
        "Did you mean 'winner'? The columns are: id,",
        "'REMOVE_MISSING'",
        "only in DataBrew's console",
    ):
        assert part in checked.err
    assert cli("recipe", "check", CHESS).code == cli("recipe", "check", CHESS, GAMES).code == 0


def test_a_bad_recipe_is_refused_before_its_input_is_opened(cli):
    ran = cli("recipe", "run", save(step("RENAME", sourceColumn="a")), "absent.csv", "-o", "out.csv")
    assert ran.code == 2
    assert "step 1 (RENAME): the parameter targetColumn is missing" in ran.err


def test_check_says_which_steps_cannot_be_deployed(cli, monkeypatch):
    path = save(
        step("UPPER_CASE", sourceColumn="id"),
        step("ENCRYPT", sourceColumns=["opening"], kmsKeyArn="sample"),
        step("FILL_WITH_LAST_VALID", sourceColumn="white_rating"),
    )
    problems = recipe.check(path, GAMES, "athena")
    assert [problem.where for problem in problems] == [
        "r.json, step 2 (ENCRYPT)",
        "r.json, step 3 (FILL_WITH_LAST_VALID)",
    ]
    assert "cannot be deployed" in problems[0].message
    assert "--order-by" in problems[1].hint
    assert (
        cli("recipe", "check", path, GAMES, "--dialect", "athena", "--order-by", "id").err.count("error:")
        == 1
    )


def test_a_missing_second_input_is_named(cli):
    ran = cli("recipe", "run", save(JOIN), GAMES, "--with", f"side pts={GAMES}")
    assert ran.code == 2
    assert "--with 'side points=PATH'" in ran.err
    assert "Did you mean 'side pts'" in ran.err


def test_the_output_replaces_no_input(cli):
    before = Path(save()).read_text()
    assert cli("recipe", "run", "r.json", GAMES, "-o", "r.json").code == 2
    assert Path("r.json").read_text() == before


def test_preview_counts_what_each_step_does(cli):
    report = json.loads(cli("recipe", "preview", CHESS, GAMES, "--step", "5").out)
    assert [effect["rows_removed"] for effect in report["steps"]] == [2, 1, 3, 2, 0]
    assert [effect["cells_changed"] for effect in report["steps"]] == [
        {},
        {},
        None,
        {},
        {"victory_status": 1},
    ]
    assert report["steps"][2]["columns_added"] == ["winner_count"]
    assert [row["victory_status"] for row in report["rows"]] == ["checkmate", "resign", "outoftime", "resign"]
    assert cli("recipe", "preview", CHESS, GAMES, "--step", "8").code == 2


def test_preview_tells_renaming_and_retyping_from_changing():
    steps = [
        step("RENAME", sourceColumn="a", targetColumn="b"),
        step("CHANGE_DATA_TYPE", sourceColumn="b", columnDataType="int"),
    ]
    given = pyarrow.table({"a": ["1", "02", "x", None]})
    renamed, cast = recipe.preview([written.to_plain() for written in steps], given).steps
    assert (renamed.columns_renamed, renamed.columns_added, renamed.columns_removed) == ({"a": "b"}, [], [])
    assert (cast.types_changed, cast.cells_changed) == ({"b": "integer"}, {"b": 2})


def test_preview_samples():
    def ids(sample):
        return recipe.preview([], GAMES, rows=3, sample=sample).rows["id"].to_pylist()

    assert (ids("first"), ids("last")) == (["g01", "g02", "g03"], ["g10", "g11", "g12"])
    assert ids("random") == sorted(set(ids("random"))) != ids("first")


def test_published_versions_stay_as_they_were(cli):
    shutil.copy(CHESS, "chess.json")
    assert cli("recipe", "publish", "chess.json", "-m", "Class A players").out == "1\n"
    assert cli("recipe", "publish", "chess.json").out == "1\n"
    steps = json.loads(CHESS.read_text())
    steps[0]["ConditionExpressions"][0]["Value"] = "2000"
    added = step("DELETE", sourceColumn="winner").to_plain()
    Path("chess.json").write_text(json.dumps([steps[0], *steps[2:], added]))
    changes = [
        "~ step 1 REMOVE_VALUES",
        "    where: 'black_rating' LESS_THAN '1800' -> 'black_rating' LESS_THAN '2000'",
        "- step 2 REMOVE_VALUES sourceColumn: 'white_rating', where: 'white_rating' LESS_THAN '1800'",
        "+ step 7 DELETE sourceColumn: 'winner'",
    ]
    assert cli("recipe", "diff", "chess.json").out.splitlines() == changes
    assert cli("recipe", "publish", "chess.json", "-m", "Experts").out == "2\n"
    assert cli("recipe", "diff", "chess.json", "1.0", "2").out.splitlines() == changes
    listed = [line.split("\t") for line in cli("recipe", "versions", "chess.json").out.splitlines()]
    assert [(line[0], line[3]) for line in listed] == [("1", "Class A players"), ("2", "Experts")]
    assert (
        cli("recipe", "run", "chess.json", GAMES, "--version", "1").out
        == cli("recipe", "run", CHESS, GAMES).out
    )
    assert "There are: 1, 2." in cli("recipe", "run", "chess.json", GAMES, "--version", "3").err

    first = Path("chess.versions/1.json")
    first.chmod(0o644)
    first.write_text(first.read_text().replace("1800", "1700"))
    with pytest.raises(SpecError, match="edited after it was published"):
        recipe.load("chess.json", version=1)


def test_actions_in_a_pipe(cli):
    local = cli("recipe", "actions").out.split()
    deployable = cli("recipe", "actions", "--dialect", "athena").out.split()
    assert (len(local), "GET_ACTION_RESULT" in local) == (217, False)
    assert len(deployable) >= 200
    assert "ENCRYPT" in set(local) - set(deployable)


def test_importing_the_api_loads_no_engine():
    probe = "import sys, sqlgen; sqlgen.recipe.run; print({'duckdb', 'sqlglot'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"


def test_a_table_of_a_stage_is_an_input(cli, engine, text_table, request):
    if engine.dialect == "athena":
        table = text_table(GAMES).removeprefix("memory.")
        stage = {"engine": "trino", "url": request.getfixturevalue("trino_url"), "catalog": "memory"}
    else:
        table, stage = "raw.games", {"engine": "duckdb", "database": "lake.duckdb"}
        with duckdb.connect("lake.duckdb") as lake:
            lake.execute(f"CREATE SCHEMA raw; CREATE TABLE raw.games AS FROM '{GAMES}'")
    Path("sqlgen.yaml").write_text(json.dumps({"stages": {"lake": stage}}))
    ran = cli("recipe", "run", CHESS, table, "--stage", "lake", "--order-by", "id")
    assert ran.out == cli("recipe", "run", CHESS, GAMES).out
    assert recipe.check(CHESS, table, "athena", stage="lake") == []
    assert recipe.preview(CHESS, table, step=2, stage="lake").rows.num_rows == 9
