"""Which pairs match, without labels: EM over matches, random pairs, and kinds of related pair.

EM over two classes drifts, because members of a household or tracks of an album agree far more than random
pairs do, and outnumber the duplicates. So each open-ended column gets a class of its own, for pairs that
differ in that column and agree in others. A class stays only if its pairs differ in too much, and too
often, to be badly typed duplicates.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import isnan, nan
from typing import NamedTuple

import numpy as np

from .columns import Column
from .comparisons import FOR_FREQUENCIES, Settings, ranked_levels, standings
from .records import Layout
from .regression import Array
from .sample import Sample

_STEPS = 20
_ANCHOR = 0.15  # the share of the matches' m that stays at its starting value
_ERROR_RATE = 0.3  # the most that duplicates plausibly disagree in any one column
_RELATED_DIFFER = 0.25  # the least share of a record's information in which related pairs differ
_FEW = 10  # pairs
LIKELIEST = 0.2  # the most that two records are taken to match before they are compared


@dataclass(frozen=True)
class Mixture:
    chance: Array  # that each pair of the sample is a match
    matches: float  # expected in the whole table
    is_sound: bool
    is_confirmed: bool  # the matches agree in a code that is all but unique
    in_the_way: list[str]  # columns that may be remarks, and alone keep nearly all alike pairs apart


@dataclass(frozen=True, eq=False)
class _Field:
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

    def share_apart(self, pairs: Array) -> float:
        """How many of the chosen pairs disagree, of those that have both values."""
        level = self.level[pairs & (self.level >= 0)]
        return float(np.mean(self.far[level])) if len(level) else nan


class _Relation(NamedTuple):
    """A class of pairs, which are at one of these levels in this field."""

    field: _Field
    levels: Array


def pair_count(records: int) -> float:
    """A table of two or three records is no reason to expect that they match."""
    return max(records * (records - 1) / 2, 10)


def find_matches(layout: Layout, settings: Settings, sample: Sample, records: int, copies: int) -> Mixture:
    fields = _fields(layout, settings, sample, records)
    agreement = sum(np.where(field.level > 0, np.maximum(field.surprise, 0), 0) for field in fields)
    possible = agreement > np.log(records) - 6  # the others are random pairs beyond doubt
    fields = _about_the_entity(fields, sample, agreement > np.log(pair_count(records)), records)
    fitted = _Em(fields, possible & sample.drawn, records, sample.share, copies)
    related = [
        _Relation(field, field.standing == standing)
        for field in fields
        for standing in ("far", "swapped")
        if field.column.open_ended and standing in field.standing and len(fields) > 1
    ]
    while True:
        fitted.run(related)
        kept = [
            relation
            for k, relation in enumerate(related, 1)
            if fitted.is_distinct(k, relation.field) and not _is_bridged(sample, *fitted.members(0, k))
        ]
        if len(kept) == len(related):
            break
        related = kept
    chance = np.where(possible, fitted.posterior(slice(None))[0], 0)
    matched = (chance > 0.5) & sample.drawn
    is_confirmed = matched.sum() >= _FEW and any(_confirms(field, matched) for field in fields)
    if matched.sum() >= _FEW:
        is_sound = _is_sound(fields, sample, matched, records, copies, is_confirmed)
    else:  # in running text, duplicates can be among the lookalikes with nothing to mark them
        lookalikes = ((sample.likeness > 0.5) & sample.drawn).sum() / sample.share
        is_sound = layout.of_kind("text") != layout.descriptive or lookalikes < max(2 * _FEW, 0.05 * records)
    in_the_way = [
        own.column.name
        for k, (own, levels) in enumerate(related, 1)
        if levels[0] and fitted.sizes[k] > 5 * fitted.sizes[0] and fitted.agreed_before(k, own) > 1 / 3
    ]
    return Mixture(chance, fitted.sizes[0] / sample.share, is_sound, is_confirmed, in_the_way)


def _fields(layout: Layout, settings: Settings, sample: Sample, records: int) -> list[_Field]:
    fields = []
    for n, (slot, column) in enumerate(layout.slots.items()):
        if not column.derived:
            ranked, level = ranked_levels(settings["comparisons"][n]), sample.levels[n]
            m, u = (np.array([entry[f"{name}_probability"] for entry in ranked]) for name in "mu")
            surprise = np.where(level >= 0, sample.rarity[n] * np.log(2) - np.log(u[level]), 0)
            bits = 0 if column.kind in ("long", "number") else -np.log2(max(u[-1], 1 / records))
            is_identifier = column.kind == "code" and bits >= 0.8 * np.log2(records)
            standing = np.array(standings(layout, slot))
            fields.append(_Field(column, level, surprise, m, u, standing, bits, is_identifier))
    return fields


def _about_the_entity(fields: list[_Field], sample: Sample, strong: Array, records: int) -> list[_Field]:
    """Leave out what describes the row, such as the day it was entered or a stock level.

    Pairs that are the same in every name belong to no related class. If even they agree in a column hardly
    more than by chance, to differ in it means nothing.
    """
    names = [field for field in fields if field.column.open_ended and field.filled > 0.5]
    twins = strong & sample.drawn
    for field in names:
        twins &= (field.level >= 0) & (field.standing[field.level] == "same")
    if not names or twins.sum() < max(3, 0.01 * records * sample.share):
        return fields

    def is_by_chance(field: _Field) -> bool:
        level = field.level[twins & (field.level >= 0)]
        expected = len(level) * field.u[~field.far].sum()
        return len(level) >= 3 and np.sum(~field.far[level]) <= expected + 2 * expected**0.5 + 0.03 * len(
            level
        )

    return [field for field in fields if field.column.kind == "category" or not is_by_chance(field)]


class _Em:
    """Class 0 is the matches. Random pairs are the rest, and are described by u."""

    def __init__(self, fields: list[_Field], chosen: Array, records: int, share: float, copies: int) -> None:
        self.fields, self.chosen = fields, np.flatnonzero(chosen)
        self.surprise = np.sum([field.surprise for field in fields], axis=0)
        self.information = np.array([field.information for field in fields])
        self.pairs = pair_count(records) * share
        self.copies = min(copies, records) * share
        self.least_purity = 0.2 if records >= 50 else 1  # in fewer, u is mostly its starting value
        self.is_small = records < FOR_FREQUENCIES
        self.start = 0.1 * records * share

    def run(self, related: list[_Relation]) -> None:
        starts = [[field.m for field in self.fields]]
        for own, levels in related:
            guesses = [f.u * levels if f is own else f.u + f.m for f in self.fields]
            starts.append([guess / guess.sum() for guess in guesses])
        self.shapes = [list(start) for start in starts]
        self.sizes = np.full(len(starts), self.start)
        seen = [field.level[self.chosen] + 1 for field in self.fields]
        for step in range(_STEPS):
            posterior = self.posterior(self.chosen)
            if step < 2 and self.is_small:
                # A class of a few pairs would never get going, so it has the first claim on them.
                for k, (own, levels) in enumerate(related, 1):
                    claimed = posterior[0] * np.r_[levels, False][own.level[self.chosen]]
                    posterior[k] += claimed
                    posterior[0] -= claimed
            before, self.sizes = self.sizes, posterior.sum(axis=1) + min(1, self.start)
            self.sizes[0] += self.copies
            for k, start in enumerate(starts):
                for n, level in enumerate(seen):
                    counts = np.bincount(level, posterior[k], len(start[n]) + 1)[1:] + start[n] * (
                        2 if k else 10
                    )
                    counts[-1] += 0 if k else self.copies
                    anchor = 0 if k else _ANCHOR
                    self.shapes[k][n] = (1 - anchor) * counts / counts.sum() + anchor * start[n]
            if np.abs(self.sizes / before - 1).max() < 0.002:
                break

    def posterior(self, chosen: Array | slice) -> Array:
        odds = np.log(np.minimum(self.sizes / self.pairs, LIKELIEST))[:, None] + self.surprise[chosen]
        for n, field in enumerate(self.fields):
            # Random pairs include matches, which in a table of large entities is most of u's upper levels.
            purity = np.maximum(
                1 - self.sizes[0] / self.pairs * self.shapes[0][n] / field.u, self.least_purity
            )
            table = np.log([np.r_[shape[n] / purity + 1e-12, 1] for shape in self.shapes])
            odds += table[:, field.level[chosen]]
        ratio = np.exp(np.minimum(odds, 600))
        return np.asarray(ratio / (1 + ratio.sum(axis=0)))

    def members(self, *classes: int) -> list[Array]:
        """The rows of the sample that each class holds."""
        posterior = self.posterior(self.chosen)
        return [self.chosen[posterior[k] > 0.5] for k in classes]

    def _apart(self, k: int) -> Array:
        """For each field, the share of class k that disagrees."""
        return np.array([shape[f.far].sum() for shape, f in zip(self.shapes[k], self.fields, strict=True)])

    def _excess(self, k: int) -> Array:
        """For each field, from 0 to 1, how much more class k disagrees than the matches do."""
        return np.asarray(np.clip((self._apart(k) - self._apart(0)) / (1 - self._apart(0)), 0, 1))

    def agreed_before(self, k: int, own: _Field) -> float:
        """The share of a record's information that precedes the field, if class k agrees in it, or else 0."""
        leading = self.information[: self.fields.index(own)]
        agrees = self._excess(k)[: len(leading)] @ leading < _RELATED_DIFFER * leading.sum()
        return float(leading.sum() / self.information.sum()) if agrees else 0

    def is_distinct(self, k: int, own: _Field) -> bool:
        """Whether class k holds other things than the matches do, and not just their worse copies."""
        place, excess = self.fields.index(own), self._excess(k)
        if self._apart(k)[place] < 0.5:  # it has drifted to pairs that agree where it should differ
            return False
        # Tables lead with what identifies a thing. What follows all that is a remark, such as an owner.
        if self.agreed_before(k, own) > 0.5 and any(field.is_identifier for field in self.fields[:place]):
            return False
        as_errors = self.sizes[0] * np.prod(1 - (1 - _ERROR_RATE) * excess * (self.information > 2))
        differs_much = excess @ self.information >= _RELATED_DIFFER * self.information.sum()
        return bool(differs_much and self.sizes[k] >= max(as_errors, 2.5 if self.is_small else _FEW))


def _is_bridged(sample: Sample, matches: Array, related: Array) -> bool:
    """Whether many of the related pairs both match some third record, which makes them duplicates too."""
    tried = related[:: 1 + len(related) // 500]
    left, right = sample.left[tried].tolist(), sample.right[tried].tolist()
    near = matches[np.isin(sample.left[matches], left + right) | np.isin(sample.right[matches], left + right)]
    partners = defaultdict(set)
    for a, b in zip(sample.left[near].tolist(), sample.right[near].tolist(), strict=True):
        partners[a].add(b)
        partners[b].add(a)
    return sum(bool(partners[a] & partners[b]) for a, b in zip(left, right, strict=True)) > 0.3 * len(tried)


def _confirms(field: _Field, matched: Array) -> bool:
    is_known = np.mean(field.level[matched] >= 0) > 0.25
    return bool(field.is_identifier and is_known and field.share_apart(matched) < 0.25)


def _is_sound(
    fields: list[_Field], sample: Sample, matched: Array, records: int, copies: int, is_confirmed: bool
) -> bool:
    """Whether the matches look like duplicates, and not like product variants or a series of things."""
    apart = [(field, share) for field in fields if not isnan(share := field.share_apart(matched))]
    most = max(field.information for field, _ in apart)
    telling = [(field, share) for field, share in apart if field.information >= 0.5 * most]
    # A text that is compared word by word disagrees only for good reason, so less of that is allowed.
    if (
        all(share > (0.3 if "swapped" in field.standing else 0.5) for field, share in telling)
        and not is_confirmed
    ):
        return False
    pairs = matched.sum() / sample.share
    involved = len(np.union1d(sample.left[matched], sample.right[matched])) / sample.share
    if involved + copies > 0.2 * records:
        return True
    # Where few records have a duplicate, lookalikes can outnumber them. They differ more, or come in crowds.
    shares = [share for _, share in apart]
    names_differ = max((share for field, share in telling if field.column.open_ended), default=0) > 0.35
    is_series = max(shares) > 0.5 and pairs > 0.7 * involved and not is_confirmed  # as a yearly editorial is
    return bool(pairs < involved and not is_series and not (names_differ and np.mean(shares) > 0.3))
