import pytest
from entity_support import find_entities, labelled_columns
from profile_support import profile_of, profile_on
from recipe_support import table

from sqlgen.entities.detection import detector_for
from sqlgen.entities.types import ENTITY_TYPES, USA_ALL, entity_types
from sqlgen.errors import SpecError
from sqlgen.sql.types import BOOLEAN, DATE, SMALLINT

DETECTION_ALONE = {
    "EntityDetectorConfiguration": {"EntityTypes": list(ENTITY_TYPES)},
    "DatasetStatisticsConfiguration": {"IncludedStatistics": ["NONE"]},
    "ColumnStatisticsConfigurations": [{"Statistics": {"IncludedStatistics": ["NONE"]}}],
}


def test_precision_and_recall_by_column():
    # Digits in a column's name mean nothing to a detector.
    columns = {f"{name}_{index}": rest for index, (name, *rest) in enumerate(labelled_columns(seed=1))}
    profile = profile_of({name: values for name, (_, values) in columns.items()}, DETECTION_ALONE)
    wanted = {(name, entity) for name, (entity, _) in columns.items() if entity}
    found = {(column.name, type_) for column in profile.columns for type_ in column.entity_types}
    assert {entity for *_, entity in wanted} == set(ENTITY_TYPES)
    assert len(wanted & found) / len(found) >= 0.95, found - wanted
    assert len(wanted & found) / len(wanted) >= 0.95, wanted - found


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        (
            "notes",
            ["écrivez à zoé@example.fr.", "card 4111 1111 1111 1111, ssn 078-05-1120", "", None, "fine"] * 2,
            (["USA_SSN", "EMAIL", "CREDIT_CARD"], 4),
        ),
        (
            "code",
            [
                "AB1234563",
                "BJ6125341",
                "FN5623740",
                "GB82 WEST 1234 5698 7654 32",
                "GB82",
                "4111111111111112",
            ],
            (["BANK_ACCOUNT", "USA_DEA_NUMBER"], 4),
        ),
        ("n", [1234567893, 1245319599, 1003000126, 7, None], (["USA_NATIONAL_PROVIDER_IDENTIFIER"], 3)),
        ("n", [4111111111111111.0, 0.5, 1e300, float("nan")], (["CREDIT_CARD"], 1)),
        ("contacts", [["a@example.com", "b"], ["c"], None], (["EMAIL"], 1)),
    ],
)
def test_both_engines_count_the_same_rows(engine, name, values, expected):
    assert find_entities(engine, table({name: values}), name, USA_ALL) == expected


COUNTS = ["21305990", "34569213", "85000750"]
NAMES_AND_SHAPES = {
    "a": (["020 7946 0958", "06 39 98 12 34", "090-1234-5678"], "PHONE_NUMBER"),
    "teléfono": (["600123456", "600123457", "600123458"], "PHONE_NUMBER"),
    "phone_home": (COUNTS, "PHONE_NUMBER"),
    "account_number": (["TEST12345678901234", "12345678901234567890123AB", None], "BANK_ACCOUNT"),
    "passport": (["AB1234567", "ABC123456", None], "USA_PASSPORT_NUMBER"),
    "b": (["Sunday, June 28, 2026", "Wed, 14 Feb 2007", None], "DATE"),
    "cognome": (["Esempio", "Campione", None], "PERSON_NAME"),
    "c": (["王示例", "山田 太郎", "Тест Примерович"], "PERSON_NAME"),
    "sales_rep": (["Uwe Muster", "Xy Sample", "Zz Sample"], "PERSON_NAME"),
    "patient": (["Uwe Muster", "Xy Sample", "Zz Sample"], "PERSON_NAME"),
    "salutation": (["Mr.", "Ms.", "Dr."], None),
    "drv_license_num": (COUNTS, "USA_DRIVING_LICENSE"),
    "license_plate": (["HK 66071", "A123456", "B765432"], None),
    "asset_tag": (["07280-8355-93", "69660-2027-78", "25147-8343-04"], None),
    "d": (["王家市", "山田町", "林口区"], None),
    "e": (["02134-1234", "02135-1234", "02136-1234"], None),
    "phone_after_hours": (["4155550134", "2125550188", "3125550122"], "PHONE_NUMBER"),
    "revenue_analyst": (["John Sample", "Mary Sample", "David Sample"], "PERSON_NAME"),
    "mobile_sessions": (COUNTS, None),
    "license_fee_cents": (COUNTS, None),
    "contact_key": (COUNTS, None),
    "remote": (["git@example.com:a/b.git", None, None], None),
    "cost_center": (["973-617-0275", "959-451-0070", "851-492-4324"], None),
    "revenue_eu": (["58.132.155.157", "99.175.127.189", "16.136.132.135"], None),
}


def check_columns(engine, names):
    given = {name: ("varchar", NAMES_AND_SHAPES[name][0]) for name in names}
    for column in profile_on(engine, given, DETECTION_ALONE).columns:
        assert column.entity_types == list(filter(None, NAMES_AND_SHAPES[column.name][1:])), column.name


def test_other_countries_and_misleading_names(duck):
    check_columns(duck, NAMES_AND_SHAPES)


def test_trino_knows_the_same_shapes(trino):
    check_columns(trino, "abcde")


def test_one_address_in_many_rows_is_found(duck):
    values = [f"note {n}" for n in range(500)] + ["ask a@example.com"]
    assert find_entities(duck, table({"c": values}), "c") == (["EMAIL"], 1)


@pytest.mark.parametrize("type_", [BOOLEAN, SMALLINT, DATE])
def test_columns_that_cannot_match_are_skipped(type_):
    assert detector_for("quantity", type_, USA_ALL) is None


def test_type_names():
    assert set(ENTITY_TYPES) - set(entity_types(["usa_all"])) == {"PERSON_NAME", "DATE"}
    with pytest.raises(SpecError, match="Did you mean 'EMAIL'"):
        entity_types(["EMAILS"])
