import io
import json
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from matching_support import ADA, answer, people, read_rows, write_labels, write_rows
from sqlgen.matching.evaluation import precision_recall_curve

from sqlgen import DataError, matching


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ([{"r0000001": "a", "nobody": "a"}], "set 0: no record has the key 'nobody'"),
        ([{"1.23E+15": "a"}], "A spreadsheet has rounded it"),
        (
            [
                {"r0000001": "a", "r0000002": "a"},
                {"r0000002": "b", "r0000003": "b"},
                {"r0000001": "a", "r0000003": "A"},
            ],
            "set 2: contradictory labels: 'r0000001' and 'r0000003' differ here",
        ),
    ],
)
def test_faulty_labels_are_named(trained, tmp_path, sets, message):
    with pytest.raises(DataError, match=message):
        matching.train(trained.records, key="id", labels=[write_labels(tmp_path / "labels.csv", *sets)])


def test_sets_are_safe_in_a_spreadsheet_and_read_back_by_key(cli, trained):
    keys = ["=1+1", "12345678901234567", "007"]
    records = people(*[(key, f"=cmd|{n}", *ADA[1:]) for n, key in enumerate(keys)])
    write_rows("in.csv", records.column_names, *(row.values() for row in records.to_pylist()))
    for out in ("sets.csv", "sets.xlsx"):
        assert cli("match", "labels", "in.csv", "--model", trained.model_file, "-o", out).code == 0
    rows = read_rows("sets.csv")
    assert list(rows[0]) == ["labeling_set_id", "label", *records.column_names]
    assert {row["id"] for row in rows} == {"'=1+1", "'12345678901234567", "007"}
    assert all(row["first_name"].startswith("'=") for row in rows)
    cells = [row[2] for row in openpyxl.load_workbook("sets.xlsx").active.iter_rows(min_row=2)]
    assert {(cell.value, cell.data_type) for cell in cells} == {(key, "s") for key in keys}

    # As a spreadsheet saves it: semicolons, a byte-order mark, and no leading zeros.
    Path("sets.csv").write_text(
        "\ufefflabeling_set_id;label;id\n1;a;'=1+1\n1;b;'12345678901234567\n1;a;7\n", "utf-8"
    )
    result = matching.run("in.csv", model=trained.model, labels=["sets.csv"], enforce_labels=True)
    assert result["match_id"].to_pylist() == [1, 2, 1]
    outcome = cli("match", "labels", "in.csv", "--model", trained.model_file, "-o", "sets.csv")
    assert outcome.code == 2 and "holds labels" in outcome.err


def test_labelling_in_the_terminal_saves_as_it_goes(cli, monkeypatch):
    rows = [(set_id, "", f"{set_id}{n}") for set_id in "xyz" for n in range(3)]
    write_rows("sets.csv", ("labeling_set_id", "label", "id"), *rows)

    def labels_after(typed):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert cli("match", "label", "sets.csv").code == 0
        return "".join(row["label"] or "." for row in read_rows("sets.csv"))

    assert labels_after("1 9\na\nb\n1 3\ns\n") == "ABA......"
    assert labels_after("n\na\n") == "ABAABCAAA"


def test_evaluation_counts_every_labelled_pair_once(cli, trained):
    sets = matching.labeling_sets(trained.records, model=trained.model, sets=10)
    answer(sets, trained.truth, "labels.csv")
    members = {}
    for row in sets.to_pylist():
        members.setdefault(row["labeling_set_id"], []).append(row["id"])
    labelled = {pair for keys in members.values() for pair in combinations(sorted(keys), 2)}
    kinds = Counter(trained.truth[a] == trained.truth[b] for a, b in labelled)

    found = json.loads(cli("match", "evaluate", trained.file, "--key", "id", "--labels", "labels.csv").out)
    right, false_alarms, apart, missed = found["ConfusionMatrix"].values()
    assert (len(members), right + missed, false_alarms + apart) == (10, kinds[True], kinds[False])
    assert found["F1"] == pytest.approx(2 * right / (2 * right + false_alarms + missed), abs=1e-4)
    assert found["AreaUnderPRCurve"] > 0.9
    assert sum(column["Importance"] for column in found["ColumnImportances"]) == pytest.approx(1, abs=1e-3)


def test_the_report_shows_data_as_text(cli, trained):
    records = people(("<script>", *ADA), ("b", *ADA), ("c", "Zed", *[None] * 4))
    write_rows("in.csv", records.column_names, *(row.values() for row in records.to_pylist()))
    write_labels("labels.csv", {"<script>": "1", "b": "1", "c": "2"})
    cli(
        "match", "evaluate", "in.csv", "--model", trained.model_file, "--labels", "labels.csv", "-o", "r.html"
    )
    page = Path("r.html").read_text("utf-8")
    assert "<polyline" in page and "&lt;script&gt;" in page and "<script" not in page


def test_the_curve_treats_ties_as_one_step():
    recall, precision = precision_recall_curve(np.array([3, 2, 2, 1.0]), np.array([True, True, False, True]))
    assert recall.tolist() == pytest.approx([1 / 3, 2 / 3, 1])
    assert precision.tolist() == pytest.approx([1, 2 / 3, 3 / 4])
