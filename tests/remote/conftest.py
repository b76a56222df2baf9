from uuid import uuid4

import boto3
import pytest
from athena_front import BUCKET, Front
from remote_support import Project, stage_settings

from sqlgen.engines.athena import Athena
from sqlgen.engines.trino import Trino


@pytest.fixture
def bucket(moto_url, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", moto_url)
    bucket = boto3.resource("s3", region_name="us-east-1").create_bucket(Bucket=BUCKET)
    yield bucket
    bucket.objects.delete()


@pytest.fixture
def front(trino_url, bucket, monkeypatch):
    front = Front(trino_url, bucket.meta.client)
    monkeypatch.setenv("AWS_ENDPOINT_URL", front.url)
    yield front
    front.close()


@pytest.fixture
def db(trino):
    """A name for databases of this test. All that start with it are dropped afterwards."""
    name = f"t{uuid4().hex[:10]}"
    yield name
    for (schema,) in trino.query(f"SHOW SCHEMAS LIKE '{name}%'").rows:
        trino.query(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(params=["athena", "trino"])
def kind(request):
    return request.param


@pytest.fixture
def remote(kind, front, trino_url, db):
    """Each remote engine in turn."""
    scratch = f"{db}_scratch"
    if kind == "athena":
        engine = Athena(scratch_database=scratch)
    else:
        engine = Trino(trino_url, catalog="awsdatacatalog", scratch_database=scratch)
    with engine:
        yield engine


@pytest.fixture
def project(tmp_path, db, trino, trino_url, front):
    """On Athena."""
    return Project(tmp_path, db, trino, stage_settings("athena", trino_url, db))


@pytest.fixture
def either_project(tmp_path, db, trino, trino_url, front, kind):
    return Project(tmp_path, db, trino, stage_settings(kind, trino_url, db))
