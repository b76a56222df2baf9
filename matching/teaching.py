"""Improving a model with labels, where labels that it has not seen show a gain."""

from dataclasses import dataclass, replace

import numpy as np

from .regression import Array, fit, sigmoid
from .sample import Contest
from .training import Fitted, Scorer

FOLDS = 5
_PENALTIES = (10.0, 1.0, 0.25)
_LEAST_OF_EACH = 5  # labelled matches, and non-matches


@dataclass(frozen=True)
class Lesson:
    """Labelled pairs, with their rivals."""

    features: Array
    contest: Contest
    rows: Array  # of the labelled pairs
    truth: Array
    sets: Array  # the number of each labelled pair's labelling set
    exclusive: bool  # only the best of a record's rivals can match it
    expected_matches: float  # in the whole table, by the model without labels

    @classmethod
    def of(
        cls, fitted: Fitted, left: Array, right: Array, truth: Array, sets: Array, exclusive: bool
    ) -> Lesson:
        sample, ends = fitted.sample, np.union1d(left, right)
        near = np.isin(sample.left, ends) | np.isin(sample.right, ends)
        expected = ((fitted.odds(fitted.scorer) > 0) & sample.drawn).sum() / sample.share
        span = int(sample.right.max()) + 1
        rows = np.searchsorted(sample.left[near] * span + sample.right[near], left * span + right)
        return cls(fitted.features[near], sample.contest.among(near), rows, truth, sets, exclusive, expected)

    def only(self, chosen: Array) -> Lesson:
        return replace(self, rows=self.rows[chosen], truth=self.truth[chosen], sets=self.sets[chosen])

    def odds(self, scorer: Scorer) -> Array:
        odds = self.features @ scorer.weights
        odds = odds + self.contest.margins(odds) @ scorer.margins
        if self.exclusive:
            lead = odds - self.contest.rivals(odds, -np.inf).max(axis=0)
            odds = np.minimum(odds, 10 * lead)
        return np.asarray(odds[self.rows])

    def folds(self) -> list[Array]:
        """Which pairs to withhold in turn. A set is never split."""
        fold = np.unique(self.sets, return_inverse=True)[1] % FOLDS
        return [fold == number for number in np.unique(fold)]


def teach(start: Scorer, lesson: Lesson) -> Scorer:
    """`start` itself, unless a refitted model does clearly better on withheld sets or labels abound."""
    if min(lesson.truth.sum(), (~lesson.truth).sum()) < _LEAST_OF_EACH or len(lesson.folds()) < 2:
        return start
    errors = {}
    for penalty in _PENALTIES:
        odds = np.empty(len(lesson.rows))
        for withheld in lesson.folds():
            odds[withheld] = lesson.only(withheld).odds(_refit(start, lesson.only(~withheld), penalty))
        errors[penalty] = _errors(lesson, odds)
    best = min(errors, key=lambda penalty: errors[penalty].sum())
    before = _errors(lesson, lesson.odds(start))
    gains = before - errors[best]
    # Sets are counted, not pairs, as the pairs of a set rise and fall together. The sets are the hardest
    # cases, so a small gain on them says little about the table. A cautious model has little to lose.
    noise = np.sqrt(len(gains)) * gains.std(ddof=1) * np.interp(len(gains), (20, 60), (2, 1))
    if lesson.exclusive and lesson.truth.sum() > 0.5 * lesson.expected_matches:
        # The labels settle most of the table, so fitting them closely gains even if nothing carries over.
        closest = _PENALTIES[-1]
        if errors[closest].sum() < before.sum() + 2 * noise:
            return _refit(start, lesson, closest)
    needed = 0 if start.cautious else max(noise, 0.2 * before.sum())
    return _refit(start, lesson, best) if gains.sum() > needed else start


def _errors(lesson: Lesson, odds: Array) -> Array:
    """Each set's squared error."""
    return np.bincount(np.unique(lesson.sets, return_inverse=True)[1], (sigmoid(odds) - lesson.truth) ** 2)


def _refit(start: Scorer, lesson: Lesson, penalty: float) -> Scorer:
    centre = start.weights * (0.05 if start.cautious else 1)  # a cautious model's steepness is no knowledge
    own = lesson.features[lesson.rows]
    # The margins depend on the weights, so they are fitted to those of the round before.
    weights = fit(own, lesson.truth, centre, penalty)
    for _ in range(2):
        leads = lesson.contest.margins(lesson.features @ weights)[lesson.rows]
        both = fit(np.hstack([own, leads]), lesson.truth, np.r_[centre, start.margins], penalty)
        weights = both[: len(centre)]
    odds = lesson.features @ weights
    leads = lesson.contest.margins(odds)[lesson.rows]
    margins = fit(leads, lesson.truth, both[len(centre) :], penalty, offset=odds[lesson.rows])
    return Scorer(weights, margins)
