import json

import pytest
from google.cloud import dataplex_v1
from profile_support import AWKWARD, OTHER_TYPES, overriding, profile_of, profile_on

from sqlgen.profiling.reports import render


def shape(value):
    """Keys in their order, and types. Of a list, its ends."""
    if isinstance(value, dict):
        return [(key, shape(item)) for key, item in value.items()]
    return [shape(value[0]), shape(value[-1])] if isinstance(value, list) and value else type(value).__name__


def test_databrew_result_has_the_shape_of_a_real_one(shared):
    real = json.loads((shared / "databrew/profile-examples/profile-people.json").read_text())
    names = ["x" * (5 + index % 3) for index in range(99)] + ["x" * 40]
    ours = json.loads(render(profile_of({"ID": range(1, 200, 2), "Name": names}), "databrew"))
    assert ours["defaultProfileConfiguration"] == real["defaultProfileConfiguration"]
    assert shape(ours) == shape(real | {"columns": real["columns"][:2]})


def test_databrew_result_types_overrides_and_skipped_columns(duck):
    result = profile_on(duck, OTHER_TYPES, overriding(MINIMUM_VALUES={"sampleSize": "1"})).to_databrew()
    assert [(column["name"], column["type"]) for column in result["columns"]] == [
        ("price", "decimal(10,2)"),
        ("long", "decimal(30,0)"),
        ("single", "float"),
    ]
    assert result["columns"][0]["columnConfigurationOverride"] == {
        "parameters": {"MINIMUM_VALUES": {"sampleSize": "1"}}
    }
    assert profile_on(duck, AWKWARD).to_databrew()["columns"][1]["infiniteValuesCount"] == 3


def dataplex_fields(profile):
    text = render(profile, "dataplex")
    assert dataplex_v1.DataProfileResult.from_json(text).row_count == profile.rows
    return {field["name"]: field for field in json.loads(text)["profile"]["fields"]}


def test_dataplex_result():
    inf = float("inf")
    table = {
        "n": [4, 1, 1, None, 10],
        "s": ["", "", "abc", None, "a"],
        "nan": [1, 2, float("nan"), 3, None],
        "inf": [1, 2, inf, 3, 4],
        "b": [True] * 5,
    }
    fields = dataplex_fields(profile_of(table))
    assert fields["n"] == {
        "name": "n",
        "type": "INTEGER",
        "mode": "NULLABLE",
        "profile": {
            "nullRatio": 0.2,
            "distinctRatio": 0.6,
            "topNValues": [
                {"value": "1", "count": "2", "ratio": 0.4},
                {"value": "4", "count": "1", "ratio": 0.2},
                {"value": "10", "count": "1", "ratio": 0.2},
            ],
            "integerProfile": {
                "average": 4.0,
                "standardDeviation": pytest.approx(18**0.5),
                "min": "1",
                "quartiles": ["1", "1", "4"],
                "max": "10",
            },
        },
    }
    text = fields["s"]["profile"]
    assert (text["nullRatio"], text["distinctRatio"], text["topNValues"][0]["value"]) == (0.2, 0.6, "")
    assert text["stringProfile"] == {"minLength": "0", "maxLength": "3", "averageLength": 1.0}
    assert fields["nan"]["profile"]["doubleProfile"] == {
        **dict.fromkeys(("average", "standardDeviation", "min", "max"), "NaN"),
        "quartiles": [1.5, 2.0, 2.5],
    }
    assert (
        fields["inf"]["profile"]["doubleProfile"].items()
        >= {"min": 1.0, "max": "Infinity", "average": "Infinity"}.items()
    )
    assert fields["b"]["profile"]["topNValues"] == [{"value": "true", "count": "5", "ratio": 1.0}]


def test_dataplex_result_covers_every_type(duck):
    assert len(dataplex_fields(profile_on(duck, AWKWARD))) == len(AWKWARD)
    fields = dataplex_fields(profile_on(duck, OTHER_TYPES))
    scalar = ["nullRatio", "distinctRatio", "topNValues"]
    assert {
        name: (field["type"], field["mode"], list(field["profile"])) for name, field in fields.items()
    } == {
        "day": ("DATE", "NULLABLE", scalar),
        "moment": ("TIMESTAMP", "NULLABLE", scalar),
        "price": ("NUMERIC", "NULLABLE", [*scalar, "doubleProfile"]),
        "long": ("BIGNUMERIC", "NULLABLE", [*scalar, "doubleProfile"]),
        "single": ("FLOAT", "NULLABLE", [*scalar, "doubleProfile"]),
        "bytes": ("BYTES", "NULLABLE", scalar),
        "tags": ("STRING", "REPEATED", ["nullRatio"]),
        "place": ("RECORD", "NULLABLE", ["nullRatio"]),
        "scores": ("RECORD", "REPEATED", ["nullRatio"]),
    }


def test_dataplex_lists_ten_values():
    assert len(dataplex_fields(profile_of({"a": range(30)}))["a"]["profile"]["topNValues"]) == 10
