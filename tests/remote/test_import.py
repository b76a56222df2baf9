"""`sqlgen import databrew`, against moto, and botocore's Stubber for what moto drops."""

import gzip
import json
from datetime import UTC, datetime

import boto3
import pytest
import requests
from botocore.stub import Stubber

import sqlgen
from sqlgen import aws
from sqlgen.importing.account import Account
from sqlgen.importing.locations import outputs_of, source_of

ROLE = "arn:aws:iam::123456789012:role/sample-role"
ARN = "arn:aws:databrew:eu-west-1:123456789012"
RULE = {"Name": "has rows", "CheckExpression": "AGG(ROWS_COUNT) > :n", "SubstitutionMap": {":n": "1"}}


def step(operation, **parameters):
    return {"Action": {"Operation": operation, "Parameters": parameters}}


UPPER, LOWER = step("UPPER_CASE", sourceColumn="item"), step("LOWER_CASE", sourceColumn="item")
RENAME = step("RENAME", sourceColumn="item", targetColumn="thing")


def on_s3(key):
    return {"S3InputDefinition": {"Bucket": "lake", "Key": key}}


@pytest.fixture
def brew(moto_url, bucket, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_url)
    yield boto3.client("databrew")
    requests.post(f"{moto_url}/moto-api/reset", timeout=30)
    bucket.create()


def test_an_account_becomes_a_project_that_runs(brew, bucket, cli, tmp_path):
    bucket.put_object(Key="in/sales/a.csv", Body=b"id;item\n1;Tea\n2;Cup\n")
    bucket.put_object(Key="in/sales/old/b.csv", Body=b"id;item\n9;Old\n")
    formats = {"Csv": {"Delimiter": ";", "HeaderRow": True}}
    brew.create_dataset(
        Name="sales", Format="CSV", FormatOptions=formats, Input=on_s3("in/sales/<[^/]+>.csv")
    )
    brew.create_dataset(Name="newest", Input=on_s3("in/sales/"), PathOptions={"FilesLimit": {"MaxFiles": 1}})
    brew.create_recipe(Name="tidy.sales", Steps=[UPPER])
    brew.publish_recipe(Name="tidy.sales", Description="first")
    brew.update_recipe(Name="tidy.sales", Steps=[UPPER, RENAME])
    brew.publish_recipe(Name="tidy.sales", Description="second")
    brew.update_recipe(Name="tidy.sales", Steps=[LOWER])
    brew.create_recipe(Name="odd", Steps=[step("TELEPORT", sourceColumn="item")])
    brew.create_ruleset(Name="checks", TargetArn=f"{ARN}:dataset/sales", Rules=[RULE])
    output = {"Location": {"Bucket": "lake", "Key": "out/"}, "Format": "CSV", "CompressionFormat": "GZIP"}
    for name, dataset, reference in [
        ("Pinned job", "sales", {"Name": "tidy.sales", "RecipeVersion": "1.0"}),
        ("latest", "sales", {"Name": "tidy.sales"}),
        ("working", "sales", {"Name": "tidy.sales", "RecipeVersion": "LATEST_WORKING"}),
        ("odd-job", "sales", {"Name": "odd", "RecipeVersion": "LATEST_WORKING"}),
        ("newest", "newest", {"Name": "tidy.sales"}),
    ]:
        brew.create_recipe_job(
            Name=name, DatasetName=dataset, RecipeReference=reference, RoleArn=ROLE, Outputs=[output]
        )

    imported = cli("import", "databrew")
    assert imported.code == 0, imported.err
    assert "3 of 5 jobs are ready" in imported.err
    assert "does not run: odd, step 1 (TELEPORT)" in imported.out
    assert "does not run: the data set 'newest' takes only its newest or oldest files" in imported.out
    assert {path.name for path in tmp_path.glob("pending/databrew/*")} == {
        "odd_job.recipe.json",
        "newest.recipe.json",
    }
    assert "123456789012" not in "".join(path.read_text() for path in tmp_path.rglob("*.json"))

    ran = cli("run")
    assert ran.code == 0, ran.err
    written = {
        file.key: gzip.decompress(file.get()["Body"].read()) for file in bucket.objects.filter(Prefix="out/")
    }
    assert written == {
        "out/pinned_job.csv.gz": b"id,item\n1,TEA\n2,CUP\n",
        "out/latest.csv.gz": b"id,thing\n1,TEA\n2,CUP\n",
        "out/working.csv.gz": b"id,item\n1,tea\n2,cup\n",
    }
    assert cli("generate", "--stage", "prod").code == 0
    versions = cli("recipe", "versions", "recipes/tidy_sales.json")
    assert "first" in versions.out
    assert "second" in versions.out
    assert json.loads((tmp_path / "rulesets/checks.json").read_text())["Rules"] == [RULE]

    assert cli("import", "databrew").code == 0
    (tmp_path / "recipes/odd.json").write_text("mine")
    again = cli("import", "databrew")
    assert (again.code, (tmp_path / "recipes/odd.json").read_text()) == (2, "mine")
    assert "recipes/odd.json: this file differs" in again.err


def test_profile_jobs_projects_joins_and_glue_tables(brew, bucket, cli, tmp_path, monkeypatch):
    bucket.put_object(Key="sales/part-0.csv", Body=b"id|item\n1|Tea\n2|Cup\n3|Pot\n")
    bucket.put_object(Key="prices.csv", Body=b"code,price\n1,4\n")
    glue = boto3.client("glue")
    glue.create_database(DatabaseInput={"Name": "raw"})
    serde = {
        "SerializationLibrary": "org.apache.hadoop.hive.serde2.OpenCSVSerde",
        "Parameters": {"separatorChar": "|"},
    }
    storage = {"Location": "s3://lake/sales", "SerdeInfo": serde}
    table = {"Name": "sales", "StorageDescriptor": storage, "Parameters": {"skip.header.line.count": "1"}}
    glue.create_table(DatabaseName="raw", TableInput=table)
    join = step(
        "JOIN",
        joinType="INNER_JOIN",
        joinKeys='[{"key":"id","value":"code"}]',
        leftColumns='["item"]',
        rightColumns='["price"]',
        secondaryDatasetName="Price list",
    )
    sales = {"DataCatalogInputDefinition": {"DatabaseName": "raw", "TableName": "sales"}}
    profile_job = {"Name": "look", "Type": "PROFILE", "DatasetName": "sales"}
    described = {
        "ProfileConfiguration": {"ProfileColumns": [{"Name": "item"}]},
        "JobSample": {"Mode": "CUSTOM_ROWS", "Size": 2},
        "ValidationConfigurations": [{"RulesetArn": f"{ARN}:ruleset/checks"}],
    }
    published = {
        "Name": "../priced",
        "RecipeVersion": "3.0",
        "PublishedDate": datetime(2024, 5, 6, tzinfo=UTC),
    }
    stub = Stubber(brew)
    for operation, reply in [
        ("list_recipes", {"Recipes": [{"Name": "../priced", "Steps": [join]}]}),
        ("list_recipe_versions", {"Recipes": [published]}),
        ("describe_recipe", {**published, "Steps": [UPPER]}),
        ("list_datasets", {"Datasets": [{"Name": "sales", "Input": sales}], "NextToken": "more"}),
        ("list_datasets", {"Datasets": [{"Name": "Price list", "Input": on_s3("prices.csv")}]}),
        ("list_jobs", {"Jobs": [profile_job, {"Name": "priced", "Type": "RECIPE", "ProjectName": "p"}]}),
        ("describe_job", {**profile_job, **described}),
        ("describe_project", {"Name": "p", "DatasetName": "sales", "RecipeName": "../priced"}),
        ("list_rulesets", {"Rulesets": [{"Name": "checks", "TargetArn": f"{ARN}:dataset/sales"}]}),
        ("describe_ruleset", {"Name": "checks", "Rules": [RULE]}),
    ]:
        stub.add_response(operation, reply)
    real_client = aws.client
    monkeypatch.setattr(
        aws, "client", lambda name, *a, **k: brew if name == "databrew" else real_client(name, *a, **k)
    )
    with stub:
        items = sqlgen.import_databrew(tmp_path, db="shop")
    stub.assert_no_pending_responses()
    assert [item.obstacles for item in items] == [[]] * 4

    ran = cli("run")
    assert ran.code == 0, ran.err
    assert sqlgen.query("FROM shop.priced").to_pylist() == [{"item": "Tea", "price": 4}]
    profile = json.loads((tmp_path / "build/reports/shop/look.profile.json").read_text())
    assert (profile["sampleSize"], [column["name"] for column in profile["columns"]]) == (2, ["item"])
    assert "passed the rules" in ran.out
    assert "2024-05-06" in cli("recipe", "versions", "recipes/_priced.json").out
    assert cli("generate", "--stage", "prod", "--view", "priced").code == 0
    statement = (tmp_path / "build/prod/shop/priced.sql").read_text()
    assert '"raw"."sales"' in statement
    assert '"shop_raw"."price_list"' in statement


def test_an_empty_account_writes_nothing(brew, cli, tmp_path):
    outcome = cli("import", "databrew", "--region", "us-west-2")
    assert (outcome.code, list(tmp_path.iterdir())) == (2, [])
    assert "no recipes, jobs or rulesets in us-west-2" in outcome.err


@pytest.mark.parametrize(
    ("key", "parameter", "location", "obstacle"),
    [
        ("a [1]/<.*>.csv", None, "a [[]1]/**/*.csv", None),
        ("a/{shop}/x.csv", {"Type": "String"}, "a/*/x.csv", None),
        ("a/{shop}/x.csv", {"Type": "String", "CreateColumn": True}, "a/*/x.csv", "makes a column"),
        ("a/{shop}/x.csv", {"Type": "Datetime"}, "a/*/x.csv", "chooses files by {shop}"),
        ("a/<20[0-9]{2}>.csv", None, "a/*.csv", "regular expression"),
    ],
)
def test_a_path_that_would_choose_other_files_is_an_obstacle(key, parameter, location, obstacle):
    dataset = {"Input": on_s3(key), "PathOptions": {"Parameters": {"shop": parameter}}}
    source = source_of(Account("eu-west-1", {}, {"d": dataset}, [], {}), "d")
    assert source.location == f"s3://lake/{location}"
    assert [obstacle in text for text in source.obstacles] == [True] * bool(obstacle)


def test_outputs_that_cannot_be_written_are_named():
    place = {"Location": {"Bucket": "lake"}}
    wanted = [
        {"Format": "GLUEPARQUET", "CompressionFormat": "SNAPPY"},
        {"FormatOptions": {"Csv": {"Delimiter": "\t"}}},
        {"Format": "AVRO"},
        {"Format": "JSON", "PartitionColumns": ["day"]},
    ]
    outputs, notes = outputs_of({"Outputs": [place | output for output in wanted]}, "job")
    assert outputs == ["s3://lake/job.parquet", "s3://lake/job.tsv"]
    assert ["AVRO" in notes[0], "--partition-by" in notes[1]] == [True, True]
