"""Each column as training without labels sees it: its level in every pair, and how much it tells."""

from dataclasses import dataclass
from math import nan

import numpy as np

from .columns import Column
from .comparisons import Settings, Standing, ranked_levels, standings
from .records import Layout
from .regression import Array
from .sample import Sample

_WIDE = 12  # columns


@dataclass(frozen=True, eq=False)
class Field:
    """One column. Its arrays over levels go by Splink's numbers, so the last is "equal"."""

    column: Column
    level: Array  # of each pair; -1 is missing
    surprise: Array  # of each pair: how unlikely its level and value are by chance, in nats
    m: Array
    u: Array
    standing: Array
    bits: float  # that a value tells about a record
    is_identifier: bool  # a code that is all but unique

    @property
    def far(self) -> Array:
        return np.isin(self.standing, ("far", "swapped"))

    @property
    def filled(self) -> float:
        return float(np.mean(self.level >= 0))

    @property
    def information(self) -> float:
        return self.bits * self.filled

    @property
    def pairs_apart(self) -> Array:
        return np.asarray((self.level >= 0) & self.far[self.level])

    def pairs_that_are(self, standing: Standing) -> Array:
        return np.asarray((self.level >= 0) & (self.standing[self.level] == standing))

    def share_apart(self, pairs: Array) -> float:
        """How many of the chosen pairs disagree, of those that have both values."""
        level = self.level[pairs & (self.level >= 0)]
        return float(np.mean(self.far[level])) if len(level) else nan


def observed_fields(layout: Layout, settings: Settings, sample: Sample, records: int) -> list[Field]:
    fields = []
    for n, (slot, column) in enumerate(layout.slots.items()):
        # An email address repeats a name, but tells much more.
        if not column.derived or column.kind == "code":
            ranked, level = ranked_levels(settings["comparisons"][n]), sample.levels[n]
            m, u = (np.array([entry[f"{name}_probability"] for entry in ranked]) for name in "mu")
            surprise = np.where(level >= 0, sample.rarity[n] * np.log(2) - np.log(u[level]), 0)
            bits = 0 if column.kind in ("long", "number") else -np.log2(max(u[-1], 1 / records))
            is_identifier = column.kind == "code" and bool(bits >= 0.8 * np.log2(records))
            standing = np.array(standings(layout, slot))
            fields.append(Field(column, level, surprise, m, u, standing, bits, is_identifier))
    return fields


def about_the_entity(fields: list[Field], sample: Sample, strong: Array, records: int) -> list[Field]:
    """Leave out what describes the row, such as the day it was entered or a stock level.

    Pairs that are the same in every name belong to no related class. If even they agree in a column hardly
    more than by chance, to differ in it means nothing.
    """
    # One person can have several email addresses, so those would leave too few such pairs.
    names = [f for f in fields if f.column.open_ended and f.column.kind != "code" and f.filled > 0.5]
    if len(fields) > _WIDE:  # some of so many names are remarks themselves, and would leave no such pairs
        names = names[:4]
    twins, namesakes = strong & sample.drawn, 0.0
    for field in sorted(names, key=lambda field: field.column.given_name):
        if field.column.given_name:  # some housemates share it by chance
            namesakes = np.sum(twins & field.pairs_apart) * field.u[-1] / field.u[field.far].sum()
        twins &= field.pairs_that_are("same")
    if not names or twins.sum() < max(3, 0.01 * records * sample.share, 2 * namesakes):
        return fields

    return [field for field in fields if field in names or not _agrees_by_chance(field, twins)]


def _agrees_by_chance(field: Field, pairs: Array) -> bool:
    level = field.level[pairs & (field.level >= 0)]
    if field.column.kind == "category" or len(level) < 3:
        return False
    # Any two years are an edit or two apart, so being the same is tested too.
    for agreeing in (~field.far, field.standing == "same"):
        expected = len(level) * field.u[agreeing].sum()
        if agreeing[level].sum() > expected + 2 * expected**0.5 + 0.03 * len(level):
            return False
    return True
