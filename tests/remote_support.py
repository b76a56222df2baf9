"""Projects with a remote stage, and raw tables on the test Trino."""

import csv
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet
import yaml

from sqlgen.engines.trino import Trino
from sqlgen.sql.quoting import quote_name, quote_text


def stage_settings(kind, trino_url, db):
    own = {"url": trino_url, "catalog": "awsdatacatalog"} if kind == "trino" else {"region": "eu-west-1"}
    return {"engine": kind, "scratch_database": f"{db}_scratch", **own}


def text_table(trino, name, columns, rows):
    """All text, with '' for an empty cell, as a Glue table over CSV files has it."""
    trino.execute(f"CREATE SCHEMA IF NOT EXISTS {name.partition('.')[0]}")
    trino.execute(f"CREATE TABLE {name} ({', '.join(f'{quote_name(c)} varchar' for c in columns)})")
    lines = [f"({', '.join(map(quote_text, row))})" for row in rows]
    step = max(1, 200_000 // max(map(len, lines)))
    for start in range(0, len(lines), step):
        trino.execute(f"INSERT INTO {name} VALUES {', '.join(lines[start : start + step])}")


def table_of_csv(trino, name, path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        delimiter = max(",;", key=file.readline().count)
        file.seek(0)
        columns, *rows = csv.reader(file, delimiter=delimiter)
    text_table(trino, name, columns, rows)


@dataclass
class Project:
    """Its views are in the database `db`, and read `<db>_raw.<view>`. Its remote stage is prod."""

    root: Path
    db: str
    trino: Trino
    stage: dict

    def __post_init__(self):
        self.settings = {
            "stages": {"dev": {}, "prod": {**self.stage, "source": "{db}_raw.{view}"}},
            "views": {},
        }
        self.write("sqlgen.yaml", self.settings)

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(
            content if isinstance(content, str) else yaml.dump(content, sort_keys=False)
        )

    def view(self, name, content, source=None, ending="yaml"):
        self.write(f"config/{self.db}/{name}.{ending}", content)
        if source:
            self.settings["views"][f"{self.db}.{name}"] = source
            self.write("sqlgen.yaml", self.settings)

    def raw(self, name, /, **columns):
        text_table(self.trino, f"{self.db}_raw.{name}", columns, list(zip(*columns.values(), strict=True)))

    def raw_parquet(self, name, texts):
        """For an Arrow table of text that is too long to insert. The server shares this machine's disk."""
        (folder := self.root / "lake" / name).mkdir(parents=True)
        pyarrow.parquet.write_table(texts, folder / "part.parquet")
        self.trino.ensure_database(f"{self.db}_raw")
        columns = ", ".join(f"{quote_name(column)} varchar" for column in texts.column_names)
        self.trino.execute(
            f"CREATE TABLE {self.db}_raw.{name} ({columns}) WITH (external_location = '{folder.as_uri()}')"
        )
        return f"{self.db}_raw.{name}"

    def rows(self, view):
        return self.trino.query(f"SELECT * FROM {self.db}.{view} ORDER BY 1").rows

    def names(self, suffix=""):
        listed = f"SELECT table_name FROM information_schema.tables WHERE table_schema = '{self.db}{suffix}'"
        return {name for (name,) in self.trino.query(listed).rows}
