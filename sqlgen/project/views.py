"""From a view's definition to its relation and its statement."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..engines.base import Engine
from ..errors import DataError, Problem, SpecError, located
from ..io.casts import apply_types
from ..io.text_types import TextType
from ..names import folded_name
from ..specs.compiler import Cleaning, columns_read
from ..specs.fields import struct_of, with_fields
from ..sql.athena_rules import check_statement, check_table_name, storable, storable_names
from ..sql.python_functions import needs_python
from ..sql.quoting import Dialect, TableName
from ..sql.relation import Relation
from ..sql.types import VARCHAR, Schema
from .definitions import MAIN_INPUT, Definition, Definitions, Patterns
from .headers import guarded
from .lock import Entry, Lock, input_key
from .stage import Stage


@dataclass
class Input:
    """A source, as it is stored."""

    rows: Relation
    inferred: Mapping[str, TextType] = field(default_factory=dict)  # for a recipe: what its text columns hold
    table: TableName | None = None
    files: tuple[str, ...] = ()
    durable: bool = True  # whether a stored view could read it
    changed_headers: str = ""  # a query for the files that a stored view would misread
    by_file: Callable[[], Iterable[tuple[str, Relation]]] = tuple


@dataclass
class View:
    definition: Definition
    dialect: Dialect
    relation: Relation
    inputs: dict[str, Input]
    cleaning: Cleaning | None
    facts: dict[str, Any]

    @property
    def name(self) -> TableName:
        return self.definition.name

    @property
    def schema(self) -> Schema:
        return self.relation.schema

    @property
    def depends_on(self) -> list[TableName]:
        """The project's views that it reads."""
        return self.definition.depends_on

    @property
    def sources(self) -> dict[TableName, Schema]:
        """The tables and views that it reads, with the columns and types that it assumes."""
        return {given.table: given.rows.schema for given in self.inputs.values() if given.table}

    @property
    def is_plain(self) -> bool:
        """Just a spec with the built-in types, so that a search for misfits computes every cell that can fail."""
        return bool(self.cleaning and not self.definition.recipe and not self.cleaning.library.has_own_types)

    @cached_property
    def select_sql(self) -> str:
        with located(self.definition.where):
            if self.dialect == "duckdb":
                return self.relation.sql("duckdb")
            return storable(self.relation).sql("athena", ordered=False)

    @cached_property
    def needs_table(self) -> bool:
        """Whether another DuckDB client could not compute it."""
        return needs_python(self.select_sql) or not all(given.durable for given in self.inputs.values())

    @cached_property
    def create_sql(self) -> str:
        described = (column for column in self.definition.columns if column.description)
        notes = "".join(
            f"-- {' '.join(f'{c.name}: {c.description}'.split())}\n".replace("\0", "") for c in described
        )
        changed = [given.changed_headers for given in self.inputs.values() if given.changed_headers]
        select = guarded(self.name, self.select_sql, self.schema, changed)
        statement = f"CREATE OR REPLACE VIEW {self.name.sql} AS\n{notes}{select}"
        if self.dialect == "athena":
            with located(self.definition.where):
                check_table_name(self.name)
                check_statement(statement)
        return statement

    @property
    def record(self) -> Entry:
        """What `Recorded` needs in order to compile this view again."""
        inputs: dict[str, Any] = {}
        for name, given in self.inputs.items():
            types = {column: str(type_) for column, type_ in given.rows.schema.items()}
            if name == MAIN_INPUT and self.cleaning:
                types = {column: type_ for column, type_ in types.items() if type_ != VARCHAR.name}
            inferred = {column: found.to_plain() for column, found in given.inferred.items()}
            if types and (given.table is None or given.table not in self.depends_on):
                inputs[input_key(name)] = {"columns": types, **({"inferred": inferred} if inferred else {})}
        return {key: value for key, value in {"inputs": inputs, "facts": self.facts}.items() if value}


class Planner(ABC):
    """Compiles views. Subclasses say where the knowledge of their sources comes from."""

    engine: Engine | None = None
    aws_profile: str | None = None

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.stage = definitions.stage
        self.schemas: dict[TableName, Schema] = {}  # of the views planned so far

    @abstractmethod
    def open(self, definition: Definition, name: str, source: str, *, infer: bool) -> Input: ...

    def known_facts(self, view: TableName) -> dict[str, Any]:
        return {}

    def plan(self, definition: Definition) -> View:
        inputs: dict[str, Input] = {}

        def rows_of(name: str, source: str, *, infer: bool) -> Relation:
            if name not in inputs:
                with located(definition.settings.where):
                    inputs[name] = self._open_view(source) or self.open(definition, name, source, infer=infer)
            if not definition.recipe:
                return apply_types(inputs[name].rows, inputs[name].inferred)
            from ..recipes.input_types import typed_for

            return typed_for(definition.recipe, inputs[name].rows, inputs[name].inferred)

        rows = rows_of(MAIN_INPUT, definition.settings.source, infer="spec" not in definition.files)
        cleaning = None
        if "spec" in definition.files:
            rows = with_fields(rows, (column.source for column in definition.columns))
            cleaning = Cleaning(rows, definition.columns, self.definitions.library)
            rows = cleaning.relation()
        with located(definition.settings.where):
            rows = rows.sort_by_names(definition.settings.order_by)

        def second_input(name: str, _location: str | None) -> Relation:
            if name not in definition.second_inputs:
                raise SpecError(
                    f"the recipe reads a second data set, {name!r}, and no view has that name",
                    hint=f"In sqlgen.yaml, under views: {definition.name}:, write with: {{{name}: SOURCE}}.",
                )
            return rows_of(name, definition.second_inputs[name], infer=True)

        facts = self.known_facts(definition.name)
        if definition.recipe and definition.is_sound:
            from ..recipes.compiler import compile_recipe
            from ..recipes.context import Context

            settings = definition.settings
            context = Context(
                self.engine,
                facts,
                second_input,
                settings.seed,
                settings.options.date_order,
                self.aws_profile,
                self.stage.dialect,
                settings.options.decimal,
                inputs[MAIN_INPUT].inferred,
            )
            before, rows = rows.columns, compile_recipe(definition.recipe, rows, context)
            if cleaning:
                columns = [
                    replace(c, is_withheld=rows.columns.get(c.name) is not before[c.name])
                    for c in cleaning.columns
                ]
                cleaning = replace(cleaning, columns=columns)
        self.schemas[definition.name] = rows.schema
        return View(definition, self.stage.dialect, rows, inputs, cleaning, facts)

    def _open_view(self, source: str) -> Input | None:
        view = self.definitions.producer(source)
        if view is None or str(view).lower() != source.lower():
            return None
        return Input(self.table_rows(view, self.schemas[view]), table=view)

    def table_rows(self, table: TableName, schema: Schema) -> Relation:
        """A view in DuckDB keeps the order of its file."""
        position = ["row_number() OVER ()"] if self.stage.dialect == "duckdb" else []
        return Relation.scan(table.sql, schema, position)


class Recorded(Planner):
    """Knows sources from sqlgen.lock alone. What is not there, a column spec takes for text."""

    def __init__(self, definitions: Definitions) -> None:
        super().__init__(definitions)
        self.lock = Lock(self.stage)

    def known_facts(self, view: TableName) -> dict[str, Any]:
        return dict(self.lock.entry(view).get("facts", {}))

    def open(self, definition: Definition, name: str, source: str, *, infer: bool) -> Input:
        table = remote_table(source)
        schema = self.lock.columns(definition.name, name)
        if not infer:
            known = {folded_name(column): type_ for column, type_ in schema.items()}
            names = [
                struct_of(n, schema) or n for n in columns_read(definition.columns, self.definitions.library)
            ]
            schema = {column: known.get(folded_name(column), VARCHAR) for column in names}
        elif not schema:
            raise SpecError(
                f"the columns of {source} are not recorded yet, and {definition.name} has no column spec",
                hint="Run `sqlgen run` on local data, or `sqlgen record` on this stage, and commit sqlgen.lock.",
            )
        stored = storable_names(schema)
        inferred = self.lock.source(definition.name, name).get("inferred", {}) if infer else {}
        return Input(
            Relation.table(table, {stored[column]: type_ for column, type_ in schema.items()}),
            {stored[column]: TextType.from_plain(plain) for column, plain in inferred.items()},
            table,
        )


def remote_table(source: str) -> TableName:
    if "/" in source or "*" in source:
        raise SpecError(
            f"{source!r} is a file, and this stage reads tables", hint="Write the source as <db>.<table>."
        )
    return TableName.parse(source)


def plan_each(planner: Planner, definitions: Iterable[Definition], failures: list[Problem]) -> Iterator[View]:
    """A source that cannot be read goes to `failures`. Views that read a missing view are skipped."""
    for definition in definitions:
        has_inputs = all(name in planner.schemas for name in definition.depends_on)
        if has_inputs and (definition.is_sound or definition.columns):
            view = None
            try:
                with planner.definitions.problems.collect(definition.where):
                    view = planner.plan(definition)
            except DataError as error:
                failures += error.problems
            if view and definition.is_sound:
                yield view
            else:
                planner.schemas.pop(definition.name, None)


def plan_all(planner: Planner, wanted: list[TableName]) -> Iterator[View]:
    """The wanted views and their inputs in order. All that fails is raised at the end."""
    failures: list[Problem] = []
    yield from plan_each(planner, planner.definitions.in_order(wanted), failures)
    planner.definitions.problems.raise_if_any(along_with=failures)
    if failures:
        raise DataError(failures)


def compile_views(stage: Stage, *, db: Patterns = None, view: Patterns = None) -> list[View]:
    """A remote stage's views in dependency order, from the project's files alone."""
    definitions = Definitions(stage)
    wanted = dict.fromkeys(definitions.select(db, view))
    views = []
    for planned in plan_all(Recorded(definitions), list(wanted)):
        if planned.name in wanted:
            with definitions.problems.collect():
                _ = planned.create_sql
                views.append(planned)
    return views
