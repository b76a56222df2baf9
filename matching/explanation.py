"""Why two records did or did not match."""

from dataclasses import dataclass
from math import log

from sqlgen.errors import DataError, SpecError
from sqlgen.sql.quoting import quote_text

from .clustering import match_threshold
from .comparisons import ranked_levels
from .evaluation import comparison_names, contributions
from .matcher import Matcher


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
    space, job, table = matcher.local, matcher.job, matcher.table
    if first == second:
        raise SpecError(f"{first!r} is given twice", hint="Name two records.")
    cells = ", ".join(table.text(name, "duckdb") for name in table.schema)
    values, records = [], []
    for key in (first, second):
        found = space.rows(
            f"SELECT {cells} FROM {table.relation} WHERE {table.key_text('duckdb')} = {quote_text(key)}"
        )
        if not found:
            raise DataError(f"no record has the key {key!r}", where=table.name)
        values.append(dict(zip(table.schema, found[0], strict=True)))
    assigned, model = matcher.groups().assigned, matcher.model
    for key in (first, second):
        joined = f"{assigned} g JOIN {job.records} USING (id) WHERE g.record_key = {quote_text(key)}"
        records += space.rows(f"SELECT original, match_id, source FROM {joined}")
    (a, group_a, source_a), (b, group_b, source_b) = records
    matched = group_a == group_b
    if a == b or not model.splink["comparisons"]:
        reason = (
            "they are the same in every column that is compared" if a == b else "no column can be compared"
        )
        return Explanation((first, second), matched, float(a == b), reason, [])

    pair = space.table("pair", f"SELECT CAST({min(a, b)} AS bigint) AS l, CAST({max(a, b)} AS bigint) AS r")
    is_candidate = bool(space.count(f"{job.pairs} JOIN {pair} USING (l, r)"))
    rivals = f"SELECT l, r FROM {job.pairs} WHERE l IN ({a}, {b}) OR r IN ({a}, {b}) UNION FROM {pair}"
    scores = matcher.scores if is_candidate else job.scores(model, space.table("pairs", rivals))
    odds, probability = space.rows(f"SELECT odds, probability FROM {scores} JOIN {pair} USING (l, r)")[0]
    observed, parts, whole = contributions(matcher, model, pair)
    intercept = model.weights.get("intercept", 0)
    evidence = [Evidence("start", "before anything is compared", intercept / log(2))]
    for n, name in enumerate(comparison_names(model)):
        rank = observed[f"level{n}"][0]
        level = (
            ranked_levels(model.splink["comparisons"][n])[rank]
            if rank >= 0
            else {"label_for_charts": "missing"}
        )
        finding = level.get("label_for_charts") or level["sql_condition"]
        evidence.append(
            Evidence(name, finding, parts[n][0] / log(2), (values[0].get(name), values[1].get(name)))
        )
    if whole[0]:
        shared = float(observed["words_cosine"][0] or 0)
        evidence.append(Evidence("whole record", f"{shared:.0%} alike by words", whole[0] / log(2)))
    if model.margins:
        lead = odds - intercept - parts.sum() - whole[0]
        evidence.append(Evidence("rivals", "against their other candidates", lead / log(2)))

    is_likely = probability > match_threshold(model.precision_recall)
    if ruling := next((each for each in matcher.enforced if {first, second} <= set(each.labels)), None):
        reason = f"this is enforced by {ruling.where}"
    elif matched:
        direct = is_candidate and is_likely
        reason = (
            "the evidence is strong enough" if direct else "each of them matches other records of their group"
        )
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
    return Explanation((first, second), matched, probability, reason, evidence)
