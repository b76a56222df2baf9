"""Logistic regression, drawn towards given weights."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def sigmoid(odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -40, 40))))


def fit(features: Array, targets: Array, centre: Array, penalty: float, offset: Array | float = 0.0) -> Array:
    """Newton's method, with halved steps where a full one would overshoot. Targets may be fractions."""

    def loss(weights: Array) -> float:
        odds = features @ weights + offset
        return float(
            np.sum(np.logaddexp(0, odds) - targets * odds) + penalty / 2 * np.sum((weights - centre) ** 2)
        )

    weights, current = centre, loss(centre)
    for _ in range(50):
        chance = sigmoid(features @ weights + offset)
        spread = chance * (1 - chance)
        live = spread > 1e-5  # the settled pairs add nothing to the curvature
        curvature = (features[live].T * spread[live]) @ features[live] + penalty * np.eye(len(centre))
        step = np.linalg.solve(curvature, features.T @ (targets - chance) - penalty * (weights - centre))
        while (better := loss(weights + step)) > current and np.abs(step).max() > 1e-6:
            step /= 2
        weights, gain, current = weights + step, current - better, better
        if gain < 1e-2:
            break
    return weights
