"""Why two records did or did not match."""

from dataclasses import dataclass
from math import log
from typing import Any

from sqlgen.errors import DataError, SpecError
from sqlgen.sql.quoting import quote_text

from .clustering import match_threshold
from .comparisons import ranked_levels
from .evaluation import comparison_names, contributions
from .expressions import ends_of
from .matcher import Matcher

_ROUNDS, _MOST_REACHED = 5, 60  # past these, following a record's matches is no quicker than a whole run


@dataclass(frozen=True)
class Evidence:
    subject: str
    finding: str
    bits: float  # each one doubles the odds of a match
    values: tuple[str | None, str | None] = (None, None)


@dataclass(frozen=True)
class Explanation:
    keys: tuple[str, str]
    matched: bool
    probability: float
    reason: str
    evidence: list[Evidence]

    def __str__(self) -> str:
        verdict = "match" if self.matched else "do not match"
        lines = [f"{self.keys[0]} and {self.keys[1]} {verdict}: {self.reason}."]
        width = max((len(item.subject) for item in self.evidence), default=0)
        for item in self.evidence:
            values = " | ".join("(empty)" if value is None else repr(value[:60]) for value in item.values)
            shown = f": {values}" if item.values != (None, None) else ""
            lines.append(f"  {item.bits:+6.1f}  {item.subject:<{width}}  {item.finding}{shown}".rstrip())
        if self.evidence:
            total = sum(item.bits for item in self.evidence)
            lines.append(f"  {total:+6.1f}  bits in all, a probability of {self.probability:.4f}")
        return "\n".join(lines)


def explain_pair(matcher: Matcher, first: str, second: str) -> Explanation:
    if first == second:
        raise SpecError(f"{first!r} is given twice", hint="Name two records.")
    space, keys = matcher.local, (first, second)
    values = [_cells(matcher, key) for key in keys]
    job, model = matcher.job, matcher.model
    (a, source_a), (b, source_b) = (_row(matcher, "original, source", job.records, key) for key in keys)
    scores = _scores_around(matcher, {a, b})
    assigned = matcher.groups(scores=scores).assigned
    matched = _row(matcher, "match_id", assigned, first) == _row(matcher, "match_id", assigned, second)
    if a == b:
        return Explanation(keys, matched, 1.0, "they are the same in every column that is compared", [])
    if not model.splink["comparisons"]:
        return Explanation(keys, matched, 0.0, "no column can be compared", [])

    pair = space.table("pair", f"SELECT CAST({min(a, b)} AS bigint) AS l, CAST({max(a, b)} AS bigint) AS r")
    is_candidate = bool(space.count(f"{scores} JOIN {pair} USING (l, r)"))
    if not is_candidate:
        scores = job.scores_among_rivals(model, pair)
    [(odds, probability)] = space.rows(f"SELECT odds, probability FROM {scores} JOIN {pair} USING (l, r)")

    is_likely = probability > match_threshold(model.precision_recall)
    if ruling := next((each for each in matcher.enforced if {first, second} <= set(each.labels)), None):
        reason = f"this is enforced by {ruling.where}"
    elif matched and is_candidate and is_likely:
        reason = "the evidence is strong enough"
    elif matched:
        reason = "each of them matches other records of their group"
    elif source_a is not None and source_a == source_b:
        reason = f"both are from the source {source_a!r}, which has no duplicates of its own"
    elif not is_likely:
        reason = "the evidence is too weak"
    elif not is_candidate:
        reason = "they were never compared; a higher accuracy-cost trade-off looks further"
    elif model.layout.source_column or matcher.enforced:
        reason = "they are alike, but one has a better match that rules the other out, or their groups differ"
    else:
        reason = "they are alike, but their groups as a whole are not"
    return Explanation(keys, matched, probability, reason, _evidence(matcher, pair, odds, *values))


def _row(matcher: Matcher, columns: str, rows: str, key: str) -> tuple[Any, ...]:
    return matcher.local.rows(f"SELECT {columns} FROM {rows} WHERE record_key = {quote_text(key)}")[0]


def _cells(matcher: Matcher, key: str) -> dict[str, str | None]:
    table = matcher.table
    cells = ", ".join(table.text(name, "duckdb") for name in table.schema)
    found = matcher.local.rows(
        f"SELECT {cells} FROM {table.relation} WHERE {table.key_text('duckdb')} = {quote_text(key)}"
    )
    if not found:
        raise DataError(f"no record has the key {key!r}", where=table.name)
    return dict(zip(table.schema, found[0], strict=True))


def _scores_around(matcher: Matcher, reached: set[int]) -> str:
    """Enough scores to group these records as a whole run does.

    Groups merge only along matching pairs, so the records that such pairs do not lead to play no part.
    """
    job, model = matcher.job, matcher.model
    for _ in range(_ROUNDS):
        if len(reached) > _MOST_REACHED or matcher.enforced or not job.can_look_up_some:
            break
        scores = job.scores_among_rivals(model, job.pairs_of(f"({', '.join(map(str, reached))})"))
        matches = f"(SELECT * FROM {scores} WHERE probability > {match_threshold(model.precision_recall)})"
        ends = {record for (record,) in matcher.local.rows(ends_of(matches))}
        if ends <= reached:
            return scores
        reached = reached | ends
    return matcher.scores


def _evidence(
    matcher: Matcher, pair: str, odds: float, left: dict[str, str | None], right: dict[str, str | None]
) -> list[Evidence]:
    """The parts of a pair's `odds`."""
    model = matcher.model
    observed, parts, whole = contributions(matcher, model, pair)
    intercept = model.weights.get("intercept", 0)
    evidence = [Evidence("start", "before anything is compared", intercept / log(2))]
    for n, name in enumerate(comparison_names(model)):
        finding = "missing"
        if (rank := observed[f"level{n}"][0]) >= 0:
            level = ranked_levels(model.splink["comparisons"][n])[rank]
            finding = level.get("label_for_charts") or level["sql_condition"]
        evidence.append(Evidence(name, finding, parts[n][0] / log(2), (left.get(name), right.get(name))))
    if whole[0]:
        shared = float(observed["words_cosine"][0] or 0)
        evidence.append(Evidence("whole record", f"{shared:.0%} alike by words", whole[0] / log(2)))
    if model.margins:
        lead = odds - intercept - parts.sum() - whole[0]
        evidence.append(Evidence("rivals", "against their other candidates", lead / log(2)))
    return evidence
