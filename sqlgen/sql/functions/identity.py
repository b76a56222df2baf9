"""Stand-ins for values that only need to be told apart or put in order."""

from ..terms import Term, spell
from ..types import BIGINT, DATE, VARCHAR
from .registry import Call, rule


@rule("_ticks", "temporal")
def ticks(call: Call) -> Term:
    """Days since 1970 for a date, and microseconds for a timestamp."""
    moment = call.args[0]
    if moment.type == DATE:
        return spell(
            BIGINT,
            "date_diff('day', DATE '1970-01-01', {0})",
            "(CAST({0:p} - DATE '1970-01-01' AS BIGINT))",
            moment,
        )
    return spell(
        BIGINT, "(date_diff('millisecond', TIMESTAMP '1970-01-01', {0}) * 1000)", "epoch_us({0})", moment
    )


@rule("_own_text", "any")
def own_text(call: Call) -> Term:
    """Each engine's own text for a value of any type. Unlike to_text, it is short, and the engines differ."""
    value = call.args[0]
    if value.type.name == "varbinary":
        return call.expand("to_base64(x)", x=value)
    is_nested = value.type.children or value.type.name == "json"
    athena = "json_format(CAST({0} AS JSON))" if is_nested else "CAST({0} AS VARCHAR)"
    return spell(VARCHAR, athena, "CAST({0} AS VARCHAR)", value)
