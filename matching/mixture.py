"""Which pairs match, without labels: EM over matches, random pairs, and kinds of related pair.

EM over two classes drifts, because members of a household or tracks of an album agree far more than random
pairs do, and outnumber the duplicates. So each open-ended column gets a class of its own, for pairs that
differ in that column and agree in others. A class stays only if its pairs differ in too much, and too
often, to be badly typed duplicates. A text that is compared word by word also gets a class for variants.
The class of a given name is the housemates, and takes less to stay, as the address is most of their record.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .comparisons import Settings
from .fields import Field, about_the_entity, observed_fields
from .records import Layout
from .regression import Array
from .sample import Sample

_STEPS = 20
_ANCHOR = 0.15  # the share of the matches' m that stays at its starting value
_ERROR_RATE = 0.3  # the most that duplicates plausibly disagree in any one column
_RELATED_DIFFER = 0.25  # the least share of a record's information in which related pairs differ
FEW = 10  # pairs
_SMALL_TABLE = 200  # records
LIKELIEST = 0.2  # the most that two records are taken to match before they are compared


@dataclass(frozen=True)
class Mixture:
    chance: Array  # that each pair of the sample is a match
    matched: Array  # the drawn pairs that are likelier matches than not
    matches: float  # expected in the whole table
    fields: list[Field]  # that describe the entity
    observed: list[Field]  # these, and the ones that were set aside
    in_the_way: list[str]  # columns that may be remarks, and alone keep nearly all alike pairs apart


class _Relation(NamedTuple):
    """A class of pairs, which are at one of these levels in this field."""

    field: Field
    levels: Array


def pair_count(records: int) -> float:
    """A table of two or three records is no reason to expect that they match."""
    return max(records * (records - 1) / 2, 10)


def find_matches(layout: Layout, settings: Settings, sample: Sample, records: int, copies: int) -> Mixture:
    observed = observed_fields(layout, settings, sample, records)
    agreement = np.asarray(
        sum(np.where(field.level > 0, np.maximum(field.surprise, 0), 0) for field in observed)
    )
    possible = agreement > np.log(records) - 6  # the others are random pairs beyond doubt
    fields = about_the_entity(observed, sample, agreement > np.log(pair_count(records)), records)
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
    in_the_way = [
        own.column.name
        for k, (own, _) in enumerate(related, 1)
        if not own.column.given_name
        and fitted.sizes[k] > 5 * fitted.sizes[0]
        and fitted.agreed_before(k, own) > 1 / 3
    ]
    return Mixture(chance, matched, fitted.sizes[0] / sample.share, fields, observed, in_the_way)


class _Em:
    """Class 0 is the matches. Random pairs are the rest, and are described by u."""

    def __init__(self, fields: list[Field], chosen: Array, records: int, share: float, copies: int) -> None:
        self.fields, self.chosen = fields, np.flatnonzero(chosen)
        self.surprise = np.sum([field.surprise for field in fields], axis=0)
        self.information = np.array([field.information for field in fields])
        self.pairs = pair_count(records) * share
        self.copies = min(copies, records) * share
        self.least_purity = 0.2 if records >= 50 else 1  # in fewer, u is mostly its starting value
        self.is_small = records < _SMALL_TABLE
        self.start = 0.1 * records * share

    def run(self, related: list[_Relation]) -> None:
        starts = [[field.m for field in self.fields], *map(self._starting_shapes, related)]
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
                    if k and related[k - 1].field is self.fields[n] and self.fields[n].column.given_name:
                        continue  # housemates' given names are as alike as those of random pairs
                    prior_pairs = 2 if k else 10  # what the starting values are worth
                    counts = np.bincount(level, posterior[k], len(start[n]) + 1)[1:] + prior_pairs * start[n]
                    counts[-1] += 0 if k else self.copies
                    anchor = 0 if k else _ANCHOR
                    self.shapes[k][n] = (1 - anchor) * counts / counts.sum() + anchor * start[n]
            if np.abs(self.sizes / before - 1).max() < 0.002:
                break

    def _starting_shapes(self, relation: _Relation) -> list[Array]:
        own, levels = relation
        guesses = {field: field.u + field.m for field in self.fields}
        if own.column.given_name:  # held to one surname and street, or it would drift to a town's namesakes
            guesses |= {f: f.m for f in self.fields if f.column.open_ended and f.column.kind != "code"}
            guesses[own] = own.u
        elif own is self.fields[0] and own.column.kind == "short":  # a surname makes two full names near
            guesses[own] = own.u * (own.standing != "same")
        else:
            guesses[own] = own.u * levels
        return [guess / guess.sum() for guess in guesses.values()]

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

    def agreed_before(self, k: int, own: Field) -> float:
        """The share of a record's information that precedes the field, if class k agrees in it, or else 0."""
        leading = self.information[: self.fields.index(own)]
        agrees = self._excess(k)[: len(leading)] @ leading < _RELATED_DIFFER * leading.sum()
        return float(leading.sum() / self.information.sum()) if agrees else 0

    def is_distinct(self, k: int, own: Field) -> bool:
        """Whether class k holds other things than the matches do, and not just their worse copies."""
        place, excess = self.fields.index(own), self._excess(k)
        if self._apart(k)[place] < 0.5:  # it has drifted to pairs that agree where it should differ
            return False
        differing = excess * (self.information > 2)
        as_errors = self.sizes[0] * np.prod(1 - (1 - _ERROR_RATE) * differing)
        is_frequent = self.sizes[k] >= max(as_errors, 2.5 if self.is_small else FEW)
        if own.column.given_name:
            # Another given name and another birth date or number are another person, however few the pairs.
            # Where all else agrees, and more than a postcode, they are nicknames unless they are most pairs.
            identifiers = sum(field.is_identifier for field in self.fields)
            stands_alone = is_frequent and (self.sizes[k] > self.sizes[0] or identifiers < 2)
            return bool(np.sum(differing > 0.5) > 1 or stands_alone)
        # Tables lead with what identifies a thing. If most pairs that agree in all of that differ in what
        # follows, it is a remark, such as an owner.
        is_identified = any(field.is_identifier for field in self.fields[:place])
        if is_identified and self.agreed_before(k, own) > 0.5 and self.sizes[k] > self.sizes[0]:
            return False
        differs_much = excess @ self.information >= _RELATED_DIFFER * self.information.sum()
        return bool(differs_much and is_frequent)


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
