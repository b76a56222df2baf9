"""Every measure of many series in one Athena statement, as windows over their value counts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...engines.base import Result
from ..measures import MEASURES, SLOTS, SPECIAL, Constant, Formula, Listing, Running, Tally, Total, inputs
from ..series import Series
from .spelling import Speller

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


def statement(counts: str, series: Sequence[Series]) -> str:
    """`counts` is a query for `series` (a place in the list), the slots and `n`.

    The rows of the result are the special values, those that are listed, and one for each key of a tally.
    """
    spell = Speller("athena", dict(enumerate(series)))
    steps: dict[int, list[str]] = defaultdict(list)
    steps[0].append(f"{spell(SPECIAL)} AS special")
    levels: dict[str, int] = {}
    shown, kept = ["series", "special", "is_first", *SLOTS, "n"], ["special IS NOT NULL", "is_first"]
    last = [f"row_number() OVER ({_SERIES} ORDER BY {', '.join(SLOTS)}) = 1 AS is_first"]
    rested_on = {used for name in spell.needs for used in inputs(name)}
    for name in spell.needs:
        levels[name] = 1 + max((levels[used] for used in inputs(name)), default=0)
        added = steps[levels[name]]
        is_wanted = spell.is_needed(name)
        match measure := MEASURES[name]:
            case Formula() | Total():
                # Each sort moves whole rows, so what no other measure needs is added after them.
                (added if name in rested_on else last).append(spell.definition(name, _IN_ORDER))
            case Running(key):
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
            case Listing(size, _, where):
                order = spell.order(measure)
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
