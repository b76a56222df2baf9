"""Models and results of format version 1 keep their meaning. The files in stored/ are never written anew.

Between them, the two models have every kind of column, term frequencies, sources and margins.
"""

from pathlib import Path

import pyarrow as pa
import pytest
from matching_support import ids, read_rows
from sqlgen.matching.options import MatchOptions
from sqlgen.matching.project import MatchConfig, build_matched

from sqlgen import matching
from sqlgen.engines.trino import Trino
from sqlgen.sql.quoting import TableName

STORED = Path(__file__).with_name("stored")
RESULT_COLUMNS = ["match_id", "match_confidence_score"]
both_models = pytest.mark.parametrize("name", ["customers", "songs"])


def stored(name):
    """The records, and each one's key, match_id and confidence."""
    table = pa.Table.from_pylist(read_rows(STORED / f"{name}.csv"))
    return table.drop_columns(RESULT_COLUMNS), outcome(table)


def outcome(table):
    rows = table.select([table.column_names[0], *RESULT_COLUMNS]).to_pylist()
    return sorted((key, int(group), float(score)) for key, group, score in map(dict.values, rows))


@both_models
def test_a_stored_model_gives_its_stored_result(name):
    records, expected = stored(name)
    assert outcome(matching.run(records, model=STORED / f"{name}.json")) == expected


@both_models
def test_a_stored_model_gives_its_stored_result_remotely(name, trino_url, trino, store):
    records, expected = stored(name)
    key, model = records.column_names[0], STORED / f"{name}.json"
    source, target = store(trino, records), TableName(store.database, "matched")
    with Trino(trino_url, catalog="awsdatacatalog", scratch_database=store.database) as engine:
        build_matched(engine, MatchConfig(model, MatchOptions(), model), source, target)
    found = trino.query(f'SELECT "{key}", match_id, match_confidence_score FROM {target.sql}').rows
    assert sorted(found) == expected


def test_a_stored_result_takes_a_batch():
    batch = Path(__file__).parents[2] / "fixtures/tutorial/2024-04.csv"
    result, _ = matching.incremental(STORED / "customers.csv", batch, model=STORED / "customers.json")
    before = {key: group for key, group, _ in stored("customers")[1]}
    added = {"C-1081": before["C-1001"], "C-1082": before["C-1002"], "C-1083": 81, "C-1084": 82}
    assert ids(result, "Customer No") == before | added
