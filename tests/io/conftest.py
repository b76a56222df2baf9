import pytest

from sqlgen.engines.duckdb import DuckDB
from sqlgen.io.options import ReadOptions
from sqlgen.io.reader import read


@pytest.fixture(scope="session")
def local():
    """One connection for all the tests that leave nothing behind in it."""
    with DuckDB() as engine:
        yield engine


@pytest.fixture
def table(local):
    """Reads a source, and gives its column names and then its rows."""

    def load(source, infer_types=True, **options):
        data = read(local, source, ReadOptions(**options), infer_types=infer_types)
        result = local.query(data.select_sql)
        assert dict(result.columns) == dict(data.schema)
        return [tuple(result.names), *result.rows]

    return load


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
