"""Which pairs match, without labels: EM over matches, random pairs, and kinds of related pair.

EM over two classes drifts, because members of a household or tracks of an album agree far more than random
pairs do, and outnumber the duplicates. So each open-ended column gets a class of its own, for pairs that
differ in that column and agree in others. A class stays only if its pairs differ in too much, and too
often, to be badly typed duplicates.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from .comparisons import Settings, levels, ranked_levels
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


@dataclass(frozen=True)
class _Field:
    level: Array
    m: Array
    u: Array
    far: Array
    information: float
    open_ended: bool


def pair_count(records: int) -> float:
    """A table of two or three records is no reason to expect that they match."""
    return max(records * (records - 1) / 2, 10)


def find_matches(layout: Layout, settings: Settings, sample: Sample, records: int, copies: int) -> Mixture:
    fields, surprise, agreement = [], np.zeros(len(sample.left)), np.zeros(len(sample.left))
    for n, (slot, column) in enumerate(layout.slots.items()):
        if column.derived:
            continue
        ranked, level = ranked_levels(settings["comparisons"][n]), sample.levels[n]
        m, u = (np.array([entry[name] for entry in ranked]) for name in ("m_probability", "u_probability"))
        rare = np.where(level >= 0, sample.rarity[n] * np.log(2) - np.log(u[level]), 0)
        surprise += rare
        agreement += np.where(level > 0, np.maximum(rare, 0), 0)
        telling = column.kind not in ("long", "number")
        information = -np.log2(max(u[-1], 1 / records)) * np.mean(level >= 0) * telling
        far = np.array([entry.is_far for entry in levels(slot, column.kind)[:0:-1]])
        fields.append(_Field(level, m, u, far, information, column.open_ended))
    possible = agreement > np.log(records) - 6  # the others are random pairs beyond doubt
    fitted = _Em(fields, surprise, possible & sample.drawn, records, sample.share, copies)
    related = [n for n, field in enumerate(fields) if field.open_ended and len(fields) > 1]
    while True:
        fitted.run(related)
        kept = [
            column
            for k, column in enumerate(related, 1)
            if fitted.is_distinct(k) and not _is_bridged(sample, *fitted.members(0, k))
        ]
        if kept == related:
            break
        related = kept
    chance = np.where(possible, fitted.posterior(slice(None))[0], 0)
    if ((chance > 0.5) & sample.drawn).sum() >= _FEW:
        is_sound = _is_sound(fields, sample, chance, records, copies)
    else:  # in running text, duplicates can be among the lookalikes with nothing to mark them
        lookalikes = ((sample.likeness > 0.5) & sample.drawn).sum() / sample.share
        is_sound = layout.of_kind("text") != layout.descriptive or lookalikes < max(2 * _FEW, 0.05 * records)
    return Mixture(chance, fitted.sizes[0] / sample.share, is_sound)


class _Em:
    """Class 0 is the matches. Random pairs are the rest, and are described by u."""

    def __init__(
        self, fields: list[_Field], surprise: Array, chosen: Array, records: int, share: float, copies: int
    ) -> None:
        self.fields, self.surprise, self.chosen = fields, surprise, np.flatnonzero(chosen)
        self.pairs = pair_count(records) * share
        self.copies = min(copies, records) * share
        self.least_purity = 0.2 if records >= 50 else 1  # in fewer, u is mostly its starting value
        self.start = 0.1 * records * share

    def run(self, related: list[int]) -> None:
        starts = [[field.m for field in self.fields]]
        for own in related:
            guesses = [f.u * f.far if n == own else f.u + f.m for n, f in enumerate(self.fields)]
            starts.append([guess / guess.sum() for guess in guesses])
        self.shapes = [list(start) for start in starts]
        self.sizes = np.full(len(starts), self.start)
        seen = [field.level[self.chosen] + 1 for field in self.fields]
        for _ in range(_STEPS):
            posterior = self.posterior(self.chosen)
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

    def is_distinct(self, k: int) -> bool:
        apart, usual = (
            np.array(
                [shape[field.far].sum() for shape, field in zip(self.shapes[c], self.fields, strict=True)]
            )
            for c in (k, 0)
        )
        excess = np.clip((apart - usual) / (1 - usual), 0, 1)
        information = np.array([field.information for field in self.fields])
        as_errors = self.sizes[0] * np.prod(1 - (1 - _ERROR_RATE) * excess * (information > 2))
        differs_much = excess @ information >= _RELATED_DIFFER * information.sum()
        return bool(differs_much and self.sizes[k] >= max(as_errors, _FEW))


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


def _is_sound(fields: list[_Field], sample: Sample, chance: Array, records: int, copies: int) -> bool:
    """Whether the matches look like duplicates, and not like product variants or a series of things."""
    matched = (chance > 0.5) & sample.drawn
    compared = [(field, field.level[matched & (field.level >= 0)]) for field in fields]
    apart = [(field, np.mean(field.far[level])) for field, level in compared if len(level)]
    most = max(field.information for field, _ in apart)
    telling = [(field, share) for field, share in apart if field.information >= 0.5 * most]
    if min(share for _, share in telling) > 0.5:
        return False
    pairs = matched.sum() / sample.share
    involved = len(np.union1d(sample.left[matched], sample.right[matched])) / sample.share
    if involved + copies > 0.2 * records:
        return True
    # Where few records have a duplicate, lookalikes can outnumber them. They differ more, or come in crowds.
    differ = max((share for field, share in telling if field.open_ended), default=0) > 0.35
    return bool(pairs < involved and not (differ and np.mean([share for _, share in apart]) > 0.3))
