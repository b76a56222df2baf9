"""A trained matcher, and its JSON file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from sqlgen.documents import parse_json, read_text
from sqlgen.errors import Problems, SpecError, located
from sqlgen.io.atomic import Location, write_file
from sqlgen.names import find_column
from sqlgen.s3 import S3, is_s3
from sqlgen.sql.types import Schema, parse_type

from .affixes import AFFIXES
from .columns import Column, Kind
from .comparisons import Settings
from .features import MARGINS, feature_sql
from .records import Layout

FORMAT = "sqlgen-match-model"
VERSION = 1

Weights = Mapping[str, float]


@dataclass(frozen=True)
class Model:
    key: str
    layout: Layout
    types: Schema  # of the columns that it reads, as they were in training
    splink: Settings
    weights: Weights  # from features to log-odds
    margins: Weights = field(default_factory=dict)  # added for how a pair stands among its rivals
    own_settings: bool = False  # `splink` came from the user, and names the table's own columns
    cautious: bool = False  # the data gave no sound model, so only near-certain pairs match
    doubtful: bool = False  # the data could not confirm the model, and no labels have improved it
    precision_recall: float = 0.5
    accuracy_cost: float = 0.5
    taught_by: tuple[str, ...] = ()  # fingerprints of the labelling sets that it has seen
    enforced_labels: tuple[dict[str, str], ...] = ()

    def to_json(self) -> str:
        document = {
            "format": FORMAT,
            "version": VERSION,
            "key": self.key,
            "source_column": self.layout.source_column,
            "precision_recall": self.precision_recall,
            "accuracy_cost": self.accuracy_cost,
            "cautious": self.cautious,
            "doubtful": self.doubtful,
            "columns": [
                {name: value for name, value in asdict(column).items() if name != "given_name"}
                for column in self.layout.columns
            ],
            "types": {name: str(type_) for name, type_ in self.types.items()},
            "word_parts": self.layout.word_parts,
            "own_settings": self.own_settings,
            "splink": self.splink,
            "weights": dict(self.weights),
            "margins": dict(self.margins),
            "taught_by": self.taught_by,
            "enforced_labels": self.enforced_labels,
        }
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"

    def save(self, path: Location) -> None:
        write_file(path, self.to_json())


ModelSource = Model | Settings | Location | None


def open_model(source: ModelSource, aws_profile: str | None = None) -> Model | Settings | None:
    return source if source is None or isinstance(source, Model | dict) else _load(source, aws_profile)


def fitted_to(model: Model, schema: Schema, key: str) -> Model:
    """The model under this table's spelling of its columns."""
    problems, names = Problems(), {model.key: key}
    for name in model.types:
        try:
            names.setdefault(name, key if name == model.key else find_column(name, schema))
        except SpecError as error:
            problems.add(f"the model does not fit: it needs the column {name!r}", hint=error.problems[0].hint)
    problems.raise_if_any()
    layout = replace(
        model.layout,
        columns=tuple(replace(column, name=names[column.name]) for column in model.layout.columns),
        source_column=model.layout.source_column and names[model.layout.source_column],
    )
    return replace(model, key=key, layout=layout, types={name: schema[name] for name in names.values()})


def _load(path: Location, aws_profile: str | None = None) -> Model | Settings:
    """A model file, or the Splink settings in a file that Splink saved."""
    with located(str(path)):
        document = parse_json(_text(path, aws_profile), str(path))
        if isinstance(document, dict) and "format" not in document and "comparisons" in document:
            _check_settings(document, trained=False)
            return document
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise SpecError(
                "this is neither a match model nor Splink settings",
                hint="`sqlgen match train` writes a model.",
            )
        if document.get("version") != VERSION:
            raise SpecError(
                f"the model has format version {document.get('version')!r}, and this sqlgen reads {VERSION}",
                hint="Upgrade sqlgen, or train the model again.",
            )
        try:
            return _model(document)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            fault = f"{error} is missing" if isinstance(error, KeyError) else error
            raise SpecError(f"the model is damaged: {fault}", hint="Train it again.") from None


def _text(path: Location, aws_profile: str | None) -> str:
    if not is_s3(path):
        return read_text(Path(path))
    with TemporaryDirectory(prefix="sqlgen-") as folder:
        S3(aws_profile).download({path: Path(folder, "model.json")})
        return read_text(Path(folder, "model.json"))


def _model(document: dict[str, Any]) -> Model:
    columns = tuple(Column(**column) for column in document["columns"])
    model = Model(
        key=document["key"],
        layout=Layout(columns, document["source_column"], bool(document["word_parts"])),
        types={name: parse_type(type_) for name, type_ in document["types"].items()},
        splink=document["splink"],
        weights={name: float(value) for name, value in document["weights"].items()},
        margins={name: float(value) for name, value in document["margins"].items()},
        own_settings=bool(document["own_settings"]),
        cautious=bool(document["cautious"]),
        doubtful=bool(document["doubtful"]),
        precision_recall=float(document["precision_recall"]),
        accuracy_cost=float(document["accuracy_cost"]),
        taught_by=tuple(document["taught_by"]),
        enforced_labels=tuple({str(k): str(v) for k, v in s.items()} for s in document["enforced_labels"]),
    )
    if columns or model.own_settings:
        _check_settings(model.splink, trained=True)
    known = feature_sql(model.layout, len(model.splink["comparisons"]))
    faults = [f"the kind {column.kind!r}" for column in columns if column.kind not in get_args(Kind)]
    faults += [f"the affix {column.affix!r}" for column in columns if column.affix not in (None, *AFFIXES)]
    faults += [f"the weight {k!r}" for k, v in model.weights.items() if k not in known or not isfinite(v)]
    faults += [f"the margin {k!r}" for k, v in model.margins.items() if k not in MARGINS or not isfinite(v)]
    faults += [
        f"{k} {document[k]!r}" for k in ("precision_recall", "accuracy_cost") if not 0 <= document[k] <= 1
    ]
    read = (model.key, model.layout.source_column or model.key, *(column.name for column in columns))
    faults += [f"the column {name!r}, which has no type," for name in read if name not in model.types]
    if faults:
        raise ValueError(f"{faults[0]} is not valid")
    return model


def _check_settings(settings: Settings, *, trained: bool) -> None:
    comparisons = settings["comparisons"]
    if not isinstance(comparisons, list) or not comparisons:
        raise SpecError("the Splink settings have no comparisons")
    for number, comparison in enumerate(comparisons, 1):
        levels = comparison.get("comparison_levels") if isinstance(comparison, dict) else None
        if not isinstance(levels, list) or not levels:
            raise SpecError(f"Splink comparison {number} has no comparison_levels")
        for level in levels:
            if not isinstance(level, dict) or not isinstance(level.get("sql_condition"), str):
                raise SpecError(f"a level of Splink comparison {number} has no sql_condition")
            for name in () if level.get("is_null_level") else ("m_probability", "u_probability"):
                value = level.get(name)
                if (trained or value is not None) and not (isinstance(value, int | float) and 0 < value <= 1):
                    raise SpecError(
                        f"{name} is {value!r} in Splink comparison {number}",
                        hint="It is above 0 and at most 1.",
                    )
