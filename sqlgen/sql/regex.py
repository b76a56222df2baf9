"""Java regular expressions, which Athena and DataBrew take, rewritten to mean the same everywhere.

Trino runs them with Joni and DuckDB with RE2. What RE2 lacks runs locally on Python's `regex`.
"""

import re
from dataclasses import dataclass
from functools import cache

import regex

from ..errors import SpecError

_SPACE = r"\t-\r "
_HORIZONTAL = r"\t \x{a0}\x{1680}\x{180e}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}"
_VERTICAL = r"\n-\r\x{85}\x{2028}\x{2029}"
_PUNCTUATION = r"!-/:-@\[-`{-~"
_SHORTHANDS = {"s": _SPACE, "h": _HORIZONTAL, "v": _VERTICAL, "d": "0-9", "w": "0-9A-Za-z_"}
_JAVA_CLASSES = {  # ASCII only, as java.util.regex.Pattern defines them
    "Lower": "a-z", "Upper": "A-Z", "Alpha": "A-Za-z", "Digit": "0-9", "Alnum": "0-9A-Za-z",
    "Punct": _PUNCTUATION, "Graph": "!-~", "Print": " -~", "Blank": r"\t ", "Space": _SPACE,
    "Cntrl": r"\x{0}-\x{1f}\x{7f}", "XDigit": "0-9A-Fa-f", "ASCII": r"\x{0}-\x{7f}",
    "Alphabetic": r"\p{L}", "Letter": r"\p{L}", "Punctuation": r"\p{P}",
    "Lowercase": r"\p{Ll}", "Uppercase": r"\p{Lu}",
}  # fmt: skip
_POSIX_CLASSES = {name.lower(): members for name, members in _JAVA_CLASSES.items()} | {
    "alpha": r"\p{L}", "alnum": r"\p{L}\p{Nd}", "lower": r"\p{Ll}", "upper": r"\p{Lu}", "word": r"\p{L}\p{Nd}_",
}  # fmt: skip
_PROPERTY = re.compile(
    r"[LMNPSZC][a-z]?|Latin|Greek|Cyrillic|Arabic|Hebrew|Han|Hiragana|Katakana|Hangul|Thai|Devanagari"
)
_TOKEN = re.compile(
    r"""\\Q(?P<quoted>.*?)(?:\\E|\Z)
      | \\(?:x\{(?P<long>[0-9a-fA-F]{1,6})\}|x(?P<byte>[0-9a-fA-F]{2})|0(?P<octal>[0-3]?[0-7]{1,2}))
      | (?P<units>(?:\\u[0-9a-fA-F]{4})+)
      | \\(?P<p>[pP])(?:\{(?P<property>[^}]*)\}|(?P<letter>\w))
      | \\k<(?P<reference>\w+)>
      | \\(?P<escaped>.)
      | \[:(?P<posix>[a-z]+):\]
      | .""",
    re.VERBOSE | re.DOTALL,
)
_GROUP_OPENING = re.compile(r"\?(?:P?<(?P<name>[A-Za-z]\w*)>|<[=!]|[=!>]|(?P<flags>[a-zA-Z-]*)[:)])")
_REPEAT = re.compile(r"(?:[*+?]|\{(?P<least>[0-9]+)(?P<range>,(?P<most>[0-9]*))?\})(?P<mode>[?+]?)")


@dataclass(frozen=True)
class Pattern:
    text: str  # for Joni and RE2
    python: str
    groups: int
    names: dict[str, int]
    needs_python: bool  # RE2 cannot run it
    has_word_boundary: bool  # which RE2 knows for ASCII only
    can_be_empty: bool
    is_anchored: bool  # matches at the start only, so at most once
    athena_lacks: str | None


@cache
def translate_pattern(source: str) -> Pattern:
    scanner = _Scanner(source)
    text = scanner.scan()
    python = "(?V1)" + re.sub(r"\\x\{(\w+)\}|\\.", _python_escape, text, flags=re.DOTALL)
    try:
        compiled = regex.compile(python)
    except (regex.error, RecursionError, OverflowError) as error:
        raise _invalid(source, getattr(error, "msg", "it is too complex")) from None
    # Assertions can succeed next to some text, so they do not show whether a match can be empty.
    bare = regex.sub(r"\\[bB]|(\\.)", lambda match: match[1] or "(?:)", python, flags=regex.DOTALL)
    return Pattern(
        text,
        python,
        compiled.groups,
        scanner.names,
        scanner.needs_python,
        scanner.has_word_boundary,
        regex.fullmatch(bare, "") is not None,
        text.startswith(("^", r"\A")) and not scanner.has_top_level_choice and not scanner.multiline,
        scanner.athena_lacks,
    )


def escape(text: str) -> str:
    """A pattern that matches exactly `text`. It is also safe between the brackets of a class."""
    return "".join(map(_escape_character, text))


def escape_replacement(text: str) -> str:
    return text.replace("\\", "\\\\").replace("$", "\\$")


def split_replacement(replacement: str, pattern: Pattern) -> list[str | int]:
    """The text pieces and group numbers of a Java replacement."""
    pieces: list[str | int] = []
    for match in re.finditer(r"\\(.)|\$([0-9]+)|\$\{(\w+)\}|([^\\$]+)|.", replacement, re.DOTALL):
        escaped, digits, name, plain = match.groups()
        if digits:  # Java takes as many digits as still name a group
            length = max(n for n in range(1, len(digits) + 1) if n == 1 or int(digits[:n]) <= pattern.groups)
            if int(digits[:length]) > pattern.groups:
                raise SpecError(f"the replacement {replacement!r} uses ${digits}, but there is no such group")
            pieces += [int(digits[:length]), digits[length:]]
        elif name in pattern.names:
            pieces.append(pattern.names[name])
        elif escaped or plain:
            pieces.append(escaped or plain)
        else:
            raise SpecError(
                f"the replacement {replacement!r} has a stray {match[0]!r}",
                hint=r"Write $1 for a group, \$ for a dollar sign and \\ for a backslash.",
            )
    return [piece for piece in pieces if piece != ""]


def _invalid(source: str, reason: str) -> SpecError:
    return SpecError(f"{source!r} is not a valid regular expression: {reason}")


def _escape_character(character: str) -> str:
    if character in r"\.[]{}()*+?^$|-&~#":
        return "\\" + character
    return character if character.isprintable() else rf"\x{{{ord(character):x}}}"


def _python_escape(match: re.Match[str]) -> str:
    return rf"\U{int(match[1], 16):08x}" if match[1] else r"\Z" if match[0] == r"\z" else match[0]


class _Scanner:
    def __init__(self, source: str) -> None:
        self.source = source
        self.position = 0
        self.class_depth = 0
        self.open_groups: list[str] = []
        self.groups = 0
        self.names: dict[str, int] = {}
        self.needs_python = self.has_word_boundary = self.has_top_level_choice = self.multiline = False
        self.athena_lacks: str | None = None

    def scan(self) -> str:
        pieces: list[str] = []
        while self.position < len(self.source):
            if not self.class_depth and (repeat := self._take(_REPEAT)):
                pieces.append(self._repeat(repeat))
                continue
            token = self._take(_TOKEN)
            assert token
            if token[0].startswith("\\") and len(token[0]) > 1:
                pieces.append(self._escape(token))
            elif token["posix"] and self.class_depth:
                pieces.append(self._members(_POSIX_CLASSES, token["posix"], negated=False))
            else:
                self.position = token.start() + 1
                handle = self._class_character if self.class_depth else self._character
                pieces.append(handle(token[0][0], pieces[-1] if pieces else ""))
        return "".join(pieces)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.source, self.position):
            self.position = match.end()
        return match

    def _repeat(self, repeat: re.Match[str]) -> str:
        self.needs_python |= repeat["mode"] == "+" or int(repeat["most"] or repeat["least"] or 0) > 1000
        if (repeat["range"] or not repeat["least"]) and {"?<=", "?<!"} & set(self.open_groups):
            self.athena_lacks = "Athena cannot look behind for text of varying length"
        return repeat[0]

    def _character(self, character: str, _previous: str) -> str:
        if character == "[":
            return self._open_class()
        if character == "(":
            return "(" + self._open_group()
        if character == ")" and self.open_groups:
            self.open_groups.pop()
        self.has_top_level_choice |= character == "|" and not self.open_groups
        if character == "$" and not self.multiline:  # Joni's would also match before a final line break
            return r"\z"
        return character if character in ").|^$\\" else _escape_character(character)

    def _open_group(self) -> str:
        opening = self._take(_GROUP_OPENING)
        if not opening or opening["name"]:
            self.groups += 1
            self.names |= {opening["name"]: self.groups} if opening else {}
            self.open_groups.append("")
            return ""
        text = opening[0]
        if opening["flags"] is None:
            self.needs_python = True
        else:
            if unknown := set(opening["flags"]) - set("imsud-"):
                raise _invalid(self.source, f"the flag {min(unknown)} is not supported; use i, m or s")
            self.multiline |= "m" in opening["flags"].partition("-")[0]
            text = text.replace("u", "").replace("d", "")  # both are always on
        if text.endswith(")"):
            return "?:)" if text == "?)" else text
        self.open_groups.append(text)
        return text

    def _open_class(self) -> str:
        self.class_depth += 1
        opening = "[^" if self._take(re.compile(r"\^")) else "["
        return opening + (r"\]" if self._take(re.compile(r"\]")) else "")

    def _class_character(self, character: str, previous: str) -> str:
        if character == "[":
            self.needs_python = True
            return self._open_class()
        if character == "&" and self._take(re.compile("&")):
            self.needs_python = True
            return "&&"
        if character == "]":
            self.class_depth -= 1
            return "]"
        follows_one_character = re.fullmatch(r"(?s)[^\[-]|\\.|\\x\{\w+\}", previous)
        if character == "-" and follows_one_character and not re.match(r"[\]\[]|\\[sdwhpSDWP]", self._rest()):
            return "-"
        return character if character in ".+*?(){}$" else _escape_character(character)

    def _rest(self) -> str:
        return self.source[self.position : self.position + 2]

    def _escape(self, token: re.Match[str]) -> str:
        if token["quoted"] is not None:
            return escape(token["quoted"])
        if token["units"]:
            return escape(bytes.fromhex(token["units"].replace("\\u", "")).decode("utf-16-be", "replace"))
        if digits := token["long"] or token["byte"] or token["octal"]:  # Joni reads \xe9 as one byte
            return rf"\x{{{int(digits, 8 if token['octal'] else 16):x}}}"
        if token["p"]:
            name = (token["property"] or token["letter"] or "").removeprefix("Is")
            if _PROPERTY.fullmatch(name):
                return rf"\{token['p']}{{{name}}}"
            return self._members(_JAVA_CLASSES, name, negated=token["p"] == "P")
        if token["reference"] in self.names:
            self.needs_python = True
            return rf"(?:\{self.names[token['reference']]})"
        return self._escaped_character(token["escaped"] or "k")

    def _escaped_character(self, character: str) -> str:
        if character.lower() in _SHORTHANDS and character.isascii():
            return self._members(_SHORTHANDS, character.lower(), negated=character.isupper())
        if not (character.isascii() and character.isalnum()):
            return _escape_character(character)
        if character in "bB" and not self.class_depth:
            self.has_word_boundary = True
        elif character in "123456789Z":
            self.needs_python = True
        elif character not in "tnrfaeRAz":
            raise _invalid(self.source, rf"\{character} is not supported")
        return {"Z": r"(?=\n?\z)", "R": rf"(?:\r\n|[{_VERTICAL}])", "e": r"\x{1b}"}.get(
            character, "\\" + character
        )

    def _members(self, classes: dict[str, str], name: str, *, negated: bool) -> str:
        if name not in classes:
            raise _invalid(self.source, f"there is no character class {name!r}")
        members = classes[name]
        if not self.class_depth:
            return f"[{'^' * negated}{members}]"
        if not negated:
            return members
        if name in _COMPLEMENTS:
            return _COMPLEMENTS[name]
        self.needs_python = True
        return f"[^{members}]"


_COMPLEMENTS = {  # RE2 has no class within a class
    "s": r"\x{0}-\x{8}\x{e}-\x{1f}!-\x{10ffff}",
    "d": r"\x{0}-/:-\x{10ffff}",
    "w": r"\x{0}-/:-@\[-\^`{-\x{10ffff}",
}
