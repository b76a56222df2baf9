from types import SimpleNamespace
from uuid import uuid4

import pyarrow.csv
import pyarrow.parquet
import pytest
from matching_support import data, split

from sqlgen import matching
from sqlgen.sql.quoting import TableName


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """600 invented people, some in households, with a model and its result."""
    folder = tmp_path_factory.mktemp("people")
    records, truth = split(data.people(data.duplicated(0.3), 600, households=0.3), 600)
    model = matching.train(records, key="id")
    model.save(folder / "model.json")
    pyarrow.csv.write_csv(records, folder / "people.csv")
    return SimpleNamespace(
        records=records,
        truth=truth,
        model=model,
        result=matching.run(records, model=model),
        model_file=folder / "model.json",
        file=folder / "people.csv",
    )


@pytest.fixture
def store(tmp_path):
    """Puts records into a table of either engine."""
    database, engines = f"match_{uuid4().hex[:10]}", []

    def put(engine, records):
        engines.append(engine)
        (tmp_path / "records").mkdir()
        pyarrow.parquet.write_table(records, tmp_path / "records" / "part.parquet")
        engine.query(f"CREATE SCHEMA {database}")
        columns = ", ".join(f'"{name}" varchar' for name in records.column_names)
        engine.query(
            f"CREATE TABLE {database}.records AS FROM '{tmp_path}/records/part.parquet'"
            if engine.dialect == "duckdb"
            else f"CREATE TABLE {database}.records ({columns})"
            f" WITH (format = 'PARQUET', external_location = 'file://{tmp_path}/records')"
        )
        return TableName(database, "records")

    put.database = database
    yield put
    for engine in engines:
        engine.query(f"DROP SCHEMA {database} CASCADE")
