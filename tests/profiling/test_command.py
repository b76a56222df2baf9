import json
import re
from pathlib import Path
from uuid import uuid4

import pytest
from profile_support import athena_statements, relation_of

import sqlgen
from sqlgen.engines.duckdb import DuckDB
from sqlgen.profiling import job
from sqlgen.profiling.api import write_reports
from sqlgen.profiling.config import load_profile_config
from sqlgen.profiling.profiler import profile_relation
from sqlgen.rules.loader import load_ruleset
from sqlgen.sql.athena_rules import check_statement
from sqlgen.sql.quoting import TableName
from sqlgen.sql.relation import Relation
from sqlgen.sql.types import BIGINT, DOUBLE, VARCHAR

ORDERS = "id,total,status,day\n1,9.5,new,2024-01-01\n2,,paid,2024-01-02\n3,20.5,paid,2024-03-01\n"
EXPORT = {
    "postScanActions": {"bigqueryExport": {"resultsTable": "projects/p/datasets/quality/tables/results"}}
}


SPELLED = {
    "price": ["1.50", " 2.00", "", "3.5"],
    "day": ["31/01/2024", "01/02/2024", "02/02/2024", "3/2/2024"],
    "paid": ["TRUE", "FALSE", "TRUE", "true"],
}
SPELLING_RULES = [
    {
        "CheckExpression": check,
        "SubstitutionMap": {f":{name}": f"`{name}`" for name in SPELLED}
        | {":cents": r"\d+\.\d\d", ":ten": "10", ":t": "T", ":february": "2024-02-01"},
    }
    for check in (
        ":price MATCHES :cents",
        "LENGTH(:day) == :ten",
        ":paid STARTS_WITH :t AND :day >= :february",
    )
]


def failed_counts(outcome):
    return [rule["failedCount"] for rule in json.loads(outcome.out)["rulesetResults"][0]["ruleResults"]]


def ruleset(least):
    rule = {
        "Name": "big enough",
        "CheckExpression": ":c >= :v",
        "SubstitutionMap": {":c": "`id`", ":v": str(least)},
    }
    return {"Name": "orders", "Rules": [rule]}


def saved(name, document):
    Path(name).write_text(json.dumps(document))
    return name


def loaded(name):
    return json.loads(Path(name).read_text())


@pytest.fixture(autouse=True)
def orders(cli):
    Path("orders.csv").write_text(ORDERS)


def test_a_pipe_gets_databrews_json_with_the_files_dates(cli):
    columns = json.loads(cli("profile", "orders.csv").out)["columns"]
    assert [(c["name"], c["type"], c["missingValuesCount"]) for c in columns[1:]] == [
        ("total", "double", 1),
        ("status", "string", 0),
        ("day", "date", 0),
    ]


def test_one_run_writes_every_form(cli):
    outputs = [part for name in ("a.json", "a.dataplex.json", "a.html", "a.txt") for part in ("-o", name)]
    assert cli("profile", "orders.csv", *outputs).code == 0
    assert (loaded("a.json")["sampleSize"], loaded("a.dataplex.json")["rowCount"]) == (3, "3")
    assert "2024-03-01" in Path("a.html").read_text()
    assert re.search(r"total +double +33.3% +2 +█ +█ +9.5 to 20.50", Path("a.txt").read_text())


def test_the_summary_defuses_terminal_escapes(cli):
    Path("odd.csv").write_text("a\x1b[2J,b\n\x1b]0;x\x07,1\n\x1b]0;x\x07,2\n")
    outcome = cli("profile", "odd.csv", "--format", "text")
    assert r"\x1b[2J" in outcome.out and "\x1b" not in outcome.out


@pytest.mark.parametrize(("least", "code", "status"), [(1, 0, "SUCCEEDED"), (2, 1, "FAILED")])
def test_rules_gate_and_the_reports_are_written_either_way(cli, least, code, status):
    outcome = cli("profile", "orders.csv", "--rules", saved("rules.json", ruleset(least)), "-o", "out/p.json")
    report = loaded("out/p_dq-validation-report.json")
    assert (outcome.code, report["rulesetResults"][0]["status"]) == (code, status)
    assert report["jobRunId"] == loaded("out/p.json")["jobRunId"]
    assert ("big enough" in outcome.err) == bool(code)


def test_rules_see_the_rows_of_the_profile(cli):
    config, rules = saved("config.json", {"rowFilter": "id > 1"}), saved("rules.json", ruleset(2))
    outcome = cli("profile", "orders.csv", "--config", config, "--rules", rules, "--format", "validation")
    assert (outcome.code, json.loads(outcome.out)["sampleSize"]) == (0, 2)


def test_rules_on_text_see_numbers_and_dates_as_the_file_has_them(cli):
    Path("sales.csv").write_text(
        "".join(f"{','.join(row)}\n" for row in [SPELLED, *zip(*SPELLED.values(), strict=True)])
    )
    rules = saved("rules.json", SPELLING_RULES)
    assert failed_counts(cli("profile", "sales.csv", "--rules", rules, "--format", "validation")) == [2, 1, 3]


def test_rules_on_text_see_the_sample_of_the_profile(cli):
    Path("prices.csv").write_text("price\n" + "".join(f"{row % 2 * 9 + 1}.50\n" for row in range(200)))
    short = {"CheckExpression": "LENGTH(:c) == :v", "SubstitutionMap": {":c": "`price`", ":v": "4"}}
    profile = sqlgen.profile("prices.csv", {"JobSample": {"Size": 50}}, rules=short)
    counts = {entry["value"]: entry["count"] for entry in profile.column("price").figures["minimumValues"]}
    assert next(profile.validation.results()).outcomes[0].failed_rows == counts[10.5]


@pytest.mark.parametrize("word", ["N/A", "#DIV/0!", "3 kg"])
def test_one_word_among_numbers_does_not_make_a_rule_about_their_lengths(word):
    Path("stock.csv").write_text(f"units,zip\n-5,01234\n7,02134\n12,10001\n{word},94105\n")
    names = {":units": "`units`", ":zip": "`zip`", ":zero": "0", ":five": "5"}
    checks = (
        "AGG(:units, MIN) >= :zero",
        "AGG(:units, MISSING_VALUES_COUNT) == :zero",
        "AGG(:zip, MIN) == :five",
    )
    rules = {"Rules": [{"CheckExpression": check, "SubstitutionMap": names} for check in checks]}
    assert sqlgen.profile("stock.csv", rules=rules).validation.failures == [
        "rule 1 (AGG(`units`, MIN) >= 0): MIN is not defined, as the column has words among its numbers"
    ]


def test_compare_with_the_file_that_it_then_replaces(cli):
    cli("profile", "orders.csv", "-o", "p.json")
    Path("orders.csv").write_text(ORDERS + "4,1,,2024-03-02\n")
    outcome = cli("profile", "orders.csv", "--compare", "p.json", "-o", "p.json")
    assert "rows 3 → 4" in outcome.err and "status: missing 0% → 25%" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-o", "report.pdf"], "--format"),
        (["--format", "pdf"], "databrew, dataplex, html"),
        (["--format", "html", "-o", "orders.csv"], "orders.csv"),
        (["--format", "validation"], "--rules"),
        (["--dialect", "athena"], "--sql"),
        (["--sql", "--dialect", "mysql"], "athena, duckdb"),
        (["--config", "absent.json"], "absent.json"),
    ],
)
def test_wrong_calls(cli, arguments, words):
    outcome = cli("profile", "orders.csv", *arguments)
    assert (outcome.code, words in outcome.err) == (2, True)
    assert Path("orders.csv").read_text() == ORDERS


def test_data_that_needs_more_memory_gets_it_unless_a_limit_is_given(cli, monkeypatch):
    monkeypatch.setattr(job, "_LEAST_MB", 1)
    monkeypatch.setattr(job, "_MB_PER_THREAD", -4)
    assert json.loads(cli("profile", "orders.csv").out)["sampleSize"] == 3
    assert "Out of Memory" in cli("profile", "orders.csv", "--memory-limit", "1MB").err


def test_duckdbs_statements_run_by_themselves(cli, duck):
    Path("many.csv").write_text("a,b\n" + "".join(f"{n},{n % 3}\n" for n in range(2500)))
    statements = cli("profile", "many.csv", "--sql").out.split(";\n\n")
    cells = [cell for statement in statements for row in duck.query(statement).rows for cell in row]
    assert sum(range(2500)) in cells


def test_athenas_statements_are_few_and_fit():
    config = load_profile_config({"EntityDetectorConfiguration": {"EntityTypes": ["USA_ALL"]}})
    for width, most in ((60, 3), (1000, 17)):
        schema = {f"column_{index}": (BIGINT, DOUBLE, VARCHAR)[index % 3] for index in range(width)}
        statements = list(
            map(check_statement, athena_statements(Relation.table(TableName("d", "t"), schema), config))
        )
        assert len(statements) <= most
        assert all(statement.count('"d"."t"') == 1 for statement in statements)
        assert (
            max(sum(f'"{name}"' in statement for statement in statements) for name in list(schema)[::7]) == 3
        )


def test_export_to_a_duckdb_stage(cli):
    Path("sqlgen.yaml").write_text("stages:\n  dev:\n    engine: duckdb\n    database: dev.duckdb\n")
    with DuckDB(Path("dev.duckdb")) as duck:
        duck.query("CREATE SCHEMA shop; CREATE TABLE shop.orders AS FROM 'orders.csv'")

    def export(source, config, *more):
        outcome = cli(
            "profile", source, "--config", saved("spec.json", config), "--format", "dataplex", *more
        )
        return outcome.code, json.loads(outcome.out)["postScanActionsResult"]["bigqueryExportResult"]["state"]

    assert export("orders.csv", EXPORT) == (0, "SKIPPED")
    assert export("orders.csv", EXPORT, "--stage", "dev") == (0, "SUCCEEDED")
    assert export("shop.orders", EXPORT, "--stage", "dev") == (0, "SUCCEEDED")
    taken = {"postScanActions": {"bigqueryExport": {"resultsTable": "shop.orders"}}}
    assert export("shop.orders", taken, "--stage", "dev") == (1, "FAILED")
    assert json.loads(cli("profile", "shop.orders", "--stage", "dev").out)["sampleSize"] == 3
    with DuckDB(Path("dev.duckdb")) as duck:
        found = duck.query(
            "SELECT data_source, max_value, top_n[1].count FROM quality.results WHERE column_name = 'total'"
        )
    assert found.rows == [("orders.csv", 20.5, 1), ("shop.orders", 20.5, 1)]


def test_a_remote_table_is_profiled_and_exported_where_it_is(cli, trino, trino_url):
    db = f"profile_{uuid4().hex[:10]}"
    Path("sqlgen.yaml").write_text(
        f"stages:\n  prod:\n    engine: trino\n    url: {trino_url}\n    catalog: awsdatacatalog\n"
    )
    config = saved("spec.json", {"postScanActions": {"bigqueryExport": {"resultsTable": f"{db}.results"}}})
    trino.query(f"CREATE SCHEMA {db}")
    try:
        rows = ", ".join(f"""('{line.replace(",", "', '")}')""" for line in ORDERS.splitlines()[1:])
        trino.query(f"CREATE TABLE {db}.orders AS SELECT * FROM (VALUES {rows}) AS t(id, total, status, day)")
        remote = cli("profile", f"{db}.orders", "--stage", "prod", "--config", config, "--format", "dataplex")
        local = cli("profile", "orders.csv", "--format", "dataplex")
        assert remote.code == 0, remote.err
        remote_fields, local_fields = (
            json.loads(outcome.out, parse_float=lambda text: round(float(text), 9))["profile"]
            for outcome in (remote, local)
        )
        assert remote_fields == local_fields
        found = trino.query(
            f"SELECT percent_null, top_n[1].value FROM {db}.results WHERE column_name = 'status'"
        )
        assert found.rows == [(0, "paid")]
        printed = cli("profile", "orders.csv", "--sql", "--dialect", "athena", "--table", f"{db}.orders").out
        assert trino.query(printed.removesuffix(";\n").split(";\n\n")[-1]).rows[0][:2] == (3, 0)
        sales = relation_of({name: ("varchar", cells) for name, cells in SPELLED.items()})
        trino.query(f"CREATE TABLE {db}.sales AS {sales.sql('athena', ordered=False)}")
        checking = ("--rules", saved("rules.json", SPELLING_RULES), "--format", "validation")
        assert failed_counts(cli("profile", f"{db}.sales", "--stage", "prod", *checking)) == [2, 1, 3]
    finally:
        trino.query(f"DROP SCHEMA {db} CASCADE")


def test_reports_of_a_view(duck, tmp_path):
    rows, config = relation_of({"id": ("integer", [1, 2])}), load_profile_config(EXPORT)
    profile = write_reports(
        duck, rows, config, tmp_path / "reports", "orders", rules=load_ruleset(ruleset(2))
    )
    assert not profile.passed and profile.export.state == "SUCCEEDED"
    assert sorted(path.name for path in (tmp_path / "reports").iterdir()) == [
        f"orders.{ending}" for ending in ("dataplex.json", "profile.html", "profile.json", "validation.json")
    ]
    assert profile_relation(duck, rows).column("id").figures["sum"] == 3
    assert duck.query("SELECT table_name FROM duckdb_tables()").rows == [("results",)]
