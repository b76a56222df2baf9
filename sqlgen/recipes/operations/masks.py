"""Covering characters with a symbol."""

from typing import Any

from ...errors import SpecError
from ...sql.regex import escape, escape_replacement
from ...sql.relation import Relation
from ..covering import ENTITY_FILTER, list_of, rewrite_all
from ..definition import Category
from ..parameters import COLUMNS, FLAG, TEXT, one_of, whole_number
from ..step import Step

operation = Category("pii", use="text")

_KEPT = {"SYMBOLS": r"\p{P}\p{S}", "WHITESPACE": r"\s\p{Z}"}
_MOST = 10**9
_ALPHABET = list_of(*_KEPT).optional(())
_POSITION = whole_number(-_MOST, _MOST).optional()
_COUNT = whole_number(1, _MOST).optional()


def _covered(step: Step, text: str) -> str:
    """A part of a template for `_mask`."""
    if step.parameters.get("alphabet"):
        return f"regexp_replace({text}, hidden, replacement)"
    return f"_repeated(symbol, length({text}))"


def _mask(step: Step, template: str, **arguments: Any) -> Relation:
    kept, symbol = "".join(_KEPT[name] for name in step.parameters.get("alphabet", ())), step["maskSymbol"]
    return rewrite_all(
        step,
        template,
        symbol=symbol,
        hidden=f"[^{kept}]",
        replacement=escape_replacement(symbol),
        **arguments,
    )


@operation(
    "MASK_RANGE",
    "Covers the characters from `start` up to, and not including, `stop`. Positions count from 0, negative "
    "ones from the end. `alphabet` lists the kinds of character to leave. The result is text.",
    sourceColumns=COLUMNS,
    maskSymbol=TEXT,
    start=_POSITION,
    stop=_POSITION,
    maskMode=one_of("MASK_POSITION", "MASK_FIRST_N", "MASK_LAST_N").optional(),
    firstN=_COUNT,
    lastN=_COUNT,
    alphabet=_ALPHABET,
    entityTypeFilter=ENTITY_FILTER,
)
def mask_range(step: Step) -> Relation:
    start, stop = _range(step)
    if stop is not None and (stop == 0 or (start >= stop and (start < 0) == (stop < 0))):
        raise SpecError(
            f"from start {start} to stop {stop} there is nothing to mask", hint="stop is not included."
        )
    low, high = (
        "length(x)" if end is None else str(end) if end >= 0 else f"greatest(length(x) - {-end}, 0)"
        for end in (start, stop)
    )
    middle = _covered(step, f"substr(x, {low} + 1, {high} - {low})")
    return _mask(step, f"substr(x, 1, {low}) || {middle} || substr(x, greatest({low}, {high}) + 1)")


def _range(step: Step) -> tuple[int, int | None]:
    """The console writes the range twice; the mode says which counts."""
    mode, first, last = step["maskMode"], step["firstN"], step["lastN"]
    has_range = step["start"] is not None or step["stop"] is not None
    if mode is None and (first or last):
        ranges = {(0, first)} if first else set()
        ranges |= {(-last, None)} if last else set()
        ranges |= {(step["start"] or 0, step["stop"])} if has_range else set()
        if len(ranges) > 1:
            raise SpecError("firstN, lastN, start and stop disagree", hint="Say which counts with maskMode.")
        return ranges.pop()
    if mode == "MASK_FIRST_N" and first:
        return 0, first
    if mode == "MASK_LAST_N" and last:
        return -last, None
    return step["start"] or 0, step["stop"]


@operation(
    "MASK_DELIMITER",
    "Covers what lies between each start delimiter and the next end delimiter, or the end of the cell. "
    "Without `startDelimiter` it covers up to the first end delimiter. A cell that lacks the delimiter is "
    "covered whole. The delimiters stay unless `preserveDelimiters` is false.",
    sourceColumns=COLUMNS,
    maskSymbol=TEXT,
    startDelimiter=TEXT.optional(""),
    endDelimiter=TEXT.optional(""),
    preserveDelimiters=FLAG.optional(True),
    alphabet=_ALPHABET,
    entityTypeFilter=ENTITY_FILTER,
)
def mask_delimiter(step: Step) -> Relation:
    start, end, whole = step["startDelimiter"], step["endDelimiter"], _covered(step, "x")

    def up_to_end(text: str) -> str:
        """Covered as far as its first end delimiter, or else to its last character."""
        if not end:
            return _covered(step, text)
        hidden = _covered(step, f"split({text}, closing)[1]")
        closing = "closing" if step["preserveDelimiters"] else _covered(step, "closing")
        rest = "''" if start else f"substr(x, strpos(x, closing) + {len(end)})"  # a span stops there
        return f"{hidden} || IF(strpos({text}, closing) > 0, {closing} || {rest}, '')"

    if not start:
        return _mask(step, up_to_end("x"), closing=end)
    span = f"(?s){escape(start)}" + (rf".*?(?:{escape(end)}|\z)" if end else ".*")
    inside = up_to_end(f"substr(found, {len(start) + 1})")
    masked = f"opening || {inside}" if step["preserveDelimiters"] else _covered(step, "found")
    spans = f"transform(regexp_extract_all(x, span), found -> {masked})"
    template = f"IF(strpos(x, opening) > 0, _interleave(regexp_split(x, span), {spans}), {whole})"
    return _mask(step, template, span=span, opening=start, closing=end)


@operation(
    "MASK_CUSTOM",
    "Covers each occurrence of `customValue`, or each match if `regex` is true, with one symbol a character.",
    sourceColumns=COLUMNS,
    maskSymbol=TEXT,
    customValue=TEXT,
    regex=FLAG,
    entityTypeFilter=ENTITY_FILTER,
)
def mask_custom(step: Step) -> Relation:
    wanted = step["customValue"]
    if not wanted:
        raise SpecError("customValue is empty, so there is nothing to mask")
    if not step["regex"]:
        return rewrite_all(step, "replace(x, old, new)", old=wanted, new=step["maskSymbol"] * len(wanted))
    found = f"transform(regexp_extract_all(x, wanted), found -> {_covered(step, 'found')})"
    return _mask(step, f"_interleave(regexp_split(x, wanted), {found})", wanted=wanted)
