"""`sqlgen.profile` and `sqlgen.profile_sql`. Heavy libraries are imported when they are called."""

from __future__ import annotations  # or inspect.signature fails on the types that are not imported

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import SpecError, suggest
from ..io.options import GUESS, ReadOptions

if TYPE_CHECKING:
    from ..engines.base import Engine
    from ..io.reader import Source
    from ..rules.model import Rules
    from ..sql.relation import Relation
    from .config import ConfigSource, ProfileConfig
    from .result import Profile

Document = str | os.PathLike[str] | Mapping[str, Any]


def profile(
    source: Source,
    config: ConfigSource = None,
    *,
    rules: Document | None = None,
    compare: Document | None = None,
    stage: str | None = None,
    options: ReadOptions = GUESS,
    memory_limit: str | None = None,
) -> Profile:
    """Profile files, a frame or, with `stage`, a `<db>.<table>`. A failed rule is no error: see `passed`.

    `config`, `rules` and `compare` (an earlier result) are paths, or the same as dicts.
    """
    from .config import load_profile_config
    from .job import open_target, run_job, with_little_memory

    loaded, rulesets = load_profile_config(config), _rulesets(rules)
    if compare is not None:
        from . import compare as comparing

        earlier = comparing.load_earlier(compare)
    with open_target(
        source, stage, options, memory_limit, loaded, exports=bool(loaded.results_table)
    ) as target:
        result = with_little_memory(target, memory_limit, lambda: run_job(target, loaded, rulesets))
    if compare is not None:
        result.comparison = comparing.compare(earlier, result)
    return result


def profile_sql(
    source: Source,
    config: ConfigSource = None,
    *,
    dialect: str | None = None,
    table: str | None = None,
    rules: Document | None = None,
    stage: str | None = None,
    options: ReadOptions = GUESS,
    memory_limit: str | None = None,
) -> list[str]:
    """The statements of a profile. For Athena they read `table`, and files supply only its columns."""
    from .config import load_profile_config
    from .job import job_statements, open_target

    if dialect not in (None, "athena", "duckdb"):
        raise SpecError(
            f"there is no dialect {dialect!r}", hint=suggest(dialect, ("athena", "duckdb"), "dialects")
        )
    loaded, rulesets = load_profile_config(config), _rulesets(rules)
    with open_target(source, stage, options, memory_limit, loaded) as target:
        return job_statements(target, loaded, rulesets, dialect, table)


def write_reports(
    engine: Engine,
    rows: Relation,
    config: ProfileConfig,
    folder: Path,
    name: str,
    *,
    rules: Rules | None = None,
) -> Profile:
    """Profile a view of a project, and write each of its reports as `<name>.<ending>`."""
    from .job import Target, run_job

    result = run_job(Target(engine, rows, name, stage_engine=engine), config, rules)
    endings = ["profile.json", "dataplex.json", "profile.html"]
    for ending in [*endings, "validation.json"] if rules else endings:
        result.write(Path(folder, f"{name}.{ending}"))
    return result


def _rulesets(rules: Document | None) -> Rules | None:
    if rules is None:
        return None
    from ..rules.loader import load_ruleset

    return load_ruleset(rules)
