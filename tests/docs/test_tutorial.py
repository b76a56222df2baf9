"""The tutorial is followed to the letter, and then the Python API's page, in the project that it built."""

import csv
import re
import shutil
from contextlib import chdir
from itertools import groupby
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import pytest
from docs_support import CHECKOUT, PAGES, assert_shows, blocks, run_python, transcript, typed

import sqlgen

LOCAL, DEPLOY = PAGES["docs/tutorial.md"].split("## 6. Deploy")
EXAMPLES = [block.text for block in blocks(PAGES["docs/python-api.md"], "python")]
[REMOTE_EXAMPLE] = [text for text in EXAMPLES if "sqlgen.deploy(" in text]
[IMPORT_EXAMPLE] = [text for text in EXAMPLES if "sqlgen.import_databrew(" in text]

# The active accounts that the sample data was made to repeat.
SAME_FIRMS = [
    *([1001, 1015, 1081], [1002, 1082], [1003, 1058], [1004, 1022], [1009, 1046], [1013, 1025], [1018, 1037]),
    *([1021, 1062], [1023, 1064], [1030, 1054], [1032, 1074], [1033, 1073], [1038, 1070], [1052, 1053]),
    *([1055, 1061], [1056, 1057], [1072, 1077]),
]


def true_answers(path):
    with Path(path).open() as file:
        for _, rows in groupby(csv.DictReader(file), lambda row: row["labeling_set_id"]):
            places = {int(row["id"]): str(place) for place, row in enumerate(rows, 1)}
            groups = ([places[key] for key in firm if key in places] for firm in SAME_FIRMS)
            yield ", ".join(" ".join(group) for group in groups if len(group) > 1) or "n"


def follow(page, client=None):
    for language, text in blocks(page):
        if name := re.match(r"\{?# ([\w/]+\.[\w.]+)", text):
            Path(name[1]).parent.mkdir(exist_ok=True)
            Path(name[1]).write_text(text)
        for words, shown in transcript(text) if language == "console" else ():
            if words[0] == "cp":
                shutil.copy(*words[1:])
                continue
            answers = list(true_answers(words[3])) if words[1:3] == ["match", "label"] else []
            with patch("builtins.input", side_effect=answers):
                code, output = typed(words)
            assert code == 0, output
            assert_shows(output, shown)
            for statement in re.findall(r"(?ms)^(CREATE .*?);$", output) if words[1] == "upload" else ():
                client.query(statement)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = shutil.copytree(CHECKOUT / "fixtures/tutorial", tmp_path_factory.mktemp("docs") / "crm")
    with chdir(folder):
        follow(LOCAL)
    return folder


def test_the_tutorial_finds_every_firm_that_was_entered_twice(project):
    groups = (
        "SELECT list(id ORDER BY id) AS ids FROM crm.customers_matched GROUP BY match_id HAVING count(*) > 1"
    )
    assert sorted(sqlgen.query(groups, folder=project)["ids"].to_pylist()) == SAME_FIRMS


def test_the_python_examples_print_what_they_say(project, monkeypatch):
    monkeypatch.chdir(project)
    names = {}
    for text in EXAMPLES:
        if text not in (REMOTE_EXAMPLE, IMPORT_EXAMPLE):
            run_python(text, names)
    with pytest.raises(sqlgen.SqlgenError, match="lake"):  # the call is right; the AWS profile is not there
        run_python(IMPORT_EXAMPLE, names)


def test_the_tutorial_deploys(project, tmp_path, monkeypatch, trino_url, trino):
    db = f"test_{uuid4().hex[:12]}"
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "crm"))
    Path("config/crm").rename(f"config/{db}")
    page = DEPLOY.replace("crm", db).replace("http://localhost:8080", trino_url)
    page = page.replace("catalog: hive", f"catalog: awsdatacatalog\n    scratch_database: {db}_raw")
    try:
        follow(page, trino)
        run_python(REMOTE_EXAMPLE, {"sqlgen": sqlgen})
        assert [report.rows for report in sqlgen.run()] == [72]  # the new sqlgen.yaml serves dev too
    finally:
        for name in (db, f"{db}_raw"):
            trino.query(f"DROP SCHEMA IF EXISTS {name} CASCADE")
