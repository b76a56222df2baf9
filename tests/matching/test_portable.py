"""A model away from Splink: as SQL, in a remote engine, and from a user's own settings."""

import json
import re
from dataclasses import replace

import pyarrow.parquet
import pytest
from matching_support import data, f1, ids, split
from splink import DuckDBAPI, Linker
from sqlgen.matching.options import MatchOptions
from sqlgen.matching.project import MatchConfig, build_matched
from sqlgen.matching.remote import Remote
from sqlgen.matching.session import Session

from sqlgen import SpecError, matching
from sqlgen.engines.trino import Trino
from sqlgen.io.options import GUESS
from sqlgen.sql.quoting import TableName


def splink_scores(records, model):
    with Session(MatchOptions(), model, GUESS) as session:
        matcher = session.matcher(session.open(records))
        keys = matcher.job.records
        rows = session.space.rows(
            f"""SELECT a.record_key, b.record_key, probability FROM {matcher.scores}
            JOIN {keys} a ON a.id = l JOIN {keys} b ON b.id = r
            UNION ALL SELECT a.record_key, b.record_key, 1 FROM {keys} a
            JOIN {keys} b ON b.original = a.id AND a.id <> b.id"""
        )
    return {(a, b): p for a, b, p in rows}


@pytest.fixture(scope="module")
def songs():
    records, _ = split(data.songs(data.duplicated(0.8, 5), 210), 210)
    rows = [row | {"artist": row["artist"] and f"Ñ{row['artist']} 東京"} for row in records.to_pylist()]
    records = pyarrow.Table.from_pylist(rows, records.schema).drop_columns(
        ["number", "year", "album", "language"]
    )
    model = matching.train(records, key="id", source_column="source")
    return records, replace(
        model, margins={"offset": 0.3, "lead": 0.5, "lead_on_one_side": 0.2, "is_best": 1}
    )


def test_sql_gives_the_scores_of_splink(engine, store, songs):
    records, model = songs
    select = matching.sql(model, str(store(engine, records)), dialect=engine.dialect)
    found = {(a, b): p for a, b, p in engine.query(select).rows}
    assert len(found) > 300
    assert found == pytest.approx(splink_scores(records, model), abs=1e-6)


def test_affixes_and_swapped_words_are_the_same_in_sql(engine, store):
    records, _ = split(data.products(data.duplicated(0.4), 60), 60)
    titles = [f"{title} {('Ltd', 'GmbH', '')[n % 3]}" for n, title in enumerate(records["title"].to_pylist())]
    records = pyarrow.table({"id": records["id"], "title": titles})
    model = matching.train(records, key="id")
    select = matching.sql(model, str(store(engine, records)), dialect=engine.dialect)
    found = {(a, b): p for a, b, p in engine.query(select).rows}
    assert found == pytest.approx(splink_scores(records, model), abs=1e-6)


def test_a_remote_table_is_matched_as_a_local_one(trino_url, trino, store, trained):
    records = trained.records[:220]
    source, target = store(trino, records), TableName(store.database, "matched")
    with Trino(trino_url, catalog="awsdatacatalog", scratch_database=store.database) as engine:
        build_matched(engine, MatchConfig(trained.file, MatchOptions(), trained.model_file), source, target)
        with pytest.raises(SpecError, match="never replaced"):
            Remote(engine).store(target, "SELECT 'a' AS id, 1 AS match_id")
    found = dict(trino.query(f"SELECT id, match_id FROM {target.sql}").rows)
    assert found == ids(matching.run(records, model=trained.model))
    assert sorted(trino.query(f"SHOW TABLES FROM {store.database}").rows) == [("matched",), ("records",)]


def test_a_large_remote_table_trains_on_a_sample(trino_url, trino, store, trained, monkeypatch, caplog):
    monkeypatch.setattr("sqlgen.matching.remote.SAMPLE_ROWS", 300)
    caplog.set_level("INFO", "sqlgen")
    source = store(trino, trained.records)
    with (
        Trino(trino_url, catalog="awsdatacatalog", scratch_database=store.database) as engine,
        Session(MatchOptions(key="id", ignore=["postcode"]), None, stage=engine) as session,
    ):
        model = session.train(str(source))
    assert 100 < int(re.search("Training on ([0-9]+)", caplog.text)[1]) < 400
    assert "postcode" not in model.types
    assert f1(matching.run(trained.records, model=model), trained.truth) > 0.95
    assert trino.query(f"SHOW TABLES FROM {store.database}").rows == [("records",)]


def comparison(column, **probabilities):
    given = [{f"{name}_probability": values[n] for name, values in probabilities.items()} for n in range(3)]
    levels = [
        {"sql_condition": f"{column}_l IS NULL OR {column}_r IS NULL", "is_null_level": True},
        {"sql_condition": f'"{column}_l" = "{column}_r"', "tf_adjustment_column": column, **given[0]},
        {"sql_condition": f"levenshtein({column}_l, {column}_r) <= 2", **given[1]},
        {"sql_condition": "ELSE", **given[2]},
    ]
    return {"output_column_name": column, "comparison_levels": levels}


def own_settings(**probabilities):
    return {
        "link_type": "dedupe_only",
        "unique_id_column_name": "id",
        "probability_two_random_records_match": 0.002,
        "blocking_rules_to_generate_predictions": [
            "l.born = r.born",
            {"blocking_rule": "l.surname = r.surname"},
        ],
        "comparisons": [comparison(name, **probabilities) for name in ("first_name", "born", "email")],
    }


def test_own_settings_score_as_in_splink_itself(duck, store, trained):
    settings = own_settings(m=(0.8, 0.15, 0.05), u=(0.01, 0.02, 0.97))
    database = DuckDBAPI()
    linker = Linker(database.register(trained.records), json.loads(json.dumps(settings)), log_level=None)
    expected = {
        (p["id_l"], p["id_r"]): p["match_probability"] for p in linker.inference.predict().as_record_list()
    }

    model = matching.train(trained.records, settings=settings)
    assert splink_scores(trained.records, model) == pytest.approx(expected, abs=1e-9)
    select = matching.sql(model, str(store(duck, trained.records)), dialect="duckdb")
    assert {(a, b): p for a, b, p in duck.query(select).rows} == pytest.approx(expected, abs=1e-9)


def test_own_settings_are_trained_and_refused_for_athena_where_it_differs(trained, tmp_path):
    settings = own_settings()
    fuzzy = "jaro_winkler_similarity(first_name_l, first_name_r) > 0.9"
    settings["comparisons"][0]["comparison_levels"][2]["sql_condition"] = fuzzy
    matching.train(trained.records, settings=settings).save(tmp_path / "model.json")
    assert f1(matching.run(trained.records, model=tmp_path / "model.json"), trained.truth) > 0.9
    with pytest.raises(SpecError, match=r"(?i)jaro_winkler"):
        matching.sql(tmp_path / "model.json", "db.people")
