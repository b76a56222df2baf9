"""Invented tables with known duplicates, and pairwise F1 worked out in plain Python."""

import csv
import importlib.util
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow as pa

_spec = importlib.util.spec_from_file_location(
    "matching_data", Path(__file__).parent.parent / "benchmarks" / "matching_data.py"
)
data = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(data)


def split(generated, rows):
    """The records, and each key's entity."""
    table = data.table(generated, rows)
    return table.drop_columns("entity"), dict(
        zip(*table.select(["id", "entity"]).to_pydict().values(), strict=True)
    )


def ids(result, key="id"):
    return dict(zip(result[key].to_pylist(), result["match_id"].to_pylist(), strict=True))


def groups(result, key="id"):
    """The groups of two or more, as sets of keys."""
    found = defaultdict(set)
    for record, group in ids(result, key).items():
        found[group].add(record)
    return sorted((each for each in found.values() if len(each) > 1), key=min)


def pairs(values):
    return sum(count * (count - 1) // 2 for count in Counter(values).values())


def f1(result, truth):
    found = ids(result)
    right = pairs((group, truth[key]) for key, group in found.items())
    return 2 * right / (pairs(found.values()) + pairs(truth[key] for key in found))


def write_rows(path, *rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def read_rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_labels(path, *sets):
    """Each set is a dict from key to label."""
    rows = [(number, label, key) for number, each in enumerate(sets) for key, label in each.items()]
    return write_rows(path, ("labeling_set_id", "label", "id"), *rows)


def answer(sets, truth, path):
    """Label the sets that matching chose, from the generator's truth."""
    rows = [(row["labeling_set_id"], truth[row["id"]], row["id"]) for row in sets.to_pylist()]
    return write_rows(path, ("labeling_set_id", "label", "id"), *rows)


def people(*rows):
    """Rows for the model of the `trained` fixture, from (id, first name, surname, address, born, email)."""
    names = ("id", "first_name", "surname", "address", "born", "email")
    blank = pa.nulls(len(rows), pa.string())
    columns = {name: pa.array([row[n] for row in rows], pa.string()) for n, name in enumerate(names)}
    return pa.table(columns | {"city": blank, "postcode": blank})


def with_rows(records, *rows):
    return pa.concat_tables([records, people(*rows).select(records.column_names)])


ADA = ("Adaline", "Quillfeather", "12 Sample Road", "1971-02-03", "adaline.quill@example.com")
BOB = ("Bartholomew", "Oxenbridge", "97 Example Lane", "1988-11-30", "b.oxenbridge@example.org")
