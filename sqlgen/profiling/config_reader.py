"""Reading a profile configuration in each of the shapes that AWS and Google keep it in."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ..documents import parse_json
from ..entities.types import entity_types
from ..errors import Problems, SpecError, located
from ..recipes.cloudformation import resolve, resources_in
from ..rules.entry import Entry
from ..rules.selector import Selector, read_selectors
from ..sql.quoting import TableName
from .config import Choice, ColumnChoice, ProfileConfig
from .statistics import ALL, DATASET_STATISTICS, DEFAULT_SETTINGS, STATISTICS

MOST_BINS = 10_000
_JOB_SAMPLE_ROWS = 20_000
_KEYS = (
    "ProfileColumns",
    "DatasetStatisticsConfiguration",
    "ColumnStatisticsConfigurations",
    "EntityDetectorConfiguration",
    "JobSample",
    "samplingPercent",
    "rowFilter",
    "includeFields",
    "excludeFields",
    "postScanActions",
)
_WRAPPERS = ("Configuration", "ProfileConfiguration", "dataProfileSpec")
# What a job or a scan holds about where and when it runs.
_IGNORED = """
    Name Type DatasetName RoleArn OutputLocation Outputs DataCatalogOutputs DatabaseOutputs Tags
    ValidationConfigurations MaxCapacity MaxRetries Timeout LogSubscription EncryptionMode EncryptionKeyArn
    CreateDate CreatedBy LastModifiedBy LastModifiedDate ResourceArn AccountId ResponseMetadata
    catalogPublishingEnabled mode uid description displayName labels state createTime updateTime data
    executionSpec executionStatus dataProfileResult
""".split()  # noqa: SIM905
_JOB = "AWS::DataBrew::Job"
_PARAMETERS: dict[str, dict[str, tuple[str, str]]] = {
    "CORRELATION": {"columnNumber": ("columns", "count"), "columnSelectors": ("selectors", "selectors")},
    "DUPLICATE_ROWS_COUNT": {},
    **{
        name: {key: (parameter.setting, parameter.form) for key, parameter in statistic.parameters.items()}
        for name, statistic in STATISTICS.items()
    },
}


def read_config(document: Any, origin: str) -> ProfileConfig:
    problems = Problems()
    entries = _unwrapped(_job_in(Entry({} if document is None else document, origin, "", problems)))
    found: dict[str, Any] = {}
    if entry := entries.get("ProfileColumns"):
        found["columns"] = read_selectors(entry)
    if entry := entries.get("DatasetStatisticsConfiguration"):
        found["dataset"] = _choice(entry, DATASET_STATISTICS)
    if entry := entries.get("ColumnStatisticsConfigurations"):
        found["column_choices"] = tuple(map(_column_choice, entry.items()))
    if entry := entries.get("EntityDetectorConfiguration"):
        found["entity_types"], found["allowed"] = _entities(entry)
    if entry := entries.get("JobSample"):
        found["sample_rows"] = _job_sample(entry)
    if entry := entries.get("samplingPercent"):
        percent = entry.number(0, 100, "a number from 0 to 100", whole=False)
        found["sample_percent"] = None if percent in (0, 100) else percent
    if entry := entries.get("rowFilter"):
        found["row_filter"] = entry.text().strip() or None
    for key, name in (("includeFields", "include_fields"), ("excludeFields", "exclude_fields")):
        if (entry := entries.get(key)) and entry.value:
            found[name] = tuple(
                Selector(item.text(), where=item.where) for item in entry.only("fieldNames").items()
            )
    if (entry := entries.get("postScanActions")) and (export := entry.keys("bigqueryExport")):
        found["results_table"] = _results_table(export["bigqueryExport"].only("resultsTable"))
    if (entry := entries.get("Name")) and isinstance(entry.value, str):
        found["job_name"] = entry.value
    problems.raise_if_any()
    return ProfileConfig(origin=origin, **found)


def _job_in(entry: Entry) -> Entry:
    """The properties of the profile job, if this is a CloudFormation template or one of its resources."""
    if not isinstance(entry.value, Mapping) or not (
        "Resources" in entry.value or "Properties" in entry.value
    ):
        return entry
    template = dict(entry.value)
    with located(entry.where):
        jobs = {key: job for key, job in resources_in(template, _JOB).items() if job.get("Type") == "PROFILE"}
        if len(jobs) != 1:
            message = f"the template has {len(jobs)} resources of type {_JOB} whose Type is PROFILE"
            raise SpecError(message, hint="Give a file with one.")
        [(key, job)] = jobs.items()
        # The other properties often name what only a stack has.
        resolved = {name: resolve(job.get(name), template) for name in ("ProfileConfiguration", "JobSample")}
    return replace(entry, value=job | resolved, path=f"{key}.Properties")


def _unwrapped(entry: Entry) -> dict[str, Entry]:
    entries = entry.keys(*_KEYS, *_WRAPPERS, ignored=_IGNORED)
    for wrapper in _WRAPPERS:
        if wrapper in entries:
            entries |= _unwrapped(entries[wrapper])
    return entries


def _column_choice(entry: Entry) -> ColumnChoice:
    keys = entry.keys("Selectors", "Statistics")
    # AWS's own example lists data-set statistics for a column, where they mean nothing.
    known = (*STATISTICS, *DATASET_STATISTICS)
    return ColumnChoice(
        read_selectors(keys["Selectors"]) if "Selectors" in keys else None,
        _choice(keys["Statistics"], known) if "Statistics" in keys else Choice(),
    )


def _statistics(entry: Entry, known: Collection[str]) -> tuple[str, ...]:
    names = [item.word([*known, "ALL", "NONE"], "statistics") for item in entry.items()]
    return () if "NONE" in names else tuple(known) if "ALL" in names else tuple(filter(None, names))


def _choice(entry: Entry, known: Collection[str]) -> Choice:
    keys = entry.keys("IncludedStatistics", "Overrides")
    overrides: dict[str, dict[str, str]] = {}
    settings: dict[str, Any] = {}
    for override in keys["Overrides"].items() if "Overrides" in keys else ():
        parts = override.keys("Statistic", "Parameters")
        if len(parts) < 2:
            override.complain("an override needs a Statistic and its Parameters")
        elif name := parts["Statistic"].word(known, "statistics"):
            for key, given in parts["Parameters"].keys(*_PARAMETERS[name]).items():
                setting, form = _PARAMETERS[name][key]
                settings[setting] = _parameter(given, form)
                written = (
                    given.value if isinstance(given.value, str) else json.dumps(given.value, default=str)
                )
                overrides.setdefault(name, {})[key] = written
    threshold, mild = ({**DEFAULT_SETTINGS, **settings}[name] for name in ("threshold", "mild_threshold"))
    if None not in (mild, threshold) and mild >= threshold:
        keys["Overrides"].complain(
            f"mildThreshold is {mild:g}, and must be less than threshold, {threshold:g}"
        )
    if "columns" in settings and "selectors" in settings:
        keys["Overrides"].complain("CORRELATION takes columnNumber or columnSelectors, not both")
    included = _statistics(keys["IncludedStatistics"], known) if "IncludedStatistics" in keys else None
    return Choice(included, overrides, settings)


def _parameter(entry: Entry, form: str) -> Any:
    if form == "selectors":
        if isinstance(entry.value, str):  # JSON inside a string
            with entry.problems.collect(entry.where):
                return read_selectors(replace(entry, value=parse_json(entry.value)))
            return None
        return read_selectors(entry)
    if form == "threshold":
        return entry.number(0, 1e300, "a number, 0 or more", whole=False)
    if form == "bins":
        return entry.number(1, MOST_BINS, f"a whole number from 1 to {MOST_BINS:,}", whole=True)
    if str(entry.value).strip().upper() == "ALL":
        return ALL
    least = 2 if form == "count" else 1
    return entry.number(least, ALL, f'a whole number, {least} or more, or "ALL"', whole=True)


def _entities(entry: Entry) -> tuple[tuple[str, ...], tuple[str, ...]]:
    keys = entry.keys("EntityTypes", "AllowedStatistics")
    given = list(keys["EntityTypes"].items()) if "EntityTypes" in keys else []
    if not given:
        entry.complain("EntityTypes must list what to look for", 'For most kinds, write ["USA_ALL"].')
    types: list[str] = []
    for item in given:
        with entry.problems.collect(item.where):
            types += entity_types([item.text()])
    lists = keys["AllowedStatistics"].items() if "AllowedStatistics" in keys else ()
    known = (*STATISTICS, *DATASET_STATISTICS)
    allowed = [name for item in lists for name in _statistics(item.only("Statistics"), known)]
    return tuple(dict.fromkeys(types)), tuple(allowed)


def _job_sample(entry: Entry) -> int | None:
    keys = entry.keys("Mode", "Size")
    if "Mode" in keys and keys["Mode"].word(("FULL_DATASET", "CUSTOM_ROWS"), "modes") == "FULL_DATASET":
        return None
    if "Size" not in keys:
        return _JOB_SAMPLE_ROWS if keys else None
    size = keys["Size"].number(1, 2**63, "a whole number, 1 or more", whole=True)
    return size and int(min(size, ALL))


def _results_table(entry: Entry) -> TableName | None:
    """BigQuery's data set becomes the database. Its project has no counterpart."""
    resource = r"(?:.*/)?datasets/(\w+)/tables/(\w+)|(?:[\w:-]+\.)?(\w+)\.(\w+)"
    if match := re.fullmatch(resource, entry.text(), re.ASCII):
        return TableName(match[1] or match[3], match[2] or match[4])
    entry.refuse("<db>.<table> or projects/<project>/datasets/<db>/tables/<table>, in letters, digits and _")
    return None
