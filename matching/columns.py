"""What kind of thing each column holds, judged from a sample of its values."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log2
from typing import Literal

from .affixes import find_affix

Kind = Literal["category", "number", "code", "short", "text", "long"]
Values = Sequence[str | None]

_DECIMAL = re.compile(r"[^\w\s-]{0,3}\s?-?[0-9][0-9,]*(\.[0-9]+)?\s?[^\w\s]?")
_SMALL_TABLE = 30  # below this many rows, a constant column may just be a table of duplicates
_GIVEN_NAME = re.compile(
    r"\w*(?:(?:first|given|fore|christian|vor)names?|namefirst)|first|fname|given|pr[eé]nom|nombre|nome|voornaam"
    r"|f[oö]rnam[en]|fornavn|imi[eę]"
)
_SURNAME = re.compile(
    r"(?:last|sur|family|nach)name|namelast|^(?:last|lname|nom)$|apellido|cognome|sobrenome|achternaam|efterna[mv]n"
    r"|nazwisko"
)
MOST_COLUMNS = 20  # more add little but time, and ways for duplicates to differ


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    derived: bool = False  # it repeats another column, as a full name repeats the surname
    open_ended: bool = False  # words that keep bringing new values, as names do and statuses do not
    paired: bool = False  # it is combined with the other paired columns to find candidates
    affix: str | None = None  # is removed from its values
    given_name: bool = False  # it tells housemates apart; only training asks, so models do not store it


def infer_columns(raw: Mapping[str, Values], clean: Mapping[str, Values], keep: bool) -> list[Column]:
    """The columns worth comparing. With `keep`, the user chose them, and only empty ones go."""
    kinds: dict[str, Kind] = {}
    affixes: dict[str, str | None] = {}
    for name, values in clean.items():
        filled = [value for value in values if value]
        useless = len(filled) < 0.02 * len(values) or len(set(filled)) == 1
        if filled and (keep or len(values) < _SMALL_TABLE or not useless):
            kinds[name] = _kind(filled, [value.strip() for value in raw[name] if value and value.strip()])
            affixes[name] = find_affix(filled) if kinds[name] in ("short", "text") else None
            if affixes[name] == "web prefix":
                kinds[name] = "code"
    if not keep:
        first = sorted(kinds, key=lambda name: kinds[name] in ("category", "number", "long"))[:MOST_COLUMNS]
        kinds = {name: kind for name, kind in kinds.items() if name in first}
    parts = [name for name, kind in kinds.items() if kind in ("short", "text", "code")]
    derived: set[str] = set()
    for name in sorted(kinds, key=lambda name: -_mean_length(clean[name])):
        if any(_contains(clean[name], clean[p]) for p in parts if p != name and p not in derived):
            derived.add(name)
    pairable = [
        name for name, kind in kinds.items() if name not in derived and kind not in ("long", "number")
    ]
    paired = sorted(pairable, key=lambda name: -_information(clean[name]))[:6]
    # An email address names a person, and so do the names that it is made of, however few they are.
    emails = [name for name, kind in kinds.items() if kind == "code" and _is_email(raw[name])]
    naming = {
        part for part in parts for name in emails if part == name or _contains(clean[name], clean[part])
    }
    naming |= {name for name, kind in kinds.items() if _is_open_ended(kind, clean[name])}
    person = _personal_names({name: kind for name, kind in kinds.items() if name not in derived}, clean)
    naming |= set(person)
    return [
        Column(name, kind, name in derived, name in naming, name in paired, affixes[name], name in person[:1])
        for name, kind in kinds.items()
    ]


def _personal_names(kinds: Mapping[str, Kind], clean: Mapping[str, Values]) -> list[str]:
    """The given name and then the surname, by their headers. By its values, a first name could be an owner.

    After a name of several words, such as a company's, they are only its contact's.
    """
    given: list[str] = []
    family: list[str] = []
    for name, kind in kinds.items():
        filled, header = [value for value in clean[name] if value], re.sub(r"[\W\d_]", "", name.lower())
        if _GIVEN_NAME.fullmatch(header):
            given.append(name)
        elif _SURNAME.search(header):
            family.append(name)
        elif not given and kind in ("short", "text"):
            phrases = sum(" " in value and not any(map(str.isdigit, value)) for value in filled)
            if phrases > 0.7 * len(filled) and len(set(filled)) > 0.3 * len(filled):
                return []
    return given[:1] + family[:1] if given else []


def _is_open_ended(kind: Kind, values: Values) -> bool:
    counts = Counter(value for value in values if value)
    words = [word for value in counts for word in value.split()]
    if sum(not word.isalpha() for word in words) > 0.9 * len(words) and kind == "text":  # a list of codes
        return False
    return kind in ("short", "text") and sum(count == 1 for count in counts.values()) > 0.02 * counts.total()


def _is_email(values: Values) -> bool:
    filled = [value for value in values if value and value.strip()]
    return sum("@" in value for value in filled) > 0.7 * len(filled)


def _kind(clean: list[str], raw: list[str]) -> Kind:
    if len(set(clean)) <= min(20, len(clean) / 5):
        return "category"
    numbers = [found for value in raw if (found := _DECIMAL.fullmatch(value))]
    fractions = sum(found[1] not in (None, ".0") for found in numbers)  # a postcode may be held as a float
    if len(numbers) > 0.9 * len(raw) and fractions > 0.3 * len(raw):
        return "number"
    if _mean_length(clean) >= 100:
        return "long"
    text = "".join(clean).replace(" ", "")
    if sum(map(str.isdigit, text)) > 0.6 * len(text) or _is_email(raw):
        return "code"
    return "text" if sum(value.count(" ") + 1 for value in clean) >= 2.5 * len(clean) else "short"


def _mean_length(values: Values) -> float:
    lengths = [len(value) for value in values if value]
    return sum(lengths) / len(lengths)


def _contains(whole: Values, part: Values) -> bool:
    both = [(a, b) for a, b in zip(whole[:500], part, strict=False) if a and b]
    return len(both) >= 10 and sum(len(b) > 2 and f" {b} " in f" {a} " for a, b in both) > 0.8 * len(both)


def _information(values: Values) -> float:
    """Bits that the column tells about an average record."""
    counts = Counter(value for value in values if value)
    filled = counts.total()
    return sum(count * log2(filled / count) for count in counts.values()) / len(values)
