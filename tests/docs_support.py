"""The pages of the manual, their code blocks, and a terminal to type them into."""

import io
import re
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from sqlgen.commands.app import main

CHECKOUT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(CHECKOUT).as_posix(): path.read_text("utf-8")
    for path in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
}
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")


class Block(NamedTuple):
    language: str
    text: str


def blocks(page, language=None):
    return [Block(*found) for found in FENCED.findall(page) if language in (None, found[0])]


class _Screen(io.TextIOWrapper):
    def isatty(self):
        return True


def typed(words, environment=()):
    """Runs `sqlgen ...` in this process as if on a terminal. Gives the exit code and all that it showed."""
    out, err = _Screen(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with (
        patch.object(sys, "argv", words),
        patch.dict("os.environ", dict(environment), COLUMNS="120"),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    return code, err.getvalue() + re.sub(r"\x1b\[[0-9;]*m", "", out.buffer.getvalue().decode())


def transcript(text):
    """The commands of a console block, each with the lines shown below it."""
    for part in re.split(r"(?m)^\$ ", text)[1:]:
        command, *shown = part.splitlines()
        yield shlex.split(command, comments=True), [line for line in shown if line.strip(". ")]


def assert_shows(output, lines):
    """In this order, with any others between them."""
    rest = (line.split() for line in output.splitlines())
    for line in lines:
        assert line.split() in rest, f"{line!r} is not in:\n{output}"


def run_python(text, names):
    """A comment after a `print` is what it must print."""
    with redirect_stdout(io.StringIO()) as out:
        exec(text, names)
    assert_shows(out.getvalue(), re.findall(r"(?m)^ *print\(.*\)  # (.*)$", text))
