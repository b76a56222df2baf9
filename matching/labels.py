"""Label files, in the format of Glue FindMatches, and files of enforced matches."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import combinations

from sqlgen.engines.duckdb import DuckDB
from sqlgen.errors import DataError, Problem, SpecError, located
from sqlgen.io.atomic import Location
from sqlgen.io.dataset import Dataset
from sqlgen.io.options import ReadOptions
from sqlgen.io.reader import read
from sqlgen.names import claim_name, find_column
from sqlgen.sql.types import BIGINT, VARCHAR

from . import expressions as x
from .table import Table
from .workspace import Workspace

log = logging.getLogger("sqlgen")

SET_COLUMN, LABEL_COLUMN = "labeling_set_id", "label"
LARGEST_SET = 1000
_SHOWN = 10
_MATCH_ID = re.compile(r"(?i)\s*match[ _]?id\s*")


@dataclass(frozen=True)
class LabelSet:
    """Records with one label match, and records with different labels do not. Nothing holds across sets."""

    labels: Mapping[str, str]  # by key
    where: str = ""

    @property
    def groups(self) -> list[list[str]]:
        found = defaultdict(list)
        for key, label in sorted(self.labels.items()):
            found[label].append(key)
        return list(found.values())

    @property
    def fingerprint(self) -> str:
        return sha256(repr(self.groups).encode()).hexdigest()[:12]


def read_labels(engine: DuckDB, files: Iterable[Location], key: str, profile: str | None) -> list[LabelSet]:
    sets: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    problems = []
    for file in files:
        with located(str(file)):
            data = open_labels(engine, file, profile)
            written = claim_name(key, {SET_COLUMN, LABEL_COLUMN})
            names = [find_column(name, data.schema) for name in (SET_COLUMN, LABEL_COLUMN, written)]
        rows = [row for row in _texts(engine, data, names) if any(row)]
        labelled = [
            (set_id.strip(), label.strip(), record) for set_id, label, record in rows if label.strip()
        ]
        if len(labelled) < len(rows):
            log.info(
                "%s: %d of %d rows have no label yet, and are left out",
                file,
                len(rows) - len(labelled),
                len(rows),
            )
        for set_id, label, record in labelled:
            if not set_id or not record:
                missing = SET_COLUMN if not set_id else key
                problems.append(Problem(f"a row labelled {label!r} has no {missing}", str(file)))
            elif (first := sets[str(file), set_id].setdefault(record, label)) != label:
                message = f"contradictory labels: {record!r} is both {first!r} and {label!r}"
                problems.append(Problem(message, f"{file}, set {set_id}", "Keep one of the rows."))
    found = [LabelSet(labels, f"{file}, set {set_id}") for (file, set_id), labels in sets.items()]
    problems += [
        Problem(f"the set has over {LARGEST_SET:,} records", each.where, "Split it: 10 to 20 is a good size.")
        for each in found
        if len(each.labels) > LARGEST_SET
    ]
    _raise(problems)
    return found


def read_matches(
    engine: DuckDB, file: Location, space: Workspace, table: Table, profile: str | None
) -> list[LabelSet]:
    """Records of `table` that must match: the key and a `match_id` on each row, or else two keys."""
    with located(str(file)):
        data = open_labels(engine, file, profile)
        names = list(data.schema)
        groups: dict[str, list[str]] = defaultdict(list)
        if match_id := next((name for name in names if _MATCH_ID.fullmatch(name)), None):
            for group, record in _texts(engine, data, [match_id, find_column(table.key, names)]):
                if group:
                    groups[f"match_id {group}"].append(record)
            if groups and all(len(keys) == 1 for keys in groups.values()):
                log.warning("%s: no two rows have the same %s, so nothing is enforced.", file, match_id)
        elif len(names) == 2:
            [header] = resolve_keys(space, table, [LabelSet(dict.fromkeys(names, "same"))], strict=False)
            if len(header.labels) == 2:
                raise SpecError(
                    f"the header, {names[0]!r} and {names[1]!r}, is itself a pair of keys",
                    hint="Put a line such as `left,right` above the pairs.",
                )
            rows = _texts(engine, data, names)
            groups |= {f"row {number}": list(row) for number, row in enumerate(rows, 1) if any(row)}
        else:
            raise SpecError(
                f"enforced matches need two columns of keys, or the columns {table.key!r} and 'match_id'"
            )
    sets = [LabelSet(dict.fromkeys(keys, "same"), f"{file}, {name}") for name, keys in groups.items()]
    return resolve_keys(space, table, sets, strict=True)


def has_labels(engine: DuckDB, file: Location, profile: str | None) -> bool:
    data = open_labels(engine, file, profile)
    return any(label.strip() for (label,) in _texts(engine, data, [find_column(LABEL_COLUMN, data.schema)]))


def open_labels(engine: DuckDB, file: Location, profile: str | None) -> Dataset:
    return read(engine, file, ReadOptions(header=True, aws_profile=profile), infer_types=False)


def _texts(engine: DuckDB, data: Dataset, names: Sequence[str]) -> list[tuple[str, ...]]:
    cells = ", ".join(f"coalesce({x.as_text(name, data.schema[name], 'duckdb')}, '')" for name in names)
    return engine.query(f"SELECT {cells} FROM {data.from_sql}").rows


def resolve_keys(space: Workspace, table: Table, sets: Sequence[LabelSet], strict: bool) -> list[LabelSet]:
    """The sets under the table's own keys. Unless `strict`, records that it lacks are left out."""
    written = {key for each in sets for key in each.labels}
    if not written:
        return []
    spellings = {form for key in written for form in _spellings(key)}
    wanted = space.constants("keys", {"spelling": VARCHAR}, [(form,) for form in sorted(spellings)])
    key = table.key_text(space.dialect)
    rows = space.rows(
        f"""
        SELECT {key} FROM {table.relation}
        WHERE {key} IN (SELECT spelling FROM {wanted})
          OR ltrim({key}, '0') IN (SELECT spelling FROM {wanted})"""
    )
    space.drop(wanted)
    present = {value for (value,) in rows}
    without_zeros = defaultdict(list)  # a spreadsheet drops a key's leading zeros
    for value in present:
        without_zeros[value.lstrip("0")].append(value)

    def resolved(value: str) -> str | None:
        if exact := next((form for form in _spellings(value) if form in present), None):
            return exact
        return without_zeros[value][0] if value.isdigit() and len(without_zeros[value]) == 1 else None

    problems = []
    for each in sets if strict else ():
        for value in each.labels:
            if resolved(value) is None:
                rounded = re.fullmatch(r"[0-9.,]+E\+[0-9]+", value)
                hint = (
                    "A spreadsheet has rounded it. Label in an .xlsx file."
                    if rounded
                    else "Correct or remove the row."
                )
                problems.append(Problem(f"no record has the key {value!r}", each.where, hint))
    _raise(problems)
    return [
        replace(each, labels={found: label for k, label in each.labels.items() if (found := resolved(k))})
        for each in sets
    ]


def _spellings(key: str) -> list[str]:
    """What a key may have been before a spreadsheet or a frame held it, the likeliest first."""
    forms = [key, key.removeprefix("'"), key.strip()]
    if whole := re.fullmatch(r"([0-9]+)(\.0)?", key):
        forms += [whole[1], f"{whole[1]}.0"]
    return forms


def listed_labels(space: Workspace, sets: Sequence[LabelSet]) -> str:
    """A table (scope, label, record_key), where `scope` numbers the sets."""
    rows = [(n, label, key) for n, each in enumerate(sets) for key, label in each.labels.items()]
    return space.constants("labels", {"scope": BIGINT, "label": VARCHAR, "record_key": VARCHAR}, rows)


def check_consistent(sets: Sequence[LabelSet]) -> None:
    """Refuse records that one set tells apart while others join them."""
    leaders: dict[str, str] = {}
    joined_in: dict[str, list[str]] = defaultdict(list)

    def leader(key: str) -> str:
        while leaders.setdefault(key, key) != key:
            leaders[key] = leaders[leaders[key]]
            key = leaders[key]
        return key

    for each in sets:
        for first, *others in each.groups:
            for other in others:
                leaders[leader(other)] = leader(first)
    for each in sets:
        for group in each.groups:
            if len(group) > 1:
                joined_in[leader(group[0])].append(each.where)
    _raise(
        [
            Problem(
                f"contradictory labels: {a[0]!r} and {b[0]!r} differ here, but match by"
                f" {'; '.join(list(dict.fromkeys(joined_in[leader(a[0])]))[:3])}",
                each.where,
                "Correct one of the sets.",
            )
            for each in sets
            for a, b in combinations(each.groups, 2)
            if leader(a[0]) == leader(b[0])
        ]
    )


def _raise(problems: list[Problem]) -> None:
    if len(problems) > _SHOWN:
        problems[_SHOWN:] = [Problem(f"and {len(problems) - _SHOWN:,} more faults in the labels")]
    if problems:
        raise DataError(problems)
