"""How well a model does on labels that it has not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sqlgen.errors import DataError, SpecError

from .clustering import match_threshold
from .expressions import ends_of
from .features import feature_sql
from .matcher import Matcher
from .model import Model
from .regression import Array, sigmoid
from .scoring import evidence
from .teaching import teach


@dataclass(frozen=True)
class Evaluation:
    """Over labelled pairs, each judged alone, before clustering."""

    area_under_pr_curve: float
    precision: float
    recall: float
    f1: float
    best_f1: float  # at the best threshold
    true_positives: int
    false_positives: int
    true_negatives: int
    false_negatives: int
    candidate_recall: float  # the share of labelled matches that were candidates
    column_importances: dict[str, float]
    curve: list[tuple[float, float]]  # recall, precision
    sets: int

    def to_dict(self) -> dict[str, Any]:
        """Under the names of Glue's FindMatchesMetrics."""
        return {
            "AreaUnderPRCurve": self.area_under_pr_curve,
            "Precision": self.precision,
            "Recall": self.recall,
            "F1": self.f1,
            "BestF1": self.best_f1,
            "ConfusionMatrix": {
                "NumTruePositives": self.true_positives,
                "NumFalsePositives": self.false_positives,
                "NumTrueNegatives": self.true_negatives,
                "NumFalseNegatives": self.false_negatives,
            },
            "CandidateRecall": self.candidate_recall,
            "ColumnImportances": [
                {"ColumnName": n, "Importance": v} for n, v in self.column_importances.items()
            ],
            "LabelingSets": self.sets,
        }


def evaluate_matcher(matcher: Matcher) -> Evaluation:
    """A model is scored on the sets that it has not seen. Without one, each fifth is withheld in turn."""
    space, job, model = matcher.local, matcher.job, matcher.model
    as_given = matcher.given or model.own_settings
    sets = [each for each in matcher.labels if not matcher.given or each.fingerprint not in model.taught_by]
    if not sets:
        raise SpecError("there are no labels to evaluate on", hint="Label the sets of `sqlgen match labels`.")
    if not model.splink["comparisons"]:
        raise DataError(
            "no column can be compared, so there is nothing to evaluate", where=matcher.table.name
        )
    labelled = job.labelled_pairs(sets)
    is_partial = as_given and not model.margins and job.can_look_up_some
    candidates = job.found_by(f"id IN {ends_of(labelled)}") if is_partial else job.pairs
    pairs = space.arrays(
        f"""
        SELECT truth, p.l IS NOT NULL AS candidate FROM {labelled} k
        LEFT JOIN {candidates} p ON p.l = k.l AND p.r = k.r ORDER BY k.l, k.r"""
    )
    truth = pairs["truth"]
    if truth.all() or not truth.any():
        raise DataError("the labels need both matches and non-matches", hint="Label more sets.")
    if as_given:
        scores = job.scores_among_rivals(model, labelled)
        odds = space.arrays(f"SELECT odds FROM {labelled} JOIN {scores} USING (l, r) ORDER BY l, r")["odds"]
    else:
        fitted, lesson = matcher.unlabelled[1], matcher.lesson(sets)
        assert fitted
        odds = np.empty(len(truth))
        for withheld in lesson.folds():
            odds[withheld] = lesson.only(withheld).odds(teach(fitted.scorer, lesson.only(~withheld)))
    predicted = sigmoid(odds) > match_threshold(model.precision_recall)
    hits, false_alarms = int((predicted & truth).sum()), int((predicted & ~truth).sum())
    recalls, precisions = precision_recall_curve(odds, truth)
    step = 1 + len(recalls) // 300
    return Evaluation(
        area_under_pr_curve=round(float(np.diff(recalls, prepend=0) @ precisions), 4),
        precision=round(hits / max(1, hits + false_alarms), 4),
        recall=round(hits / int(truth.sum()), 4),
        f1=round(2 * hits / (hits + false_alarms + int(truth.sum())), 4),
        best_f1=round(float(np.max(2 * recalls * precisions / np.maximum(recalls + precisions, 1e-12))), 4),
        true_positives=hits,
        false_positives=false_alarms,
        true_negatives=int((~predicted & ~truth).sum()),
        false_negatives=int((~predicted & truth).sum()),
        candidate_recall=round(float(pairs["candidate"][truth].mean()), 4),
        column_importances=_importances(matcher, model, labelled),
        curve=list(zip(recalls[::-step][::-1].tolist(), precisions[::-step][::-1].tolist(), strict=True)),
        sets=len(sets),
    )


def precision_recall_curve(odds: Array, truth: Array) -> tuple[Array, Array]:
    """Recall and precision at each distinct score, from the highest down."""
    order = np.argsort(-odds, kind="stable")
    ends = np.flatnonzero(np.r_[np.diff(odds[order]) != 0, True])
    hits = np.cumsum(truth[order])[ends]
    return hits / truth.sum(), hits / (ends + 1)


def contributions(matcher: Matcher, model: Model, pairs: str) -> tuple[dict[str, Array], Array, Array]:
    """For `pairs` in order: their evidence, each comparison's part of the odds, and the whole record's."""
    space, job = matcher.local, matcher.job
    count = len(model.splink["comparisons"])
    features = feature_sql(model.layout, count)
    terms = "".join(f", CAST({features[name]} AS double) AS f_{name}" for name in model.weights)
    found = space.arrays(
        f"SELECT *{terms} FROM {evidence(space, model, job.compared, job.population, pairs)} ORDER BY l, r"
    )
    parts = np.zeros((count + 1, len(found["l"])))
    for name, weight in model.weights.items():
        slot = name.partition("_")[0]
        if name != "intercept":
            parts[int(slot[1:]) if slot[1:].isdigit() else count] += weight * found[f"f_{name}"]
    return found, parts[:-1], parts[-1]


def comparison_names(model: Model) -> list[str]:
    if model.own_settings:
        return [comparison["comparison_description"] for comparison in model.splink["comparisons"]]
    return [column.name for column in model.layout.columns]


def _importances(matcher: Matcher, model: Model, labelled: str) -> dict[str, float]:
    """How far each column moves the odds. The whole record's part goes to the columns that it follows."""
    found, parts, whole = contributions(matcher, model, labelled)
    weights = np.array([found[f"w{number}"] for number in range(len(parts))])
    centred = weights - weights.mean(axis=1, keepdims=True)
    follows = (centred @ whole) ** 2 / np.maximum((centred**2).sum(axis=1), 1e-12)
    spread = (parts + np.outer(follows / max(follows.sum(), 1e-12), whole)).std(axis=1)
    shares = np.round(spread / max(spread.sum(), 1e-12), 4).tolist()
    return dict(sorted(zip(comparison_names(model), shares, strict=True), key=lambda item: -item[1]))
