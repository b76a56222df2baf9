"""What to profile: DataBrew's configuration and job sample, and Dataplex's spec, in one form."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import SpecError
from ..rules.selector import Selector
from ..sql.quoting import TableName

log = logging.getLogger("sqlgen")

CORRELATED_COLUMNS = 10


def selected(selectors: Iterable[Selector] | None, names: Collection[str]) -> list[str]:
    """What any selector picks, or all without selectors. A name may be absent, as tables share files."""
    if selectors is None:
        return list(names)
    picked: set[str] = set()
    for selector in selectors:
        try:
            picked.update(selector.pick(names))
        except SpecError as error:
            if selector.is_regex:
                raise
            log.warning("warning: %s", error)
    return [name for name in names if name in picked]


@dataclass(frozen=True)
class Choice:
    """Which statistics, and how."""

    included: tuple[str, ...] | None = None  # None for all
    overrides: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # as they were written
    settings: Mapping[str, Any] = field(default_factory=dict)  # as they were understood

    def includes(self, statistic: str) -> bool:
        return self.included is None or statistic in self.included


@dataclass(frozen=True)
class ColumnChoice:
    selectors: tuple[Selector, ...] | None
    choice: Choice


@dataclass(frozen=True)
class ProfileConfig:
    """By default: every statistic of every column, on every row, and no search for PII."""

    columns: tuple[Selector, ...] | None = None
    dataset: Choice = Choice()
    column_choices: tuple[ColumnChoice, ...] = ()
    entity_types: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()  # the statistics of columns with entities
    sample_rows: int | None = None
    sample_percent: float | None = None
    row_filter: str | None = None
    include_fields: tuple[Selector, ...] = ()
    exclude_fields: tuple[Selector, ...] = ()
    results_table: TableName | None = None
    job_name: str = ""
    origin: str = ""

    @classmethod
    def only(
        cls,
        columns: Mapping[str, Sequence[str]],
        *,
        dataset: Sequence[str] = (),
        settings: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> ProfileConfig:
        """Just these statistics of these columns. A column's `settings` are like {"threshold": 2.5}."""
        choices = [
            ColumnChoice((Selector(name),), Choice(tuple(included), settings=(settings or {}).get(name, {})))
            for name, included in columns.items()
        ]
        return cls(dataset=Choice(tuple(dataset)), column_choices=(ColumnChoice(None, Choice(())), *choices))

    @property
    def is_sample(self) -> bool:
        return self.sample_percent is not None or self.sample_rows is not None

    def fields(self, names: Collection[str]) -> list[str]:
        """The columns that may be read at all."""
        wanted, unwanted = (
            {name for selector in selectors for name in selector.pick(names)}
            for selectors in (self.include_fields, self.exclude_fields)
        )
        return [name for name in names if name not in unwanted and (name in wanted or not wanted)]

    def choices(self, names: Collection[str]) -> dict[str, Choice]:
        """For each column, the last configuration that selects it."""
        chosen = dict.fromkeys(names, Choice())
        for entry in self.column_choices:
            chosen |= dict.fromkeys(selected(entry.selectors, names), entry.choice)
        return chosen


ConfigSource = ProfileConfig | str | PathLike[str] | Mapping[str, Any] | None


def load_profile_config(source: ConfigSource) -> ProfileConfig:
    """From a JSON or YAML file, or from the same as lists and dicts. Every problem is reported at once."""
    if source is None or isinstance(source, ProfileConfig):
        return source or ProfileConfig()
    from ..documents import load_data
    from .config_reader import read_config

    if isinstance(source, Mapping):
        return read_config(dict(source), "configuration")
    return read_config(load_data(Path(source)), str(source))
