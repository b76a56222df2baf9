"""The same defaults on tables of many shapes."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from matching_support import answer, data, f1, groups, ids, pairs, split

from sqlgen import matching


def test_people_in_households(trained):
    assert f1(trained.result, trained.truth) > 0.97
    assert not trained.model.doubtful


def test_households_without_duplicates_stay_apart():
    records, _ = split(data.people(data.duplicated(0), 600, households=0.4), 600)
    assert pairs(ids(matching.run(records, key="id")).values()) <= 2


ADDRESS = ["street", "city", "state", "zip"]


def address_book(columns=None, **options):
    records, truth = split(data.contacts(data.duplicated(0.2, 3), 600, **options), 600)
    return records.select(["id", *columns]) if columns else records, truth


@pytest.mark.parametrize(
    ("columns", "names"),
    [(None, 40), ([*ADDRESS, "surname", "first_name", "email", "phone", "born"], 40), (None, 15)],
    ids=["names first", "address first", "so few first names that they are a category"],
)
def test_housemates_stay_apart_though_the_address_is_most_columns(columns, names, caplog):
    records, truth = address_book(columns, households=0.2, names=names)
    assert f1(matching.run(records, key="id"), truth) > 0.97
    assert "doubtful" not in caplog.text


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        (["first_name", "surname", "born", *ADDRESS], 15),
        ([*ADDRESS, "surname", "first_name", "phone"], 40),
        (None, 15),
    ],
    ids=["a birth date", "a phone, and the address first", "an email address"],
)
def test_housemates_with_few_first_names_and_no_duplicates_stay_apart(columns, names):
    records, _ = split(data.contacts(data.duplicated(0), 500, households=0.25, names=names), 500)
    assert groups(matching.run(records, key="id", columns=columns or ())) == []


def test_a_first_name_alone_tells_housemates_apart():
    records, truth = address_book(["first_name", "surname", *ADDRESS], households=0.2, names=100)
    assert f1(matching.run(records, key="id"), truth) > 0.9


def test_an_address_that_outweighs_those_who_moved_is_said_to_be_doubtful(caplog):
    matching.run(address_book(moved=0.4)[0], key="id")
    assert "doubtful" in caplog.text


def test_rare_duplicates():
    records, truth = split(data.people(data.duplicated(0.02, 2), 1000, households=0.2), 1000)
    assert f1(matching.run(records, key="id"), truth) > 0.88


def test_entities_of_up_to_a_hundred_records():
    records, truth = split(data.citations(lambda rng: rng.choice((1, 2, 4, 30, 100)), 500), 500)
    assert f1(matching.run(records, key="id"), truth) > 0.95


def test_sources_give_at_most_one_record_each():
    records, truth = split(data.songs(data.duplicated(0.6, 5), 600), 600)
    result = matching.run(records, key="id", source_column="source")
    source = dict(zip(records["id"].to_pylist(), records["source"].to_pylist(), strict=True))
    assert all(len({source[key] for key in group}) == len(group) for group in groups(result))
    assert f1(result, truth) > 0.9


@pytest.mark.parametrize("rows", [30, 250])
def test_companies_entered_again_by_another_owner_on_another_day(rows):
    records, truth = split(data.companies(data.duplicated(0.3, 3), rows), rows)
    assert f1(matching.run(records, key="id"), truth) > 0.9


def test_an_owner_in_the_first_column_is_not_taken_for_a_first_name(caplog):
    records, truth = split(data.companies(data.duplicated(0.3, 3), 300), 300)
    records = records.select(["id", "owner", "name", "website", "phone", "street", "city"])
    assert f1(matching.run(records, key="id"), truth) > 0.9
    assert "doubtful" not in caplog.text


def test_legal_forms_do_not_tell_companies_apart():
    names = [
        "Sample Optics Ltd",
        "SAMPLE OPTICS Limited",
        "Muster Bau GmbH & Co. KG",
        "Muster Bau",
        "Mock Inc.",
    ]
    assert groups(matching.run(pa.table({"id": range(5), "name": names}), key="id")) == [{0, 1}, {2, 3}]


def test_colours_of_one_model_stay_apart_while_its_listings_match():
    records, truth = split(data.products(data.duplicated(0.25, 3), 400), 400)
    assert f1(matching.run(records, key="id"), truth) > 0.93
    records, _ = split(data.products(data.duplicated(0), 300), 300)
    assert groups(matching.run(records, key="id")) == []


def test_a_column_of_remarks_that_hides_all_duplicates_is_named(caplog):
    word = data.Words(random.Random(1), 3000)
    rows = (
        {name: row[name] for name in ("first_name", "surname", "entity")} | {"notes": word(6), "by": word(2)}
        for row in data.people(data.duplicated(0.3), 300)
    )
    matching.run(split(rows, 300)[0], key="id")
    assert "agree up to the column 'notes'" in caplog.text and "--ignore" in caplog.text


def test_product_variants_give_only_near_certain_groups_until_labelled(tmp_path, caplog):
    rng = random.Random(1)
    word, rows = data.Words(rng, 400), []
    for family in range(70):
        name = f"{word(5)} {rng.choice(('camera', 'speaker', 'kettle'))}"
        for variant in range(4):
            code, entity = f"{word()[:2]}{rng.randint(1000, 9999)}", f"{family}-{variant}"
            for _ in range(1 + (rng.random() < 0.3)):
                title = f"{name} {word(2)} {code}"
                rows.append({"title": title, "price": f"{rng.uniform(20, 90):.2f}", "entity": entity})
    # Variants whose listings leave out all that tells them apart.
    rows += [{"title": "plain steel kettle", "price": None, "entity": f"bare-{n}"} for n in range(3)]
    rows = [row | {"blurb": row["price"] and word(40)} for row in rows]
    records, truth = split(rows, len(rows))
    assert groups(matching.run(records, key="id")) == []
    assert "near-certain" in caplog.text and "match labels" in caplog.text

    labels = answer(matching.labeling_sets(records, key="id", sets=30), truth, tmp_path / "labels.csv")
    assert f1(matching.run(records, key="id", labels=[labels]), truth) > 0.85


@pytest.mark.parametrize("columns", [["name"], ["name", "inventors", "field"]], ids=["one", "all"])
def test_organisations_with_varied_records_are_said_to_be_doubtful(columns, caplog):
    rng = random.Random(1)
    word, rows = data.Words(rng, 3000), []
    for entity in range(200):
        name = f"{word(4)} research institute"
        for _ in range(30 if entity < 8 else 1):
            row = {"name": name, "inventors": word(4), "field": word(4)}
            rows += [
                data.damage(rng, row, 0.3, 0.2) | {"entity": str(entity)} for _ in range(rng.randint(1, 2))
            ]
    records, _ = split(rows, len(rows))
    matching.run(records, key="id", columns=columns)
    assert "doubtful" in caplog.text and "match labels" in caplog.text


def test_a_few_labels_do_no_harm(trained, tmp_path):
    sets = matching.labeling_sets(trained.records, model=trained.model, sets=4)
    result = matching.run(trained.records, key="id", labels=[answer(sets, trained.truth, tmp_path / "l.csv")])
    assert f1(result, trained.truth) >= f1(trained.result, trained.truth)


def test_trade_offs(trained):
    def found(**options):
        return pairs(ids(matching.run(trained.records, model=trained.model, **options)).values())

    assert found(precision_recall=1) < pairs(ids(trained.result).values()) < found(precision_recall=0)


def test_order_of_rows_changes_nothing(trained):
    backwards = trained.records.take(pa.array(range(len(trained.records) - 1, -1, -1)))
    result = matching.run(backwards, key="id")
    assert result.select(backwards.column_names) == backwards
    assert result.sort_by("id") == trained.result.sort_by("id")


@pytest.mark.parametrize(
    ("name", "rows", "least"),
    [("fake_1000", None, 0.97), ("fodors_zagats", None, 0.96), ("abt_buy", 1738, 0.895)],
    ids=["people", "restaurants", "products whose sources overlap in part"],
)
def test_public_sets(shared, name, rows, least):
    records, truth = (
        pq.read_table(shared / "matching/data" / name / f"{n}.parquet") for n in ("records", "truth")
    )
    source = {"source_column": "source"} if "source" in records.column_names else {}
    entities = dict(zip(*truth.to_pydict().values(), strict=True))
    assert f1(matching.run(records[:rows], key="id", **source), entities) >= least


def test_an_owner_beside_a_town_is_no_given_name():
    rng = random.Random(1)
    owners, towns, words = (data.Words(rng, count, 1000) for count in (12, 40, 600))
    rows, truth = [], {}
    for entity in range(500):
        firm = {"company": f"{words()} {words()}", "street": f"{entity} {words()} Road"}
        firm["phone"], town = str(rng.randrange(10**9, 10**10)), towns()
        for _ in range(1 + (entity % 3 == 0)):
            truth[len(rows)] = entity
            rows.append({"id": len(rows), "owner": owners(), "town": town, **firm})
    assert f1(matching.run(pa.Table.from_pylist(rows), key="id"), truth) > 0.97
