"""Choosing the records that are most worth labelling, and writing them for a spreadsheet."""

import re
from collections import defaultdict
from hashlib import sha256

import pyarrow

from sqlgen.names import claim_name
from sqlgen.sql.types import BIGINT

from . import expressions as x
from .labels import LABEL_COLUMN, SET_COLUMN
from .matcher import Matcher

SET_SIZE = 10
_DRAWN_PER_SET = 1000  # records of a large table, among whose candidates the sets are sought
_FORMULA = re.compile(r"\s*[=+\-@].*|[\t\r].*", re.DOTALL)
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
# Keys that a spreadsheet would round, or take for a date, past recovery.
_FRAGILE_KEY = re.compile(r"(?i)[0-9]{12,}|[0-9.]+e[+-]?[0-9]+|[0-9]*\.[0-9]*0|[0-9]+([-/:][0-9]+){1,2}|'.*")


def choose_sets(matcher: Matcher, count: int) -> list[list[int]]:
    """Record ids. A set is one pair and its nearest neighbours; half the pairs are doubtful, half likely."""
    space, job, model = matcher.local, matcher.job, matcher.model
    seen = {key for each in matcher.labels for key in each.labels}
    used = {
        number
        for number, key in space.rows(f"SELECT id, record_key FROM {job.records} WHERE apart")
        if key in seen
    }
    share = _DRAWN_PER_SET * max(count, 10) / max(1, space.count(job.originals))
    is_drawn = share < 0.5 and not model.margins and job.can_look_up_some  # margins need every rival
    drawn = x.is_drawn(f"id + {7919 * len(seen)}", share)  # other records in each round of labelling
    scores = job.scores(model, job.found_by(drawn)) if is_drawn else matcher.scores
    # A cautious model rejects nearly everything, so its odds only say which pairs are nearer.
    odds = "(odds + 75) / 15" if model.cautious else "odds"
    # Gumbel noise turns an ordering into a draw, in which a pair's chance grows with its merit.
    noise = f"-ln(-ln(({x.scrambled(f'l * 7919 + r + {len(seen)}')} + 0.5e0) / {x.SCRAMBLED}))"
    limit = 40 * count + 10 * len(seen)
    doubtful, likely = (
        space.rows(f"SELECT l, r FROM {scores} ORDER BY {merit} + {noise} DESC, l, r LIMIT {limit}")
        for merit in (f"-abs({odds})", f"least({odds}, 0)")
    )
    seeds = [pair for both in zip(doubtful, likely, strict=True) for pair in both]
    ends = space.from_arrays(
        "ends", {"id": pyarrow.array([n for pair in seeds for n in pair], pyarrow.int64())}
    )
    if is_drawn:
        scores = job.scores(model, job.found_by(f"id IN (SELECT id FROM {ends})"))
    neighbours = defaultdict(list)
    for record, other, nearness in space.rows(
        f"""
        SELECT *
        FROM (SELECT l AS record, r AS other, odds FROM {scores} UNION ALL SELECT r, l, odds FROM {scores})
        WHERE record IN (SELECT id FROM {ends})
        QUALIFY row_number() OVER (PARTITION BY record ORDER BY odds DESC, other) <= {SET_SIZE}"""
    ):
        neighbours[record].append((-nearness, other))
    sets: list[list[int]] = []
    covered: dict[int, set[int]] = defaultdict(set)
    # Once every pair has a record in some set, as in a small table, pairs that share no set will do.
    for overlap in (set.union, set.intersection):
        for left, right in seeds:
            is_taken = overlap(covered[left], covered[right])
            if len(sets) < count and not (left in used and right in used) and not is_taken:
                near = [other for _, other in sorted(neighbours[left] + neighbours[right])]
                sets.append(list(dict.fromkeys([left, right, *near]))[:SET_SIZE])
                for number in sets[-1]:
                    covered[number].add(len(sets))
    return sets


def sets_table(matcher: Matcher, sets: list[list[int]], for_csv: bool) -> pyarrow.Table:
    """The sets in FindMatches' format, with every cell as text and `label` empty."""
    space, table = matcher.local, matcher.table
    members = space.constants(
        "sets",
        {"number": BIGINT, "place": BIGINT, "id": BIGINT},
        [(number, place, record) for number, each in enumerate(sets) for place, record in enumerate(each)],
    )
    cells = ", ".join(table.text(name, "duckdb", "t") for name in table.schema)
    rows = space.rows(
        f"""
        SELECT m.number, k.record_key, {cells} FROM {members} m JOIN {matcher.job.records} k USING (id)
        JOIN {table.relation} t ON {table.key_text("duckdb", "t")} = k.record_key
        ORDER BY m.number, m.place"""
    )
    keys = defaultdict(list)
    for number, key, *_ in rows:
        keys[number].append(key)
    # Named after their records, so that sets from separate rounds can share a file.
    names = {
        number: "set-" + sha256(repr(sorted(each)).encode()).hexdigest()[:10] for number, each in keys.items()
    }
    columns = {SET_COLUMN: [names[row[0]] for row in rows], LABEL_COLUMN: [None] * len(rows)}
    taken = {SET_COLUMN, LABEL_COLUMN}
    for place, name in enumerate(table.schema, 2):
        is_key = name == table.key
        header = str(_as_text(name, False)) if for_csv and not is_key else name
        columns[claim_name(header, taken)] = [
            _as_text(row[place], is_key) if for_csv else row[place] for row in rows
        ]
    return pyarrow.table({name: pyarrow.array(values, pyarrow.string()) for name, values in columns.items()})


def _as_text(cell: str | None, is_key: bool) -> str | None:
    """An apostrophe in front makes a spreadsheet leave a cell alone."""
    if cell and (
        (_FORMULA.fullmatch(cell) and not _NUMBER.fullmatch(cell))
        or (is_key and _FRAGILE_KEY.fullmatch(cell))
    ):
        return "'" + cell
    return cell
