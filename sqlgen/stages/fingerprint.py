"""Telling whether a deployed view is the one that the project defines.

The engine stores a view reformatted and without comments, and Athena gives a view no properties. So a digest
of the SELECT travels as the alias of a subquery, which also shows that sqlgen deployed it.
"""

import re
from collections import Counter
from difflib import unified_diff
from hashlib import sha256

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.simplify import simplify_parens

from ..project.views import View
from ..sql.athena_rules import check_statement

_MARK = re.compile(r'\)\s*(?:AS\s+)?"?(sqlgen_v1_[0-9a-f]{20})\b')
_TOKENS = re.compile(
    r"""--[^\n]*|(U&)?'((?:[^']|'')*)'|"((?:[^"]|"")*)"|(\d+\.?\d*(?:[eE][+-]?\d+)?)|(\w+|[<>=!]+|[+*/%])"""
)
# Words that the engine's formatter adds or leaves out.
_OPTIONAL = {"as", "asc", "inner", "outer", "both", "leading", "trailing", "from", "row", "rows", "concat"}
_SYNONYMS = {"!=": "<>", "ltrim": "trim", "rtrim": "trim", "substring": "substr"}


def marked_select(view: View) -> str:
    return f"SELECT * FROM (\n{view.select_sql}\n) AS {_mark(view)}"


def create_statement(view: View) -> str:
    return check_statement(f"CREATE OR REPLACE VIEW {view.name.sql} AS\n{marked_select(view)}")


def is_ours(definition: str) -> bool:
    return bool(_MARK.search(definition))


def reason_to_replace(view: View, definition: str) -> str | None:
    if not is_ours(definition):
        return "it was not deployed by sqlgen"
    if _mark(view) not in _MARK.findall(definition):
        return "its SQL has changed"
    if _tokens(definition) != _tokens(marked_select(view)):
        return "it was edited after it was deployed"
    return None


def sql_difference(view: View, definition: str) -> list[str]:
    """From the deployed SELECT to the project's, both laid out alike."""
    old, new = (_laid_out(text).splitlines() for text in (definition, marked_select(view)))
    return list(unified_diff(old, new, "deployed", "project", lineterm="", n=2))


def _mark(view: View) -> str:
    return f"sqlgen_v1_{sha256(view.select_sql.encode()).hexdigest()[:20]}"


def _tokens(sql: str) -> Counter[object]:
    """What reformatting keeps: the names, values and operators, in any order."""
    found: Counter[object] = Counter()
    for match in _TOKENS.finditer(sql):
        is_escaped, text, name, number, word = match.groups()
        if text is not None:
            found["'" + (_unescaped(text) if is_escaped else text)] += 1
        elif number:
            found[float(number)] += 1
        elif (spelled := (name or word or "as").lower()) not in _OPTIONAL:
            found[_SYNONYMS.get(spelled, spelled)] += 1
    return found


def _unescaped(text: str) -> str:
    return re.sub(
        r"\\(?:\+(\w{6})|(\w{4})|\\)", lambda m: chr(int(m[1] or m[2], 16)) if m[1] or m[2] else "\\", text
    )


def _laid_out(sql: str) -> str:
    try:
        tree = parse_one(sql, dialect="trino")
        if is_ours(sql) and (inner := tree.find(exp.Subquery)) and _MARK.search(f") {inner.alias}"):
            tree = inner.this
        for brackets in reversed(list(tree.find_all(exp.Paren))):
            brackets.replace(simplify_parens(brackets, "trino"))
        for number in tree.find_all(exp.Literal):
            number.set("this", number.this if number.is_string else number.this.lower())
        return tree.sql("trino", pretty=True, comments=False)
    except SqlglotError, RecursionError:
        return sql
