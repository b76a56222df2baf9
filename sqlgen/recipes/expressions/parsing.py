"""From an expression's text to its syntax tree."""

import re

from sqlglot import TokenType, exp
from sqlglot.dialects.spark import Spark
from sqlglot.errors import ParseError, SqlglotError

from ...errors import SpecError

CALL = "call$"
LONGEST = 32_768  # as DataBrew's API allows a parameter
_DIALECT = Spark()
_SYNTAX = {
    "and", "or", "not", "in", "case", "when", "then", "else", "between", "like", "ilike", "rlike",
    "is", "distinct", "from", "cast", "try_cast", "extract", "over", "select", "exists",
    "regexp", "div", "decimal", "numeric", "varchar", "char",
}  # fmt: skip
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


def parse(text: str) -> exp.Expr:
    """Every call is left as written: sqlglot's own reading of a function can change its meaning."""
    if len(text) > LONGEST:
        raise SpecError(f"the expression has more than {LONGEST:,} characters", hint="Split it into several.")
    try:
        tokens = _DIALECT.tokenize(text)
        for index, token in enumerate(tokens):
            written = text[token.start : token.end + 1].lower()
            is_call = index + 1 < len(tokens) and tokens[index + 1].token_type == TokenType.L_PAREN
            if token.token_type == TokenType.STRING:
                token.text = _unescape(text[token.start + 1 : token.end])
            elif is_call and written.isidentifier() and written not in _SYNTAX:
                token.token_type, token.text = TokenType.VAR, CALL + written
        trees = _DIALECT.parser().parse(tokens, text)
    except ParseError as error:
        if isinstance(error.__context__, RecursionError):
            raise error.__context__ from None
        detail = error.errors[0] if error.errors else {}
        near = f"{detail.get('start_context') or ''}{detail.get('highlight') or ''}"[-60:]
        raise SpecError(
            f"the expression is not valid near {near!r}",
            hint="Put column names in backticks and text in single quotes.",
        ) from None
    except SqlglotError:
        raise SpecError(f"the expression {text[:200]!r} is not valid; is a quote left open?") from None
    if len(trees) != 1 or trees[0] is None:
        raise SpecError(f"expected one expression, not {text[:200]!r}")
    return trees[0]


def _unescape(text: str) -> str:
    r"""Spark drops the backslash of an escape it does not know, which would quietly break '\d+'."""
    return re.sub(r"(?s)\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), text)


def as_written(node: exp.Expr) -> str:
    return re.sub("(?i)" + re.escape(CALL), "", node.sql(_DIALECT))[:100]
