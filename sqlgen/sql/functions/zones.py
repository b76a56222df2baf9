"""Moving timestamps between UTC and the clocks of a named time zone."""

from ..terms import Term, without_repeats
from ..types import TIMESTAMP
from .registry import Call, define, rule

define(
    "_from_utc",
    "timestamp, text",
    TIMESTAMP,
    "timezone({1}, make_timestamptz(epoch_us({0})))",
    "CAST(at_timezone(with_timezone(CAST({0} AS TIMESTAMP), 'UTC'), {1}) AS TIMESTAMP)",
)


@rule("_to_utc", "timestamp, text")
def to_utc(call: Call) -> Term:
    """As Java: a time that the clocks skip or show twice takes the offset from before the change."""
    zone = call.args[1]

    def convert(clock: Term) -> Term:
        before, after = (
            call.expand(
                "date_add('second', date_diff('second', _from_utc(near, zone), near), clock)",
                near=call.expand("date_add('day', days, clock)", days=days, clock=clock),
                zone=zone,
                clock=clock,
            )
            for days in (-1, 1)
        )
        return call.expand(
            "IF(a <> b AND _from_utc(a, zone) <> clock AND _from_utc(b, zone) = clock, b, a)",
            a=before,
            b=after,
            zone=zone,
            clock=clock,
        )

    return without_repeats(call.args[:1], [2], lambda terms: convert(terms[0]))
