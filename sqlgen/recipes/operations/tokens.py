"""Text as a sequence of words."""

from collections.abc import Callable
from functools import cache, lru_cache

from ...errors import SpecError
from ...sql.expression import Expr, literal, python_call, sql
from ...sql.python_functions import register
from ...sql.regex import escape
from ...sql.relation import Relation
from ...sql.types import VARCHAR
from ..definition import Category
from ..parameters import COLUMN, NAME, TEXT, Parameter, one_of, read_list
from ..step import Step
from ..values import as_text

operation = Category("data_science", use="text")

_LETTER = r"[\p{L}\p{N}\p{M}]"
_STOP_WORDS = """
    a about above after again against all am an and any are as at be because been before being below between
    both but by can could did do does doing down during each few for from further had has have having he her
    here hers herself him himself his how i if in into is it its itself just me more most my myself no nor
    not now of off on once only or other our ours ourselves out over own same she should so some such than
    that the their theirs them themselves then there these they this those through to too under until up
    very was we were what when where which while who whom why will with would you your yours yourself
    yourselves
"""
# Over words that each have a space on both sides. Other words in 's are possessives.
_CONTRACTIONS = {
    " won't ": " will not ",
    " can't ": " can not ",
    " shan't ": " shall not ",
    " ain't ": " is not ",
    " let's ": " let us ",
    " (it|he|she|that|there|here|what|who|where|how)'s ": " $1 is ",
    "'ve ": " have ",
    "n't ": " not ",
    "'re ": " are ",
    "'ll ": " will ",
    "'m ": " am ",
    "'d ": " would ",
}


@cache
def _stemmer(mode: str) -> Callable[[str], str]:
    from nltk.stem import LancasterStemmer, PorterStemmer

    return lru_cache(maxsize=2**17)((PorterStemmer if mode == "PORTER" else LancasterStemmer)().stem)


def _stem(words: str, mode: str, delimiter: str) -> str:
    return delimiter.join(map(_stemmer(mode), words.split()))


_STEM = register("stem", _stem, (VARCHAR, VARCHAR, VARCHAR), VARCHAR)


def _read_words(text: str, _: Relation) -> list[str]:
    words = read_list(text) if text.lstrip().startswith("[") else text.split(",")
    return [str(word).strip().lower().replace("’", "'") for word in words]


def _expanded(words: Expr) -> Expr:
    text = sql("' ' || array_join(words, '  ') || ' '", words=words)
    for short, long in _CONTRACTIONS.items():
        function = "regexp_replace" if "(" in short else "replace"
        text = sql(f"{function}(x, short, long)", x=text, short=short, long=long)
    return sql("filter(split(x, ' '), word -> word <> '')", x=text)


_STOP_MODE = one_of("DEFAULT", "CUSTOM", "NONE", "DISABLED").optional()


@operation(
    "TOKENIZATION",
    "Adds the words of the text, in lower case and joined by `delimiter`. A word is letters and digits,"
    " with apostrophes inside. English contractions are expanded first, then stop words are dropped"
    " (DEFAULT is our own English list, and `customStopWords` adds to it), and then NLTK's stemmers apply."
    " With `stemmingMode` it runs in DuckDB only.",
    sourceColumn=COLUMN,
    delimiter=TEXT.optional(" "),
    expandContractions=one_of("ENABLED", "DISABLED").optional(),
    stopWordRemovalMode=_STOP_MODE,
    stopWordsMode=_STOP_MODE,
    customStopWords=Parameter("list of words", _read_words).optional(()),
    stemmingMode=one_of("PORTER", "LANCASTER", "NONE", "DISABLED").optional(),
    targetColumn=NAME,
)
def tokenization(step: Step) -> Relation:
    words = sql(
        "regexp_extract_all(replace(lower(x), '’', ''''), word)",
        x=as_text(step.column()),
        word=f"{_LETTER}+(?:'{_LETTER}+)*",
    )
    if step["expandContractions"] == "ENABLED":
        with_apostrophes = sql("IF(regexp_like(x, '[''’]'), words)", x=as_text(step.column()), words=words)
        words = sql("coalesce(expanded, words)", expanded=_expanded(with_apostrophes), words=words)
    mode, stop_words = step["stopWordRemovalMode"] or step["stopWordsMode"], list(step["customStopWords"])
    if stop_words and mode in ("NONE", "DISABLED"):
        raise SpecError(f"customStopWords has no effect with the mode {mode}", hint="Use the mode CUSTOM.")
    if stop_words := stop_words + _STOP_WORDS.split() * (mode == "DEFAULT"):
        unwanted = r"\A(?:" + "|".join(map(escape, stop_words)) + r")\z"
        words = sql("filter(words, word -> NOT regexp_like(word, unwanted))", words=words, unwanted=unwanted)
    if step["stemmingMode"] not in ("PORTER", "LANCASTER"):
        return step.add(sql("array_join(words, delimiter)", words=words, delimiter=step["delimiter"]))
    arguments = [
        sql("array_join(words, ' ')", words=words),
        literal(step["stemmingMode"]),
        literal(step["delimiter"]),
    ]
    return step.add(python_call(_STEM, VARCHAR, arguments, athena_lacks="Athena has no such stemmer"))
