"""Record matching on Splink: find the rows that are the same thing, with or without labels."""

from .api import Increment, evaluate, explain, incremental, labeling_sets, run, sql, train

__all__ = ["Increment", "evaluate", "explain", "incremental", "labeling_sets", "run", "sql", "train"]
