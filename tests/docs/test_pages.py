"""What the pages show works, and what works is on some page."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from docs_support import CHECKOUT, FENCED, PAGES, blocks, run_python, typed

import sqlgen
from sqlgen.commands.app import build_app

FOLLOWED = ("docs/tutorial.md", "docs/python-api.md")  # by test_tutorial.py
ROOT = typer.main.get_command(build_app())
MANUAL = "\n".join(PAGES.values())


def commands(command=ROOT, path=("sqlgen",)):
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*path, name))


COMMANDS = dict(commands())


def calls(text):
    """Each `sqlgen ...` that stands as a line of code, as words."""
    for line in re.findall(r"(?m)^(?:\$ | *(?:- )?run: |\w+=\$\(.*?\) | *)((?:cd \w+ && )?sqlgen .*)", text):
        for part in line.split(" && "):
            if part.startswith("sqlgen "):
                yield shlex.split(part, comments=True)


def code_of(page):
    indented = re.findall(r"(?m)^    \S.*", FENCED.sub("", page))
    return "\n".join([*(text for language, text in blocks(page) if language != "text"), *indented])


def command_of(words):
    path = max((path for path in COMMANDS if tuple(words[: len(path)]) == path), key=len)
    return COMMANDS[path], words[len(path) :]


def parse(words):
    command, rest = command_of(words)
    assert not hasattr(command, "commands") or rest in (["--version"], ["--install-completion"]), words
    command.make_context(" ".join(words), rest, resilient_parsing=command is ROOT)


def options_of(command):
    return [[*option.opts, *option.secondary_opts] for option in command.params if option.opts[0][0] == "-"]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for name in ("config", "fixtures"):
        shutil.copytree(CHECKOUT / name, tmp_path / name)
    shutil.copy(CHECKOUT / "sqlgen.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)


def needs_only_the_checkout(words):
    command, rest = command_of(words)
    if command is ROOT:
        return False
    given = command.make_context("", rest).params
    if words[1] in ("run", "generate", "query"):
        return not given["profile"] and (words[1] == "generate" or given["stage"] == "dev")
    read = [
        given.get(name)
        for name in ("recipe", "source", "inputs", "data", "file", "existing", "words", "model")
    ]
    paths = [
        path for found in read if found for path in ([found] if isinstance(found, str | Path) else found[:1])
    ]
    return words[1] not in ("import", "record", "upload", "plan", "deploy", "verify") and all(
        Path(p).exists() for p in paths
    )


def test_every_command_line_parses_and_runs_if_its_files_are_here(checkout):
    lines = {
        tuple(words) for name, page in PAGES.items() if name not in FOLLOWED for words in calls(code_of(page))
    }
    for words in lines:
        parse(list(words))
    runnable = [list(words) for words in sorted(lines) if needs_only_the_checkout(list(words))]
    assert len(lines) > 30 and len(runnable) > 4  # or the pages are no longer understood
    for words in runnable:
        code, output = typed(words)
        assert code == 0, (words, output)


def test_commands_named_in_prose_exist_with_their_options():
    for words in map(str.split, re.findall(r"`(sqlgen [a-z][^`]*)`", FENCED.sub("", MANUAL))):
        command, rest = command_of(words)
        assert command is not ROOT and not (rest and hasattr(command, "commands")), words
        known = {name for names in options_of(command) for name in names}
        assert {word for word in rest if word.startswith("-")} <= known, words


def test_every_command_and_option_is_on_some_page():
    def is_shown(text):
        return re.search(rf"(?<![\w-]){text}(?![\w-])", MANUAL)

    missing = [
        path for path in COMMANDS if not is_shown(" ".join(path[-2:])) and f"`{path[-1]}" not in MANUAL
    ]
    missing += {
        names[0] for c in COMMANDS.values() for names in options_of(c) if not any(map(is_shown, names))
    }
    assert not missing, missing


def test_every_help_text_has_an_example_that_parses_and_a_summary_that_fits():
    for path, command in COMMANDS.items():
        if hasattr(command, "commands"):
            listing = typed([*path, "--help"])[1].partition("Commands:")[2]
            assert listing and "..." not in listing, listing
        else:
            first, *_ = examples = list(calls(command.help.partition("Example: ")[2]))
            assert tuple(first[: len(path)]) == path
            for words in examples:
                parse(words)


def test_every_public_name_is_on_the_page_of_the_python_api():
    names = [f"sqlgen.{name}" for name in sqlgen.__all__ if name not in ("recipe", "matching")]
    names += [f"{part}.{name}" for part in ("recipe", "matching") for name in getattr(sqlgen, part).__all__]
    assert [name for name in names if not re.search(rf"\b{name}\b", PAGES["docs/python-api.md"])] == []


@pytest.mark.parametrize(
    "name", [name for name in PAGES if "```python" in PAGES[name] and name not in FOLLOWED]
)
def test_python_examples_run(checkout, name):
    files = {
        "orders.csv": "id,total,day\n1,2.5,01/02/2024\n2,4.5,03/02/2024\n",
        "job.json": blocks(PAGES["docs/profiles.md"], "json")[0].text,
        "people.csv": "name,age\nSample,17\nExample,40\n",
        "people.rules.json": blocks(PAGES["docs/rules.md"], "json")[0].text,
        "customers.csv": "id,name,city\n1,Sample Bakery,Midvale\n2,Sample Bakery,Midvale\n3,Demo Books,Lakeside\n",
        "today.csv": "id,name,city\n4,Demo Books,Lakeside\n",
    }
    for file, text in files.items():
        Path(file).write_text(text)
    names = {}
    for block in blocks(PAGES[name], "python"):
        run_python(block.text, names)
    results = {
        "docs/files.md": lambda: str(sqlgen.convert("orders.parquet")["day"][0]) == "2024-02-01",
        "docs/profiles.md": lambda: names["profile"].column("total").figures["median"] == 3.5,
        "docs/rules.md": lambda: len(names["profile"].validation.failures) == 1,
        "docs/recipes.md": lambda: names["problems"] == [] and len(names["wins"]) > 0,
        "docs/matching.md": lambda: len(names["matched"]["match_id"].unique()) == 2,
    }
    assert name not in results or results[name]()


def test_relative_links_resolve():
    def anchors(path):
        headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", path.read_text("utf-8")))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for name, page in PAGES.items():
        for link in set(re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`\n]*`", "", FENCED.sub("", page)))):
            file, _, anchor = link.partition("#")
            target = (CHECKOUT / name).parent / file if file else CHECKOUT / name
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((name, link))
    assert broken == []
