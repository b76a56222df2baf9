"""IP addresses and URLs."""

from collections.abc import Callable

from ...sql.expression import Expr, sql
from ...sql.types import BIGINT
from ..definition import Category
from ..parameters import NAME, OPERAND
from ..values import as_text, convert

Compute = Callable[[Expr], Expr]

_OCTET = "(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"


def _function(name: str, does: str) -> Callable[[Compute], Compute]:
    def define(compute: Compute) -> Compute:
        Category("web_functions")(name, does, **OPERAND, targetColumn=NAME)(
            lambda step: step.add(compute(step.operand()))
        )
        return compute

    return define


@_function("IP_TO_INT", "Adds an IPv4 address as a whole number. Null for other text.")
def ip_to_int(cell: Expr) -> Expr:
    text = sql("trim(x, ' ')", x=as_text(cell))
    parts = sql("split(IF(regexp_like(x, shape), x), '.')", x=text, shape=rf"\A{_OCTET}(?:\.{_OCTET}){{3}}\z")
    a, b, c, d = (sql("_cast(parts[n], 'bigint')", parts=parts, n=n) for n in (1, 2, 3, 4))
    return sql("((a * 256 + b) * 256 + c) * 256 + d", a=a, b=b, c=c, d=d)


@_function("INT_TO_IP", "Adds a whole number as an IPv4 address. Null outside 0 to 4,294,967,295.")
def int_to_ip(cell: Expr) -> Expr:
    number = convert(cell, BIGINT)
    octets = [sql("CAST(n / size % 256 AS varchar)", n=number, size=256**power) for power in (3, 2, 1, 0)]
    return sql("IF(n BETWEEN 0 AND 4294967295, concat_ws('.', octets))", n=number, octets=octets)


@_function(
    "URL_PARAMS",
    'Adds the query of a URL as JSON text, such as `{"size": ["S", "M"]}`, in the order of the URL. '
    "Escapes are decoded, a name with no value has empty text, and a URL with no query gives `{}`.",
)
def url_params(cell: Expr) -> Expr:
    query = sql(r"substr(regexp_replace(x, '\A[^?#]+|#(?s:.*)'), 2)", x=as_text(cell))
    pairs = sql("filter(split(query, '&'), pair -> pair <> '')", query=query)
    pairs = sql(
        "transform(pairs, pair -> transform(ARRAY[split_part(pair, '=', 1), substr(pair, strpos(pair || "
        "'=', '=') + 1)], side -> _json(_url_decode(side))))",
        pairs=pairs,
    )
    return sql(
        "'{' || array_join(transform(array_distinct(transform(pairs, pair -> pair[1])), name -> name || ': "
        "[' || array_join(transform(filter(pairs, pair -> pair[1] = name), pair -> pair[2]), ', ') || "
        "']'), ', ') || '}'",
        pairs=pairs,
    )
