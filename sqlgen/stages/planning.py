"""What a deploy would do. Nothing here changes the catalog."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from ..engines.remote import QueryFailed, Usage
from ..errors import Problem
from ..project.column_changes import ColumnChange, column_changes
from ..project.views import View
from ..sql.quoting import TableName
from .fingerprint import is_ours, reason_to_replace, sql_difference
from .schedule import in_order
from .target import Target, folded

_STALE = re.compile(r"(?i)\bstale\b|INVALID_VIEW|stored view")


@dataclass
class Change:
    name: TableName
    action: Literal["create", "replace", "keep", "refuse"]
    reason: str = ""
    columns: list[ColumnChange] = field(default_factory=list)
    sql: list[str] = field(default_factory=list)  # lines of a new view's statement, or of a unified diff
    problems: list[Problem] = field(default_factory=list)


@dataclass
class Plan:
    changes: list[Change]
    new_databases: list[str]
    leftovers: list[TableName]  # deployed by sqlgen, and no longer in the project
    strangers: list[TableName]  # other views in the project's databases
    usage: Usage


class Deployed:
    """The views that are in the project's databases now."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.new_databases = [name for name in target.databases if not target.engine.has_database(name)]
        present = [name for name in target.databases if name not in self.new_databases]
        self.definitions = target.engine.view_definitions(present) if present else {}

    def change_for(self, view: View, pending: Collection[TableName] = ()) -> Change:
        """`pending` are views that will have been deployed by the time that this one is."""
        engine = self.target.engine
        found = None if view.name.database.lower() in self.new_databases else engine.entry(view.name)
        problems = self.target.source_problems(view, pending)
        if found and not found.is_view:
            hint = "Rename the view, or move the table away."
            problems.append(
                Problem(f"{view.name} is a table, which is never replaced", view.definition.where, hint)
            )
        if problems:
            return Change(view.name, "refuse", problems=problems)
        if not found:
            return Change(view.name, "create")
        columns = column_changes(found.schema, view.schema)
        reason = reason_to_replace(view, self.definitions.get(folded(view.name), ""))
        if not reason and (columns or self._is_stale(view.name)):
            reason = "it is stale, since what it reads has changed"
        return Change(view.name, "replace" if reason else "keep", reason or "", columns)

    def outside_project(self) -> tuple[list[TableName], list[TableName]]:
        """Those that sqlgen deployed, and the others. A view that the project reads is neither."""
        known = self.target.definitions
        extra = sorted(name for name in self.definitions if not known.producer(str(name)))
        if extra:
            loaded = [known[name] for name in known.files]
            read = {source for d in loaded for source in (d.settings.source, *d.second_inputs.values())}
            tables = {folded(TableName.parse(source)) for source in read if source.count(".") in (1, 2)}
            extra = [name for name in extra if name not in tables]
        ours = [name for name in extra if is_ours(self.definitions[name])]
        return ours, [name for name in extra if name not in ours]

    def _is_stale(self, view: TableName) -> bool:
        try:
            self.target.engine.execute(f"SELECT * FROM {view.sql} LIMIT 0")
        except QueryFailed as error:
            if _STALE.search(str(error)):
                return True
            raise
        return False


def make_plan(target: Target) -> Plan:
    deployed = Deployed(target)
    changes: dict[TableName, Change] = {}

    def assess(name: TableName) -> Change:
        view = target.views[name]
        if refused := [str(n) for n in view.depends_on if n in changes and changes[n].action == "refuse"]:
            return Change(name, "refuse", f"it reads {', '.join(refused)}")
        change = deployed.change_for(view, target.views)
        if change.action == "create":
            change.sql = view.create_sql.splitlines()
        elif change.action == "replace":
            change.sql = sql_difference(view, deployed.definitions.get(folded(name), ""))
            if "match" in view.definition.files and target.engine.entry(view.definition.matched):
                change.reason += f"; {view.definition.matched} will keep the old values"
        return change

    in_order(target.engine, target.graph, assess, changes.__setitem__, target.jobs)
    listed = [changes[name] for name in target.views]
    return Plan(listed, deployed.new_databases, *deployed.outside_project(), target.engine.usage)
