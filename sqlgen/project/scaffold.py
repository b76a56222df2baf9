"""`sqlgen.init`: a new project, or new views in one."""

import json
import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..documents import load_yaml, read_text
from ..engines.duckdb import DuckDB
from ..errors import Problems, SpecError
from ..io.atomic import Location, write_file
from ..io.folders import tables_in
from ..io.formats import FORMATS, split_ending
from ..io.options import GUESS, READ_OPTION_KEYS, ReadOptions
from ..names import claim_name, table_name
from ..specs.inference import infer_spec, yaml_text
from ..sql.athena_rules import check_table_name
from ..sql.quoting import TableName
from .stage import PROJECT_FILE, find_root

log = logging.getLogger("sqlgen")

_STAGES = """\
stages:
  prod:
    engine: athena
    region: ${AWS_REGION:-eu-west-1}
    workgroup: primary
    source: "{db}_raw.{view}"

  dev:
    engine: duckdb
    database: build/dev.duckdb
    source: raw/{db}/{view}.*
"""
_SAMPLE = (
    'id,item,price,sold_on\n1,Teapot,"1,250.00",2024-03-05\n2,Cup,4.50,2024-03-06\n3,Saucer,N/A,2024-03-06\n'
)


def init(
    data: Location | Sequence[Location] = (),
    *,
    folder: str | os.PathLike[str] = ".",
    db: str = "clean",
    options: ReadOptions = GUESS,
    memory_limit: str | None = None,
) -> list[Path]:
    """Write a spec per source, and sqlgen.yaml. No spec is overwritten. Gives the files written."""
    if not isinstance(data, str | os.PathLike | Sequence):
        raise SpecError(
            f"a project reads files, not a {type(data).__name__}",
            hint='Save it first, with sqlgen.convert(frame, "data.parquet").',
        )
    root = Path(folder)
    project = root / PROJECT_FILE
    check_table_name(TableName(db, "view"))
    if project.exists() and not data:
        raise SpecError(f"there is a {PROJECT_FILE} here already", hint="Name data to add views for it.")
    if not project.exists():
        with suppress(SpecError):
            outer = find_root(root).resolve()
            log.warning("This is a new project inside %s. To add views to that one, run init there.", outer)
    files: dict[Path, str] = {}
    sources = [os.fspath(source) for source in ([data] if isinstance(data, str | os.PathLike) else data)]
    if not sources and not (sample := root / "raw" / db / "sample.csv").exists():
        write_file(sample, _SAMPLE)
    taken: set[str] = set()
    entries = []
    with DuckDB(memory_limit=memory_limit) as engine:
        for source in (
            table for given in sources or [str(sample)] for table in _tables(engine, given, options)
        ):
            view = claim_name(_view_name(source), taken)
            path = root / "config" / db / f"{view}.yaml"
            if path.exists() or path.with_suffix(".yml").exists():
                raise SpecError(
                    f"the view {db}.{view} exists already",
                    where=str(path),
                    hint=f"Choose another --db, or delete this file and the view's lines in {PROJECT_FILE}.",
                )
            files[path] = infer_spec(engine, source, options)
            entries += _entry(f"{db}.{view}", source, root, options)
    files[project] = _with_views(project, entries)
    if not (root / ".gitignore").exists():
        files[root / ".gitignore"] = "/build/\n"
    for path, text in files.items():
        write_file(path, text)
    return list(files)


def _tables(engine: DuckDB, source: str, options: ReadOptions) -> list[str]:
    tables = list(tables_in(engine, source, options))
    if options.skip_footer and len(tables) > 1:
        raise SpecError(
            f"{source} holds {len(tables)} tables, and --skip-footer would cut the last rows off each",
            hint="Name those that have a footer, and add the others with a second `sqlgen init`.",
        )
    return tables


def _entry(view: str, source: str, root: Path, options: ReadOptions) -> list[str]:
    """A view's lines in sqlgen.yaml."""
    is_relative = "://" not in source and not Path(source).expanduser().is_absolute()
    lines = [f"{view}:", f"  source: {yaml_text(os.path.relpath(source, root) if is_relative else source)}"]
    for key in READ_OPTION_KEYS:
        if (value := getattr(options, key)) is not None:
            lines.append(f"  {key}: {yaml_text(value) if isinstance(value, str) else json.dumps(value)}")
    return lines


def _view_name(source: str) -> str:
    """From the last part of the path that has letters or digits."""
    names = (table_name(_stem(part)) for part in reversed(source.split("/")))
    return next(filter(None, names), "data")


def _stem(name: str) -> str:
    stem = re.sub(r"(?i)\.(gz|bz2|zst)$", "", name)
    return Path(stem).stem if split_ending(name)[0] in FORMATS else stem


def _with_views(project: Path, entries: list[str]) -> str:
    """sqlgen.yaml with the entries among the dev stage's views. The rest of its text stays as it is."""
    if not project.exists():
        return _STAGES + "    views:\n" + "".join(f"      {line}\n" for line in entries)
    lines = read_text(project).splitlines()
    stages = load_yaml(project, Problems()).mapping(PROJECT_FILE).get("stages")
    dev = stages.mapping("`stages`").get("dev") if stages else None
    settings = dev.mapping("the stage dev") if dev else {}
    block = settings.get("views", dev)
    inner = next(iter(block.mapping("`views`").values()), None) if block else None
    if block is None or inner is None or inner.line == block.line:
        raise SpecError(
            "init cannot add to this dev stage", where=str(project), hint="Write it with a line per key."
        )
    first = lines[inner.line - 1]
    indent = first.removesuffix(first.lstrip(" "))
    added = entries if "views" in settings else ["views:", *(f"  {line}" for line in entries)]
    lines[block.line : block.line] = [indent + line for line in added]
    return "\n".join(lines) + "\n"
