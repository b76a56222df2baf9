import json

import pytest
from profile_support import profile_of, profile_on, relation_of

from sqlgen.profiling.reports import FORMATS, render
from sqlgen.profiling.validation import validate
from sqlgen.rules.loader import load_ruleset

CARDS = [
    4111111111111111,
    4012888888881881,
    5555555555554444,
    5105105105105100,
    4242424242424242,
    4111111111111111,
]
TABLE = {
    "contact": [f"secret{index}@example.com" for index in range(5)] + [""],
    "card": CARDS,
    "visits": [1, 2, 3, 5, 8, 13],
    "total": [9.5, 3.25, 1.0, 7.5, 2.0, None],
}
RULES = {
    "Name": "cards",
    "Rules": [
        {
            "Name": "top",
            "CheckExpression": "AGG(:c, MAX) < :v",
            "SubstitutionMap": {":c": "`card`", ":v": "5"},
        }
    ],
}


def detecting(*allowed):
    listed = {"AllowedStatistics": [{"Statistics": list(allowed)}]} if allowed else {}
    return {"EntityDetectorConfiguration": {"EntityTypes": ["USA_ALL"], **listed}}


@pytest.mark.parametrize("allowed", [(), ("MISSING_VALUES_COUNT", "DISTINCT_VALUES_COUNT", "KURTOSIS")])
@pytest.mark.parametrize("form", ["to_databrew", "to_dataplex"])
def test_no_form_of_output_shows_personal_data(allowed, form):
    earlier = getattr(
        profile_of(TABLE | {"card": CARDS[:1] * 6, "contact": ["secret@example.com"] * 6}), form
    )()
    profile = profile_of(TABLE, detecting(*allowed), rules=RULES, compare=earlier)
    assert not profile.passed
    for text in (*(render(profile, format_) for format_ in FORMATS), repr(profile), *profile.failures):
        digits = text.replace(",", "").replace(".", "")
        assert [
            leak for leak in ("secret", *(str(card)[:9] for card in CARDS), "555555555556") if leak in digits
        ] == []
    contact, card, visits, _ = profile.to_databrew()["columns"]
    assert contact["entity"] == {"entityTypes": ["EMAIL"], "rowsCount": 5}
    assert visits["entity"] == {} and list(visits["correlations"]) == ["visits", "total"]
    figures = {"distinctValuesCount", "missingValuesCount", "kurtosis"} if allowed else set()
    assert card.keys() == {"name", "type", "columnConfigurationOverride", "entity", *figures}
    assert len(json.loads(render(profile, "dataplex"))["profile"]["fields"][1]["profile"]) == 2 * bool(
        allowed
    )


def test_allowed_statistics_are_given():
    profile = profile_of(TABLE, detecting("MAX", "CORRELATION"))
    assert profile.column("card").figures == {"max": max(CARDS)}
    assert "card" in profile.column("visits").correlations
    assert profile.to_dataplex()["profile"]["fields"][1]["profile"] == {
        "integerProfile": {"max": str(max(CARDS))}
    }


def test_both_engines_find_the_same(engine):
    types = {"contact": "varchar", "card": "bigint", "visits": "integer", "total": "double"}
    table = {name: (types[name], values) for name, values in TABLE.items()}
    table["nested"] = ("array(varchar)", [[text] for text in TABLE["contact"]])
    table["bytes"] = ("varbinary", [b"\xff a@example.com", *(text.encode() for text in TABLE["contact"][1:])])
    config = detecting() | {
        "ColumnStatisticsConfigurations": [{"Statistics": {"IncludedStatistics": ["MIN"]}}]
    }
    assert [(*column.entity, column.figures) for column in profile_on(engine, table, config).columns] == [
        (["EMAIL"], 5, {}),
        (["CREDIT_CARD"], 6, {}),
        ([], 0, {"min": 1}),
        ([], 0, {"min": 1.0}),
        (["EMAIL"], 5, {}),
        (["EMAIL"], 4, {}),
    ]


@pytest.mark.parametrize(
    "left_out", [{"ProfileColumns": [{"Name": "visits"}]}, {"excludeFields": {"fieldNames": ["card"]}}]
)
def test_a_rule_shows_no_value_of_a_column_that_was_not_searched(left_out):
    assert profile_of(TABLE, detecting() | left_out, rules=RULES).validation.failures == [
        "top (AGG(`card`, MAX) < 5): MAX is not shown, as the column was not searched for personal data"
    ]


def test_notes_on_reading_quote_no_cell(cli, tmp_path):
    phones = [f"415555267{digit}" for digit in range(5)] + ["415-555-2679"]
    (tmp_path / "calls.csv").write_text("id,phone\n" + "".join(f"1,{phone}\n" for phone in phones))
    (tmp_path / "job.json").write_text(json.dumps(detecting()))
    done = cli("profile", "calls.csv", "--config", "job.json", "--format", "text")
    assert "'phone' stays text" in done.err
    assert "555" not in done.out + done.err


def test_rules_without_a_profile_can_withhold_values(duck):
    rows = relation_of({"card": ("bigint", CARDS)})
    [line] = validate(duck, rows, load_ruleset(RULES), may_be_personal=True).failures
    assert "MAX is not shown" in line
