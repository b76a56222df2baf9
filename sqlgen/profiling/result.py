"""A profile. Every report is made from this alone, and it holds nothing that a column may not show."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..names import find_column
from .config import Choice, ProfileConfig
from .statistics import Figures, Kind

if TYPE_CHECKING:
    from ..entities.detection import Finding
    from ..io.atomic import Location
    from ..rules.report import Report
    from ..sql.types import Type
    from .compare import Comparison


@dataclass
class ColumnProfile:
    name: str
    type: Type
    kind: Kind
    choice: Choice
    entity: Finding | None = None  # None where nothing was looked for
    statistics: tuple[str, ...] = ()  # those that were computed
    figures: Figures = field(default_factory=dict)  # under DataBrew's names
    correlations: dict[str, float] | None = None
    special: Mapping[str, int] = field(default_factory=dict)  # null, empty, NaN, Infinity and -Infinity
    top_values: list[tuple[Any, int]] | None = None  # of all that are not null
    whole_quartiles: list[int] | None = None
    was_text: bool = False  # in its file, before its type was inferred

    @property
    def entity_types(self) -> list[str]:
        return self.entity.entity_types if self.entity else []

    def figures_with(self, names: Iterable[str]) -> Figures:
        """With these of NaN and the infinities taken in, as arithmetic does. Quantiles stay as they are."""
        rows = {float(name): self.special[name] for name in names if name in self.special}
        if not rows:
            return dict(self.figures)
        values = [*rows, *(self.figures[key] for key in ("min", "max") if key in self.figures)]
        has_nan = any(map(math.isnan, rows))
        changed = {
            ("MIN", "min"): math.nan if has_nan else min(values),
            ("MAX", "max"): math.nan if has_nan else max(values),
            ("SUM", "sum"): sum(rows),
            ("MEAN", "mean"): sum(rows),
            ("STANDARD_DEVIATION", "standardDeviation"): math.nan,
            ("VARIANCE", "variance"): math.nan,
            ("SKEWNESS", "skewness"): math.nan,
            ("KURTOSIS", "kurtosis"): math.nan,
            ("OUTLIER_DETECTION", "zScoreOutliersCount"): (
                self.figures.get("zScoreOutliersCount", 0) + sum(rows.values())
            ),
        }
        return self.figures | {key: new for (name, key), new in changed.items() if name in self.statistics}


class Export(NamedTuple):
    state: Literal["SUCCEEDED", "FAILED", "SKIPPED"]
    message: str


@dataclass
class Profile:
    name: str
    config: ProfileConfig
    rows: int
    duplicate_rows: int | None
    columns: list[ColumnProfile]
    run_id: str
    started: datetime
    finished: datetime
    files: tuple[str, ...] = ()
    validation: Report | None = None
    comparison: Comparison | None = None
    export: Export | None = None

    def column(self, name: str) -> ColumnProfile:
        by_name = {column.name: column for column in self.columns}
        return by_name[find_column(name, by_name)]

    @property
    def passed(self) -> bool:
        """Whether no rule and no export has failed."""
        return not self.failures

    @property
    def failures(self) -> list[str]:
        failed = [f"a rule failed: {line}" for line in self.validation.failures] if self.validation else []
        if self.export and self.export.state == "FAILED":
            failed.append(self.export.message)
        return failed

    def to_databrew(self, location: str = "") -> dict[str, Any]:
        from .reports.databrew import databrew_result

        return databrew_result(self, location)

    def to_dataplex(self) -> dict[str, Any]:
        from .reports.dataplex import dataplex_result

        return dataplex_result(self)

    def to_html(self) -> str:
        from .reports.html import html_report

        return html_report(self)

    def summary(self, width: int = 120) -> str:
        from .reports.terminal import summary

        return summary(self, width)

    def write(
        self,
        out: Location,
        format: str | None = None,
        *,
        aws_profile: str | None = None,
    ) -> None:
        """Write `databrew`, `dataplex`, `html`, `text` or `validation`; by default, as the ending says."""
        from ..io.atomic import write_file
        from .reports import choose_format, render

        text = render(self, choose_format(format, out), str(out))
        write_file(out, text, inputs=self.files, aws_profile=aws_profile)
