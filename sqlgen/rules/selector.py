"""DataBrew's ColumnSelector, which rules and profile configurations share."""

from collections.abc import Collection
from dataclasses import dataclass

from ..errors import SpecError, located
from ..names import find_column
from .entry import Entry

_REGEX_SECONDS = 1


@dataclass(frozen=True)
class Selector:
    text: str
    is_regex: bool = False
    where: str = ""

    def pick(self, names: Collection[str]) -> list[str]:
        """A regular expression must match a whole name. A name that is not there is a SpecError."""
        with located(self.where):
            if not self.is_regex:
                return [find_column(self.text, names)]
            import regex

            from ..sql.regex import translate_pattern

            is_folded = all(name == name.lower() for name in names)  # as a catalog has them
            pattern = regex.compile(translate_pattern(self.text).python, regex.IGNORECASE * is_folded)
            try:
                return [name for name in names if pattern.fullmatch(name, timeout=_REGEX_SECONDS)]
            except TimeoutError:
                raise SpecError(f"{self.text!r} takes too long to match", hint="Simplify it.") from None


def read_selectors(entry: Entry) -> tuple[Selector, ...] | None:
    """None for an empty list."""
    selectors = []
    for item in entry.items():
        if item.is_empty:
            item.refuse("a Name or a Regex")
        for key, given in item.keys("Name", "Regex").items():
            selectors.append(Selector(given.text(), key == "Regex", given.where))
            if key == "Regex":
                with entry.problems.collect():
                    selectors[-1].pick([])  # which refuses a faulty pattern
    return tuple(selectors) or None
