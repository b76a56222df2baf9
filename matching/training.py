"""Fitting a model without labels."""

import logging
import math
from dataclasses import dataclass, replace

import numpy as np

from . import linker
from .comparisons import FOR_FREQUENCIES, Settings, initial_settings
from .features import BITS, MARGINS, splink_weights
from .mixture import LIKELIEST, find_matches, pair_count
from .records import Layout
from .regression import Array, fit, sigmoid
from .sample import Sample, draw_pairs, feature_matrix, observe
from .soundness import confuses_households, is_confirmed, is_sound, rejects_the_alike
from .workspace import Local

log = logging.getLogger("sqlgen")

_MATCHES_FOR_M = 20_000
# A match from a cosine of 0.55. The feature is four times the cosine.
_GUESSED_CUT = {"intercept": -14 * 0.55, "grams_cosine": 14 / 4}
_PLAUSIBLE = 0.15  # the chance from which a record's best candidate counts towards the overlap of sources


@dataclass(frozen=True)
class Scorer:
    """A model as numbers: weights for the features, and for the margins."""

    weights: Array
    margins: Array
    cautious: bool = False
    doubtful: bool = False


@dataclass(frozen=True)
class Fitted:
    settings: Settings
    sample: Sample
    names: list[str]
    features: Array
    scorer: Scorer

    def odds(self, scorer: Scorer) -> Array:
        odds = self.features @ scorer.weights
        return np.asarray(odds + self.sample.contest.margins(odds) @ scorer.margins)


def fit_unlabelled(
    space: Local, layout: Layout, vectors: str, population: str, pairs: str, copies: int, labelled: str | None
) -> Fitted | None:
    """None where there is no pair to learn from."""
    records = space.count(vectors)
    sampled, share = draw_pairs(space, pairs, labelled, with_rivals=bool(layout.source_column))
    if not layout.columns or not space.count(sampled):
        return None
    settings = linker.estimate_u(space, vectors, initial_settings(layout, records >= FOR_FREQUENCIES))
    sample = observe(space, layout, vectors, population, settings, sampled, share)
    mixture = find_matches(layout, settings, sample, records, copies)
    if mixture.in_the_way and not labelled:
        log.warning(
            "Many records agree up to the column %r, and were kept apart as they differ from there on."
            " If such columns describe the row and not the entity, leave them out with --ignore.",
            mixture.in_the_way[0],
        )
    trusted = is_sound(layout, mixture, sample, records, copies)
    coverage = _Coverage(space, vectors, sample) if layout.source_column else None
    seeds = coverage.seeds(mixture.chance if trusted else None) if coverage else None
    if trusted or seeds is not None:
        chosen = np.flatnonzero(mixture.matched if seeds is None else seeds & sample.drawn)
        chosen = chosen[:: 1 + len(chosen) // _MATCHES_FOR_M]
        settings = linker.estimate_m(space, vectors, settings, sample.store(space, chosen))
    prior = min(LIKELIEST, max(mixture.matches, 0.02 * records) / pair_count(records))
    settings["probability_two_random_records_match"] = round(prior, 15)
    names, features = feature_matrix(space, layout, sample, settings)

    def vector(weights: dict[str, float]) -> Array:
        return np.array([weights.get(name, 0.0) for name in names])

    scorer = Scorer(vector(splink_weights(layout.independent, prior)), np.zeros(len(MARGINS)))
    fitted = Fitted(settings, sample, names, features, scorer)
    if coverage and seeds is not None:
        scorer = _one_to_one(fitted, seeds, (mixture.chance < 0.02) & trusted, coverage)
    elif _is_one_repeating_text(layout, records, copies):
        scorer = replace(scorer, weights=vector(_GUESSED_CUT), doubtful=True)
    elif trusted:
        # Columns are seldom independent, so their weights are refitted together to the mixture's verdicts.
        drawn = sample.drawn
        scorer = replace(scorer, weights=fit(features[drawn], mixture.chance[drawn], scorer.weights, 0.5))
        accepted = fitted.odds(scorer) > 0
        if confuses_households(mixture, accepted, drawn) or (
            not is_confirmed(mixture) and rejects_the_alike(mixture.fields, sample, accepted, records)
        ):
            scorer = replace(scorer, doubtful=True)
    else:
        scorer = replace(scorer, weights=vector(_near_certain(layout)), cautious=True)
    return replace(fitted, scorer=scorer)


def _is_one_repeating_text(layout: Layout, records: int, copies: int) -> bool:
    """One column gives EM nothing to cross-check. Many exact copies suggest that near ones match too."""
    is_one_text = [(column.kind, column.affix) for column in layout.columns] == [("text", None)]
    return is_one_text and copies >= max(5, 0.03 * records)


def _near_certain(layout: Layout) -> dict[str, float]:
    """Whole records within a tenth of equal, over all measures, and no column that disagrees.

    A missing value may hide what tells two variants apart. Each one uses up some of that tenth, and as with
    copies, half of the columns must be filled.
    """
    measures = [name for name in ("words", "grams", "codes") if name in layout.vectors]
    weights = {"intercept": -60 * (len(measures) - 0.1) if measures else -10}
    weights |= {f"{name}_cosine": 60 / 4 for name in measures}
    weights |= {"codes_missing": 60} if "codes" in measures else {}
    weights |= {f"{slot}_missing": -60 * 0.1 / (len(layout.slots) // 2 + 0.5) for slot in layout.slots}
    return weights | {f"{slot}_disagreement": 2.0 * BITS for slot in layout.slots}


class _Coverage:
    """With sources, a record has at most one match in each other source, which rules out the rest."""

    def __init__(self, space: Local, vectors: str, sample: Sample) -> None:
        self.sample = sample
        sizes = space.arrays(f"SELECT count(*) AS size FROM {vectors} GROUP BY source ORDER BY 1 DESC")[
            "size"
        ]
        self.most_matches = max(1.0, sizes @ np.arange(len(sizes)) * sample.share)

    def of(self, matched: Array) -> float:
        """The share of the possible matches that these are."""
        return float((matched & self.sample.drawn).sum() / self.most_matches)

    def seeds(self, chance: Array | None) -> Array | None:
        """Pairs that are clearly each other's nearest, if the sources overlap enough to trust them.

        Less overlap will do where the mixture gave no sound `chance`, or confirms them.
        """
        clear = self.sample.mutually_nearest()
        if clear.sum() < 20:
            return None
        is_doubted = chance is not None and np.mean(chance[clear] > 0.5) < 0.85
        if self.of(clear) < (0.28 if is_doubted else 0.1):
            return None
        return np.asarray(clear | self.sample.mutually_nearest(least=0.25, lead=1.4))


def _one_to_one(fitted: Fitted, matched: Array, rejected: Array, coverage: _Coverage) -> Scorer:
    """Learn to tell matches from the rivals that they rule out and the `rejected`; repeat with the result."""
    sample, plausible = fitted.sample, matched
    for _ in range(4):
        known = (matched | rejected | (sample.contest.rivals(matched, 0).max(axis=0) > 0)) & sample.drawn
        matched = matched & ~rejected
        weights = fit(fitted.features[known], matched[known], 0.2 * fitted.scorer.weights, 2)
        covered = min(coverage.of(plausible & ~rejected), 0.95)
        # The more records have a match, the likelier it is that a record's best candidate is one.
        offset = -1.5 * covered * math.log(1 - covered)
        scorer = Scorer(weights, np.array([{"offset": offset, "lead": 0.5}.get(name, 0) for name in MARGINS]))
        chance = sigmoid(fitted.odds(scorer))
        # Counting only the accepted pairs would understate the overlap, most where matches are hard to see.
        plausible = (chance > _PLAUSIBLE) & (chance > sample.contest.rivals(chance, 0).max(axis=0))
        matched = plausible & (chance > 0.5)
    return scorer
