import numpy as np
import pytest
from profile_support import overriding, profile_of
from scipy import stats

import sqlgen


def changes(before, after, form="to_databrew", config=None):
    earlier = getattr(profile_of(before), form)()
    found = profile_of(after, config, compare=earlier).comparison.changes
    return {(change.column, change.what): change.text for change in found}


@pytest.mark.parametrize("form", ["to_databrew", "to_dataplex"])
def test_columns_types_missing_shares_and_distributions(form):
    before = {
        "gone": [1] * 100,
        "code": [1] * 100,
        "note": ["a"] * 100,
        "state": ["new", "paid"] * 50,
        "size": range(100),
    }
    after = {
        "code": ["1"] * 200,
        "note": ["a", None] * 100,
        "state": ["new", "paid", "paid", "lost"] * 50,
        "size": [n + 100 for n in range(200)],
        "fresh": [0.5] * 200,
    }
    found = changes(before, after, form)
    found.pop((None, "duplicate rows"), None)
    assert list(found) == [
        (None, "rows"),
        ("gone", "removed"),
        ("code", "type"),
        ("note", "missing"),
        ("state", "distribution"),
        ("size", "distribution"),
        ("fresh", "added"),
    ]
    assert (found[None, "rows"], found["note", "missing"]) == ("100 → 200", "0% → 50%")
    assert found["state", "distribution"] == "new 50% → 25%; lost none → 25%"
    assert "max 99 → 299" in found["size", "distribution"]


def test_the_same_data_in_other_bins_has_not_changed():
    random = np.random.default_rng(1)
    table = {
        "skewed": random.lognormal(0, 2, 500),
        "steps": random.integers(0, 4, 500),
        "text": random.zipf(1.3, 500).astype(str),
    }
    config = overriding(VALUE_DISTRIBUTION={"binNumber": "7"}, MOST_COMMON_VALUES={"sampleSize": "2"})
    assert changes(table, table, config=config) == {}


def test_a_shift_is_never_overstated():
    random = np.random.default_rng(2)
    before, after = random.normal(0, 1, 1000), random.normal(0.6, 1, 1000)
    text = changes({"x": before}, {"x": after})["x", "distribution"]
    claimed = float(text.split("at least ")[1].split("%")[0]) / 100
    assert 0.1 < claimed <= stats.ks_2samp(before, after).statistic


def test_one_far_value_is_a_change_of_range():
    assert changes({"x": range(500)}, {"x": [*range(499), 10**6]}) == {("x", "range"): "max 499 → 1,000,000"}


@pytest.mark.parametrize("text", ["{", "[]", '{"columns": [1], "sampleSize": 1}', '{"ProfileColumns": []}'])
def test_a_file_that_is_no_profile(tmp_path, text):
    (tmp_path / "earlier.json").write_text(text)
    with pytest.raises(sqlgen.SpecError, match=r"earlier\.json: this is not the result of a profile"):
        profile_of({"a": [1]}, compare=tmp_path / "earlier.json")


def test_a_name_in_another_letter_case_is_the_same_column():
    found = changes({"notes": ["a", "b"]}, {"Notes": ["a", None]})
    assert [key for key in found if key[1] != "distribution"] == [("Notes", "missing")]
