"""The measures' templates as SQL, for a statement over the value counts of several series."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ...sql.expression import Expr, Raw, column, literal, render, sql
from ...sql.quoting import Dialect
from ...sql.types import BIGINT, Type
from ..measures import MEASURES, SETTINGS, SLOTS, Formula, Listing, Running, Total, names_in, with_inputs
from ..series import Series


class Speller:
    """The statement has the columns `series`, `n` and the slots in use, and one for each measure that it needs."""

    def __init__(self, dialect: Dialect, series: Mapping[int, Series]) -> None:
        self.dialect, self.series = dialect, series
        self.slots = [slot for slot in SLOTS if any(one.slot == slot for one in series.values())]
        self.needs = with_inputs(frozenset(need for one in series.values() for need in one.needs))
        self._known: dict[str, Expr] = {"n": Raw("n", BIGINT)}
        for name, type_ in SLOTS.items():
            self._known[name] = Raw(name, type_) if name in self.slots else constant(None, type_, dialect)
        for name, type_ in SETTINGS.items():
            settings = {number: one.settings[name] for number, one in series.items()}
            self._known[name] = Raw(self._per_series(settings, type_), type_)
        for name in self.needs:
            match MEASURES[name]:
                case Formula(value) | Total(value):
                    self._known[name] = column(name, self._expand(value).type)
                case Running():
                    self._known[name] = column(name, BIGINT)

    def __call__(self, template: str, over: str = "") -> str:
        return render(self._expand(template), self.dialect, over)

    def definition(self, name: str, over: str = "") -> str:
        """The column for a formula or a total."""
        measure = MEASURES[name]
        assert isinstance(measure, Formula | Total)
        return f'{self(measure.value, over)} AS "{name}"'

    def substitute(self, figures: Mapping[str, Any]) -> None:
        """From now on, write these measures as their values."""
        for name, figure in figures.items():
            self._known[name] = constant(figure, self._known[name].type, self.dialect)

    def is_needed(self, name: str) -> str:
        """Whether a row's series needs the measure."""
        return self._per_series({number: name in one.needs for number, one in self.series.items()})

    def order(self, listing: Listing) -> str:
        most = [f"{self(listing.most)} DESC"] if listing.most else []
        return ", ".join([*most, *(slot + " DESC" * listing.is_descending for slot in self.slots)])

    def _expand(self, template: str) -> Expr:
        return sql(template, **{name: self._known[name] for name in names_in(template)})

    def _per_series(self, values: Mapping[int, Any], type_: Type | None = None) -> str:
        """SQL for the value of each row's own series."""
        numbers: dict[Any, list[str]] = defaultdict(list)
        for number, value in values.items():
            numbers[value].append(str(number))
        *others, usual = sorted(numbers, key=lambda value: len(numbers[value]))
        spelled = {value: render(literal(value, type_), self.dialect) for value in numbers}
        branches = "".join(
            f" WHEN series IN ({', '.join(numbers[value])}) THEN {spelled[value]}" for value in others
        )
        return f"CASE{branches} ELSE {spelled[usual]} END" if others else spelled[usual]


def constant(value: Any, type_: Type, dialect: Dialect = "duckdb") -> Expr:
    """Not a Literal, for which each template would be translated anew."""
    return Raw(f"({render(literal(value, type_), dialect)})", type_)
