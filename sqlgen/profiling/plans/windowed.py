"""Every measure of many series in one statement, as windows over their value counts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...engines.base import Result
from ...sql.expression import Expr, Raw, column, literal, render
from ...sql.quoting import Dialect
from ...sql.types import BIGINT
from ..measures import (
    MEASURES,
    SETTINGS,
    SLOTS,
    SPECIAL,
    Constant,
    Formula,
    Listing,
    Running,
    Tally,
    Total,
    expand,
    inputs,
    with_inputs,
)
from ..series import Series

_SERIES = "PARTITION BY series, special"
# Doubles that are added in one order give the same last digits on every run.
_IN_ORDER = f"{_SERIES} ORDER BY txt, whole, num ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"


def take(result: Result, series: Sequence[Series]) -> None:
    """Give each series its measures from the statement's result."""
    listings: dict[tuple[int, str], dict[int, tuple[Any, int]]] = defaultdict(dict)
    for row in result.records():
        one = series[row["series"]]
        measures = one.measured.measures
        if row["special"]:
            one.measured.special[row["special"]] += row["n"]
            continue
        for name in one.needs:
            match MEASURES[name]:
                case Total() | Constant() if row["is_first"]:
                    measures[name] = row[name]
                case Tally():
                    measures.setdefault(name, {})[row[f"{name}_key"]] = row[name]
                case Listing() if row[name] is not None:
                    listings[row["series"], name][row[name]] = (row[one.slot], row["n"])
    for (index, name), places in listings.items():
        series[index].measured.measures[name] = [places[place] for place in sorted(places)]


def statement(dialect: Dialect, counts: str, series: Sequence[Series]) -> str:
    """`counts` is a query for `series` (a place in the list), the slots and `n`.

    The rows of the result are the special values, those that are listed, and one for each key of a tally.
    """
    known: dict[str, Expr] = {name: Raw(name, type_) for name, type_ in {**SLOTS, "n": BIGINT}.items()}
    for name, type_ in SETTINGS.items():
        known[name] = Raw(_per_series([one.settings[name] for one in series], name, dialect), type_)

    def spell(template: str, over: str = "") -> str:
        return render(expand(template, known.__getitem__), dialect, over)

    steps: dict[int, list[str]] = defaultdict(list)
    steps[0].append(f"{spell(SPECIAL)} AS special")
    levels: dict[str, int] = {}
    shown, kept = ["series", "special", "is_first", *SLOTS, "n"], ["special IS NOT NULL", "is_first"]
    last = [f"row_number() OVER ({_SERIES} ORDER BY {', '.join(SLOTS)}) = 1 AS is_first"]
    names = with_inputs(need for one in series for need in one.needs)
    rested_on = {used for name in names for used in inputs(name)}
    for name in names:
        levels[name] = 1 + max((levels[used] for used in inputs(name)), default=0)
        added = steps[levels[name]]
        is_wanted = _per_series([name in one.needs for one in series], None, dialect)
        match measure := MEASURES[name]:
            case Formula(value) | Total(value):
                known[name] = column(name, expand(value, known.__getitem__).type)
                # Each sort moves whole rows, so what no other measure needs is added after them.
                (added if name in rested_on else last).append(f'{spell(value, _IN_ORDER)} AS "{name}"')
            case Running(key):
                known[name] = column(name, BIGINT)
                order = f"ORDER BY {spell(key)}, whole ROWS UNBOUNDED PRECEDING"
                added.append(f'{spell("sum(n)", f"{_SERIES} {order}")} AS "{name}"')
            case Tally(key, weight):
                added.append(f"CASE WHEN {is_wanted} AND special IS NULL THEN {spell(key)} END AS {name}_key")
                group = f"{_SERIES}, {name}_key"
                steps[levels[name] + 1] += (
                    f'{spell(f"sum({weight})", group)} AS "{name}"',
                    f"row_number() OVER ({group}) = 1 AS {name}_first",
                )
                shown.append(f"{name}_key")
                kept.append(f"{name}_first")
            case Listing(size, most, where):
                order = ", ".join([*(f"{spell(key)} DESC" for key in most), *SLOTS])
                added.append(f"row_number() OVER ({_SERIES} ORDER BY {order}) AS {name}_place")
                is_listed = f"{is_wanted} AND {spell(where)} AND {name}_place <= {spell(size)}"
                steps[levels[name] + 1].append(f'CASE WHEN {is_listed} THEN {name}_place END AS "{name}"')
                kept.append(f'"{name}" IS NOT NULL')
        if isinstance(measure, Total | Constant | Tally | Listing):
            shown.append(f'"{name}"')
    chain, source = [], f"({counts}) AS counts"
    for number, added in enumerate(filter(None, [*(steps[level] for level in sorted(steps)), last]), 1):
        columns = ",\n    ".join(added)
        chain.append(f"step_{number} AS (\n  SELECT *,\n    {columns}\n  FROM {source}\n)")
        source = f"step_{number}"
    return f"WITH {', '.join(chain)}\nSELECT {', '.join(shown)}\nFROM {source}\nWHERE {' OR '.join(kept)}"


def _per_series(values: Sequence[Any], setting: str | None, dialect: Dialect) -> str:
    """SQL for each row's own series' value."""
    places: dict[Any, list[str]] = defaultdict(list)
    for index, value in enumerate(values):
        places[value].append(str(index))
    *others, usual = sorted(places, key=lambda value: len(places[value]))
    spelled = {value: render(literal(value, SETTINGS.get(setting or "")), dialect) for value in places}
    branches = "".join(
        f" WHEN series IN ({', '.join(places[value])}) THEN {spelled[value]}" for value in others
    )
    return f"CASE{branches} ELSE {spelled[usual]} END" if others else spelled[usual]
