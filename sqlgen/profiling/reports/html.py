"""A profile as one HTML file that asks for nothing else. The template escapes all that it is given."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...wording import counted
from ..result import ColumnProfile, Profile
from .attention import Topic, topics
from .charts import Chart, chart
from .wording import cell, figure, percent, scope

_HEAT_MAP_COLUMNS = 40
_LISTED_VALUES = 50
_FACTS = {
    "number": {
        "min": "Minimum",
        "median": "Median",
        "max": "Maximum",
        "mean": "Mean",
        "standardDeviation": "Std deviation",
    },
    "temporal": {"min": "Earliest", "max": "Latest"},
    "string": {"min": "Shortest", "max": "Longest", "mean": "Mean length"},
}
_MORE_FACTS = {
    "uniqueValuesCount": "Values that occur once",
    "entropy": "Entropy (nats)",
    "sum": "Sum",
    "zerosCount": "Zeros",
    "range": "Range",
    **{f"percentile{share}": f"{share}th percentile" for share in (5, 25, 75, 95)},
    "interquartileRange": "Interquartile range",
    "medianAbsoluteDeviation": "Median absolute deviation",
    "variance": "Variance",
    "skewness": "Skewness",
    "kurtosis": "Excess kurtosis",
    "median": "Median",
    "mode": "Mode",
    "standardDeviation": "Std deviation",
    "zScoreOutliersCount": "Outliers",
    "zScoreMildOutliersCount": "Mild outliers",
}
_OF_LENGTH = ("median", "mode", "standardDeviation", "zScoreOutliersCount", "zScoreMildOutliersCount")
_LISTS = {"mostCommonValues": "Most common", "minimumValues": "Smallest", "maximumValues": "Largest"}


class Card(NamedTuple):
    column: ColumnProfile
    topics: list[Topic]
    facts: list[tuple[str, str]]
    more_facts: list[tuple[str, str]]
    lists: list[tuple[str, list[tuple[str, str]]]]
    chart: Chart | None


def html_report(profile: Profile) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": percent, "count": counted, "commas": "{:,}".format}
    found = topics(profile)
    about: dict[str, list[Topic]] = defaultdict(list)
    for topic in found:
        for name in {name for note in topic.notes for name in note.columns}:
            about[name].append(topic)
    missing = [c.figures["missingValuesCount"] for c in profile.columns if "missingValuesCount" in c.figures]
    return templates.get_template("report.html").render(
        profile=profile,
        scope=scope(profile),
        topics=found,
        missing_share=sum(missing) / len(missing) / profile.rows if missing and profile.rows else None,
        rules=list(profile.validation.results()) if profile.validation else [],
        places={column.name: place for place, column in enumerate(profile.columns)},
        cards=[_card(column, about[column.name], profile.rows) for column in profile.columns],
        correlated=sum(column.correlations is not None for column in profile.columns),
        heat_map=_heat_map(profile.columns),
    )


def _card(column: ColumnProfile, about: list[Topic], rows: int) -> Card:
    figures, main = column.figures, _FACTS.get(column.kind, {})
    facts = [
        (label, f"{figures[key]:,}" + f" ({percent(figures[key] / max(1, rows))})" * bool(figures[key]))
        for key, label in (("missingValuesCount", "Missing"), ("distinctValuesCount", "Distinct"))
        if key in figures
    ]
    facts += [(label, figure(figures[key])) for key, label in main.items() if key in figures]
    more = [
        (label + " (length)" * (column.kind == "string" and key in _OF_LENGTH), figure(figures[key], 6))
        for key, label in _MORE_FACTS.items()
        if key in figures and key not in main
    ]
    return Card(column, about, facts, more, list(_lists(column)), chart(column, rows))


def _lists(column: ColumnProfile) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    for key, title in _LISTS.items():
        if entries := column.figures.get(key):
            yield title, [(cell(entry["value"]), f"{entry['count']:,}") for entry in entries[:_LISTED_VALUES]]
    if outliers := column.figures.get("zScoreOutliersSample"):
        title = "Outlying lengths" if column.kind == "string" else "Outliers"
        yield (
            title,
            [(cell(entry["value"]), f"z = {entry['zScore']:.1f}") for entry in outliers[:_LISTED_VALUES]],
        )


def _heat_map(columns: list[ColumnProfile]) -> dict[str, Any]:
    """Of very many columns, those with the strongest correlations."""
    correlations = {column.name: column.correlations for column in columns if column.correlations is not None}

    def strength(name: str) -> float:
        return max((abs(r) for other, r in correlations[name].items() if other != name), default=0)

    strongest = set(sorted(correlations, key=strength, reverse=True)[:_HEAT_MAP_COLUMNS])
    return {name: found for name, found in correlations.items() if name in strongest}
