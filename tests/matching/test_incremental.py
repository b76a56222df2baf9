from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet
import pytest
from matching_support import ADA, BOB, f1, ids, people, read_rows, write_labels, write_rows

from sqlgen import DataError, SpecError, matching


def earlier(trained, *rows):
    """The fixture's result, with rows of (match_id, id, ...) added."""
    added = people(*(row[1:] for row in rows)).append_column("match_id", pa.array([row[0] for row in rows]))
    added = added.append_column("match_confidence_score", pa.array([0.9] * len(rows)))
    return pa.concat_tables([trained.result, added.select(trained.result.column_names)])


def test_batches_end_near_a_full_run_and_ids_stay(trained):
    result = matching.run(trained.records[:480], model=trained.model)
    for start in (480, 540):
        before = ids(result)
        result, merges = matching.incremental(
            result, trained.records[start : start + 60], model=trained.model
        )
        survivors = dict(zip(*merges.to_pydict().values(), strict=True))
        assert {key: ids(result)[key] for key in before} == {
            k: survivors.get(v, v) for k, v in before.items()
        }
    assert result.select(trained.records.column_names) == trained.records
    assert f1(result, trained.truth) >= f1(trained.result, trained.truth) - 0.01

    again = matching.incremental(result, trained.records[540:], model=trained.model)
    assert again.records == result and len(again.merges) == 0


def test_bridges_updates_and_new_pairs(trained):
    first, surname, address, born, email = ADA
    cy = ("Cyprian", "Vandersloot", "5 Mock Street", "1950-06-07", "cyprian@example.com")
    dee = ("Deirdre", "Wolstenholme", "8 Dummy Road", "1999-09-19", "deirdre.w@example.org")
    existing = earlier(
        trained,
        (2002, "half-1", first, surname, address, None, None),
        (2001, "half-2", first, surname, None, born, email),
        (2003, "bob-1", *BOB),
        (2003, "bob-2", *BOB),
        (2004, "alike-1", *dee),
        (2005, "alike-2", *dee[:4], None),
    )
    batch = people(("bridge", *ADA), ("bob-1", *cy), ("cy", *cy[:4], None))
    result, merges = matching.incremental(existing, batch, model=trained.model)
    found = ids(result)
    assert merges.to_pylist() == [{"retired_id": 2002, "surviving_id": 2001}]
    assert [found[key] for key in ("half-1", "half-2", "bridge", "bob-2")] == [2001, 2001, 2001, 2003]
    assert found["bob-1"] == found["cy"] == 2006
    assert (found["alike-1"], found["alike-2"]) == (2004, 2005), "old records are never compared again"
    assert result["id"].to_pylist() == [*existing["id"].to_pylist(), "bridge", "cy"]
    assert result["first_name"][len(trained.result) + 2].as_py() == "Cyprian"


def test_a_text_batch_follows_a_typed_result(cli, trained):
    existing = earlier(trained, (2001, "ada", *ADA))
    pyarrow.parquet.write_table(
        existing.append_column("visits", pa.array([1] * len(existing))), "old.parquet"
    )
    header = [name.upper() for name in people().column_names] + ["visits"]
    write_rows("new.csv", header, ("ada", *ADA, "", "", "2"), ("ada-2", *ADA, "", "", ""))
    outcome = cli(
        "match", "incremental", "old.parquet", "new.csv", "--model", trained.model_file, "-o", "out.csv"
    )
    assert "1 new, 1 updated, 0 unchanged" in outcome.err
    assert [(row["visits"], row["match_id"]) for row in read_rows("out.csv")[-2:]] == [
        ("2", "2001"),
        ("", "2001"),
    ]


def with_cells(table, **cells):
    """A table of one row, with these columns set or added."""
    return pa.table(table.to_pydict() | {name: [value] for name, value in cells.items()})


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_record_sent_again_as_floats_and_timestamps_is_unchanged(trained, tmp_path, caplog, ending):
    caplog.set_level("INFO", "sqlgen")
    exact = {"seen": datetime(2024, 1, 2, 3, 4, 5, 678901), "share": 1e-7}
    first = with_cells(people(("", *ADA)), id=7, postcode=60012, born=date(1971, 2, 3), **exact)
    again = with_cells(first, id=7.0, postcode=60012.0, born=datetime(1971, 2, 3))
    matching.run(first, tmp_path / f"old.{ending}", model=trained.model)
    result = matching.incremental(tmp_path / f"old.{ending}", again, model=trained.model).records
    assert "0 new, 0 updated, 1 unchanged" in caplog.text
    assert [str(result[name][0]) for name in ("id", "postcode", "born")] == ["7", "60012", "1971-02-03"]


def test_text_is_read_as_the_existing_types_or_named(trained):
    typed = {"visits": 1, "price": Decimal("1.25"), "seen": datetime(2024, 1, 1), "day": date(2024, 1, 1)}
    existing = with_cells(people(("old", *BOB)), **typed, match_id=1)
    texts = {"visits": "2.0", "price": "1.5", "seen": "2024-03-04T10:00:00+02:00", "day": ""}
    batch = with_cells(people(("new", *ADA)), **texts)
    row = matching.incremental(existing, batch, model=trained.model).records.to_pylist()[1]
    assert [row[name] for name in typed] == [2, Decimal("1.50"), datetime(2024, 3, 4, 8), None]
    for name, text in {"visits": "1.5", "price": "1.239", "day": "2024-03-04 10:00:00"}.items():
        with pytest.raises(DataError, match=f"column '{name}': the record 'new' has '{text}'"):
            matching.incremental(existing, with_cells(batch, **{name: text}), model=trained.model)


def test_enforced_labels_divide_an_earlier_group(trained, tmp_path):
    existing = earlier(trained, (2001, "ada-1", *ADA), (2001, "ada-2", *ADA))
    labels = write_labels(tmp_path / "labels.csv", {"ada-1": "A", "ada-2": "B"})
    options = {"model": trained.model, "labels": [labels], "enforce_labels": True}
    result = matching.incremental(existing, people(), **options).records
    assert ids(result) == ids(existing) | {"ada-2": 2002}
    assert matching.incremental(result, people(), **options).records == result


def test_a_column_of_the_input_is_not_taken_for_the_groups(trained):
    result = matching.run(with_cells(people(("old", *BOB)), match_id=77), model=trained.model)
    added = matching.incremental(result, people(("new", *BOB)), model=trained.model).records
    assert (added["match_id"].to_pylist(), added["match_id_2"].to_pylist()) == ([77, None], [1, 1])
    with pytest.raises(SpecError, match="either 'match_id_2' or 'match_id'"):
        matching.incremental(result.select(result.column_names[::-1]), people(), model=trained.model)


def test_existing_records_need_their_ids(trained):
    batch = people(("new", *ADA))
    with pytest.raises(SpecError, match="no match_id column"):
        matching.incremental(trained.records, batch, model=trained.model)
    with pytest.raises(DataError, match="match_id is 'x' for the record 'old'"):
        matching.incremental(
            people(("old", *BOB)).append_column("match_id", [["x"]]), batch, model=trained.model
        )
