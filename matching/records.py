"""From the user's rows to the records that are compared: normalised, and cut into weighted tokens."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlgen.sql.functions.tokens import WEIGHT_SPAN

from . import expressions as x
from .affixes import AFFIXES
from .columns import Column
from .workspace import Steps

_LONGEST = {"category": 100, "code": 100, "short": 100, "text": 300, "long": x.LONGEST_VALUE}


@dataclass(frozen=True)
class Layout:
    """How records are prepared. Column number n goes by `cn`, so that any name works in Splink."""

    columns: tuple[Column, ...]
    source_column: str | None = None  # no source repeats an entity
    word_parts: bool = True  # look for candidates by parts of words too

    @property
    def slots(self) -> dict[str, Column]:
        return {f"c{number}": column for number, column in enumerate(self.columns)}

    def of_kind(self, *kinds: str) -> list[str]:
        return [slot for slot, column in self.slots.items() if column.kind in kinds]

    @property
    def worded(self) -> list[str]:
        return self.of_kind(*_LONGEST)

    @property
    def descriptive(self) -> list[str]:
        """The columns that say which thing a record is."""
        return self.of_kind("code", "short", "text") or self.of_kind("long") or self.of_kind("category")

    @property
    def is_textual(self) -> bool:
        """Whether running text carries the record, as with products and papers, unlike people."""
        return 4 * len(self.of_kind("text", "long")) >= max(1, len(self.descriptive))

    @property
    def word_by_word(self) -> list[str]:
        """The columns in which one word can tell two things apart. Sources rule out lookalikes anyway."""
        return self.of_kind("text") if self.is_textual and not self.source_column else []

    @property
    def independent(self) -> list[str]:
        """The columns that repeat no other."""
        return [slot for slot, column in self.slots.items() if not column.derived]

    @property
    def vector_columns(self) -> list[str]:
        return [f"{name}{part}" for name in self.vectors for part in ("", "_norm")]

    @property
    def plain_columns(self) -> list[str]:
        """What comparisons read, besides the vectors."""
        return [*self.slots, *(f"{slot}_words" for slot in self.word_by_word)]

    @property
    def vectors(self) -> dict[str, str]:
        """Each list of tokens that is compared by cosine, with the expression that gives it."""
        found = {f"{slot}_tokens": f"_grams({slot}, 3)" for slot in self.of_kind("text")}
        found |= {f"{slot}_tokens": f"split({slot}_words, ' ')" for slot in self.of_kind("long")}
        if self.worded:
            found["words"] = "split(all_words, ' ')"
        if self.is_textual:
            found["grams"] = "_grams(replace(description, ' ', ''), 3)"
            codes = "array_join(regexp_extract_all(description, '[a-z]*[0-9][a-z0-9]*'), '')"
            found["codes"] = f"_grams(nullif({codes}, ''), 4)"
        return found


def clean_values(steps: Steps, rows: str, affixes: Mapping[str, str | None]) -> str:
    """Adds `<slot>_words` to rows that hold each of these slots as text."""
    spaced = words = ""
    for slot, affix in affixes.items():
        spaced += f",\n  {x.spell(x.words(slot), steps.dialect)} AS {slot}_spaced"
        bare = f"regexp_replace({slot}_spaced, '{AFFIXES[affix]}', '')" if affix else f"{slot}_spaced"
        words += f",\n  {x.unless_blank(x.spell(bare, steps.dialect))} AS {slot}_words"
    rows = steps.view("spaced", f"SELECT *{spaced}\nFROM {rows}")
    return steps.view("words", f"SELECT *{words}\nFROM {rows}")


def prepare(steps: Steps, layout: Layout, rows: str) -> str:
    """One record for each of the numbered rows.

    A record that equals an earlier one and says enough is a copy of that `original`. Copies go with their
    original and are not compared, unless they are marked to be kept `apart`.
    """
    slots = layout.slots
    values = "".join(
        f",\n  {x.spell(x.number(slot), steps.dialect)} AS {slot}"
        if column.kind == "number"
        else f",\n  substr(replace({slot}_words, ' ', ''), 1, {_LONGEST[column.kind]}) AS {slot},"
        f" {slot}_words"
        for slot, column in slots.items()
    )
    words = clean_values(steps, rows, {slot: column.affix for slot, column in slots.items()})
    normal = steps.view("values", f"SELECT id, record_key, source, fresh, apart{values}\nFROM {words}")
    original = "id"
    if slots and not layout.source_column:
        filled = " + ".join(f"CASE WHEN {slot} IS NULL THEN 0 ELSE 1 END" for slot in slots)
        described = " OR ".join(f"{slot} IS NOT NULL" for slot in layout.descriptive) or "false"
        in_full = [f"{slot}_words" if column.kind == "text" else slot for slot, column in slots.items()]
        original = f"""CASE WHEN NOT apart AND 2 * ({filled}) >= {len(slots)} AND ({described})
            THEN min(id) OVER (PARTITION BY {", ".join(in_full)}) ELSE id END"""
    return steps.table("records", f"SELECT *, {original} AS original FROM {normal}")


def with_vectors(steps: Steps, layout: Layout, records: str, background: str | None = None) -> str:
    """Adds each vector and its norm. A token weighs its squared inverse document frequency.

    Where `records` is a part of the table, `background` samples the rest: each of its records `stands_for`
    several when tokens are counted.
    """
    whole = f"concat_ws(' ', {', '.join(layout.of_kind('code', 'short', 'text')) or repr('')}) AS whole"
    vectors = layout.vectors
    if not vectors:
        return steps.table("vectors", f"SELECT *, {whole} FROM {records}")
    counted = f"SELECT *, 1 AS stands_for, true AS wanted FROM {records}"
    if background:
        counted += f" UNION ALL SELECT *, false FROM {background}"
    worded = ", ".join(f"{slot}_words" for slot in layout.worded)
    described = ", ".join(f"{s}_words" for s in layout.descriptive if not layout.slots[s].derived)
    texts = steps.view(
        "texts",
        f"""
        SELECT *, nullif(concat_ws(' ', {worded}), '') AS all_words,
          nullif(substr(concat_ws(' ', {described or repr("")}), 1, 500), '') AS description
        FROM ({counted})
        CROSS JOIN (VALUES {", ".join(f"({n})" for n in range(len(vectors)))}) AS vectors(vector)""",
    )
    cases = " ".join(
        f"WHEN {n} THEN {x.spell(text, steps.dialect)}" for n, text in enumerate(vectors.values())
    )
    lists = steps.view("lists", f"SELECT *, CASE vector {cases} END AS tokens FROM {texts}")
    distinct = x.spell("_token_set(tokens)", steps.dialect)
    tokens = steps.table(
        "tokens", x.unnested("id, stands_for, wanted, vector", distinct, lists, steps.dialect)
    )
    weights = steps.view(
        "weights",
        f"""
        SELECT vector, token, holders, row_number() OVER (ORDER BY vector, token) AS number,
          1 + CAST(floor(8 * power(ln(1 + CAST(total AS double) / holders), 2)) AS bigint) AS weight
        FROM (SELECT vector, token, sum(stands_for) AS holders FROM {tokens} GROUP BY vector, token)
        CROSS JOIN (SELECT sum(stands_for) AS total FROM ({counted}))""",
    )
    # A token of one record alone can be shared with none, so it only lengthens the norm.
    packed = "".join(
        f""",
            array_agg(number * {WEIGHT_SPAN} + weight) FILTER (WHERE vector = {n} AND holders > 1) AS {name},
            sqrt(CAST(sum(weight) FILTER (WHERE vector = {n}) AS double)) AS {name}_norm"""
        for n, name in enumerate(vectors)
    )
    kept = "".join(f", {name}" for name in (*layout.plain_columns, *layout.vector_columns))
    result = steps.table(
        "vectors",
        f"""
        SELECT id, source, {whole}{kept}
        FROM {records} LEFT JOIN (
          SELECT id{packed}
          FROM {tokens} JOIN {weights} USING (vector, token) WHERE wanted GROUP BY id
        ) USING (id)""",
    )
    steps.drop(tokens)
    return result
