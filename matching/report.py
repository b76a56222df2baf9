"""An evaluation as text, and as a page that needs no network."""

from importlib.resources import files
from itertools import groupby

from jinja2 import Environment

from .evaluation import Evaluation
from .matcher import Matcher

_GROUPS, _ROWS = 5, 8


def as_text(evaluation: Evaluation) -> str:
    e = evaluation
    return "\n".join(
        [
            f"On withheld labels from {e.sets:,} sets:",
            f"  Area under the precision-recall curve  {e.area_under_pr_curve:.3f}",
            f"  Precision {e.precision:.3f}   Recall {e.recall:.3f}   F1 {e.f1:.3f} (best {e.best_f1:.3f})",
            f"  Matches:      {e.true_positives:,} found, {e.false_negatives:,} missed",
            f"  Non-matches:  {e.true_negatives:,} kept apart, {e.false_positives:,} joined",
            f"  {e.candidate_recall:.1%} of the matches were candidates",
            "Column importances:",
            *(f"  {share:.3f}  {name}" for name, share in e.column_importances.items()),
        ]
    )


def as_html(evaluation: Evaluation, matcher: Matcher) -> str:
    table, assigned = (
        matcher.table,
        matcher.job.groups(matcher.scores, matcher.model.precision_recall).assigned,
    )
    cells = ", ".join(f"substr({table.text(name, 'duckdb', 't')}, 1, 200)" for name in table.schema)
    examples = {}
    for title, order in (("Least certain groups", "ASC"), ("Most certain groups", "DESC")):
        rows = matcher.space.rows(
            f"""
            WITH chosen AS (
              SELECT match_id, max(confidence) AS confidence, count(*) AS size FROM {assigned}
              GROUP BY match_id HAVING count(*) > 1 ORDER BY 2 {order}, match_id LIMIT {_GROUPS}
            )
            SELECT c.match_id, c.confidence, c.size, {cells}
            FROM chosen c JOIN {assigned} g USING (match_id)
            JOIN {table.relation} t ON {table.key_text("duckdb", "t")} = g.record_key
            QUALIFY row_number() OVER (PARTITION BY c.match_id ORDER BY g.id) <= {_ROWS}
            ORDER BY c.confidence {order}, c.match_id, g.id"""
        )
        examples[title] = [
            (*head, [row[3:] for row in group]) for head, group in groupby(rows, lambda row: row[:3])
        ]
    template = Environment(autoescape=True).from_string(
        files(__package__).joinpath("report.html").read_text("utf-8")
    )
    return template.render(e=evaluation, columns=list(table.schema), examples=examples, name=table.name)
