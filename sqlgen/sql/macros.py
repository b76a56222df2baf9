"""The Jinja2 macro library: ours, and a project's own, which override ours by name.

A macro never sees users' names or values, only placeholders for them. So it is rendered and parsed once for
all the columns that call it alike, and no text of a user's is ever read as a template or as SQL.
"""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from threading import Lock
from traceback import extract_tb
from typing import Any

from jinja2 import (
    BaseLoader,
    Environment,
    StrictUndefined,
    TemplateError,
    TemplateNotFound,
    TemplateSyntaxError,
)
from jinja2.runtime import Macro
from jinja2.sandbox import SandboxedEnvironment

from ..documents import read_text
from ..errors import SpecError, located, suggest
from ..names import find_column
from .currencies import CURRENCY_CODES
from .expression import Expr, sql
from .quoting import quote_text
from .regex import translate_pattern
from .translate import parse

_DEFINITION = re.compile(r"\{%[-+]?\s*macro\s+([A-Za-z]\w*)")
_PLACEHOLDER = re.compile(r"Arg__[0-9]+__")
_STRING = re.compile(r"""--[^\n]*|/\*.*?\*/|"(?:[^"]|"")*"|'(?:[^']|'')*'""", re.DOTALL)
_LONGEST_SQL = 200_000
_BUILTIN = Path(import_module("sqlgen.macros").__path__[0])


class Argument:
    """A value from a spec. It prints as a placeholder; `.value` and `==` see the value itself."""

    def __init__(self, placeholder: str, value: object) -> None:
        self._placeholder = placeholder
        self.value = value

    def __str__(self) -> str:
        return self._placeholder

    def __add__(self, other: object) -> str:
        return f"{self}{other}"

    def __radd__(self, other: object) -> str:
        return f"{other}{self}"

    def __eq__(self, other: object) -> bool:
        return str(self.value) == str(other) if isinstance(other, int) else self.value == other

    def __hash__(self) -> int:
        return hash(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __int__(self) -> int:
        return int(str(self.value))


class Verbatim(str):
    """Text that a macro gets as it is. Only for words that the program chose or checked."""


@dataclass(frozen=True)
class _Template:
    placeholder: str
    text: str
    names: Sequence[str]
    where: str


@dataclass
class _Program:
    """What a call rendered: templates in order, of which the last is the result."""

    templates: list[_Template]
    constants: dict[str, object]
    columns: dict[str, str]  # the column that a placeholder or a bare name stands for
    given: list[str]  # placeholders of the expressions passed in


class MacroLibrary:
    def __init__(self, folders: Sequence[Path] = ()) -> None:
        self.files: dict[str, Path] = {}  # by macro name
        self.own: set[str] = set()
        for folder in (_BUILTIN, *folders):
            defined = _definitions(folder)
            self.files |= defined
            self.own |= set(defined) if folder in folders else set()
        self._programs: dict[Hashable, _Program] = {}
        self._parameters: dict[str, tuple[str, ...]] = {}
        self._program = _Program([], {}, {}, [])
        self._placeholders = 0
        self._rendering = Lock()  # of the two above: a deploy checks views in several threads
        self._environment = SandboxedEnvironment(
            loader=_Loader(folders), undefined=StrictUndefined, finalize=_finalize, auto_reload=False
        )
        self._environment.globals |= {name: partial(self._call, name) for name in self.files}
        self._environment.globals |= {
            "bind": self._bind,
            "column": self._column,
            "apply_action": self._apply_action,
            "count_groups": lambda pattern: translate_pattern(str(pattern.value)).groups,
            "currency_codes": CURRENCY_CODES,
            "raise_error": _raise_error,
        }

    @property
    def actions(self) -> list[str]:
        """The macros that a spec may name: ours in actions/, and the project's own."""
        return [
            name for name, path in self.files.items() if path.parent.name == "actions" or name in self.own
        ]

    @property
    def has_own_types(self) -> bool:
        return any(name.startswith("convert_to_") for name in self.own)

    def has_action(self, name: str) -> bool:
        """A project's own type macros may also handle an action themselves, by testing for its name."""
        if name in self.files:
            return name in self.own or self.files[name].parent.name == "actions"
        texts = (read_text(path) for path in {self.files[own] for own in self.own})
        return self.has_own_types and any(f"'{name}'" in text or f'"{name}"' in text for text in texts)

    def is_macro_call(self, action: str | Mapping[str, Any]) -> bool:
        return (action if isinstance(action, str) else next(iter(action))) in self.files

    def parameters(self, name: str) -> tuple[str, ...]:
        if name not in self._parameters:
            with self._explained(name):
                self._parameters[name] = tuple(self._macro(name).arguments)
        return self._parameters[name]

    def call(
        self, name: str, /, *args: Any, columns: Mapping[str, Expr] | None = None, **kwargs: Any
    ) -> Expr:
        """The expression that a macro spells. `columns` are the others of the row, which it may name."""
        given: list[Expr] = []
        key = (name, _shape_of([args, kwargs], given))
        if (program := self._programs.get(key)) is None:
            with self._rendering:
                program = self._programs[key] = self._render(name, args, kwargs)
        values: dict[str, Any] = {**program.constants, **dict(zip(program.given, given, strict=True))}
        for placeholder, wanted in program.columns.items():
            values[placeholder] = (columns or {})[find_column(wanted, columns or {})]
        for template in program.templates:
            try:
                result = sql(template.text, **{name: values[name] for name in template.names})
            except SpecError as error:
                raise SpecError(
                    f"{error.problems[0].message} ({template.where})", hint=error.problems[0].hint
                ) from None
            values[template.placeholder] = result
        return result

    def _render(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> _Program:
        self._program, self._placeholders = _Program([], {}, {}, []), 0
        args, kwargs = self._disguise([args, kwargs])
        self._bind(self._call(name, *args, **kwargs), name)
        return self._program

    def _disguise(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self._disguise(item) for item in value]
        if isinstance(value, Mapping):
            return {key: self._disguise(item) for key, item in value.items()}
        if value is None or isinstance(value, bool | Verbatim):
            return value
        placeholder = self._placeholder()
        if isinstance(value, Expr):
            self._program.given.append(placeholder)
            return placeholder
        self._program.constants[placeholder] = value
        return Argument(placeholder, value)

    def _placeholder(self) -> str:
        self._placeholders += 1
        return f"Arg__{self._placeholders}__"

    def _macro(self, name: str) -> Macro:
        if name not in self.files:
            raise SpecError(f"there is no macro {name!r}", hint=suggest(name, self.files, "macros"))
        macro: Macro = getattr(self._environment.get_template(str(self.files[name])).module, name)
        return macro

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> str:
        with self._explained(name):
            text = str(self._macro(name)(*args, **kwargs)).strip()
        if len(text) > _LONGEST_SQL:
            raise SpecError(f"the macro {name} wrote more than {_LONGEST_SQL:,} characters of SQL")
        return text

    def _apply_action(self, field: str, action: str | Mapping[str, Any], **context: Any) -> str:
        """`action` is as in a spec: a name, or a name with one value, a list, or values by name.

        Of `context`, the macro gets what it has parameters for.
        """
        name, given = (action, []) if isinstance(action, str) else next(iter(action.items()))
        named = {key: value for key, value in context.items() if key in self.parameters(name)}
        if isinstance(given, Mapping):
            return self._bind(self._call(name, field, **{**named, **given}), name)
        return self._bind(
            self._call(name, field, *(given if isinstance(given, list) else [given]), **named), name
        )

    def _column(self, name: object) -> str:
        placeholder = self._placeholder()
        self._program.columns[placeholder] = str(name.value if isinstance(name, Argument) else name)
        return placeholder

    def _bind(self, text: object, macro: str = "") -> str:
        """Give an expression a name, so that it is computed once however often the name is written."""
        program = self._program
        where = (
            f"in the macro {macro}, {self.files[macro]}" if macro in self.own else f"in {macro or 'a macro'}"
        )
        template = _STRING.sub(self._unquote, str(text))
        try:
            names = list(parse(template).names)
        except SpecError as error:
            raise SpecError(f"{error.problems[0].message} ({where})", hint=error.problems[0].hint) from None
        program.columns |= {name: name for name in names if not _PLACEHOLDER.fullmatch(name)}
        program.templates.append(_Template(self._placeholder(), template, names, where))
        return program.templates[-1].placeholder

    def _unquote(self, match: re.Match[str]) -> str:
        """Let `'{{ value }}'` mean the value's text, and `"{{ name }}"` the column of that name."""
        quoted, constants = match[0], self._program.constants
        if quoted.startswith('"') and quoted[1:-1] in constants:
            return self._column(constants[quoted[1:-1]])
        if not quoted.startswith("'") or not _PLACEHOLDER.search(quoted):
            return quoted
        if any(name not in constants for name in _PLACEHOLDER.findall(quoted)):
            raise SpecError("a macro put a column inside quotes", hint="Join it to text with ||.")
        text = quoted[1:-1].replace("''", "'")
        return quote_text(_PLACEHOLDER.sub(lambda found: str(constants[found[0]]), text))

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except TemplateSyntaxError as error:
            raise SpecError(f"{error.message}", where=f"{error.filename}:{error.lineno}") from None
        except (TemplateError, TypeError, ValueError, LookupError, ArithmeticError, RecursionError) as error:
            frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename.endswith(".sql")]
            place = ""
            if frames and name in self.own:  # a frame has the line of the compiled template
                file, line = frames[-1].filename, frames[-1].lineno or 0
                place = f" ({file}:{self._environment.get_template(file).get_corresponding_lineno(line)})"
            raise SpecError(f"the macro {name} failed: {error}{place}") from None


@cache
def builtin_library() -> MacroLibrary:
    return MacroLibrary()


class _Loader(BaseLoader):
    """Loads our files by path, and what a project's macros import from within their folders."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = [_BUILTIN, *folders]

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, None]:
        for folder in reversed(self.folders):
            for path in (Path(template), folder / template):
                if (
                    path.is_relative_to(folder)
                    and ".." not in path.relative_to(folder).parts
                    and path.is_file()
                ):
                    return read_text(path), str(path), None
        raise TemplateNotFound(template)


def _definitions(folder: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in sorted(folder.rglob("*.[sS][qQ][lL]")):
        with located(str(path)):
            for name in _DEFINITION.findall(re.sub(r"(?s)\{#.*?#\}", "", read_text(path))):
                if found.setdefault(name, path) != path:
                    raise SpecError(
                        f"the macro {name} is also defined in {found[name]}", hint="Keep one of them."
                    )
    return found


def _shape_of(value: Any, given: list[Expr]) -> Hashable:
    if isinstance(value, Expr):
        given.append(value)
        return Expr
    if isinstance(value, list | tuple):
        return tuple([_shape_of(item, given) for item in value])
    if isinstance(value, dict):
        return (dict, *[(key, _shape_of(item, given)) for key, item in value.items()])
    return (type(value).__name__, value, str(value))


def _finalize(value: Any) -> Any:
    """A list prints with commas, and None as NULL."""
    if isinstance(value, list | tuple):
        return ", ".join(str(_finalize(item)) for item in value)
    return "NULL" if value is None else value


def _raise_error(message: str) -> None:
    raise SpecError(message)
