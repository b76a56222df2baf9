"""What stands beside a view: its ruleset, its profile configuration and its matching.

Each is imported only by a project that has such a file.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import DataError, Problem, Problems, located
from ..sql.relation import Relation
from .database import Catalog
from .definitions import Definition

if TYPE_CHECKING:
    from sqlgen.matching.project import MatchConfig

    from ..profiling.config import ProfileConfig
    from ..rules.model import Rules


@dataclass
class Companions:
    definition: Definition
    rules: Rules | None = None
    profile: ProfileConfig | None = None
    match: MatchConfig | None = None

    def apply(self, catalog: Catalog, rows: Relation, reports: Path) -> list[str]:
        """Gives a line about each. A failed rule is raised, after the reports that show it are written."""
        engine, name, files = catalog.engine, self.definition.name, self.definition.files
        notes, failures = [], []
        if self.profile:
            from ..profiling.api import write_reports

            with located(str(files["profile"])):
                folder = reports / name.database
                failures = write_reports(
                    engine, rows, self.profile, folder, name.table, rules=self.rules
                ).failures
            notes.append(f"profiled in {folder / name.table}.profile.html")
        elif self.rules:
            from ..profiling.validation import validate

            with located(str(files["rules"])):
                failures = validate(engine, rows, self.rules).failures
        if failures:
            raise DataError(Problem(line, str(files.get("rules") or files["profile"])) for line in failures)
        if self.rules:
            notes.append(f"passed the rules of {files['rules']}")
        if self.match:
            from sqlgen.matching.project import build_matched

            matched = self.definition.matched
            catalog.make_room(matched, "TABLE")
            build_matched(engine, self.match, name, matched)
            catalog.claim(matched)
            [(groups,)] = engine.query(f"SELECT count(DISTINCT match_id) FROM {matched.sql}").rows
            notes.append(f"matched into {groups:,} groups in {matched}")
        return notes


def load_companions(definition: Definition, problems: Problems) -> Companions:
    companions, files = Companions(definition), definition.files
    if "rules" in files:
        from ..rules.loader import load_ruleset

        with problems.collect(str(files["rules"])):
            companions.rules = load_ruleset(files["rules"])
    if "profile" in files:
        from ..profiling.config import load_profile_config

        with problems.collect(str(files["profile"])):
            companions.profile = load_profile_config(files["profile"])
    if "match" in files:
        from sqlgen.matching.project import load_match_config

        with problems.collect(str(files["match"])):
            companions.match = load_match_config(files["match"])
    return companions
