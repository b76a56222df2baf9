"""Reading YAML and JSON specs, with positions and within limits."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from .encoding import detect_encoding
from .errors import DataError, Problems, SpecError, suggest

MAX_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 64
MAX_NODES = 1_000_000  # with every alias expanded

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_JSON_SCALAR = re.compile(r"true|false|0|-?[1-9][0-9]{0,17}")


@dataclass(slots=True)
class Node:
    """A YAML value. Scalars keep their text, so `no` and `007` mean what the reader of the key decides."""

    value: str | list[Node] | dict[str, Node] | None
    file: str
    line: int
    quoted: bool = False
    tag: str | None = None
    size: int = field(default=1, repr=False)
    height: int = field(default=0, repr=False)

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}"

    def error(self, message: str, hint: str = "") -> SpecError:
        return SpecError(message, where=self.where, hint=hint)

    def text(self, what: str) -> str:
        if not isinstance(self.value, str):
            hint = "Put it in quotes." if self.value is not None else ""
            raise self.error(f"{what} must be a single value", hint)
        return self.value

    def flag(self, what: str) -> bool:
        word = self.text(what).lower()
        if word not in _TRUTH:
            raise self.error(f"{what} must be true or false, not {self.value!r}")
        return _TRUTH[word]

    def items(self) -> list[Node]:
        """The entries of a list; a lone value counts as a list of one."""
        return self.value if isinstance(self.value, list) else [] if self.value is None else [self]

    def mapping(self, what: str) -> dict[str, Node]:
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            raise self.error(f"{what} must be a mapping of `key: value` lines")
        return self.value

    def settings(self, what: str, keys: tuple[str, ...], problems: Problems) -> dict[str, Node]:
        """The entries that are set; an unknown key is a problem."""
        entries = self.mapping(what)
        for key, node in entries.items():
            if key not in keys:
                problems.add(
                    f"unknown key {key!r} in {what}", where=node.where, hint=suggest(key, keys, "keys")
                )
        return {key: node for key, node in entries.items() if key in keys and node.value is not None}

    def plain(self) -> Any:
        """As JSON would give it. Only a scalar that prints back unchanged becomes a number or boolean."""
        if isinstance(self.value, dict):
            data: Any = {key: node.plain() for key, node in self.value.items()}
        elif isinstance(self.value, list):
            data = [node.plain() for node in self.value]
        elif self.value is not None and not self.quoted and _JSON_SCALAR.fullmatch(self.value):
            data = json.loads(self.value)
        else:
            data = self.value
        return {self.tag: data} if self.tag and self.tag.startswith("!") else data


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise SpecError(f"the file is over the limit of {MAX_BYTES >> 20} MB", where=str(path))
        return data.decode(detect_encoding(data)).removeprefix("\ufeff")
    except OSError as error:
        raise SpecError(f"cannot read the file: {error.strerror}", where=str(path)) from None
    except DataError as error:
        raise SpecError(error.problems[0].message, where=str(path), hint=error.problems[0].hint) from None


def load_yaml(path: Path, problems: Problems) -> Node:
    """The file's one document. Duplicate keys go to `problems`; bad syntax is raised."""
    try:
        return _Composer(str(path), problems).compose(read_text(path))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SpecError(
            f"this is not valid YAML: {error.problem}",
            where=f"{path}:{line}",
            hint="Indent with spaces, and put quotes around a value that holds `: `, `#`, `%`, a comma or braces.",
        ) from None
    except yaml.YAMLError as error:
        raise SpecError(f"this is not valid YAML: {error}", where=str(path)) from None


def load_data(path: Path) -> Any:
    """Lists, dicts and scalars from a JSON file or, by its ending, a YAML file."""
    if path.suffix.lower() == ".json":
        return parse_json(read_text(path), str(path))
    problems = Problems()
    document = load_yaml(path, problems)
    problems.raise_if_any()
    return document.plain()


def parse_json(text: str, where: str = "") -> Any:
    def without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for key, value in pairs:
            if key in entries:
                raise SpecError(f"the key {key!r} is given twice", where=where)
            entries[key] = value
        return entries

    try:
        data = json.loads(text, object_pairs_hook=without_duplicates)
        json.dumps(data, ensure_ascii=False).encode()  # refuses half of a surrogate pair, which is no text
    except json.JSONDecodeError as error:
        position = f"{where}:{error.lineno}" if where else ""
        raise SpecError(
            f"this is not valid JSON: {error.msg}, at column {error.colno}",
            where=position,
            hint="JSON has double quotes, no comments, and no comma before ] or }.",
        ) from None
    except RecursionError:
        raise _too_deep(where) from None
    except ValueError as error:
        raise SpecError(f"this is not valid JSON: {error}", where=where) from None
    level = [data]
    for _ in range(MAX_DEPTH + 1):
        containers = (item for item in level if isinstance(item, list | dict))
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
    if level:
        raise _too_deep(where)
    return data


def _too_deep(where: str) -> SpecError:
    return SpecError(f"the nesting is over the limit of {MAX_DEPTH} levels", where=where)


class _Composer:
    """Builds nodes from parser events, since PyYAML's own composer has no limits and hides duplicates."""

    def __init__(self, file: str, problems: Problems) -> None:
        self.file = file
        self.problems = problems
        self.anchors: dict[str, Node] = {}

    def compose(self, text: str) -> Node:
        self.next_event = yaml.CSafeLoader(text).get_event
        documents = []
        while not isinstance(event := self.next_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.NodeEvent) and (node := self._node(event, 0)).value is not None:
                documents.append(node)
        if len(documents) > 1:
            raise documents[1].error("the file holds more than one YAML document", "Remove the `---` line.")
        return documents[0] if documents else Node(None, self.file, 1)

    def _node(self, event: Any, depth: int) -> Node:
        node = Node(None, self.file, event.start_mark.line + 1)
        if isinstance(event, yaml.ScalarEvent):
            node.quoted, node.tag = bool(event.style), event.tag
            if node.quoted or event.value not in ("", "~", "null", "Null", "NULL"):
                node.value = event.value
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise node.error(f"the alias *{event.anchor} has no finished anchor above it")
            target = self.anchors[event.anchor]
            node = Node(
                target.value, self.file, node.line, target.quoted, target.tag, target.size, target.height
            )
            if depth + node.height > MAX_DEPTH:
                raise _too_deep(node.where)
            return node
        elif depth >= MAX_DEPTH:
            raise _too_deep(node.where)
        else:
            node.tag = event.tag
            self._fill(node, isinstance(event, yaml.MappingStartEvent), depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _fill(self, parent: Node, is_mapping: bool, depth: int) -> None:
        items: list[Node] = []
        entries: dict[str, Node] = {}
        inherited: dict[str, Node] = {}
        while not isinstance(event := self.next_event(), yaml.CollectionEndEvent):
            child = self._node(event, depth)
            if is_mapping:
                key = event.value if isinstance(event, yaml.ScalarEvent) else child.text("a key")
                key_node, child = child, self._node(self.next_event(), depth)
                child.line = key_node.line
                if key == "<<" and not key_node.quoted:
                    for base in child.items():
                        inherited = base.mapping("what `<<` merges") | inherited
                elif key in entries:
                    message = f"{key!r} is given twice, first on line {entries[key].line}"
                    self.problems.add(message, where=key_node.where, hint="Keep one of them.")
                else:
                    entries[key] = child
            else:
                items.append(child)
            parent.size += child.size
            parent.height = max(parent.height, child.height + 1)
            if parent.size > MAX_NODES:
                raise child.error(
                    f"with its aliases expanded, the file is over the limit of {MAX_NODES:,} values"
                )
        parent.value = inherited | entries if is_mapping else items
