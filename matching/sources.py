"""Noticing that a table is several sources stacked, when nobody said so."""

import numpy as np

from .comparisons import ranked_levels, standings
from .records import Layout
from .training import Fitted

_LEAST_PAIRS = 30


def likely_source(layout: Layout, fitted: Fitted) -> str | None:
    """A category in which records that are clearly each other's nearest agree far less than by chance."""
    sample = fitted.sample
    clear = sample.mutually_nearest() & sample.drawn
    for level, slot in zip(sample.levels, layout.slots, strict=True):  # variants are found within one source
        clear &= np.array([*standings(layout, slot), "missing"])[level] != "swapped"
    # Without a sound model there is little to lose, so weaker signs will do.
    limit = 0.6 if fitted.scorer.cautious else 0.15
    found = []
    for n, column in enumerate(layout.columns):
        level = sample.levels[n][clear]
        if column.kind == "category" and len(level) >= _LEAST_PAIRS and level.min() >= 0:
            by_chance = ranked_levels(fitted.settings["comparisons"][n])[-1]["u_probability"]
            expected, seen = by_chance * len(level), np.sum(level == 1)
            if seen < limit * expected and expected - seen > 3.5 * np.sqrt(expected):
                found.append((by_chance, column.name))
    return max(found)[1] if found else None
