"""Reading text as dates. No DataBrew step takes an input format, so the usual spellings are all tried."""

from typing import TYPE_CHECKING

from ..engines.base import Engine
from ..errors import DataError
from ..sql.expression import Expr, Literal, sql
from ..sql.types import Type

if TYPE_CHECKING:
    from .step import Step

_DAY_AND_MONTH = r"\A\s*(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})\b"


def read_dates(step: "Step", text: Expr, target: Type) -> Expr:
    order = step.context.date_order or (
        "mdy"
        if isinstance(text, Literal)
        else step.discover("date order", lambda engine: _order(engine, step, text))
    )
    day = "%d/%m" if order == "dmy" else "%m/%d"
    slashed = sql(r"regexp_replace(x, '\A\s*(\d{1,2})[-.](\d{1,2})[-.]', '$1/$2/')", x=text)
    formats = [f"{day}/%Y", f"{day}/%Y %H:%M:%S", f"{day}/%Y %H:%M", f"{day}/%y", "%d %b %Y", "%b %d, %Y"]
    parse = f"parse_{target.name}"
    return sql(f"coalesce({parse}(x), {parse}(slashed, formats))", x=text, slashed=slashed, formats=formats)


def _order(engine: Engine, step: "Step", text: Expr) -> str:
    first, second = (
        sql("_cast(regexp_extract(x, shape, n), 'integer')", x=text, shape=_DAY_AND_MONTH, n=n)
        for n in (1, 2)
    )
    evidence = {
        "dmy": sql("count_if(a > 12 AND b <= 12)", a=first, b=second),
        "mdy": sql("count_if(b > 12 AND a <= 12)", a=first, b=second),
        "example": sql("min(IF(a <= 12 AND b <= 12 AND a <> b, x))", a=first, b=second, x=text),
    }
    [(day_first, month_first, example)] = engine.query(step.rows.group_by({}, evidence).sql_for(engine)).rows
    if example is not None and bool(day_first) == bool(month_first):
        raise DataError(
            f"in dates such as {example!r}, the day and the month could be either way round",
            hint="Say which with --date-order mdy (as DataBrew reads them) or --date-order dmy.",
        )
    return "dmy" if day_first > month_first else "mdy"
