"""Messages name reading options as flags. Where no flag reaches a source, they also say what does."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..errors import SqlgenError
from .options import READ_OPTION_KEYS, ReadOptions
from .sources import CHECK_THE_PATH

log = logging.getLogger("sqlgen")

# Date order is a habit of whoever wrote the files. A header, a delimiter or a sheet is a fact about one.
_OF_ONE_FILE = [key for key in READ_OPTION_KEYS if key != "date_order"]
_FLAG = re.compile(f"--(?:no-)?({'|'.join(_OF_ONE_FILE).replace('_', '-')})")
_SECOND = "This is a second input, so give that option to `sqlgen convert`, and use the file that it writes."
_OTHER_SOURCE = "In sqlgen.yaml, `views: {db.view: {source: ...}}` names another file, or a view to read."


@contextmanager
def options_for(given: ReadOptions, *, is_second: bool, in_project: bool = False) -> Iterator[ReadOptions]:
    """The options to read a source with, inside this block."""
    if is_second:
        given = replace(given, **dict.fromkeys(_OF_ONE_FILE))  # type: ignore[arg-type]
        log.addFilter(_advise_in_record)

    def advised(hint: str) -> str:
        if in_project and not is_second and hint == CHECK_THE_PATH:
            return f"{hint} {_OTHER_SOURCE}"
        if not (flag := _FLAG.search(hint)) or not (is_second or in_project):
            return hint
        setting = f"In sqlgen.yaml, that is the view's `{flag[1].replace('-', '_')}`."
        return f"{hint} {_SECOND if is_second else setting}"

    try:
        yield given
    except SqlgenError as error:
        error.problems = [replace(problem, hint=advised(problem.hint)) for problem in error.problems]
        raise
    finally:
        log.removeFilter(_advise_in_record)


def _advise_in_record(record: logging.LogRecord) -> bool:
    if _FLAG.search(message := record.getMessage()):
        record.msg, record.args = f"{message}\n  {_SECOND}", ()
    return True
