"""Cleaning text in place: letter case, wrapping and unwanted characters."""

import string

from ...errors import SpecError
from ...sql.regex import escape
from ...sql.relation import Relation
from ..definition import Category
from ..parameters import COLUMN, FLAG, TEXT, Parameter
from ..step import Step
from ..texts import CAPITAL_SENTENCES, CAPITAL_WORDS, change_text

operation = Category("data_cleaning", use="text")


def _in_place(name: str, does: str, template: str, **parameters: Parameter) -> None:
    @operation(name, does, sourceColumn=COLUMN, **parameters)
    def change(step: Step) -> Relation:
        return step.replace(change_text(template, step.column(), **{key: step[key] for key in parameters}))


_in_place("LOWER_CASE", "Puts the text in lower case.", "lower(x)")
_in_place(
    "UPPER_CASE", "Puts the text in upper case. A letter with no single capital, as ß, stays.", "upper(x)"
)
_in_place(
    "CAPITAL_CASE",
    "Gives each word a capital and puts the rest in lower case. As in Spark, only a space starts a word.",
    CAPITAL_WORDS,
)
_in_place(
    "SENTENCE_CASE",
    "Gives each sentence a capital and puts the rest in lower case. "
    "A sentence ends at a full stop, `!` or `?` that whitespace follows.",
    CAPITAL_SENTENCES,
)
_in_place("ADD_DOUBLE_QUOTES", "Wraps the text in double quotes. Null stays null.", """'"' || x || '"'""")
_in_place("ADD_SINGLE_QUOTES", "Wraps the text in single quotes. Null stays null.", "'''' || x || ''''")
_in_place(
    "ADD_PREFIX", "Puts `pattern`, as plain text, in front. Null stays null.", "pattern || x", pattern=TEXT
)
_in_place(
    "ADD_SUFFIX", "Puts `pattern`, as plain text, at the end. Null stays null.", "x || pattern", pattern=TEXT
)

_PUNCTUATION, _QUOTES, _WHITESPACE = ".!,?", "\"'", " \t\n\v\f\r"
_ANYWHERE = {
    "removeAllPunctuation": escape(_PUNCTUATION),
    "removeAllQuotes": _QUOTES,
    "removeAllWhitespace": r"\s",
    "removeLetters": "A-Za-z",
    "removeNumbers": "0-9",
    "removeSpecialCharacters": escape(string.punctuation),
}
_AT_THE_ENDS = {
    "removeLeadingAndTrailingPunctuation": _PUNCTUATION,
    "removeLeadingAndTrailingQuotes": _QUOTES,
    "removeLeadingAndTrailingWhitespace": _WHITESPACE,
}
_SWITCHES = (
    *_ANYWHERE,
    *_AT_THE_ENDS,
    "removeCustomCharacters",
    "removeCustomValue",
    "collapseConsecutiveWhitespace",
)


@operation(
    "REMOVE_COMBINED",
    "Removes what is switched on, in this order: the text in `customValue`, characters anywhere, "
    "characters at the ends, and then runs of whitespace, which become one space. Punctuation is `.!,?`; "
    "special characters are all ASCII punctuation; letters, numbers and whitespace are those of ASCII.",
    sourceColumn=COLUMN,
    customCharacters=TEXT.optional(""),
    customValue=TEXT.optional(""),
    **dict.fromkeys(sorted(_SWITCHES), FLAG),
)
def remove_combined(step: Step) -> Relation:
    value, characters = _custom(step, "Value"), _custom(step, "Characters")
    anywhere = escape(characters) + "".join(members for switch, members in _ANYWHERE.items() if step[switch])
    ends = "".join(members for switch, members in _AT_THE_ENDS.items() if step[switch])
    template = "x"
    for is_wanted, removal in (
        (value, "replace({}, unwanted)"),
        (step["removeAllWhitespace"], "replace({}, ' ')"),  # spares the pattern most of its matches
        (anywhere, "regexp_replace({}, anywhere)"),
        (ends, "trim({}, ends)"),
        (step["collapseConsecutiveWhitespace"], r"regexp_replace({}, '\s\s+', ' ')"),
    ):
        template = removal.format(template) if is_wanted else template
    return step.replace(
        change_text(template, step.column(), unwanted=value, anywhere=f"[{anywhere}]+", ends=ends)
    )


def _custom(step: Step, kind: str) -> str:
    """The console leaves the text behind when its switch is turned off."""
    text: str = step[f"custom{kind}"]
    if step[f"removeCustom{kind}"] and not text:
        raise SpecError(f"removeCustom{kind} is true, but custom{kind} is missing")
    return text if step[f"removeCustom{kind}"] else ""
