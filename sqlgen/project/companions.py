"""What stands beside a view: its ruleset, its profile configuration and its matching."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import Problems
from ..sql.relation import Relation
from .database import Catalog
from .definitions import Definition
from .views import View


@dataclass
class Companions:
    def apply(self, catalog: Catalog, view: View, rows: Relation, reports: Path) -> list[str]:
        return []


def load_companions(definition: Definition, problems: Problems) -> Companions:
    return Companions()
