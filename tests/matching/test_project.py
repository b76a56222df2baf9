import pytest
from matching_support import ADA, BOB, people
from sqlgen.matching.project import build_matched, load_match_config

from sqlgen import SpecError
from sqlgen.engines.duckdb import DuckDB
from sqlgen.sql.quoting import TableName


def test_all_faults_come_with_their_lines(tmp_path):
    path = tmp_path / "people.match.yaml"
    path.write_text("kye: id\nlabels: [gone.csv]\nprecision_recall: high\nkeep: duplicate\n")
    with pytest.raises(SpecError) as error:
        load_match_config(path)
    assert [(problem.where[-1], problem.message[:12]) for problem in error.value.problems] == [
        ("1", "unknown key "),
        ("2", "there is no "),
        ("3", "precision_re"),
        ("4", "cannot keep "),
        ("1", "`key` is mis"),
    ]


def test_a_rebuilt_table_keeps_its_ids_and_leaves_nothing_else(trained, tmp_path):
    (tmp_path / "people.match.yaml").write_text(f"model: {trained.model_file}\n")
    config = load_match_config(tmp_path / "people.match.yaml")
    found = []
    with DuckDB(tmp_path / "dev.duckdb") as engine:
        engine.query("CREATE SCHEMA crm")
        # The later records have the lower keys, so that numbering afresh would change every id.
        for least in ("r0000020", "r0000000"):
            engine.query(f"CREATE OR REPLACE VIEW crm.people AS FROM '{trained.file}' WHERE id >= '{least}'")
            build_matched(engine, config, TableName("crm", "people"), TableName("crm", "people_matched"))
            found.append(dict(engine.query("SELECT id, match_id FROM crm.people_matched").rows))
        tables = engine.query("SELECT table_name FROM information_schema.tables ORDER BY 1").rows
    before, after = found
    assert tables == [("people",), ("people_matched",)]
    assert len(after) == 600 and sum(after[key] != group for key, group in before.items()) <= 2


def test_the_id_of_a_deleted_record_never_goes_to_another(trained, tmp_path, duck):
    (tmp_path / "people.match.yaml").write_text(f"model: {trained.model_file}\n")
    config = load_match_config(tmp_path / "people.match.yaml")
    cy = ("cy", "Cyprian", "Vandersloot", "5 Mock Street", "1950-06-07", "cyprian@example.com")
    duck.query("CREATE SCHEMA crm")
    found = []
    for rows in ([("bob", *BOB)], [], [], [cy]):
        duck.connection.register("given", people(("ada", *ADA), *rows))
        duck.query("CREATE OR REPLACE TABLE crm.people AS FROM given")
        build_matched(duck, config, TableName("crm", "people"), TableName("crm", "people_matched"))
        found.append(dict(duck.query("SELECT id, match_id FROM crm.people_matched").rows))
    assert found == [{"ada": 1, "bob": 2}, {"ada": 1}, {"ada": 1}, {"ada": 1, "cy": 3}]
