"""sqlgen.yaml: where a stage's specs and data are, and which engine runs them."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..documents import Node, load_yaml
from ..errors import Problems, SpecError, suggest
from ..io.options import READ_OPTION_KEYS, ReadOptions
from ..sql.quoting import Dialect, TableName

PROJECT_FILE = "sqlgen.yaml"

LOGIN_KEYS = ("password", "token", "certificate", "key", "auth")
_REMOTE_KEYS = ("scratch_database", "timeout")
ENGINE_KEYS = {
    "duckdb": ("database", "reports"),
    "athena": (
        "region",
        "workgroup",
        "catalog",
        "output_location",
        "table_location",
        "profile",
        *_REMOTE_KEYS,
    ),
    "trino": ("url", "catalog", "user", *LOGIN_KEYS, "ca_bundle", *_REMOTE_KEYS),
}
SHARED_KEYS = ("config", "macros", "source", "views", "clean_actions", "seed", *READ_OPTION_KEYS)
VIEW_KEYS = ("source", "with", "order_by", "output", "seed", *READ_OPTION_KEYS)
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


@dataclass(frozen=True)
class ViewSettings:
    source: str
    where: str
    options: ReadOptions
    second_inputs: Mapping[str, str] = field(default_factory=dict)  # a recipe's other data sets, by name
    order_by: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    seed: int | None = None


@dataclass(frozen=True)
class Stage:
    name: str
    root: Path
    engine: str
    settings: Mapping[str, str]  # those of ENGINE_KEYS that are set
    where: str
    config: Path
    macros: tuple[Path, ...]
    clean_actions: Node | None  # appended to every column's own
    others: tuple[str, ...]  # the project's other stages
    _defaults: Mapping[str, Node]
    _views: Mapping[str, Mapping[str, Node]]

    @property
    def dialect(self) -> Dialect:
        return "duckdb" if self.engine == "duckdb" else "athena"

    @property
    def database(self) -> Path:
        return self.root / Path(self.settings.get("database", f"build/{self.name}.duckdb")).expanduser()

    @property
    def reports(self) -> Path:
        return self.root / Path(self.settings.get("reports", "build/reports")).expanduser()

    @property
    def configured_views(self) -> Mapping[str, str]:
        """The views that have settings of their own, and where."""
        return {name: next(iter(given.values())).where for name, given in self._views.items() if given}

    def view_settings(self, view: TableName, problems: Problems) -> ViewSettings:
        given = {**self._defaults, **self._views.get(str(view).lower(), {})}

        def text(node: Node, what: str) -> str:
            return _fill(node.text(what), stage=self.name, db=view.database, view=view.table)

        def texts(key: str) -> tuple[str, ...]:
            return tuple(text(item, key) for item in given[key].items()) if key in given else ()

        usual = "raw/{db}/{view}.*" if self.engine == "duckdb" else "{db}.t_{view}_v1"
        source = given.get("source") or Node(usual, *_position(self.where))
        inputs = given["with"].mapping("`with`") if "with" in given else {}
        if "seed" in given and not re.fullmatch(r"-?[0-9]{1,18}", given["seed"].text("seed")):
            raise given["seed"].error("the seed must be a whole number")
        return ViewSettings(
            text(source, "source"),
            source.where,
            ReadOptions.from_settings(given, problems),
            {name: text(node, "an input") for name, node in inputs.items()},
            texts("order_by"),
            texts("output"),
            int(given["seed"].text("seed")) if "seed" in given else None,
        )

    def locate(self, location: str) -> str:
        """A path from sqlgen.yaml is relative to it."""
        if "://" in location or location.startswith(("~", "/")):
            return location
        return f"{self.root}/{location}".removeprefix("./")


def find_root(folder: str | os.PathLike[str] = ".") -> Path:
    """The nearest folder, from this one up, that holds a sqlgen.yaml."""
    start = Path(folder).resolve()
    if not start.exists():
        raise SpecError(f"there is no folder {start}", hint="Check the path.")
    for candidate in (start, *start.parents):
        if (candidate / PROJECT_FILE).is_file():
            return candidate if Path(folder).is_absolute() else Path(os.path.relpath(candidate))
    raise SpecError(
        f"there is no {PROJECT_FILE} in {start} or above it", hint="Start one with `sqlgen init DATA`."
    )


def stage_names() -> list[str]:
    stages = load_yaml(find_root() / PROJECT_FILE, Problems()).mapping(PROJECT_FILE).get("stages")
    return list(stages.mapping("`stages`")) if stages else []


def load_stage(name: str = "dev", folder: str | os.PathLike[str] = ".") -> Stage:
    root, problems = find_root(folder), Problems()
    document = load_yaml(root / PROJECT_FILE, problems)
    shared = document.settings(PROJECT_FILE, ("stages", *SHARED_KEYS), problems)
    stages = shared.pop("stages").mapping("`stages`") if "stages" in shared else {}
    if name not in stages:
        problems.add(f"there is no stage {name!r}", where=document.file, hint=suggest(name, stages, "stages"))
        problems.raise_if_any()

    node = _with_environment(stages[name], problems)
    shared = {key: _with_environment(value, problems) for key, value in shared.items()}
    chosen = node.mapping(f"the stage {name}").get("engine")
    engine = chosen.text("engine").lower() if chosen else "duckdb"
    if chosen and engine not in ENGINE_KEYS:
        raise chosen.error(f"unknown engine {engine!r}", suggest(engine, ENGINE_KEYS, "engines"))
    own = node.settings(f"the stage {name}", ("engine", *ENGINE_KEYS[engine], *SHARED_KEYS), problems)
    views: dict[str, dict[str, Node]] = {}
    for level in (shared, own):
        for view, entry in (level.pop("views").mapping("`views`") if "views" in level else {}).items():
            is_short = isinstance(entry.value, str)
            given = {"source": entry} if is_short else entry.settings(f"the view {view}", VIEW_KEYS, problems)
            views.setdefault(view.lower(), {}).update(given)
    given = shared | own

    def folder_at(entry: Node, key: str) -> Path:
        path = root / _fill(entry.text(key), stage=name)
        if not path.is_dir():
            problems.add(f"there is no folder {path}", where=entry.where)
        return path

    config = (
        folder_at(given["config"], "config") if "config" in given else _usual_config(root / "config", name)
    )
    macros = [root / "macros"]
    if "macros" in given:
        macros = [folder_at(item, "macros") for item in given["macros"].items()]
    settings = {key: own[key].text(key) for key in ENGINE_KEYS[engine] if key in own}
    problems.raise_if_any()
    others = tuple(other for other in stages if other != name)
    return Stage(
        name,
        root,
        engine,
        settings,
        node.where,
        config,
        tuple(macros),
        given.get("clean_actions"),
        others,
        given,
        views,
    )


def _usual_config(config: Path, stage: str) -> Path:
    """config/<db>/, or config/<stage>/<db>/ where that is how the folders are laid out."""
    return config / stage if any((config / stage).glob("*/*.*")) else config


def _fill(pattern: str, **names: str) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: names.get(match[1], match[0]), pattern)


def _position(where: str) -> tuple[str, int]:
    file, _, line = where.rpartition(":")
    return file, int(line)


def _with_environment(node: Node, problems: Problems) -> Node:
    def value(match: re.Match[str]) -> str:
        found = os.environ.get(match[1]) or match[2]
        if found is None:
            hint = f"Set it, or give a fallback: ${{{match[1]}:-value}}."
            problems.add(f"the environment variable {match[1]} is not set", where=node.where, hint=hint)
        return found or ""

    if isinstance(node.value, dict):
        return replace(
            node, value={key: _with_environment(item, problems) for key, item in node.value.items()}
        )
    if isinstance(node.value, list):
        return replace(node, value=[_with_environment(item, problems) for item in node.value])
    return replace(node, value=node.value and _VARIABLE.sub(value, node.value))
