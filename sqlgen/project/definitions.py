"""The views that a stage's files define, and the order in which they depend on one another."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import Problems, SpecError, suggest
from ..names import as_names
from ..specs.model import ColumnSpec, load_spec, read_actions
from ..sql.macros import MacroLibrary
from ..sql.quoting import TableName
from .stage import Stage, ViewSettings

if TYPE_CHECKING:
    from ..recipes.model import Recipe

log = logging.getLogger("sqlgen")

_KINDS = ("recipe", "rules", "profile", "match")
_ENDINGS = "The endings are .yaml, .recipe.json, .rules.json, .profile.json and .match.yaml."
_FILE_NAME = re.compile(rf"(?i)(?P<view>.+?)(?:\.(?P<kind>{'|'.join(_KINDS)})\.(?:json|ya?ml)|\.ya?ml)")
Patterns = str | Sequence[str] | None  # names, with * and ?; None stands for all
MATCHED = "_matched"
MAIN_INPUT = ""  # a recipe's other inputs go by their names


@dataclass
class Definition:
    name: TableName
    files: dict[str, Path]  # by kind: spec, recipe, rules, profile, match
    settings: ViewSettings
    columns: Sequence[ColumnSpec] = ()
    recipe: Recipe | None = None
    second_inputs: dict[str, str] = field(default_factory=dict)  # every one that the recipe reads
    depends_on: list[TableName] = field(default_factory=list)
    is_sound: bool = True

    @property
    def where(self) -> str:
        return str(self.files.get("spec") or self.files.get("recipe") or next(iter(self.files.values())))

    @property
    def sources(self) -> dict[str, str]:
        return {MAIN_INPUT: self.settings.source, **self.second_inputs}

    @property
    def matched(self) -> TableName:
        return self.name._replace(table=self.name.table + MATCHED)


class Definitions:
    """Reads a view's files when it is first needed. What is wrong in them goes to `problems`."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.problems = Problems()
        self.files = _find_files(stage.config, self.problems)
        self._by_text = {str(name).lower(): name for name in self.files}
        for name, kinds in self.files.items():
            if "match" in kinds and self._by_text.setdefault(f"{name}{MATCHED}".lower(), name) != name:
                self.problems.add(
                    f"{name}{MATCHED} is also a view", where=str(kinds["match"]), hint="Rename it."
                )
        for text, where in stage.configured_views.items():
            if text not in self._by_text and stage.config == stage.root / "config":
                self.problems.add(
                    f"there is no view {text}", where=where, hint=suggest(text, self._by_text, "views")
                )
        self._read: dict[TableName, Definition] = {}

    @cached_property
    def library(self) -> MacroLibrary:
        return MacroLibrary(self.stage.macros)

    def producer(self, source: str) -> TableName | None:
        """The view that a source names, directly or by its matched table."""
        return self._by_text.get(source.lower())

    def select(self, db: Patterns, view: Patterns) -> list[TableName]:
        """A view may be written <db>.<view>."""
        if not self.files:
            hint = "A view is a file <db>/<view>.yaml there; `sqlgen init DATA` writes one."
            raise SpecError(
                [
                    *self.problems.found,
                    *SpecError(f"there are no views in {self.stage.config}", hint=hint).problems,
                ]
            )
        names = _matching(list(self.files), db, "database", lambda name, _: name.database)
        return _matching(names, view, "view", lambda name, given: str(name) if "." in given else name.table)

    def in_order(self, wanted: Iterable[TableName]) -> list[Definition]:
        """These views and all that they read, each after its inputs."""
        graph: dict[TableName, list[TableName]] = {}
        pending = list(wanted)[::-1]
        while pending:
            if (name := pending.pop()) not in graph:
                graph[name] = list(self[name].depends_on)
                pending += graph[name]
        while True:
            try:
                return [self[name] for name in TopologicalSorter(graph).static_order()]
            except CycleError as error:
                cycle = error.args[1][::-1]
                self.problems.add(
                    f"the views read one another in a cycle: {' -> '.join(map(str, cycle))}",
                    where=self[cycle[0]].settings.where,
                    hint="Give one of them another source.",
                )
                graph[cycle[0]].remove(cycle[1])
                self[cycle[0]].is_sound = False

    def __getitem__(self, name: TableName) -> Definition:
        if name not in self._read:
            self._read[name] = self._load(name)
        return self._read[name]

    def _load(self, name: TableName) -> Definition:
        files, found_before = self.files[name], len(self.problems.found)
        definition = Definition(name, files, self.stage.view_settings(name, self.problems))
        if "spec" in files:
            always = read_actions(self.stage.clean_actions) if self.stage.clean_actions else ()
            columns = load_spec(files["spec"], self.library, self.problems)
            definition.columns = (
                [replace(c, actions=(*c.actions, *always)) for c in columns] if always else columns
            )
        if "recipe" in files:
            with self.problems.collect(str(files["recipe"])):
                self._load_recipe(definition)
        sources = definition.sources.values()
        definition.depends_on = list(dict.fromkeys(filter(None, map(self.producer, sources))))
        definition.is_sound = len(self.problems.found) == found_before
        return definition

    def _load_recipe(self, definition: Definition) -> None:
        from ..recipes.loader import load_recipe
        from ..recipes.second_inputs import second_input_names
        from ..recipes.validation import check_without_data

        definition.recipe = load_recipe(definition.files["recipe"])
        for name in second_input_names(definition.recipe):
            views = (text for text in (name, f"{definition.name.database}.{name}") if self.producer(text))
            if source := definition.settings.second_inputs.get(name) or next(views, None):
                definition.second_inputs[name] = source
        check_without_data(definition.recipe)  # before any other view is built


def _find_files(config: Path, problems: Problems) -> Mapping[TableName, dict[str, Path]]:
    found: dict[str, tuple[TableName, dict[str, Path]]] = {}
    for path in sorted(config.glob("*/*")):
        match = _FILE_NAME.fullmatch(path.name)
        if match and not path.name.startswith(".") and not path.parent.name.startswith("."):
            name = TableName(path.parent.name, match["view"])
            _, kinds = found.setdefault(str(name).lower(), (name, {}))
            if "." in name.table:
                problems.add("a view's name has no dot", where=str(path), hint=_ENDINGS)
            elif (first := kinds.setdefault((match["kind"] or "spec").lower(), path)) != path:
                problems.add(f"{first} defines the same", where=str(path), hint="Keep one of them.")
        elif path.is_file() and (_is_misnamed(path.name) or _holds_steps_or_rules(path)):
            problems.add("nothing reads a file of this name", where=str(path), hint=_ENDINGS)
    for path in sorted(config.glob("*.*")):
        if _FILE_NAME.fullmatch(path.name) and not path.name.startswith("."):
            log.warning("%s is not read: a view's files go in %s", path, config / "<db>")
    return {name: kinds for name, kinds in found.values() if kinds}


def _is_misnamed(name: str) -> bool:
    """orders.rule.json would be a ruleset that never runs. Models, labels and backups may lie here too."""
    found = re.fullmatch(r"[^.].*[._-]([a-z]+)\.json(?:\.txt)?", name.lower())
    saved_as_text = re.fullmatch(r"[^.].*\.ya?ml\.txt", name.lower())
    return bool(saved_as_text or (found and get_close_matches(found[1], _KINDS[:3], cutoff=0.8)))


def _holds_steps_or_rules(path: Path) -> bool:
    """A recipe saved as orders.json would mask nothing. A backup's name has more dots."""
    if not re.fullmatch(r"(?i)[^.]+\.(json|recipe|rules)", path.name):
        return False
    with path.open("rb") as stream:
        return bool(re.search(rb"\b(Operation|CheckExpression)\b", stream.read(10_000)))


def _matching(
    names: list[TableName], patterns: Patterns, kind: str, spell: Callable[[TableName, str], str]
) -> list[TableName]:
    if patterns is None:
        return names
    chosen: set[TableName] = set()
    for pattern in as_names(patterns) or [""]:  # an empty list must not choose everything
        spellings = {name: spell(name, pattern) for name in names}
        found = {name for name in names if fnmatchcase(spellings[name].lower(), pattern.lower())}
        if not found:
            hint = suggest(pattern, spellings.values(), f"{kind}s")
            raise SpecError(f"no {kind} matches {pattern!r}", hint=hint)
        chosen |= found
    return [name for name in names if name in chosen]
