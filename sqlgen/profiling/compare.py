"""What has changed since an earlier profile.

Both sides are read from their reports, and a figure is compared only where both have it. So nothing is
shown of a column that either side withholds.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import SpecError
from .reports.wording import cell, figure, percent
from .result import Profile

# As shares of all rows.
NOTABLE_MISSING = 0.01
NOTABLE_SHIFT = 0.05
_SHOWN_SHIFTS = 3
_NOTHING = 1e-12  # a share that is only rounding
_QUANTILES = {
    "percentile5": 0.05,
    "percentile25": 0.25,
    "median": 0.5,
    "percentile75": 0.75,
    "percentile95": 0.95,
}

Place = tuple[float, bool]  # a value, and whether the rows that equal it are counted with those below it


class Change(NamedTuple):
    column: str | None
    what: str
    text: str


class Comparison(NamedTuple):
    earlier: str
    changes: list[Change]

    def lines(self) -> list[str]:
        if not self.changes:
            return [f"Nothing has changed notably since {self.earlier}."]
        found = (
            f"  {'' if column is None else f'{column}: '}{what} {text}" for column, what, text in self.changes
        )
        return [f"Changes since {self.earlier}", *found]


@dataclass
class _Column:
    type: str
    missing: float | None = None
    entities: list[str] | None = None
    figures: dict[str, float] = field(default_factory=dict)
    at_least: dict[Place, float] = field(default_factory=dict)  # the share of rows up to each place
    at_most: dict[Place, float] = field(default_factory=dict)
    shares: dict[str, float] | None = None  # of the commonest values
    unlisted: float = 0  # the most that any other value can have

    def place(self, figures: Mapping[str, Any], size: float) -> None:
        """Bound the distribution by its quantiles, which lie within a row of their share."""
        for key, share in {"min": 0, **_QUANTILES, "max": 1}.items():
            if isinstance(value := figures.get(key), int | float):
                self.figures[key] = value
                self.at_least[value, True] = share - 1 / size
                self.at_most.setdefault((value, False), share + 1 / size)

    def list_values(self, counts: Mapping[str, int], size: float) -> None:
        self.shares = {value: count / size for value, count in counts.items()}
        self.unlisted = max(0, min([1 - sum(counts.values()) / size, *self.shares.values()]))


@dataclass
class Earlier:
    """A DataBrew or Dataplex result, as far as it can be compared."""

    name: str
    is_dataplex: bool
    rows: int
    duplicates: int | None
    columns: dict[str, _Column]


def load_earlier(source: str | PathLike[str] | Mapping[str, Any]) -> Earlier:
    name = "the earlier profile" if isinstance(source, Mapping) else str(source)
    try:
        # Not a spec: the profile of a wide table is past the size that one may have.
        document = source if isinstance(source, Mapping) else json.loads(Path(source).read_bytes())
        return _read(name, document.get("dataProfileResult", document))
    except OSError as error:
        raise SpecError(f"cannot read the file: {error.strerror}", where=name) from None
    except ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError:
        hint = "Give the JSON that `sqlgen profile`, DataBrew or Dataplex wrote."
        raise SpecError("this is not the result of a profile", where=name, hint=hint) from None


def compare(earlier: Earlier, profile: Profile) -> Comparison:
    now = _read("", profile.to_dataplex() if earlier.is_dataplex else profile.to_databrew())
    changes = [
        Change(None, what, f"{then:,} → {today:,}")
        for what, then, today in (
            ("rows", earlier.rows, now.rows),
            ("duplicate rows", earlier.duplicates, now.duplicates),
        )
        if then != today and None not in (then, today)
    ]
    present = {column.name for column in profile.columns}
    # A catalog keeps names in lower case, so one column can be spelled differently on two stages.
    respelled = {name.casefold(): name for name in present - earlier.columns.keys()}
    before = {
        name if name in present else respelled.get(name.casefold(), name): old
        for name, old in earlier.columns.items()
    }
    changes += [
        Change(name, "removed", f"({old.type})") for name, old in before.items() if name not in present
    ]
    for name, new in now.columns.items():
        old = before.get(name)
        found = _differences(old, new) if old else [("added", f"({new.type})")]
        changes += [Change(name, what, text) for what, text in found]
    return Comparison(earlier.name, changes)


def _differences(old: _Column, new: _Column) -> Iterator[tuple[str, str]]:
    if old.type != new.type:
        yield "type", f"{old.type} → {new.type}"
    if old.entities is not None and new.entities is not None and set(old.entities) != set(new.entities):
        yield "personal data", " → ".join(", ".join(side) or "none" for side in (old.entities, new.entities))
    if (
        old.missing is not None
        and new.missing is not None
        and (abs(old.missing - new.missing) >= NOTABLE_MISSING or (old.missing == 0) != (new.missing == 0))
    ):
        yield "missing", f"{percent(old.missing)} → {percent(new.missing)}"
    moved = [
        f"{key} {figure(old.figures[key])} → {figure(new.figures[key])}"
        for key in ("min", "median", "max")
        if key in old.figures and key in new.figures and old.figures[key] != new.figures[key]
    ]
    if (shift := max(_lead(old, new), _lead(new, old))) >= NOTABLE_SHIFT:
        yield (
            "distribution",
            "; ".join([f"shifted for at least {percent(min(1, shift))} of the values", *moved]),
        )
    elif moved and _has_stretched(old.figures, new.figures):
        yield "range", "; ".join(moved)
    elif old.shares is not None and new.shares is not None and (shifts := _shifts(old, new)):
        yield "distribution", "; ".join(shifts[:_SHOWN_SHIFTS])


def _lead(one: _Column, other: _Column) -> float:
    """A lower bound for the Kolmogorov-Smirnov distance, which holds although the two have different bins."""
    places = sorted(
        [
            *((at, 0, share) for at, share in one.at_least.items()),
            *((at, 1, share) for at, share in other.at_most.items()),
        ]
    )
    reached = lead = 0.0
    for _, is_other, share in places:
        if is_other:
            lead = max(lead, reached - share)
        else:
            reached = max(reached, share)
    return lead


def _has_stretched(old: dict[str, float], new: dict[str, float]) -> bool:
    """Whether the range has doubled or halved, which a few rows can do."""
    if not {"min", "max"} <= old.keys() & new.keys():
        return False
    narrow, wide = sorted(side["max"] - side["min"] for side in (old, new))
    return wide > 2 * narrow


def _shifts(old: _Column, new: _Column) -> list[str]:
    """The values whose share has surely changed, or that have come or gone, the greatest change first."""
    before, after = old.shares or {}, new.shares or {}
    unlisted = max(old.unlisted, new.unlisted)
    is_complete = before and after and unlisted < _NOTHING
    found = []
    for value in before | after:
        shares = [side.get(value) for side in (before, after)]
        change = abs(before.get(value, old.unlisted) - after.get(value, new.unlisted))
        is_sure = None not in shares or before.get(value, after.get(value, 0)) > unlisted
        if is_sure and (change >= NOTABLE_SHIFT or (is_complete and None in shares)):
            found.append((change, f"{value} {_share(shares[0], old)} → {_share(shares[1], new)}"))
    return [text for _, text in sorted(found, reverse=True)]


def _share(listed: float | None, column: _Column) -> str:
    if listed:
        return percent(listed)
    return f"at most {percent(column.unlisted)}" if column.unlisted > _NOTHING else "none"


def _read(name: str, document: Mapping[str, Any]) -> Earlier:
    if "columns" in document:
        rows = int(document["sampleSize"])
        columns = {str(entry["name"]): _databrew_column(entry, rows) for entry in document["columns"]}
        duplicates = document.get("duplicateRowsCount")
        return Earlier(name, False, rows, duplicates and int(duplicates), columns)
    rows = int(document.get("rowCount", 0))
    columns = {str(entry["name"]): _dataplex_column(entry, rows) for entry in document["profile"]["fields"]}
    return Earlier(name, True, rows, None, columns)


def _databrew_column(entry: Mapping[str, Any], rows: int) -> _Column:
    column = _Column(str(entry["type"]))
    if "entity" in entry:
        column.entities = list(map(str, entry["entity"].get("entityTypes", [])))
    if "missingValuesCount" in entry and rows:
        column.missing = entry["missingValuesCount"] / rows
    buckets = entry.get("valueDistribution", [])
    size = sum(bucket["count"] for bucket in buckets) or rows - entry.get("missingValuesCount", 0)
    if size and column.type != "string":  # of which these describe the length
        column.place(entry, size)
        below = 0
        for bucket in buckets:
            edge = (float(bucket["bucket"][0]), False)
            column.at_least[edge] = column.at_most[edge] = below / size
            below += bucket["count"]
    if size and "mostCommonValues" in entry:
        counts = {cell(common["value"]): common["count"] for common in entry["mostCommonValues"]}
        column.list_values(counts, size)
    return column


def _dataplex_column(entry: Mapping[str, Any], rows: int) -> _Column:
    info = entry.get("profile", {})
    column = _Column(str(entry["type"]) + "[]" * (entry.get("mode") == "REPEATED"))
    if info:
        column.missing = float(info.get("nullRatio", 0))  # protobuf leaves out a zero
    size = round(rows * (1 - (column.missing or 0)))
    numbers = info.get("integerProfile") or info.get("doubleProfile") or {}
    quartiles = dict(
        zip(("percentile25", "median", "percentile75"), numbers.get("quartiles", ()), strict=False)
    )
    if size:
        column.place(
            {
                key: float(value)
                for key, value in (numbers | quartiles).items()
                if key != "quartiles" and value != "NaN"
            },
            size,
        )
    if size and "topNValues" in info:
        counts = {cell(top.get("value", "")): int(top["count"]) for top in info["topNValues"]}
        column.list_values(counts, size)
    return column
