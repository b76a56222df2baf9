"""What an engine answered about one series of values."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

INFINITIES = ("-Infinity", "Infinity")


@dataclass
class Measured:
    """Measures by name. Of no values, each is None."""

    settings: Mapping[str, Any]
    is_whole: bool
    decode: Callable[[Any], Any]  # from a slot to the value that reports show
    scale: int | None = None  # the decimal places of a sum, where they are known
    measures: dict[str, Any] = field(default_factory=dict)
    special: Counter[str] = field(default_factory=Counter)  # null, empty, NaN, Infinity and -Infinity

    def __getitem__(self, name: str) -> Any:
        return self.measures.get(name)

    @property
    def size(self) -> int:
        """The rows that the measures describe."""
        return self["size"] or 0

    @property
    def missing(self) -> int:
        return self.special["null"] + self.special["empty"] + self.special["NaN"]

    @property
    def present(self) -> int:
        return self.size + sum(self.special[name] for name in INFINITIES)

    @property
    def spectrum(self) -> Counter[int]:
        """How many of the present values occur once, twice, and so on."""
        infinite = Counter(self.special[name] for name in INFINITIES if self.special[name])
        return Counter(self["spectrum"] or {}) + infinite

    @property
    def cells(self) -> int | None:
        """The number of distinct cells, special ones too, if they were counted."""
        return sum(self["spectrum"].values()) + len(+self.special) if self["spectrum"] else None

    @property
    def low(self) -> Any:
        return self["least_whole" if self.is_whole else "least_num"]

    @property
    def high(self) -> Any:
        return self["most_whole" if self.is_whole else "most_num"]

    @property
    def varies(self) -> bool:
        return bool(self.low != self.high)

    @property
    def sum(self) -> float | None:
        if not self.size:
            return None
        if self.is_whole:
            return int(self["whole_sum"])
        return float(self["rough_sum"] if self.scale is None else round(self["rough_sum"], self.scale))

    @property
    def mean(self) -> float | None:
        if not self.size:
            return None
        return float(int(self["whole_sum"]) / self.size if self.is_whole else self["centre"] + self["shift"])

    def shown(self, value: Any) -> Any:
        return None if value is None else self.decode(value)

    def listing(self, name: str) -> list[tuple[Any, int]]:
        return [(self.decode(value), count) for value, count in self[name] or ()]

    def common(self, also: tuple[str, ...] = ()) -> list[tuple[Any, int]]:
        """The commonest present values, with those of the special ones in `also`."""
        special = [("" if name == "empty" else name, self.special[name]) for name in (*INFINITIES, *also)]
        return sorted(
            (pair for pair in self.listing("common") + special if pair[1]), key=lambda pair: -pair[1]
        )

    def placed(self, name: str) -> float | None:
        """A measure of position, which the engine gives from the series' origin."""
        return float(self["origin"] + self[name]) if self.size else None

    def z_score(self, value: float) -> float:
        return float((value - self["origin"] - self["centre"] - self["shift"]) / self["deviation"])
