import json

import pyarrow as pa
import pytest
from matching_support import ADA, BOB, groups, ids, people, read_rows, with_rows, write_labels, write_rows

from sqlgen import DataError, SpecError, matching


def test_a_small_file_with_awkward_names_comes_back_unchanged(cli):
    rows = [
        ("group", "a.b", 'x (y) "z"', "Zip", "match_id"),
        ("007", "Jonathan Sample", "12 Example Road, Testville", "01234", "x"),
        ("10", "Maria Placeholder", "9 Specimen Street, Demo City", "55501", "y"),
        ("9", "Jonathon  SAMPLE", "12 Example Rd, Testville", "01234", "z"),
        ("11", "", "", "", ""),
        ("12", "", "", "", ""),
        ("13", "Wei Dummy", "301 Fixture Avenue, Mocktown", "90210", "w"),
    ]
    write_rows("in.csv", *rows)
    assert cli("match", "run", "in.csv", "--key", "group", "-o", "out.csv").code == 0
    out = read_rows("out.csv")
    assert [tuple(row.values())[:5] for row in out] == rows[1:]
    assert [row["match_id_2"] for row in out] == ["1", "2", "1", "3", "4", "5"]


def test_confidence_is_one_value_for_each_group(trained):
    scores = {(row["match_id"], row["match_confidence_score"]) for row in trained.result.to_pylist()}
    assert len(scores) == len(dict(scores))
    assert all(0 <= score <= 1 for _, score in scores)


def test_keeping_duplicates_or_the_lowest_key(trained):
    records = people(("10", *ADA), ("3", *BOB), ("9", *ADA))
    for keep, kept in (("duplicates", ["10", "9"]), ("one", ["3", "9"])):
        assert matching.run(records, model=trained.model, keep=keep)["id"].to_pylist() == kept


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([], []),
        (["Acme Sample Ltd"], []),
        (["Acme Sample Ltd", "ACME Sample, Ltd."], [{0, 1}]),
        (["Acme Sample Ltd", "Zenith Placeholder"], []),
        ([None, "", "n/a"], []),
    ],
)
def test_one_column_and_hardly_any_records(names, expected):
    records = pa.table({"id": pa.array(range(len(names)), pa.int64()), "name": pa.array(names, pa.string())})
    result = matching.run(records, key="id")
    assert (len(result), groups(result)) == (len(names), expected)


def test_two_records_that_share_only_a_town_stay_apart():
    columns = {"first": ["John", "Mary"], "last": ["Sample", "Dummy"], "born": ["1980-01-02", "1975-11-22"]}
    assert groups(matching.run(pa.table({"id": [1, 2], "town": ["Testville"] * 2} | columns), key="id")) == []


def test_very_many_equal_records_cost_no_pairs(trained):
    result = matching.run(
        people(*[(str(n), *ADA) for n in range(20_000)], ("bob", *BOB)), model=trained.model
    )
    assert [len(group) for group in groups(result)] == [20_000]


def test_enforced_labels_and_matches_overrule_the_model(trained, tmp_path):
    records = with_rows(trained.records, ("a1", *ADA), ("a2", *ADA), ("b1", *BOB), ("c1", "Cy", *[None] * 4))
    labels = write_labels(tmp_path / "labels.csv", {"a1": "x", "a2": "y", "b1": "y"})
    forced = write_rows(tmp_path / "forced.csv", ("left", "right"), ("c1", "a1"))
    result = matching.run(
        records, model=trained.model, labels=[labels], enforce_labels=True, enforced_matches=forced
    )
    assert groups(result)[:2] == [{"a1", "c1"}, {"a2", "b1"}]


def test_files_of_enforced_matches_as_people_write_them(trained, tmp_path):
    records = people(("", *ADA), ("", *BOB), ("", "Cy", *[None] * 4)).set_column(0, "id", [[1.0, 2.0, 3.0]])
    grouped = write_rows(tmp_path / "grouped.csv", ("ID", "Match ID"), (1, 3), (2, 3))
    assert groups(matching.run(records, model=trained.model, enforced_matches=grouped)) == [{1, 2}]
    bare = write_rows(tmp_path / "bare.csv", (1, 2), (2, 3))
    with pytest.raises(SpecError, match="is itself a pair of keys"):
        matching.run(records, model=trained.model, enforced_matches=bare)


def test_a_table_in_which_nothing_can_match_says_why(tmp_path, caplog):
    labels = [write_labels(tmp_path / "labels.csv", {1: "A", 2: "A", 3: "B"})]
    empty = pa.table({"id": [1, 2, 3], "name": [None] * 3})
    assert groups(matching.run(empty, key="id", labels=labels)) == []
    assert "No column can tell" in caplog.text
    with pytest.raises(DataError, match="no column can be compared"):
        matching.evaluate(empty, key="id", labels=labels)
    one_source = pa.table({"id": [1, 2], "name": ["Acme"] * 2, "system": ["crm"] * 2})
    assert groups(matching.run(one_source, key="id", source_column="system")) == []
    assert "All records have the same 'system'" in caplog.text


def test_of_very_many_columns_the_leading_ones_are_compared(caplog):
    records = people(("a", *ADA), ("b", *ADA), ("c", *BOB)).drop_columns(["city", "postcode"])
    for number in range(495):
        records = records.append_column(f"answer {number}", [["yes", "yes", "no"]])
    model = matching.train(records, key="id")
    assert [column.name for column in model.layout.columns] == records.column_names[1:21]
    assert "Of 500 columns" in caplog.text


def test_bad_keys_are_named():
    with pytest.raises(DataError) as error:
        matching.run(pa.table({"id": ["a", "a", None, " ", "b"], "name": list("vwxyz")}), key="id")
    assert "empty (null) in 2 row" in str(error.value) and "repeats: 'a' (2 rows)" in str(error.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--key", "idd"], "Did you mean 'id'"),
        ([], "needs a key"),
        (["--key", "id", "--ignore", "surname,nothing"], "no column 'nothing'"),
        (["--key", "id", "--precision-recall", "1.5"], "from 0 to 1"),
        (["--key", "id", "--keep", "some"], "'some'"),
        (["--key", "id", "--save-model", "out.json", "-o", "out.json"], "would be one file"),
        (["--key", "id", "--enforce-labels"], "no labels to enforce"),
    ],
)
def test_wrong_calls(cli, trained, arguments, message):
    outcome = cli("match", "run", trained.file, *arguments)
    assert outcome.code == 2 and message in outcome.err


def test_a_model_that_does_not_fit_names_the_columns(trained):
    with pytest.raises(SpecError, match=r"(?s)needs the column 'surname'.*needs the column 'born'"):
        matching.run(trained.records.drop_columns(["surname", "born"]), model=trained.model_file)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2"),
        ({"format": "other"}, "neither a match model"),
        ({"weights": {"1; DROP": 1}}, "the weight '1; DROP' is not valid"),
        ({"columns": 3}, "damaged"),
    ],
)
def test_damaged_models(trained, tmp_path, change, message):
    (tmp_path / "m.json").write_text(json.dumps(json.loads(trained.model_file.read_text()) | change))
    with pytest.raises(SpecError, match=message):
        matching.run(trained.records, model=tmp_path / "m.json")


def test_explain_adds_up_and_agrees_with_the_run(cli, trained):
    first, second, *_ = sorted(max(groups(trained.result), key=len))
    stranger = next(key for key, group in ids(trained.result).items() if group != ids(trained.result)[first])
    outcome = cli("match", "explain", trained.file, first, second, "--model", trained.model_file)
    assert outcome.out.startswith(f"{first} and {second} match: ") and "surname" in outcome.out

    explanation = matching.explain(trained.records, first, stranger, model=trained.model)
    bits = sum(item.bits for item in explanation.evidence)
    assert (explanation.matched, explanation.reason) == (False, "the evidence is too weak")
    assert explanation.probability == pytest.approx(1 / (1 + 2**-bits), rel=1e-6)
