import os
import re
import subprocess
import sys

import pyarrow
import pytest
from project_support import write_project

import sqlgen

FILES = {"config/shop/orders.yaml": "total: {type: int}", "raw/shop/orders.csv": "id,total\n1,5 €\n"}


@pytest.mark.parametrize(
    "name", ["orders.rule.json", "orders_rules.json", "orders.recipe.json.txt", "orders.rules.yaml.txt"]
)
def test_a_misnamed_file_is_not_passed_over(cli, tmp_path, name):
    write_project(tmp_path, FILES | {f"config/shop/{name}": "[]"})
    result = cli("run")
    assert (result.code, f"{name}: nothing reads" in result.err) == (2, True)


@pytest.mark.parametrize("name", ["orders.json", "orders.recipe"])
def test_a_recipe_under_a_plain_name_is_not_passed_over(cli, tmp_path, name):
    write_project(tmp_path, FILES | {f"config/shop/{name}": '[{"Action": {"Operation": "MASK_CUSTOM"}}]'})
    result = cli("run")
    assert (result.code, f"{name}: nothing reads" in result.err) == (2, True)


def test_a_view_without_a_file_is_told_where_sources_are_set(cli, tmp_path):
    write_project(tmp_path, FILES | {"config/shop/masked.recipe.json": "[]"})
    assert "views: {db.view: {source: ...}}" in cli("run").err


def test_other_files_may_lie_beside_the_views(cli, tmp_path):
    others = ["shop/orders.model.json", "shop/orders.match.json.bak", "shop/labels.csv", "stray.yaml"]
    write_project(tmp_path, FILES | {f"config/{name}": "" for name in others})
    result = cli("run")
    assert (result.code, result.err) == (
        0,
        "config/stray.yaml is not read: a view's files go in config/<db>\n",
    )


def test_an_option_that_would_do_nothing_or_is_missing_is_named(cli, tmp_path):
    write_project(tmp_path, FILES)
    assert "--out" in cli("run", "--format", "csv").err
    assert "--stage dev" in cli("profile", "shop.orders").err
    assert "--stage" not in cli("profile", "orders.csv").err


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("deploy --stage p", "prod"),
        ("run --view o", "orders"),
        ("plan --db s", "shop"),
        ("match inc", "incremental"),
    ],
)
def test_the_shell_completes_commands_stages_and_views(cli, tmp_path, monkeypatch, typed, offered):
    write_project(tmp_path, FILES)
    monkeypatch.setenv("_SQLGEN_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"sqlgen {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().out.split() == [offered]


def test_a_cell_that_the_locale_cannot_show_is_spelled_out(tmp_path):
    write_project(tmp_path, FILES)
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    shown = subprocess.check_output([sys.executable, "-m", "sqlgen", "run", "-v"], cwd=tmp_path, env=env)
    assert rb"such as '5 \u20ac'" in shown


@pytest.mark.parametrize(
    "call",
    [
        ["recipe", "run", "none.json", "shop.orders"],
        ["recipe", "preview", "none.json", "shop.orders"],
        ["match", "run", "shop.orders", "--key", "total"],
        ["match", "train", "shop.orders", "--key", "total"],
        ["profile", "shop.orders"],
        ["query", "FROM shop.orders"],
    ],
)
def test_work_on_a_view_never_replaces_the_file_that_it_reads(cli, tmp_path, call):
    source = "raw/shop/orders.json"
    write_project(tmp_path, {"config/shop/orders.yaml": "total: {type: int}", "none.json": "[]"})
    write_project(tmp_path, {source: '[{"total": 1}]'})
    assert cli("run").code == 0
    assert "would replace the input" in cli(*call, "--stage", "dev", "-o", source).err
    assert (tmp_path / source).read_text() == '[{"total": 1}]'


def test_run_writes_nothing_that_it_would_next_read_as_rows(cli, tmp_path):
    write_project(tmp_path, {"data/1.csv": "a\n1\n"})
    (tmp_path / "sqlgen.yaml").unlink()
    assert cli("init", "data").code == 0
    assert "inside the source" in cli("run", "--out", "data/clean", "--format", "csv").err
    assert cli("run", "--out", "data-clean").code == 0


def test_python_takes_one_name_in_place_of_a_list(tmp_path):
    table = pyarrow.table({"city": ["b", "a"], "n": [1, 2]})
    assert sqlgen.recipe.run([], table, order_by="city")["n"].to_pylist() == [2, 1]
    sqlgen.convert(table, tmp_path / "out", partition_by="city")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["city=a", "city=b"]


def test_a_fault_in_a_macro_has_its_line(cli, tmp_path):
    macro = "{% macro loud(field) %}\nupper({{ feld }})\n{% endmacro %}"
    spec = "total: {type: string, clean_actions: [loud]}"
    write_project(tmp_path, FILES | {"macros/loud.sql": macro, "config/shop/orders.yaml": spec})
    assert "'feld' is undefined (macros/loud.sql:2)" in cli("run").err


def test_a_cast_that_fails_in_a_macro_names_the_column_and_the_text(cli, tmp_path):
    macro = "{% macro twice(field) %}CAST({{ field }} AS double) * 2{% endmacro %}"
    spec = "id: {type: int, clean_actions: [twice]}\ntotal: {type: int, clean_actions: [twice]}"
    write_project(tmp_path, FILES | {"macros/twice.sql": macro, "config/shop/orders.yaml": spec})
    assert re.search(r"(?s)orders\.yaml:2: .* '5 €' .*TRY_CAST", cli("run").err)


def test_a_mistyped_place_is_not_taken_for_another(cli, tmp_path):
    write_project(tmp_path, FILES)
    with pytest.raises(sqlgen.SpecError, match="there is no folder"):
        sqlgen.run(folder=tmp_path / "typo")
    assert "names a folder" in cli("run", "-o", "orders.csv").err
    assert not (tmp_path / "orders.csv").exists()


def test_a_file_that_changed_under_its_view_is_named(cli, tmp_path):
    write_project(tmp_path, FILES)
    cli("run")
    write_project(tmp_path, {"raw/shop/orders.csv": "id,total\n1,5,new\n"})
    error = cli("query", "FROM shop.orders").err
    assert ("orders.csv:2: " in error, "`sqlgen run`" in error, len(error.splitlines())) == (True, True, 2), (
        error
    )


def test_a_reader_that_leaves_early_does_not_stop_the_run(tmp_path):
    write_project(tmp_path, FILES)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "sqlgen", "run"], cwd=tmp_path, stdout=writer, check=False)
    os.close(writer)
    assert (done.returncode, (tmp_path / "build/dev.duckdb").exists()) == (0, True)


def test_rows_and_messages_do_not_depend_on_the_hash_seed(tmp_path):
    files = {
        f"in/part-{number}.csv": f'n,x\n"{len(number)},234",a\n' for number in ("1", "01", "001", "0001")
    }
    spec = "total: {type: int, decimal: x, conversion_required: perhaps, clean_actions: [nope]}"
    write_project(tmp_path, FILES | files | {"config/shop/orders.yaml": spec})
    script = (
        "import logging, sqlgen; logging.basicConfig(level='INFO');"
        "print(sqlgen.convert('in')['n'].to_pylist()); sqlgen.run()"
    )
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True)
        assert done.stdout == b"['4,234', '3,234', '2,234', '1,234']\n"
        assert re.search(rb"(?s)marks in '1,234'.*'x'.*conversion_required.*'nope'", done.stderr)
