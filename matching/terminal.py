"""Labelling sets at a prompt. The file is saved after every answer."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from string import ascii_uppercase

import pyarrow

from sqlgen.engines.duckdb import DuckDB
from sqlgen.errors import SpecError, located
from sqlgen.io.writer import write
from sqlgen.names import find_column

from .labels import LABEL_COLUMN, SET_COLUMN, open_labels

log = logging.getLogger("sqlgen")

HELP = (
    "Type the numbers of the records that are the same, with commas between groups: 1 2 5, 3 4\n"
    "n: none match   a: all match   s: skip   b: back   q: quit"
)
Show = Callable[[Sequence[str], Sequence[Sequence[object]]], object]


def label_file(engine: DuckDB, path: Path, show: Show, ask: Callable[[str], str]) -> None:
    with located(str(path)):
        _refuse_other_sheets(path)
        data = open_labels(engine, path, None)
        set_column, label_column = (find_column(name, data.schema) for name in (SET_COLUMN, LABEL_COLUMN))
    table = engine.arrow(data.select_sql)
    rows = table.to_pylist()
    labels = [None if row[label_column] is None else str(row[label_column]).strip() or None for row in rows]
    sets = defaultdict(list)
    for number, row in enumerate(rows):
        sets[row[set_column]].append(number)
    waiting = [members for members in sets.values() if not all(labels[number] for number in members)]
    shown = [name for name in data.schema if name not in (set_column, label_column)]
    if waiting:
        log.info(HELP)
    at = 0
    while at < len(waiting):
        members = waiting[at]
        show(
            ["#", *shown],
            [[n, *(rows[number][name] for name in shown)] for n, number in enumerate(members, 1)],
        )
        answer = _answer(ask, f"Set {at + 1} of {len(waiting)}> ", len(members))
        if answer == "q":
            break
        at = max(0, at - 1) if answer == "b" else at + 1
        if isinstance(answer, list):
            for number, label in zip(members, answer, strict=True):
                labels[number] = label
            column = pyarrow.array(labels, pyarrow.string())
            labelled = table.set_column(table.column_names.index(label_column), label_column, column)
            engine.connection.register("sqlgen_labelled", labelled)
            write(engine, "SELECT * FROM sqlgen_labelled", path)
    done = sum(all(labels[number] for number in members) for members in sets.values())
    log.info("%d of the %d sets in %s are labelled.", done, len(sets), path)


def _answer(ask: Callable[[str], str], prompt: str, size: int) -> str | list[str]:
    """A command's letter, or a label for each record."""
    while True:
        try:
            text = ask(prompt).strip().lower()
        except EOFError, KeyboardInterrupt:
            return "q"
        if text in ("q", "s", "b"):
            return text
        if text in ("a", "n"):
            return [_letters(0 if text == "a" else number) for number in range(size)]
        if re.fullmatch(r"[0-9]{1,4}([ ,;]+[0-9]{1,4})+", text):
            groups = [
                [int(word) - 1 for word in part.split()] for part in re.split("[,;]", text) if part.strip()
            ]
            first = {number: min(group) for group in groups for number in group}
            is_clear = len(first) == sum(map(len, groups)) and all(len(group) > 1 for group in groups)
            if is_clear and all(0 <= number < size for number in first):
                return [_letters(first.get(number, number)) for number in range(size)]
        log.info("A group is two or more of the numbers 1 to %d, and no number stands twice.\n%s", size, HELP)


def _letters(number: int) -> str:
    return ascii_uppercase[number % 26] + (f"_{number // 26}" if number >= 26 else "")


def _refuse_other_sheets(path: Path) -> None:
    if path.suffix.lower() == ".xlsx" and path.is_file():
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            sheets = CalamineWorkbook.from_path(path).sheet_names
        except CalamineError:
            return  # the reader explains it
        if len(sheets) > 1:
            raise SpecError(
                "saving would lose the workbook's other sheets", hint="Move the sets to a file of their own."
            )
