"""Mathematical functions. Each adds a column, and reads text as a number."""

from collections.abc import Callable

from ...errors import SpecError
from ...sql.expression import Expr, literal, sql
from ...sql.relation import Relation
from .. import arithmetic, randomness
from ..arithmetic import as_double, widened
from ..definition import Category
from ..parameters import COLUMN, NAME, NUMBER, TEXT
from ..step import Step

operation = Category("math_functions")

_EXACT = "Whole numbers give a long, decimals stay exact, and a result too large for its type is null."


def _one_given(step: Step, *names: str) -> Expr:
    """The column or the constant in whichever of these parameters is set."""
    given = [name for name in names if step[name] is not None]
    if len(given) != 1:
        raise SpecError(f"it needs {'just ' * bool(given)}one of {', '.join(given or names)}")
    return step.column(given[0]) if given[0].startswith("sourceColumn") else literal(step[given[0]])


def _of_two(name: str, does: str, compute: Callable[[Expr, Expr], Expr]) -> None:
    @operation(
        name,
        does,
        sourceColumn1=COLUMN.optional(),
        value1=NUMBER.optional(),
        sourceColumn2=COLUMN.optional(),
        value2=NUMBER.optional(),
        targetColumn=NAME,
    )
    def build(step: Step) -> Relation:
        has_second = step["sourceColumn2"] is not None or step["value2"] is not None
        if not has_second and None not in (step["sourceColumn1"], step["value1"]):  # as the reference has it
            return step.add(compute(step.column("sourceColumn1"), literal(step["value1"])))
        left, right = (_one_given(step, f"sourceColumn{side}", f"value{side}") for side in (1, 2))
        return step.add(compute(left, right))


_of_two("ADD", f"The sum of two operands. {_EXACT}", arithmetic.add)
_of_two("SUBTRACT", f"The first operand minus the second. {_EXACT}", arithmetic.subtract)
_of_two(
    "MULTIPLY",
    f"The product of two operands. {_EXACT} Fractions whose product needs over 38 digits give a double.",
    arithmetic.multiply,
)
_of_two(
    "DIVIDE", "The first operand over the second, as a double. Dividing by 0 gives null.", arithmetic.divide
)
_of_two(
    "MOD",
    "The remainder of the first operand divided by the second, with the sign of the first. By 0, it is null.",
    arithmetic.remainder,
)


def _of_one(name: str, does: str, template: str, read: Callable[[Expr], Expr] = as_double) -> None:
    @operation(name, does, sourceColumn=COLUMN, targetColumn=NAME)
    def build(step: Step) -> Relation:
        return step.add(sql(template, x=read(step.column())))


_of_one("ABSOLUTE", "The number without its sign.", "abs(x)", arithmetic.negatable)
_of_one("NEGATE", "The number with the other sign.", "0 - x", arithmetic.negatable)
_of_one("DEGREES", "Radians as degrees.", "degrees(x)")
_of_one("RADIANS", "Degrees as radians.", "radians(x)")
_of_one("EXPONENT", "e to the power of the number.", "exp(x)")
_of_one("LN", "The natural logarithm; null for 0 and below.", "x", arithmetic.logarithm)
_of_one("SQUARE_ROOT", "The square root; NaN below 0.", "sqrt(x)")
_of_one("SIGN", "The int -1, 0 or 1.", "CASE WHEN x > 0 THEN 1 WHEN x < 0 THEN -1 WHEN x = 0 THEN 0 END")
_of_one(
    "ROUND",
    "The nearest whole number. Halves go away from zero, and a double stays a double.",
    "round(x)",
    widened,
)


def _to_whole(name: str, does: str, function: str) -> None:
    @operation(
        name,
        f"{does}, as a long; null where a long cannot hold it.",
        sourceColumn=COLUMN.optional(),
        sourceColumn1=COLUMN.optional(),
        value=NUMBER.optional(),
        value1=NUMBER.optional(),
        targetColumn=NAME,
    )
    def build(step: Step) -> Relation:
        number = widened(_one_given(step, "sourceColumn", "sourceColumn1", "value", "value1"))
        return step.add(sql(f"_cast({function}(x), 'bigint')", x=number))


_to_whole("CEILING", "The number rounded up", "ceil")
_to_whole("FLOOR", "The number rounded down", "floor")


def _parity(name: str, kind: str, left_over: int) -> None:
    @operation(
        name,
        f"Whether the number is {kind}. A fraction is not, and what is no number gives null. The result is a "
        "boolean, or text if either string is given.",
        sourceColumn=COLUMN,
        trueString=TEXT.optional(),
        falseString=TEXT.optional(),
        targetColumn=NAME,
    )
    def build(step: Step) -> Relation:
        test = sql("abs(x % 2) = n", x=widened(step.column()), n=left_over)
        yes, no = step["trueString"], step["falseString"]
        if yes or no:
            yes, no = "true" if yes is None else yes, "false" if no is None else no
            test = sql("CASE test WHEN TRUE THEN yes WHEN FALSE THEN no END", test=test, yes=yes, no=no)
        return step.add(test)


_parity("IS_EVEN", "even", 0)
_parity("IS_ODD", "odd", 1)


@operation(
    "LOG",
    "The logarithm to a base; null for 0 and below.",
    sourceColumn=COLUMN,
    base=NUMBER.optional(10),
    targetColumn=NAME,
)
def log(step: Step) -> Relation:
    return step.add(arithmetic.logarithm(step.column(), step["base"]))


@operation(
    "POWER",
    "The number raised to an exponent, as a double; NaN where no real number is the answer.",
    sourceColumn=COLUMN.optional(),
    value=NUMBER.optional(),
    exponent=NUMBER,
    targetColumn=NAME,
)
def power(step: Step) -> Relation:
    number = as_double(_one_given(step, "sourceColumn", "value"))
    return step.add(sql("power(x, exponent)", x=number, exponent=step["exponent"]))


@operation("PI", "The constant 3.141592653589793.", targetColumn=NAME)
def pi(step: Step) -> Relation:
    return step.add(sql("pi()"))


@operation("RANDOM", "A random double from 0 up to 1. `--seed` makes it repeatable.", targetColumn=NAME)
def random(step: Step) -> Relation:
    return step.add(randomness.uniform(step))


@operation(
    "RANDOM_BETWEEN",
    "A random number in a range. Whole bounds give a long that may be either of them; other bounds give a "
    "double. `--seed` makes it repeatable.",
    lowerBound=NUMBER,
    upperBound=NUMBER,
    targetColumn=NAME,
)
def random_between(step: Step) -> Relation:
    return step.add(randomness.between(step, step["lowerBound"], step["upperBound"]))
