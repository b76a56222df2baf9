"""Planning views against the sources themselves."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..documents import load_yaml
from ..engines.base import Engine
from ..engines.remote import RemoteEngine
from ..errors import DataError, Problems, SpecError, suggest
from ..io.advice import options_for
from ..io.inference import infer
from ..io.options import ReadOptions
from ..io.text_types import Spellings, TextType
from ..specs.compiler import columns_read
from ..sql.quoting import TableName
from .definitions import Definition, Definitions
from .headers import changed_headers
from .views import Input, Planner, remote_table

if TYPE_CHECKING:
    from ..engines.duckdb import DuckDB

_IF_RENAMED = (
    "If they are the same, give {old!r} the action `coalesce: {new}`, before any other."
    " If not, add {new!r} to the spec, with `skip: true`."
)


class Live(Planner):
    """Asks an engine about its tables."""

    engine: Engine

    def __init__(self, definitions: Definitions, engine: Engine, aws_profile: str | None = None) -> None:
        super().__init__(definitions)
        self.engine = engine
        self.aws_profile = aws_profile

    def open(self, definition: Definition, name: str, source: str, *, infer: bool) -> Input:
        table = remote_table(source)
        if (found := self.open_table(definition, table, infer_types=infer)) is None:
            raise DataError(f"there is no table {table}", hint="Create it, or set the view's source.")
        return found

    def open_table(self, definition: Definition, table: TableName, *, infer_types: bool) -> Input | None:
        if (schema := self.engine.describe(table)) is None:
            return None
        rows = self.table_rows(table, schema)
        entry = self.engine.entry(table) if infer_types and isinstance(self.engine, RemoteEngine) else None
        is_raw = entry and entry.is_text_table and self.definitions.producer(str(table)) is None
        return Input(rows, infer(self.engine, rows, self._options(definition)) if is_raw else {}, table)

    def _options(self, definition: Definition) -> ReadOptions:
        """Messages show no cell that a recipe might mask."""
        given = definition.settings.options
        return replace(given, aws_profile=self.aws_profile, show_cells=not definition.recipe)


class Local(Live):
    """Also reads files."""

    engine: DuckDB

    def open(self, definition: Definition, name: str, source: str, *, infer: bool) -> Input:
        from ..io.file_columns import check_columns
        from ..io.reader import read_as_text, read_unconverted

        if source.count(".") == 1 and not set(source) & set("/*") and not (self.stage.root / source).exists():
            if found := self.open_table(definition, TableName.parse(source), infer_types=infer):
                return found
            if source.lower().partition(".")[0] in {view.database.lower() for view in self.definitions.files}:
                hint = suggest(source, map(str, self.definitions.files), "views")
                raise SpecError(f"there is no view or file {source}", hint=hint)
        location = self.stage.locate(source)
        with options_for(self._options(definition), is_second=bool(name), in_project=True) as options:
            if infer:
                data, inferred = read_unconverted(self.engine, [location], options)
            else:
                data, inferred = (
                    read_as_text(self.engine, location, options, lambda: self._spellings(definition)),
                    {},
                )
        if len(data.files) > 1 and not infer:
            check_columns(self.engine, data.scans, self._named_in_spec(definition), _IF_RENAMED)
        elif infer and definition.recipe:
            from ..recipes.input_columns import refuse_renamed_columns

            refuse_renamed_columns(self.engine, definition.recipe, data)
        guard = changed_headers(self.engine, data)
        return Input(data.relation, inferred, None, data.files, data.durable, guard, data.by_file)

    def _spellings(self, definition: Definition) -> Spellings:
        """Those of all the views of its source, since `upload` stores one copy for them.

        A column that stands in for another, as under `coalesce`, has that one's.
        """
        known, own = self.definitions, definition.settings
        others = ((name, self.stage.view_settings(name, Problems())) for name in known.files)
        sharing = [
            known[name] for name, its in others if (its.source, its.options) == (own.source, own.options)
        ]
        return {
            name: TextType(column.type, column.decimal or ".", formats=column.formats)
            for view in (*sharing, definition)
            for column in view.columns
            if column.decimal or column.formats
            for name in columns_read([column], known.library)
        }

    def _named_in_spec(self, definition: Definition) -> list[str]:
        """Skipped columns too."""
        if "spec" not in definition.files:
            return []
        listed = load_yaml(definition.files["spec"], Problems()).mapping("a column spec")
        return [*listed, *columns_read(definition.columns, self.definitions.library)]
