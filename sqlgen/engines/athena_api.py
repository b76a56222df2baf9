"""Calls to Athena's API: retries, the workgroup, and refusals in words that say what to do."""

import logging
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from botocore import exceptions

from .. import aws
from ..errors import DataError, SpecError

log = logging.getLogger("sqlgen")

_PASSING = {
    "ThrottlingException",
    "TooManyRequestsException",
    "InternalServerException",
    "ServiceUnavailable",
    "RequestTimeout",
}
_FIRST_WAIT, _LONGEST_WAIT = 0.1, 10.0
_MOST_REFUSALS = 40  # about five minutes, for a full queue to drain
_MOST_UNANSWERED = 7  # in a row: any answer shows that the service is within reach
POLICY_HINT = "Grant it to this role, or choose another with --profile. docs/athena.md has the least policy."


def waits() -> Iterator[float]:
    """Pauses that double, with jitter so that threads do not return together."""
    wait = _FIRST_WAIT
    while True:
        yield random.uniform(wait / 2, wait)
        wait = min(2 * wait, _LONGEST_WAIT)


class NotFound(DataError):
    """The catalog has no such database or table."""


@dataclass(frozen=True)
class Workgroup:
    output_location: str | None
    is_enforced: bool
    has_managed_results: bool


class AthenaApi:
    def __init__(
        self, profile: str | None, region: str | None, workgroup: str, pause: Callable[[float], None]
    ) -> None:
        # Retries are ours: botocore's give up too soon on a full queue, and sleep through a cancellation.
        self.client = aws.client(
            "athena", profile, region, retries={"total_max_attempts": 1}, max_pool_connections=64
        )
        self.name = workgroup
        self.where = f"workgroup {workgroup} in {self.client.meta.region_name}"
        self._pause = pause

    def call(self, operation: str, *, pause: Callable[[float], None] | None = None, **parameters: Any) -> Any:
        """Repeated while the failure is a passing one, with the same request token."""
        pauses, refusals, unanswered = waits(), 0, 0
        with aws.aws_errors(self.where):
            while True:
                try:
                    return getattr(self.client, operation)(**parameters)
                except exceptions.ClientError as error:
                    refusals, unanswered = refusals + 1, 0
                    if not _is_passing(error) or refusals >= _MOST_REFUSALS:
                        self._explain(error)
                        raise
                    log.debug("%s: %s; trying again", error.operation_name, error.response["Error"]["Code"])
                except exceptions.ConnectionError, exceptions.HTTPClientError:
                    unanswered += 1
                    if unanswered >= _MOST_UNANSWERED:
                        raise
                (pause or self._pause)(next(pauses))

    def workgroup(self) -> Workgroup:
        """Refuses one on another engine, since Athena does not translate SQL between its engines."""
        found = self.call("get_work_group", WorkGroup=self.name)["WorkGroup"]
        settings = found.get("Configuration", {})
        version = settings.get("EngineVersion", {})
        engine = version.get("EffectiveEngineVersion") or version.get("SelectedEngineVersion", "AUTO")
        if not re.fullmatch(r"AUTO|Athena engine version ([3-9]|\d\d)", engine):
            raise SpecError(
                f"this workgroup runs the engine {engine!r}, where SQL for Athena engine version 3 would fail"
                " or change its meaning",
                where=self.where,
                hint="Set the stage's `workgroup` to one on Athena engine version 3.",
            )
        if found.get("State") == "DISABLED":
            raise DataError(
                "this workgroup is disabled", where=self.where, hint="Enable it, or set another `workgroup`."
            )
        return Workgroup(
            settings.get("ResultConfiguration", {}).get("OutputLocation"),
            settings.get("EnforceWorkGroupConfiguration", False),
            settings.get("ManagedQueryResultsConfiguration", {}).get("Enabled", False),
        )

    def _explain(self, error: exceptions.ClientError) -> None:
        code, message = (error.response["Error"].get(key, "") for key in ("Code", "Message"))
        if "EntityNotFoundException" in message:
            raise NotFound(message, where=self.where) from None
        if "AccessDenied" in code + message:
            raise DataError(
                f"access to athena:{error.operation_name} is denied: {message}",
                where=self.where,
                hint=POLICY_HINT,
            ) from None
        if "Signature" in code:  # AWS quotes the signed request, with its session token
            error.response["Error"]["Message"] = "the request's signature does not match the access key"
        if re.search(r"(?i)work ?group.* not (be )?found", message):
            raise SpecError(
                "there is no such workgroup",
                where=self.where,
                hint="Check the stage's `workgroup` and `region`; `aws athena list-work-groups` shows them.",
            ) from None


def _is_passing(error: exceptions.ClientError) -> bool:
    details = error.response["Error"]
    return (
        details.get("Code") in _PASSING
        or error.response["ResponseMetadata"].get("HTTPStatusCode", 0) in (429, 500, 502, 503, 504)
        or "ThrottlingException" in details.get("Message", "")  # Glue's, inside a MetadataException
    )
