"""The outcome of validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from .model import Rule, Ruleset

_COLUMNS_SHOWN = 5


@dataclass(frozen=True)
class Outcome:
    """Of a rule, or of a rule on one selected column."""

    column: str | None
    passed: bool
    finding: str  # what was measured, in words
    failed_rows: int | None = None


@dataclass(frozen=True)
class RuleResult:
    rule: Rule
    outcomes: Sequence[Outcome]

    @property
    def passed(self) -> bool:
        return all(outcome.passed for outcome in self.outcomes)

    def __str__(self) -> str:
        shown = [outcome for outcome in self.outcomes if outcome.passed == self.passed]
        findings = [f"{o.column}: {o.finding}" if o.column is not None else o.finding for o in shown]
        if len(findings) > _COLUMNS_SHOWN:
            findings[_COLUMNS_SHOWN:] = [f"and {len(findings) - _COLUMNS_SHOWN} more columns"]
        return " ".join(f"{self.rule.name} ({self.rule.wording}): {'; '.join(findings)}".split())

    def to_databrew(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"name": self.rule.name, "definition": dict(self.rule.definition)}
        if self.outcomes[0].column is None:
            entry |= _failed_count(self.outcomes[0])
        else:
            entry["columnResults"] = [
                {"name": outcome.column, **_failed_count(outcome), "status": _status(outcome.passed)}
                for outcome in self.outcomes
            ]
        return entry | {"status": _status(self.passed)}


@dataclass(frozen=True)
class Report:
    rows: int
    rulesets: Sequence[tuple[Ruleset, Sequence[RuleResult]]]
    started: datetime
    finished: datetime

    def results(self) -> Iterator[RuleResult]:
        for _, results in self.rulesets:
            yield from results

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def failures(self) -> list[str]:
        """One line per failed rule."""
        return [str(result) for result in self.results() if not result.passed]

    def to_databrew(self) -> dict[str, Any]:
        """DataBrew's validation report. A profile's report fills in the job and the location."""
        return {
            "sampleSize": self.rows,
            "rulesetResults": [
                {
                    "name": ruleset.name,
                    "description": ruleset.description,
                    "arn": ruleset.arn,
                    "lastModifiedDate": ruleset.last_modified or f"{self.started:%a %b %d %H:%M:%S UTC %Y}",
                    "ruleResults": [result.to_databrew() for result in results],
                    "status": _status(all(result.passed for result in results)),
                }
                for ruleset, results in self.rulesets
            ],
            "jobName": "",
            "jobRunId": "",
            "location": "",
            "startedOn": f"{self.started:%Y-%m-%dT%H:%M:%S.%f}",
            "writtenOn": f"{self.finished:%Y-%m-%dT%H:%M:%S.%f}",
            "version": "1.0",
        }


def _status(passed: bool) -> str:
    return "SUCCEEDED" if passed else "FAILED"


def _failed_count(outcome: Outcome) -> dict[str, int]:
    return {} if outcome.failed_rows is None else {"failedCount": outcome.failed_rows}
