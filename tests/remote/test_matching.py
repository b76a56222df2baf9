"""Matching in the remote engine."""

import pyarrow
import pyarrow.parquet
import pytest
from matching_support import data, f1, ids, split

from sqlgen import matching

PROD = ("--stage", "prod")


def stored(project, table):
    return pyarrow.Table.from_pylist(project.trino.query(f"SELECT * FROM {project.db}.{table}").records())


def test_febrl3_matches_as_well_as_it_does_locally(project, cli, shared, bucket):
    records, truth = (
        pyarrow.parquet.read_table(shared / f"matching/data/febrl3/{name}.parquet")
        for name in ("records", "truth")
    )
    entities = dict(zip(truth["id"].to_pylist(), truth["entity"].to_pylist(), strict=True))
    table = project.raw_parquet("people", records)
    outcome = cli("match", "run", table, "--key", "id", *PROD, "-o", f"{project.db}.matched")
    assert outcome.code == 0, outcome.err
    result = stored(project, "matched")
    remote, local = f1(result, entities), f1(matching.run(records, key="id"), entities)
    assert (len(result), local > 0.99) == (len(records), True)
    assert remote == pytest.approx(local, abs=0.005)
    assert project.names("_scratch") == set()
    assert [file.key.split("/")[2:4] for file in bucket.objects.all()] == [[project.db, "matched"]]


def test_deploy_builds_the_matched_table_when_asked_and_a_batch_joins_it(project, cli, bucket):
    records, entities = split(data.people(data.duplicated(0.4), 400), 400)
    project.raw_parquet("people", records[:350])
    project.view("people", {name: {"type": "string"} for name in records.column_names})
    project.view("people", {"key": "id", "model": "../../model.json"}, ending="match.yaml")
    pyarrow.parquet.write_table(records, project.root / "all.parquet")
    assert cli("match", "train", "all.parquet", "--key", "id", "-o", "model.json").code == 0

    assert "people_matched is built with --match" in cli("deploy", *PROD).out
    assert project.names() == {"people"}
    built = cli("deploy", *PROD, "--match")
    assert built.code == 0, built.err
    first = stored(project, "people_matched")
    assert (len(first), f1(first, entities) > 0.9) == (350, True)
    assert "is kept without any newer rows" in cli("deploy", *PROD, "--match").out

    tables = f"{project.db}.people_matched", project.raw_parquet("batch", records[350:])
    added = cli("match", "incremental", *tables, "--model", "model.json", *PROD, "-o", f"{project.db}.next")
    assert added.code == 0, added.err
    second = stored(project, "next")
    assert (len(second), f1(second, entities) > 0.9) == (400, True)
    assert len(ids(first).items() & ids(second).items()) >= 345  # a new record may join two groups
    assert project.names("_scratch") == set()


def test_a_failure_midway_leaves_no_scratch_table(project, cli, front, bucket):
    records, _ = split(data.people(data.duplicated(0.4), 60), 60)
    created = []

    def fail_the_third(query):
        created.extend([query] * query.sql.startswith("CREATE TABLE"))
        if created[2:] == [query]:
            raise RuntimeError("Query exhausted resources at this scale factor")

    front.before_run = fail_the_third
    outcome = cli(
        "match", "run", project.raw_parquet("people", records), "--key", "id", *PROD, "-o", f"{project.db}.m"
    )
    assert (outcome.code, "exhausted resources" in outcome.err) == (1, True)
    assert (project.names(), project.names("_scratch"), list(bucket.objects.all())) == (set(), set(), [])
