"""Matching: quality on public and invented sets, time beside Splink by hand, and a million people.

SQLGEN_MATCHING_DATA names a folder of public sets, each with records.parquet and truth.parquet (id, entity).
Without it, only the invented sets run.
"""

import os
import sys
from pathlib import Path

import duckdb
import pyarrow
import pyarrow.csv
import pyarrow.parquet as pq

from sqlgen import matching

from . import matching_data as data
from .harness import SQLGEN, Bench


def run(bench: Bench) -> None:
    folder = bench.folder / "matching"
    folder.mkdir(parents=True, exist_ok=True)
    public = os.environ.get("SQLGEN_MATCHING_DATA")
    sets = sorted(path.parent.resolve() for path in Path(public).glob("*/truth.parquet")) if public else []
    if bench.scale < 1:
        sets = [
            path for path in sets if pq.read_metadata(path / "truth.parquet").num_rows <= 50_000 * bench.scale
        ]
    print("\nPairwise F1 after clustering: no labels, 100 labelling sets, and the last 20% in five batches")
    for path in [*sets, *_invented(bench, folder)]:
        _quality(path, folder)
    for path in sets:
        if path.name == "historical_50k":
            _beside_splink(bench, path, folder)
    _at_scale(bench, folder)


def f1(result: pyarrow.Table, truth: pyarrow.Table) -> float:
    def pairs(columns: str) -> int:
        sizes = f"SELECT count(*) AS n FROM result JOIN truth USING (id) GROUP BY {columns}"
        return connection.execute(f"SELECT sum(n * (n - 1) // 2) FROM ({sizes})").fetchall()[0][0]

    with duckdb.connect() as connection:
        connection.register("result", result)
        connection.register("truth", truth)
        return 2 * pairs("match_id, entity") / max(1, pairs("match_id") + pairs("entity"))


def _invented(bench: Bench, folder: Path) -> list[Path]:
    rows = max(500, bench.rows(5000))
    generated = {
        "households": data.people(data.duplicated(0.2), rows, households=0.4),
        "rare_duplicates": data.people(data.duplicated(0.015, 2), rows, households=0.2),
        "large_entities": data.citations(lambda rng: rng.choice((1, 1, 2, 4, 8, 30, 60, 100)), rows),
        "songs": data.songs(data.duplicated(0.5, 5), rows),
        "companies": data.companies(data.duplicated(0.2, 3), rows),
        "products": data.products(data.duplicated(0.2, 3), rows),
    }
    for name, records in generated.items():
        data.save(data.table(records, rows), folder / name)
    return [folder / name for name in generated]


def _quality(path: Path, folder: Path) -> None:
    records, truth = (pq.read_table(path / f"{name}.parquet") for name in ("records", "truth"))
    options = {"key": "id"} | ({"source_column": "source"} if "source" in records.column_names else {})
    model = matching.train(records, **options)
    unlabelled = f1(matching.run(records, model=model), truth)

    entities = dict(zip(*truth.to_pydict().values(), strict=True))
    sets = matching.labeling_sets(records, model=model, sets=100)
    answers = pyarrow.array([entities[key] for key in sets["id"].to_pylist()])
    pyarrow.csv.write_csv(sets.set_column(1, "label", answers), folder / "labels.csv")
    labelled = f1(matching.run(records, labels=[folder / "labels.csv"], **options), truth)

    cuts = [len(records) * percent // 100 for percent in range(80, 101, 4)]
    model = matching.train(records[: cuts[0]], **options)
    result = matching.run(records[: cuts[0]], model=model)
    for start, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
        result = matching.incremental(result, records[start:end], model=model).records
    print(f"  {path.name:<34}{unlabelled:8.3f}{labelled:8.3f}{f1(result, truth):8.3f}", flush=True)


def _beside_splink(bench: Bench, path: Path, folder: Path) -> None:
    records, outputs = (
        path / "records.parquet",
        {name: folder / f"{name}.parquet" for name in ("splink", "sqlgen")},
    )
    commands = {
        "Splink by hand": (
            sys.executable,
            Path(__file__).with_name("splink_by_hand.py"),
            records,
            outputs["splink"],
        ),
        "sqlgen match run": (*SQLGEN, "match", "run", records, "--key", "id", "-o", outputs["sqlgen"]),
    }
    bench.compare(path.name, commands)
    truth = pq.read_table(path / "truth.parquet")
    print("  F1:", ", ".join(f"{name} {f1(pq.read_table(out), truth):.3f}" for name, out in outputs.items()))


def _at_scale(bench: Bench, folder: Path) -> None:
    rows = bench.rows(1_000_000)
    home = folder / f"people_{rows}"
    if not (home / "truth.parquet").exists():
        total = rows + rows // 100
        people = data.table(data.people(data.duplicated(0.2), total, households=0.1), total)
        home.mkdir(exist_ok=True)
        for name, part in (("first", people[:rows]), ("batch", people[rows:])):
            pq.write_table(part.drop_columns("entity"), home / f"{name}.parquet")
        pq.write_table(people.select(["id", "entity"]), home / "truth.parquet")
    commands = {
        "match run": "match run first.parquet --key id --save-model model.json -o matched.parquet",
        "match incremental, 1% more": "match incremental matched.parquet batch.parquet"
        " --model model.json -o all.parquet",
    }
    once = Bench(bench.folder, bench.scale, repeats=1)
    once.compare(
        f"{rows:,} invented people", {k: (*SQLGEN, *v.split()) for k, v in commands.items()}, cwd=home
    )
    truth = pq.read_table(home / "truth.parquet")
    scores = [f1(pq.read_table(home / f"{name}.parquet"), truth) for name in ("matched", "all")]
    print("  F1: {:.3f}, and {:.3f} with the batch".format(*scores))
    assert min(scores) > 0.9, "the people were not matched"
