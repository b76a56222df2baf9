"""The bounded sample of candidate pairs that models are fitted on."""

from dataclasses import dataclass, replace

import numpy as np

from . import expressions as x
from . import linker
from .comparisons import FOR_FREQUENCIES, Settings
from .features import LEAD_LIMIT, NO_RIVAL, feature_sql
from .records import Layout
from .regression import Array
from .scoring import level_weight, with_cosines
from .workspace import Local

_LEAST, _MOST = 60_000, 400_000  # pairs


@dataclass(frozen=True)
class Contest:
    """Pairs as rivals: a record's candidates from one source compete with each other."""

    sides: Array  # two rows, which number the contest that each end of a pair takes part in

    def rivals(self, values: Array, least: float) -> Array:
        """For each end of each pair, the best value among the other pairs of its contest."""
        if not len(values):
            return np.zeros((2, 0))
        contest, both = self.sides.ravel(), np.tile(values.astype(float), 2)
        order = np.lexsort((-both, contest))
        contest, both = contest[order], both[order]
        leads = np.r_[True, contest[1:] != contest[:-1]]
        leader = both[leads][np.cumsum(leads) - 1]
        runner_up = np.where(np.r_[leads[1:], True], least, np.r_[both[1:], least])
        result = np.empty(len(both))
        result[order] = np.maximum(np.where(leads, runner_up, leader), least)
        return result.reshape(2, -1)

    def margins(self, odds: Array) -> Array:
        """The columns of `features.MARGINS`."""
        rivals = self.rivals(odds, NO_RIVAL)
        strongest, weakest = rivals.max(axis=0), rivals.min(axis=0)
        leads = [np.clip(odds - rival, -LEAD_LIMIT, LEAD_LIMIT) for rival in (strongest, weakest)]
        return np.column_stack([np.ones(len(odds)), *leads, odds > strongest + 1e-9])

    def among(self, chosen: Array) -> Contest:
        return replace(self, sides=self.sides[:, chosen])


@dataclass(frozen=True)
class Sample:
    table: str
    left: Array
    right: Array
    drawn: Array  # false for a pair that is only here as a rival, or because it is labelled
    share: float  # of all pairs, that were drawn
    levels: Array  # one row for each comparison; -1 is missing
    rarity: Array  # likewise: the term-frequency adjustment, in bits
    likeness: Array  # the cosine of the whole records
    contest: Contest

    def mutually_nearest(self, least: float = 0.5, lead: float = 1.15) -> Array:
        """The pairs that are at `least` this alike, and `lead` times as alike as any rival."""
        rival = self.contest.rivals(self.likeness, 0).max(axis=0)
        return np.asarray((self.likeness > least) & (self.likeness > lead * rival))

    def store(self, space: Local, chosen: Array) -> str:
        """A table (l, r) of the chosen pairs."""
        return space.from_arrays("matches", {"l": self.left[chosen], "r": self.right[chosen]})


def draw_pairs(space: Local, pairs: str, labelled: str | None, with_rivals: bool) -> tuple[str, float]:
    """(l, r, drawn), and the share drawn. Records are drawn, with all of their pairs."""
    total = space.count(pairs)
    wanted = min(max(_LEAST, total // 20), _MOST)
    share = 1.0 if total <= 1.5 * wanted else wanted / total
    share_of_records = 1 - (1 - share) ** 0.5
    drawn = f"({x.is_drawn('l', share_of_records)} OR {x.is_drawn('r', share_of_records)})"
    ends = [f"SELECT unnest([l, r]) FROM {pairs} WHERE place <= 2 AND {drawn}"] if with_rivals else []
    ends += [f"SELECT unnest([l, r]) FROM {labelled}"] if labelled else []
    rivals = "".join(f" OR {side} IN ({' UNION '.join(ends)})" for side in "lr") if ends else ""
    select = f"SELECT l, r, {drawn} AS drawn FROM {pairs} WHERE {drawn}{rivals}"
    if labelled:
        select += f" UNION ALL SELECT l, r, false FROM {labelled} ANTI JOIN {pairs} USING (l, r)"
    return space.table("sampled", select), share


def observe(
    space: Local, layout: Layout, vectors: str, population: str, settings: Settings, pairs: str, share: float
) -> Sample:
    frequencies = linker.term_frequencies(space, population, settings, FOR_FREQUENCIES)
    with linker.predictions(space, vectors, frequencies, settings, pairs, levels=True) as predicted:
        table = space.table(
            "observed",
            f"""
            SELECT o.*, drawn, a.source AS source_l, b.source AS source_r
            FROM ({with_cosines(space, layout, vectors, predicted)}) o JOIN {pairs} USING (l, r)
            JOIN {vectors} a ON a.id = l JOIN {vectors} b ON b.id = r ORDER BY l, r""",
        )
    likeness = next((f"{name}_cosine" for name in ("grams", "words") if name in layout.vectors), "0e0")
    found = space.arrays(
        f"""
        WITH ends AS (SELECT l AS id, source_r AS source FROM {table} UNION SELECT r, source_l FROM {table}),
        contests AS (SELECT *, row_number() OVER () AS number FROM ends)
        SELECT l, r, drawn, COLUMNS('^(level|rarity)'), coalesce({likeness}, 0) AS likeness,
          a.number AS contest_l, b.number AS contest_r
        FROM {table}
        JOIN contests a ON a.id = l AND a.source IS NOT DISTINCT FROM source_r
        JOIN contests b ON b.id = r AND b.source IS NOT DISTINCT FROM source_l ORDER BY l, r"""
    )
    numbers = range(len(layout.columns))
    return Sample(
        table=table,
        left=found["l"],
        right=found["r"],
        drawn=found["drawn"],
        share=share,
        levels=np.array([found[f"level{n}"] for n in numbers]),
        rarity=np.array([found[f"rarity{n}"] for n in numbers]),
        likeness=found["likeness"],
        contest=Contest(np.array([found["contest_l"], found["contest_r"]])),
    )


def feature_matrix(
    space: Local, layout: Layout, sample: Sample, settings: Settings
) -> tuple[list[str], Array]:
    """The features' names, and one row for each pair, under the settings' m and u."""
    comparisons = settings["comparisons"]
    features = feature_sql(layout, len(comparisons))
    weights = "".join(f", {level_weight(c, n)} + rarity{n} AS w{n}" for n, c in enumerate(comparisons))
    columns = ", ".join(f"CAST({text} AS double) AS f{n}" for n, text in enumerate(features.values()))
    found = space.arrays(f"SELECT {columns} FROM (SELECT *{weights} FROM {sample.table}) ORDER BY l, r")
    return list(features), np.column_stack(list(found.values()))
