"""From a stage's settings to its engine."""

import re
from pathlib import Path
from typing import Any

from ..engines.base import Engine
from ..engines.remote import RemoteEngine
from ..errors import SpecError, located
from ..project.stage import LOGIN_KEYS, Stage


def connect(stage: Stage, aws_profile: str | None = None, *, writable: bool = False) -> Engine:
    """Any stage's engine. A DuckDB file is opened for reading only, unless `writable`."""
    if stage.engine != "duckdb":
        return connect_remote(stage, aws_profile)
    from ..project.database import open_built

    return open_built(stage, writable=writable)


def connect_remote(stage: Stage, aws_profile: str | None = None) -> RemoteEngine:
    settings: dict[str, Any] = {key: value for key, value in stage.settings.items() if value}
    with located(stage.where):
        if "timeout" in settings:
            if not re.fullmatch(r"[1-9][0-9]{0,8}", settings["timeout"]):
                raise SpecError(f"{settings['timeout']!r} is not a timeout", hint="Give it in seconds.")
            settings["timeout"] = int(settings["timeout"])
        return _athena(settings, aws_profile) if stage.engine == "athena" else _trino(settings, stage.root)


def _athena(settings: dict[str, Any], aws_profile: str | None) -> RemoteEngine:
    from ..engines.athena import Athena

    for key in ("output_location", "table_location"):
        if key in settings and not re.match(r"s3://[\w.-]+(/|$)", settings[key]):
            raise SpecError(
                f"the {key} {settings[key]!r} is not on S3", hint="Write it as s3://bucket/folder/."
            )
    return Athena(**{**settings, "profile": aws_profile or settings.get("profile")})


def _trino(settings: dict[str, Any], root: Path) -> RemoteEngine:
    from ..engines.trino import Trino, login

    if missing := [key for key in ("url", "catalog") if key not in settings]:
        raise SpecError(
            f"a Trino stage needs {' and '.join(missing)}",
            hint="Such as url: https://host:8443 and catalog: hive.",
        )
    for key in sorted(settings.keys() & {"ca_bundle", "certificate", "key"}):
        path = root / Path(settings[key]).expanduser()
        if not path.exists():
            raise SpecError(f"there is no file {path}", hint=f"`{key}` is a path, from the project's folder.")
        settings[key] = str(path)
    secrets = {key: settings.pop(key) for key in LOGIN_KEYS if key in settings}
    return Trino(auth=login(settings.setdefault("user", "sqlgen"), **secrets), **settings)
