"""Matching's expressions, written once in Athena SQL. The statements around them suit both dialects."""

import re
from functools import cache

from sqlgen.sql.expression import Raw, render, sql
from sqlgen.sql.quoting import Dialect, quote_name
from sqlgen.sql.types import BIGINT, DOUBLE, VARCHAR, Type, array_of

LONGEST_VALUE = 2000
SCRAMBLED = 1_000_003  # a prime

_NO_VALUE = "('', 'null', 'none', 'nan', 'na', 'n a', 'nat', 'unknown', 'not available', 'missing')"
_MARKS_ARE_LETTERS = "'[\u0530-\u1dff\u3040-\u30ff]'"  # as in Hindi, Thai and kana, so they are no accents
# A whole number as a float, and a date as a timestamp. pandas writes them so, in some batches and not others.
_PADDED = r"'^(-?[0-9]+)\.0\z|^([0-9]{4}-[0-9]{2}-[0-9]{2})[ T]00:00:00(?:\.0+)?\z'"
_COLUMN = re.compile(
    r"\b(?:c[0-9]+\w*|(?:words|grams|codes|whole)_\w+|all_words|description|tokens|record_key)\b"
)


@cache
def spell(template: str, dialect: Dialect, scalar: Type = VARCHAR) -> str:
    """An expression over the columns of prepared records, whose names tell their types."""

    def type_of(name: str) -> Type:
        if "_norm" in name:
            return DOUBLE
        if re.fullmatch(r"(c[0-9]+_tokens|words|grams|codes)_[lr]", name):
            return array_of(BIGINT)
        return array_of(VARCHAR) if name == "tokens" else scalar

    columns = {name: Raw(name, type_of(name)) for name in _COLUMN.findall(template)}
    return render(sql(template, **columns), dialect)


def as_text(column: str, type_: Type, dialect: Dialect, table: str = "") -> str:
    """A user's column as text that is the same on both engines."""
    return text_of(f"{table}.{quote_name(column)}" if table else quote_name(column), type_, dialect)


def text_of(name: str, type_: Type, dialect: Dialect) -> str:
    if type_.is_float or type_.name == "timestamp" or type_.children:
        return render(sql("to_text(value)", value=Raw(name, type_)), dialect)
    return f"CAST({name} AS VARCHAR)"


def unnested(carried: str, array: str, rows: str, dialect: Dialect) -> str:
    """A SELECT of one `token` for each item. DuckDB is several times faster without the lateral join."""
    if dialect == "duckdb":
        return f"SELECT {carried}, unnest({array}) AS token FROM {rows}"
    return f"SELECT {carried}, token FROM {rows} CROSS JOIN UNNEST({array}) AS items(token)"


def ends_of(pairs: str) -> str:
    """The ids in a table of pairs (l, r), to follow IN."""
    return f"(SELECT l FROM {pairs} UNION SELECT r FROM {pairs})"


def scrambled(number: str) -> str:
    """A repeatable shuffle of ids, from 0 to below SCRAMBLED. Neither engine has the other's fast hash."""
    step = f"(({number}) % {SCRAMBLED} * 618041 + 7) % {SCRAMBLED}"
    return f"(({step}) * ({step}) % {SCRAMBLED} * ({step}) + ({number})) % {SCRAMBLED}"


def is_drawn(number: str, share: float) -> str:
    """True of a repeatable `share` of the ids."""
    return f"{scrambled(number)} < {round(share * SCRAMBLED)}"


def unpadded(column: str) -> str:
    """`17.0` as `17`, and `2020-01-31 00:00:00` as `2020-01-31`."""
    return f"regexp_replace({column}, {_PADDED}, '$1$2')"


def words(column: str) -> str:
    """Text in lower case without accents or padding, as words between single spaces.

    Plain words, and then dates and email addresses, take short cuts to the same result.
    """
    lower = f"lower(substr({column}, 1, {LONGEST_VALUE}))"
    bare = f"if(regexp_like({column}, {_MARKS_ARE_LETTERS}), {lower}, strip_accents({lower}))"
    plain = f"replace(translate({bare}, 'øłđıς', 'oldiσ'), 'ß', 'ss')"
    return rf"""CASE
        WHEN regexp_like({column}, '^[A-Za-z0-9]+(?: [A-Za-z0-9]+)*\z') THEN {lower}
        WHEN regexp_like({column}, {_PADDED}) THEN trim(replace({unpadded(column)}, '-', ' '), ' ')
        WHEN regexp_like({column}, '^[A-Za-z0-9]+(?:[ .@-][A-Za-z0-9]+)*\z') AND length({column}) <= {LONGEST_VALUE}
          THEN replace(replace(replace(lower({column}), '.', ' '), '@', ' '), '-', ' ')
        WHEN regexp_like({column}, '^[ -~]*\z') THEN trim(regexp_replace({lower}, '[^a-z0-9]+', ' '), ' ')
        ELSE trim(regexp_replace({plain}, '[^\p{{L}}\p{{M}}\p{{N}}]+', ' '), ' ') END"""


def unless_blank(column: str) -> str:
    """As plain SQL that suits both dialects."""
    return f"CASE WHEN {column} NOT IN {_NO_VALUE} THEN {column} END"


def number(column: str) -> str:
    """The first number in a text such as `$1,299.00` or `1e-5`."""
    digits = r"'-?[0-9]{1,15}(?:\.[0-9]{1,15})?(?:[0-9]*[eE][+-]?[0-9]{1,2})?'"
    return f"try_cast(regexp_extract(replace({column}, ',', ''), {digits}) AS double)"


def whole_number(column: str) -> str:
    return f"CASE WHEN regexp_like({column}, '^-?[0-9]{{1,19}}$') THEN try_cast({column} AS bigint) END"


def cosine(vector: str) -> str:
    """Of the two sides of a pair, which holds `<vector>_l`, `<vector>_norm_l` and the same for `_r`."""
    return f"_shared_weight({vector}_l, {vector}_r) / ({vector}_norm_l * {vector}_norm_r)"
