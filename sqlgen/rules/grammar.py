"""Parsing a CheckExpression. AND binds more tightly than OR."""

import json
import re
from collections.abc import Callable, Mapping
from decimal import Decimal, InvalidOperation
from typing import Literal

from ..documents import MAX_DEPTH, parse_json
from ..errors import SpecError, suggest
from ..sql.regex import translate_pattern
from .model import (
    COLUMN_STATISTICS,
    COMPARISONS,
    DATASET_STATISTICS,
    TEXT_TESTS,
    Check,
    Column,
    Comparison,
    Junction,
    Subject,
    comparisons_in,
)

MAX_LENGTH = 8192  # DataBrew's own limit is 1,024
_TOKEN = re.compile(r":\w+|\w+|[=!<>]=|\S")
_TESTS = (*COMPARISONS, "IS_BETWEEN", "IN", *TEXT_TESTS)


def parse_check(expression: str, substitutions: Mapping[str, str], *, has_selectors: bool) -> Check:
    if len(expression) > MAX_LENGTH:
        raise SpecError(f"the expression is over the limit of {MAX_LENGTH:,} characters")
    check = _Parser(expression, substitutions, has_selectors).parse()
    if len({comparison.subject.is_statistic for comparison in comparisons_in(check)}) > 1:
        raise SpecError(
            f"{expression!r} mixes AGG with a check of each row", hint="Make them two separate rules."
        )
    return check


def read_decimal(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < 308 and "_" not in text else None


class _Parser:
    def __init__(self, expression: str, substitutions: Mapping[str, str], has_selectors: bool) -> None:
        self.expression = expression
        self.substitutions = substitutions
        self.has_selectors = has_selectors
        self.tokens: list[str] = _TOKEN.findall(expression)
        self.position = 0
        self.depth = 0

    def parse(self) -> Check:
        check = self._either()
        if self._next:
            raise self._unexpected("AND, OR or the end")
        return check

    def _either(self) -> Check:
        return self._joined("OR", lambda: self._joined("AND", self._factor))

    def _joined(self, word: Literal["AND", "OR"], part: Callable[[], Check]) -> Check:
        parts = [part()]
        while self._take(word):
            parts.append(part())
        return Junction(word, parts) if len(parts) > 1 else parts[0]

    def _factor(self) -> Check:
        if not self._take("("):
            return self._test(self._subject())
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise SpecError(f"the expression's nesting is over the limit of {MAX_DEPTH} levels")
        check = self._either()
        self._expect(")")
        self.depth -= 1
        return check

    def _subject(self) -> Subject:
        if self._take("AGG"):
            subject = self._statistic()
        elif self._take("LENGTH"):
            column = None
            if self._take("("):
                column = self._column() if self._next != ")" else None
                self._expect(")")
            subject = Subject(column, "LENGTH")
        else:
            subject = Subject(self._column() if self._next.startswith(":") else None)
        if subject.column is None and not self.has_selectors and subject.function not in DATASET_STATISTICS:
            raise SpecError(
                f"{self.expression!r} does not say which column to check",
                hint="Write it like `:col1 > :val1` or `AGG(:col1, MAX) > :val1`, or add ColumnSelectors.",
            )
        return subject

    def _statistic(self) -> Subject:
        self._expect("(")
        column = None
        if self._next.startswith(":"):
            column = self._column()
            self._expect(",")
        name, known = self._next, (*DATASET_STATISTICS, *COLUMN_STATISTICS)
        if not self._take(*known):
            raise self._unexpected("a statistic", suggest(name, known, "statistics"))
        if column is not None and name in DATASET_STATISTICS:
            raise SpecError(f"{name} describes the whole data set", hint=f"Write AGG({name}).")
        parameter = self._number() if self._take(",") else None
        self._expect(")")
        if name == "QUANTILE":
            if parameter not in (0.25, 0.5, 0.75):
                raise SpecError(f"QUANTILE needs the parameter 0.25, 0.5 or 0.75, in {self.expression!r}")
        elif parameter is not None and not name.startswith("Z_SCORE"):
            raise SpecError(f"{name} takes no parameter, in {self.expression!r}")
        elif parameter is not None and parameter <= 0:
            raise SpecError(f"the threshold of {name} must be above 0, not {parameter:g}")
        return Subject(column, name, parameter)

    def _test(self, subject: Subject) -> Check:
        # The words of a test are joined by spaces or by underscores: IS BETWEEN, NOT_IN.
        start, words = self.position, []
        while re.fullmatch(r"[A-Z_]+", self._next):
            words += self._next.split("_")
            self.position += 1
        negated = "NOT" in words[:2]
        if negated:
            words.remove("NOT")
        test = "_".join(words).removeprefix("IS_") or self._take(*COMPARISONS)
        if test == "BETWEEN":
            low = self._operand(subject)
            self._expect("AND")
            ends = [(">=", low), ("<=", self._operand(subject))]
            return Junction(
                "OR" if negated else "AND", [Comparison(subject, sign, [end], negated) for sign, end in ends]
            )
        if test not in _TESTS:
            self.position = start
            raise self._unexpected("a test", suggest(self._next, _TESTS, "tests"))
        if subject.is_statistic and test in TEXT_TESTS:
            raise SpecError(f"{test} tests text, and {subject.function} is a number")
        operand = self._operand(subject)
        if test == "MATCHES":
            if isinstance(operand, Column):
                raise SpecError(f"MATCHES needs a pattern, not the column {operand.name!r}")
            translate_pattern(operand)
        return Comparison(subject, test, _items(operand) if test == "IN" else [operand], negated)

    def _operand(self, subject: Subject) -> str | Column:
        operand = self._variable()
        if subject.is_statistic and isinstance(operand, Column):
            raise SpecError(
                f"{subject.function} can be compared with a value, not the column {operand.name!r}"
            )
        return operand

    def _variable(self) -> str | Column:
        if not re.fullmatch(r":\w+", self._next):
            raise self._unexpected("a name such as :val1", "Values and columns go in the SubstitutionMap.")
        name = self.tokens[self.position]
        if name not in self.substitutions:
            raise SpecError(
                f"{name} is not in the SubstitutionMap", hint=suggest(name, self.substitutions, "names")
            )
        self.position += 1
        text = self.substitutions[name]
        quoted = re.fullmatch(r"(?s)`(.+)`", text)
        return Column(quoted[1].replace("``", "`")) if quoted else text

    def _column(self) -> str:
        found = self._variable()
        if not isinstance(found, Column):
            name = self.tokens[self.position - 1]
            raise SpecError(
                f"{name} must name a column, and is {found!r}", hint=f"Write `{found}`, in backticks."
            )
        return found.name

    def _number(self) -> float:
        found = self._variable()
        number = read_decimal(found) if isinstance(found, str) else None
        if number is None:
            raise SpecError(f"{self.tokens[self.position - 1]} must be a number, and is {found!r}")
        return float(number)

    @property
    def _next(self) -> str:
        return self.tokens[self.position].upper() if self.position < len(self.tokens) else ""

    def _take(self, *choices: str) -> str:
        token = self._next if self._next in choices else ""
        self.position += bool(token)
        return token

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected(repr(token))

    def _unexpected(self, wanted: str, hint: str = "") -> SpecError:
        found = repr(self.tokens[self.position]) if self._next else "the end"
        return SpecError(f"in {self.expression!r}, {wanted} should come in place of {found}", hint=hint)


def _items(operand: str | Column) -> list[str | Column]:
    if isinstance(operand, Column):
        return [operand]
    hint = 'Write a JSON list, like ["NY", "CA"].'
    try:
        items = parse_json(operand)
    except SpecError:
        items = None
    if not isinstance(items, list) or not items or not all(isinstance(i, str | int | float) for i in items):
        raise SpecError(f"IN needs a list of values, not {operand!r}", hint=hint)
    return [item if isinstance(item, str) else json.dumps(item) for item in items]
