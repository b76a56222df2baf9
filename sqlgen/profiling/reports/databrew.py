"""The result of an AWS Glue DataBrew profile job."""

from typing import Any

from ...errors import SpecError
from ..config import CORRELATED_COLUMNS, Choice
from ..measured import INFINITIES
from ..result import ColumnProfile, Profile
from ..statistics import DATASET_STATISTICS, STATISTICS
from . import json_number

_SPARK_TYPES = {"integer": "int", "varchar": "string", "real": "float"}
_OF_DATES = ("distinctValuesCount", "uniqueValuesCount", "entropy", "mostCommonValues", "missingValuesCount")
# The order in which DataBrew lists the statistics that each kind of column gets by default.
_DEFAULTS = {
    "booleanColumn": (
        "MOST_COMMON_VALUES DISTINCT_VALUES_COUNT UNIQUE_VALUES_COUNT MISSING_VALUES_COUNT ENTROPY"
    ),
    "stringColumn": (
        "MIN MOST_COMMON_VALUES DISTINCT_VALUES_COUNT MAX MEAN UNIQUE_VALUES_COUNT MODE MISSING_VALUES_COUNT"
        " STANDARD_DEVIATION ENTROPY MEDIAN OUTLIER_DETECTION VALUE_DISTRIBUTION"
    ),
    "numericColumn": (
        "MIN PERCENTILES ZEROS_COUNT UNIQUE_VALUES_COUNT ENTROPY VALUE_DISTRIBUTION SKEWNESS"
        " Z_SCORE_DISTRIBUTION MAX MISSING_VALUES_COUNT INTER_QUARTILE_RANGE MEDIAN_ABSOLUTE_DEVIATION RANGE"
        " MOST_COMMON_VALUES DISTINCT_VALUES_COUNT VARIANCE MEDIAN MEAN MINIMUM_VALUES MODE SUM KURTOSIS"
        " MAXIMUM_VALUES STANDARD_DEVIATION OUTLIER_DETECTION"
    ),
}
_WITH_PARAMETERS = (
    "MOST_COMMON_VALUES",
    "MINIMUM_VALUES",
    "MAXIMUM_VALUES",
    "OUTLIER_DETECTION",
    "VALUE_DISTRIBUTION",
    "Z_SCORE_DISTRIBUTION",
)


def databrew_result(profile: Profile, location: str) -> dict[str, Any]:
    duplicates = {} if profile.duplicate_rows is None else {"duplicateRowsCount": profile.duplicate_rows}
    return {
        "defaultProfileConfiguration": {
            "datasetConfiguration": {
                "includedStatistics": list(DATASET_STATISTICS),
                "parameters": {"CORRELATION": {"columnNumber": str(CORRELATED_COLUMNS)}},
            },
            "columnConfiguration": {key: _defaults(names.split()) for key, names in _DEFAULTS.items()},
        },
        "datasetConfigurationOverride": _override(profile.config.dataset),
        "sampleSize": profile.rows,
        **duplicates,
        "columns": [_column_result(column) for column in profile.columns if is_supported(column)],
        **_job_details(profile, location),
    }


def validation_report(profile: Profile, location: str) -> dict[str, Any]:
    if profile.validation is None:
        raise SpecError("a validation report needs rules", hint="Pass them when you profile.")
    return profile.validation.to_databrew() | _job_details(profile, location)


def _job_details(profile: Profile, location: str) -> dict[str, str]:
    started, written = (f"{moment:%Y-%m-%dT%H:%M:%S.%f}" for moment in (profile.started, profile.finished))
    return {
        "jobName": profile.config.job_name or f"{profile.name}-profile-job".lstrip("-"),
        "jobRunId": f"db_{profile.run_id}",
        "location": location,
        "startedOn": started,
        "writtenOn": written,
        "version": "1.0",
    }


def is_supported(column: ColumnProfile) -> bool:
    """DataBrew skips other types. It would not skip a CSV file's dates, which are text to it."""
    return column.kind in ("number", "string", "boolean") or column.was_text


def _column_result(column: ColumnProfile) -> dict[str, Any]:
    result: dict[str, Any] = {
        "name": column.name,
        "type": _SPARK_TYPES.get(column.type.name, str(column.type)),
    }
    if column.correlations is not None:
        result["correlations"] = column.correlations
    result["columnConfigurationOverride"] = _override(column.choice)
    for key, figure in column.figures.items():
        if column.kind != "temporal" or key in _OF_DATES:
            result[key] = json_number(figure)
    if infinite := sum(column.special.get(name, 0) for name in INFINITIES):
        result["infiniteValuesCount"] = infinite  # which the numeric statistics leave out
    if column.entity is not None:
        found = {"entityTypes": column.entity_types, "rowsCount": column.entity.rows}
        result["entity"] = found if column.entity_types else {}
    return result


def _defaults(names: list[str]) -> dict[str, Any]:
    parameters = {
        name: {key: str(p.default) for key, p in STATISTICS[name].parameters.items() if p.default is not None}
        for name in _WITH_PARAMETERS
        if name in names
    }
    return {"includedStatistics": names, "parameters": parameters}


def _override(choice: Choice) -> dict[str, Any]:
    included = {} if choice.included is None else {"includedStatistics": list(choice.included) or ["NONE"]}
    return {**included, **({"parameters": dict(choice.overrides)} if choice.overrides else {})}
