"""The output: the input's rows with their groups."""

import logging
import re

from sqlgen.errors import SpecError
from sqlgen.names import claim_name
from sqlgen.sql.quoting import quote_name
from sqlgen.wording import counted

from .groups import Groups
from .options import Keep
from .table import Input, Table, key_order, listed
from .workspace import Workspace

log = logging.getLogger("sqlgen")

MATCH_ID, CONFIDENCE = "match_id", "match_confidence_score"
RESULT_COLUMN = re.compile(r"(?i)(match_id|match_confidence_score)(_[0-9]+)?")


def result_columns(data: Input) -> tuple[str | None, str | None]:
    """The id and confidence columns of an earlier run: the last, as the input may have had such names too."""
    names = list(data.schema)
    found = [match for name in names if (match := RESULT_COLUMN.fullmatch(name))]
    ids, scores = ([m[0] for m in found if m[1].lower() == kind] for kind in (MATCH_ID, CONFIDENCE))
    is_as_written = names[-2:] == ids[-1:] + scores[-1:]
    if len(ids) > 1 and ids[-1].lower() == MATCH_ID and not is_as_written:
        raise SpecError(
            f"either {ids[-2]!r} or {ids[-1]!r} may hold the groups, as the columns have been moved",
            where=data.name,
            hint=f"Keep only the one that does, under the name {MATCH_ID}.",
        )
    return ids[-1] if ids else None, scores[-1] if scores else None


def result_select(space: Workspace, table: Table, groups: Groups, keep: Keep) -> str:
    taken = {name.lower() for name in table.schema}
    match_id, confidence = (claim_name(name, taken) for name in (MATCH_ID, CONFIDENCE))
    if match_id != MATCH_ID:
        log.warning("The input has a column %s already, so the groups are in %s.", MATCH_ID, match_id)
    assigned = groups.assigned
    if keep != "all":
        chosen = "size > 1" if keep == "duplicates" else "place = 1"
        assigned = f"""(SELECT * FROM (
            SELECT *, count(*) OVER (PARTITION BY match_id) AS size,
              row_number() OVER (PARTITION BY match_id ORDER BY {key_order(space.dialect)}) AS place
            FROM {assigned}) WHERE {chosen})"""
    return f"""
        SELECT {listed(table.schema, "t")},
          CAST(g.match_id AS bigint) AS {quote_name(match_id)}, g.confidence AS {quote_name(confidence)}
        FROM {table.relation} t JOIN {assigned} g ON g.record_key = {table.key_text(space.dialect, "t")}
        {f"ORDER BY t.{table.position}" if table.position else ""}"""


def log_summary(space: Workspace, groups: Groups) -> None:
    records, entities, duplicated, in_them = space.rows(
        f"""
        SELECT coalesce(sum(size), 0), count(*), count(*) FILTER (WHERE size > 1),
          coalesce(sum(size) FILTER (WHERE size > 1), 0)
        FROM (SELECT count(*) AS size FROM {groups.assigned} GROUP BY match_id)"""
    )[0]
    log.info(
        f"{counted(records, 'record')} in {counted(entities, 'group')}:"
        f" {in_them:,} of them are duplicates, in {counted(duplicated, 'group')}."
    )
    merges = space.rows(
        f"SELECT retired_id, surviving_id, count(*) OVER () FROM {groups.merges} ORDER BY 1 LIMIT 20"
    )
    for retired, surviving, _ in merges:
        log.info("Merged: match_id %s is now part of %s.", retired, surviving)
    if merges and merges[0][2] > len(merges):
        log.info(f"There are {merges[0][2]:,} merges in all. `match incremental --merges FILE` lists them.")
