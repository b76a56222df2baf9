"""The other data sets that a recipe reads."""

from .model import Recipe
from .parameters import read_list


def second_input_names(recipe: Recipe) -> list[str]:
    names = []
    for step in recipe.steps:
        if name := step.parameters.get("secondaryDatasetName"):
            names.append(name)
        names += map(str, read_list(step.parameters.get("secondaryDatasetNames") or "[]"))
    return list(dict.fromkeys(names))
