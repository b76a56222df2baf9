"""Time zones as recipes name them: Europe/Paris, UTC, or UTC+08:00."""

import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ..errors import SpecError
from ..sql.expression import Expr, sql
from .parameters import Parameter

Zone = str | int  # a name, or minutes ahead of UTC


def read_zone(text: str) -> Zone:
    name = text.strip()
    if name.upper() in ("UTC", "GMT", "Z"):
        return 0
    if offset := re.fullmatch(r"(?i)(?:UTC|GMT)? ?([+-])(0?[0-9]|1[0-4])(?::?([0-5][0-9]))?", name):
        return int(offset[1] + "1") * (int(offset[2]) * 60 + int(offset[3] or 0))
    try:
        if re.fullmatch(r"[A-Z]\w+(/[\w+-]+)+", name):  # the engines differ on short names such as EST
            return ZoneInfo(name).key
    except ZoneInfoNotFoundError, ValueError, OSError:
        pass
    raise SpecError(f"there is no time zone {text!r}", hint="Write it like America/New_York or UTC+08:00.")


ZONE = Parameter("time zone", lambda text, _: read_zone(text)).optional(0)


def from_utc(moment: Expr, zone: Zone) -> Expr:
    if isinstance(zone, str):
        return sql("_from_utc(x, name)", x=moment, name=zone)
    return sql("date_add('minute', n, x)", x=moment, n=zone) if zone else moment


def to_utc(moment: Expr, zone: Zone) -> Expr:
    return sql("_to_utc(x, name)", x=moment, name=zone) if isinstance(zone, str) else from_utc(moment, -zone)
