"""Regular expression functions. Patterns are Java's, and constant."""

from functools import cache

import regex

from ...errors import SpecError
from ..python_functions import register
from ..regex import Pattern, escape_replacement, split_replacement, translate_pattern
from ..terms import Term, constant, spell
from ..types import BIGINT, BOOLEAN, INTEGER, VARCHAR, Type, array_of
from .registry import Call, rule

_compiled = cache(regex.compile)


def _extract(text: str, pattern: str, group: int) -> str | None:
    match = _compiled(pattern).search(text)
    return match[group] if match else None


def _matches(text: str, pattern: str) -> list[regex.Match[str]]:
    """Java moves on after an empty match, where Python tries for a longer one at the same place."""
    found, position = [], 0
    while position <= len(text) and (match := _compiled(pattern).search(text, position)):
        found.append(match)
        position = match.end() + (match.end() == match.start())
    return found


def _split(text: str, pattern: str) -> list[str]:
    edges = [0, *(edge for match in _matches(text, pattern) for edge in match.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _replace(text: str, pattern: str, template: str) -> str:
    pieces, position = [], 0
    for match in _matches(text, pattern):
        pieces += [text[position : match.start()], match.expand(template)]
        position = match.end()
    return "".join(pieces) + text[position:]


_TEXTS = array_of(VARCHAR)
_LIKE = register("regexp_like", lambda t, p: bool(_compiled(p).search(t)), (VARCHAR, VARCHAR), BOOLEAN)
_EXTRACT = register("regexp_extract", _extract, (VARCHAR, VARCHAR, INTEGER), VARCHAR)
_EXTRACT_ALL = register(
    "regexp_extract_all", lambda t, p, g: [m[g] for m in _matches(t, p)], (VARCHAR, VARCHAR, INTEGER), _TEXTS
)
_REPLACE = register("regexp_replace", _replace, (VARCHAR, VARCHAR, VARCHAR), VARCHAR)
_SPLIT = register("regexp_split", _split, (VARCHAR, VARCHAR), _TEXTS)


def _pattern(call: Call) -> Pattern:
    pattern = translate_pattern(call.constant(1, "pattern"))
    call.translation.athena_lacks = call.translation.athena_lacks or pattern.athena_lacks
    return pattern


def _group(call: Call, pattern: Pattern) -> int:
    group: int = call.constant(2, "group", 0)
    if not 0 <= group <= pattern.groups:
        raise SpecError(f"the pattern {call.args[1].value!r} has no group {group}")
    return group


def _spell(call: Call, type_: Type, athena: str, re2: str | None, python: str, *more: object) -> Term:
    """In the templates, {0} is the text, {1} the pattern, {2} the pattern for Python, and the rest `more`."""
    pattern = translate_pattern(call.args[1].value)
    local = re2
    if re2 is None or pattern.needs_python:
        local = python
    elif pattern.has_word_boundary:
        local = f"CASE WHEN strlen({{0}}) = length({{0}}) THEN {re2} ELSE {python} END"
    return spell(type_, athena, local, call.args[0], *map(constant, (pattern.text, pattern.python, *more)))


@rule("regexp_like", "text, text")
def regexp_like(call: Call) -> Term:
    _pattern(call)
    return _spell(call, BOOLEAN, "regexp_like({0}, {1})", "regexp_matches({0}, {1})", _LIKE + "({0}, {2})")


@rule("regexp_extract", "text, text, int?")
def regexp_extract(call: Call) -> Term:
    """NULL without a match, where DuckDB's own gives empty text."""
    pattern = _pattern(call)
    group = _group(call, pattern)
    re2 = "regexp_extract_all({0}, {1}, {3})[1]"
    if group == 0 and not pattern.can_be_empty:
        re2 = "nullif(regexp_extract({0}, {1}), '')"
    return _spell(call, VARCHAR, "regexp_extract({0}, {1}, {3})", re2, _EXTRACT + "({0}, {2}, {3})", group)


@rule("regexp_extract_all", "text, text, int?")
def regexp_extract_all(call: Call) -> Term:
    pattern = _pattern(call)
    plain = "regexp_extract_all({0}, {1}, {3})"
    re2 = None if pattern.can_be_empty else plain
    return _spell(call, _TEXTS, plain, re2, _EXTRACT_ALL + "({0}, {2}, {3})", _group(call, pattern))


@rule("regexp_count", "text, text")
def regexp_count(call: Call) -> Term:
    return spell(BIGINT, "cardinality({0})", "len({0})", regexp_extract_all(call))


@rule("regexp_split", "text, text")
def regexp_split(call: Call) -> Term:
    pattern = _pattern(call)
    # DuckDB searches what is left of the text, so an anchor or a boundary would match again.
    is_plain = not (
        pattern.can_be_empty or pattern.has_word_boundary or regex.search(r"(?<!\[)\^|\\A", pattern.text)
    )
    re2 = "regexp_split_to_array({0}, {1})" if is_plain else None
    return _spell(call, _TEXTS, "regexp_split({0}, {1})", re2, _SPLIT + "({0}, {2})")


@rule("regexp_replace", "text, text, text?")
def regexp_replace(call: Call) -> Term:
    pattern = _pattern(call)
    pieces = split_replacement(call.constant(2, "replacement", ""), pattern)
    java = "".join(
        f"${piece}" if isinstance(piece, int) else "\\" * piece[0].isdigit() + escape_replacement(piece)
        for piece in pieces
    )
    re2, python = (
        "".join(
            group.format(piece) if isinstance(piece, int) else piece.replace("\\", "\\\\") for piece in pieces
        )
        for group in ("\\{}", "\\g<{}>")
    )
    # RE2 skips an empty match that touches the one before, and knows groups up to 9.
    repeats_empty = pattern.can_be_empty and pieces and not pattern.is_anchored
    fits_re2 = not repeats_empty and all(isinstance(piece, str) or piece <= 9 for piece in pieces)
    return _spell(
        call,
        VARCHAR,
        "regexp_replace({0}, {1}, {3})",
        "regexp_replace({0}, {1}, {4}, 'g')" if fits_re2 else None,
        _REPLACE + "({0}, {2}, {5})",
        java,
        re2,
        python,
    )
