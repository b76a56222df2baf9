"""Checking rows against rulesets: one query for all the row rules, and a profile for the statistics."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction

from ..engines.base import Engine
from ..errors import Problems, SpecError, suggest
from ..recipes.values import as_number
from ..rules.model import (
    COMPARISONS,
    DATASET_STATISTICS,
    Check,
    Junction,
    Rule,
    Rules,
    Subject,
    comparisons_in,
)
from ..rules.report import Outcome, Report, RuleResult
from ..rules.row_checks import Cells, row_test, simple_column
from ..sql.expression import Expr, sql
from ..sql.relation import Relation
from ..sql.types import VARCHAR
from .result import Profile
from .rule_statistics import Figure, Measurement, bounds_of, describes_length, holds

_IN_WORDS = {">=": "at least", ">": "more than", "<=": "at most", "<": "fewer than"}


@dataclass(frozen=True, eq=False)
class _Task:
    """A rule, on one of its selected columns if it has selectors."""

    rule: Rule
    column: str | None
    subjects: dict[Subject, Subject]  # of an aggregate rule: as written, and with the column's exact name
    test: Expr | None  # of a row rule


def validate(
    engine: Engine,
    rows: Relation,
    rules: Rules,
    *,
    known: Profile | None = None,
    is_columnar: bool = False,
    cells: Cells | None = None,
    may_be_personal: bool = False,
) -> Report:
    """`known` is a profile of the same rows, and `cells` are those rows with their text as it was written.

    With `may_be_personal`, or a profile that looked for personal data, only searched columns show values.
    """
    started = datetime.now(UTC)
    cells = cells or Cells(rows)
    tasks = _plan(cells, rules)
    measurement, counts = _ask(engine, rows, cells, tasks, known, is_columnar)
    row_count = counts["rows"]
    personal = {column.name: bool(column.entity_types) for column in known.columns} if known else {}
    may_be_personal |= bool(known and known.config.entity_types)

    def is_spoiled(subject: Subject) -> bool:
        """One N/A must not turn `MIN >= 0` into a test of lengths, which always passes."""
        numbers, values = (counts.get((what, subject.column), 0) for what in ("numbers", "values"))
        return describes_length(subject) and numbers < values <= 2 * numbers

    def describe(subject: Subject, figure: Figure) -> str:
        """A statistic that could give personal data away is checked, and not shown."""
        name = str(subject.function)
        if is_spoiled(subject):
            return f"{name} is not defined, as the column has words among its numbers"
        if personal.get(subject.column or ""):
            return f"{name} is not shown for personal data"
        if (
            may_be_personal
            and subject.column not in personal
            and not name.endswith(("_COUNT", "_PERCENTAGE"))
        ):
            return f"{name} is not shown, as the column was not searched for personal data"
        return _in_words(subject, figure, rows)

    def outcome(task: _Task) -> Outcome:
        if task.test:
            return _judge_rows(task, counts[task], row_count)
        figures = {
            written: None if is_spoiled(subject) else measurement.figure(subject, row_count)
            for written, subject in task.subjects.items()
        }
        findings = (describe(task.subjects[key], figure) for key, figure in figures.items())
        return Outcome(task.column, _evaluate(task.rule.check, figures.__getitem__), ", ".join(findings))

    def result(rule: Rule) -> RuleResult:
        return RuleResult(rule, [outcome(task) for task in tasks if task.rule is rule])

    results = [(ruleset, list(map(result, ruleset.rules))) for ruleset in rules]
    return Report(row_count, results, started, datetime.now(UTC))


def run_statements(
    engine: Engine, rows: Relation, rules: Rules, known: Profile | None, cells: Cells | None = None
) -> None:
    """Those of `validate`, without reading their answers."""
    cells = cells or Cells(rows)
    _ask(engine, rows, cells, _plan(cells, rules), known, is_columnar=False)


def check_rules(rows: Relation, rules: Rules) -> None:
    """Raise every way in which the rules do not fit these columns, without reading a row."""
    _plan(Cells(rows), rules)


def _plan(cells: Cells, rules: Rules) -> list[_Task]:
    problems, tasks = Problems(), []
    for ruleset in rules:
        for rule in ruleset.rules:
            with problems.collect(rule.where):
                tasks += [_task(rule, column, cells) for column in _selected(rule, cells.rows)]
    problems.raise_if_any()
    return tasks


def _selected(rule: Rule, rows: Relation) -> list[str | None]:
    subjects = (comparison.subject for comparison in comparisons_in(rule.check))
    if all(subject.column is not None or subject.function in DATASET_STATISTICS for subject in subjects):
        return [None]
    picked = {
        name
        for selector in rule.selectors
        for name in selector.pick(rows.columns)
        if not (selector.is_regex and rows.columns[name].type.children)
    }
    if not picked:  # a rule that checks nothing must not pass
        patterns = ", ".join(repr(selector.text) for selector in rule.selectors)
        raise SpecError(
            f"no column's whole name matches {patterns}", hint=suggest("", rows.columns, "columns")
        )
    return [name for name in rows.columns if name in picked]


def _task(rule: Rule, selected: str | None, cells: Cells) -> _Task:
    if not rule.is_aggregate:
        return _Task(rule, selected, {}, row_test(rule.check, cells, selected))
    rows, subjects = cells.rows, {}
    for comparison in comparisons_in(rule.check):
        subject, is_time = comparison.subject, False
        if subject.function not in DATASET_STATISTICS:
            name = rows.name_of(subject.column or selected or "")
            is_time = simple_column(rows, name).type.is_temporal and subject.function in ("MIN", "MAX")
            subject = subject._replace(column=name)
        bounds_of(comparison, is_time=is_time)
        subjects[comparison.subject] = subject
    return _Task(rule, selected, subjects, None)


def _ask(
    engine: Engine, rows: Relation, cells: Cells, tasks: list[_Task], known: Profile | None, is_columnar: bool
) -> tuple[Measurement, dict[Hashable, int]]:
    """The statistics, and counts: of rows, of those that satisfy each row rule, and of numbers among text."""
    subjects = [subject for task in tasks for subject in task.subjects.values()]
    measurement = Measurement(engine, rows, subjects, known, is_columnar)
    counts: dict[Hashable, Expr] = {"rows": sql("count(*)")}
    counts |= {task: sql("count_if(test)", test=task.test) for task in tasks if task.test}
    for subject in filter(describes_length, subjects):
        if subject.column and subject.column in cells.left_as_text:
            text = cells.value(subject.column)
            counts["numbers", subject.column] = sql("count(x)", x=as_number(text))
            counts["values", subject.column] = sql("count(x)", x=text)
    if len(counts) == 1 and measurement.row_count is not None:
        return measurement, {"rows": measurement.row_count}
    named = {f"count_{number}": count for number, count in enumerate(counts.values())}
    found = engine.query(cells.rows.named("rules").group_by({}, named).sql_for(engine, ordered=False)).rows
    return measurement, dict(zip(counts, found[0], strict=True)) if found else {}


def _judge_rows(task: _Task, satisfying: int, row_count: int) -> Outcome:
    symbol, value, is_percentage = task.rule.threshold
    measured = Fraction(satisfying)
    if is_percentage:  # of no rows, none fails a check and none is found by one
        measured = Fraction(100 * satisfying, row_count) if row_count else Fraction(100 * (">" in symbol))
    finding = (
        f"{satisfying:,} of {row_count:,} rows satisfy it and {row_count - satisfying:,} do not,"
        f" where {_IN_WORDS[symbol]} {value:,f}{'%' * is_percentage} must"
    )
    return Outcome(task.column, COMPARISONS[symbol](measured, value), finding, row_count - satisfying)


def _evaluate(check: Check, figure_of: Callable[[Subject], Figure]) -> bool:
    if isinstance(check, Junction):
        return (all if check.word == "AND" else any)(_evaluate(part, figure_of) for part in check.parts)
    return holds(check, figure_of(check.subject))


def _in_words(subject: Subject, figure: Figure, rows: Relation) -> str:
    name, type_ = str(subject.function), rows[subject.column].type if subject.column else None
    if figure is None:
        return f"{name} is not defined for these {type_} values"
    shown = f"{float(figure):,.12g}" if isinstance(figure, float | Fraction) else figure
    return f"{name}{' of the lengths' * (type_ == VARCHAR and describes_length(subject))} is {shown}"
