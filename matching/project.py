"""`<view>.match.yaml`, and the `<view>_matched` table that it asks for. Light to import."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlgen.documents import Node, load_yaml
from sqlgen.errors import Problems, located, suggest

from .options import KEEP_CHOICES, Keep, MatchOptions

if TYPE_CHECKING:
    from sqlgen.engines.base import Engine
    from sqlgen.sql.quoting import TableName


KEYS = (
    *("key", "source_column", "columns", "ignore", "labels", "enforce_labels", "enforced_matches"),
    *("precision_recall", "accuracy_cost", "model", "keep"),
)


@dataclass(frozen=True)
class MatchConfig:
    path: Path
    options: MatchOptions
    model: Path | None = None
    keep: Keep = "all"

    @property
    def files(self) -> list[Path]:
        """Everything that the result depends on, besides the view."""
        named = (self.path, self.model, *self.options.labels, self.options.enforced_matches)
        return [Path(file) for file in named if file]


def load_match_config(path: Path) -> MatchConfig:
    """Every fault is raised at once. File names are relative to the folder of `path`."""
    problems = Problems()
    document = load_yaml(path, problems)
    entries = document.settings("the match settings", KEYS, problems)
    values: dict[str, Any] = {}
    for name, node in entries.items():
        with problems.collect():
            values[name] = _value(name, node, path.parent, problems)
    if "key" not in entries and "model" not in entries:
        problems.add("`key` is missing", where=document.where, hint="Name the column that identifies a row.")
    if values.get("enforce_labels") and "labels" not in entries:
        problems.add(
            "there are no labels to enforce", where=entries["enforce_labels"].where, hint="Add `labels`."
        )
    problems.raise_if_any()
    model, keep = values.pop("model", None), values.pop("keep", "all")
    with located(str(path)):
        return MatchConfig(path, MatchOptions(**values), model, keep)


def _value(name: str, node: Node, folder: Path, problems: Problems) -> object:
    def file(item: Node) -> Path:
        found = folder / item.text(name)
        if not found.exists():
            problems.add(
                f"there is no file {found}", where=item.where, hint="Paths start at this file's folder."
            )
        return found

    match name:
        case "columns" | "ignore":
            return tuple(item.text(f"an entry of {name}") for item in node.items())
        case "labels":
            return tuple(map(file, node.items()))
        case "model" | "enforced_matches":
            return file(node)
        case "enforce_labels":
            return node.flag(name)
        case "precision_recall" | "accuracy_cost":
            text = node.text(name)
            if not text.replace(".", "", 1).isdecimal() or not 0 <= float(text) <= 1:
                raise node.error(f"{name} is a number from 0 to 1, not {text!r}")
            return float(text)
        case "keep" if node.text(name) not in KEEP_CHOICES:
            raise node.error(f"cannot keep {node.value!r}", suggest(node.text(name), KEEP_CHOICES))
    return node.text(name)


def build_matched(engine: Engine, config: MatchConfig, source: TableName, target: TableName) -> None:
    """Match all of `source` into the table `target`. Groups keep the ids of an earlier `target`."""
    from .session import Session

    with located(str(config.path)), Session(config.options, config.model, stage=engine) as session:
        session.rebuild(source, target, config.keep)
