"""Estimating what a user's Splink settings leave open."""

from collections.abc import Callable
from copy import deepcopy

from . import linker
from .comparisons import DEFAULT_PRIOR, Settings, estimated_levels, ranked_levels
from .features import splink_weights
from .job import Job
from .training import Fitted
from .workspace import Local

_PRIOR = "probability_two_random_records_match"


def complete_settings(
    space: Local, job: Job, given: Settings, unlabelled: Callable[[], Fitted | None]
) -> tuple[Settings, dict[str, float]]:
    """Settings with every m and u, and the weights that give Splink's own probability.

    Values that are given stay. The others come from random pairs, and from the labelled matches or else
    the matches that sqlgen's own comparisons find.
    """
    settings, missing = deepcopy(given), set()
    for comparison in settings["comparisons"]:
        ranked = ranked_levels(comparison)
        for rank, level in enumerate(ranked):
            guesses = {"m_probability": 1 / len(ranked), "u_probability": 0.01 if rank else 0.95}
            for name, guess in guesses.items():
                level[f"fix_{name}"] = level.get(name) is not None
                if not level[f"fix_{name}"]:
                    level[name] = guess
                    missing.add(name)
    if "u_probability" in missing:
        settings = linker.estimate_u(space, job.compared, settings)
    if "m_probability" in missing:
        if any(len(group) > 1 for each in job.labels for group in each.groups):
            matches = f"(SELECT l, r FROM {job.labelled_pairs(job.labels)} WHERE truth)"
            settings = linker.estimate_m(space, job.compared, settings, matches)
        elif fitted := unlabelled():
            matches = fitted.sample.store(space, fitted.odds(fitted.scorer) > 0)
            settings = linker.estimate_m(space, job.compared, settings, matches)
    for level in estimated_levels(settings):
        del level["fix_m_probability"], level["fix_u_probability"]
    if not settings.get(_PRIOR) or ("m_probability" in missing and settings[_PRIOR] == DEFAULT_PRIOR):
        fitted = unlabelled()
        settings[_PRIOR] = fitted.settings[_PRIOR] if fitted else DEFAULT_PRIOR
    slots = [comparison["output_column_name"] for comparison in settings["comparisons"]]
    return settings, splink_weights(slots, settings[_PRIOR])
