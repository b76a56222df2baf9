from uuid import uuid4

import boto3
import pytest

from sqlgen import DataError, SpecError
from sqlgen.io.writer import write


@pytest.fixture
def bucket(moto_url, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_url)
    bucket = boto3.resource("s3", region_name="us-east-1").Bucket(f"test-{uuid4().hex}")
    bucket.create()
    return bucket


def test_an_object_a_prefix_and_a_pattern(table, bucket):
    for key, body in {
        "t/k=1/a [1].csv": "n\n7\n",
        "t/k=2/b.csv": "n\n8\n",
        "t/_SUCCESS": "",
        "t2/c.csv": "x",
    }.items():
        bucket.put_object(Key=key, Body=body.encode())
    url = f"s3://{bucket.name}"
    assert table(f"{url}/t/k=1/a [1].csv") == [("n",), (7,)]
    assert table(f"{url}/t") == table(f"{url}/t/*/*.csv") == [("n", "k"), (7, 1), (8, 2)]
    with pytest.raises(SpecError, match="no data file"):
        table(f"{url}/t/*.csv")
    with pytest.raises(DataError, match="NoSuchBucket"):
        table("s3://no-such-bucket/a.csv")


def test_partitions_replace_the_earlier_ones(local, table, bucket):
    url = f"s3://{bucket.name}/out/"
    write(local, "SELECT 1 AS n, 'old' AS k", url, partition_by=["k"])
    write(local, "SELECT 2 AS n, 'new' AS k", url, partition_by=["k"])
    assert [item.key for item in bucket.objects.all()] == ["out/k=new/data_0.parquet"]
    assert table(url) == [("n", "k"), (2, "new")]


def test_a_profile_gives_the_credentials_and_the_endpoint(cli, bucket, moto_url, save, monkeypatch):
    config = f"[profile lake]\naws_access_key_id = a\naws_secret_access_key = b\nendpoint_url = {moto_url}\n"
    monkeypatch.setenv("AWS_CONFIG_FILE", str(save(config, "config")))
    for name in ("AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    url = f"s3://{bucket.name}/a.xlsx"
    assert cli("convert", save("a\n007\n"), "-o", url, "-p", "lake").code == 0
    assert cli("convert", url, "-p", "lake").out == "a\n007\n"
    assert "would replace the input" in cli("convert", url, "-o", url, "-p", "lake").err
    assert "Did you mean 'lake'" in cli("convert", url, "-p", "lak").err
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_url)
    assert "no usable AWS credentials" in cli("convert", url).err
