"""The errors that users see: where, what is wrong, and a way forward."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches


@dataclass(frozen=True)
class Problem:
    message: str
    where: str = ""  # "config/shop/orders.yaml:12" or "recipe.json, step 3 (RENAME)"
    hint: str = ""

    def __str__(self) -> str:
        text = f"{self.where}: {self.message}" if self.where else self.message
        return f"{text}\n  {self.hint}" if self.hint else text


class SqlgenError(Exception):
    """One or more problems. Commands print them without a traceback."""

    exit_code = 1

    def __init__(self, message: str | Iterable[Problem], *, where: str = "", hint: str = "") -> None:
        self.problems = [Problem(message, where, hint)] if isinstance(message, str) else list(message)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class DataError(SqlgenError):
    """The data, a check or an engine failed."""


class SpecError(SqlgenError):
    """The call or a spec is wrong."""

    exit_code = 2


@contextmanager
def located(where: str) -> Iterator[None]:
    """Give a position to the errors raised inside that have none."""
    try:
        yield
    except SqlgenError as error:
        error.problems = [replace(problem, where=problem.where or where) for problem in error.problems]
        raise


class Problems:
    """Collects spec errors, so that all are reported at once."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, message: str, *, where: str = "", hint: str = "") -> None:
        self.found.append(Problem(message, where, hint))

    @contextmanager
    def collect(self, where: str = "") -> Iterator[None]:
        try:
            yield
        except SpecError as error:
            self.found += [replace(problem, where=problem.where or where) for problem in error.problems]

    def raise_if_any(self, along_with: Iterable[Problem] = ()) -> None:
        if self.found:
            raise SpecError(dict.fromkeys([*self.found, *along_with]))


def guess(word: str, choices: Iterable[str]) -> str:
    """The start of a hint: a question about the nearest choice, if one is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    return f"Did you mean {by_folded[nearest[0]]!r}? " if nearest else ""


def suggest(word: str, choices: Iterable[str], plural: str = "choices", most: int = 30) -> str:
    """A hint for an unknown word: the nearest choice, and what there is to choose from."""
    names = list({choice.casefold(): choice for choice in choices}.values())
    listing = ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
    return guess(word, names) + (f"The {plural} are: {listing}." if names else f"There are no {plural}.")
