import hashlib
import hmac
import json
from base64 import b64decode, b64encode
from datetime import date, datetime
from decimal import Decimal

import boto3
import pytest
from recipe_support import Case, check, each, run_steps, step

from sqlgen.errors import DataError, SpecError

KEY = b"a sample key of thirty-two bytes"
KEY_TEXT, OTHER_KEY_TEXT = b64encode(KEY).decode(), b64encode(KEY[::-1]).decode()
TEXTS = ["Zoë 😀", "", "Zoë 😀", None]


def digests(digest):
    return [None if text is None else b64encode(digest(text.encode())).decode() for text in TEXTS]


def sealed_by_hand(text, is_deterministic):
    """The documented format, from the library's primitives."""
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM, AESSIV

    kind = "siv1" if is_deterministic else "gcm1"
    root, info = hmac.digest(bytes(32), KEY, "sha256"), f"sqlgen {kind}".encode()  # RFC 5869
    first = hmac.digest(root, info + b"\1", "sha256")
    if is_deterministic:
        data = AESSIV(first + hmac.digest(root, first + info + b"\2", "sha256")).encrypt(
            b"\0" + text.encode(), None
        )
    else:
        data = bytes(2 + 12) + AESGCM(first).encrypt(bytes(12), text.encode(), b"")
    return f"{kind}::{b64encode(data).decode()};"


def on_x(operation, **parameters):
    key = {"kmsKeyArn": "alias/pii"} if operation in ("ENCRYPT", "DECRYPT") else {"secretId": "team/pii"}
    return step(operation, **{"sourceColumns": ["x"], **key, **parameters})


SIV, GCM = ([*(sealed_by_hand(text, way) for text in TEXTS[:-1]), None] for way in (True, False))
CASES = [
    *(
        Case(
            step("CRYPTOGRAPHIC_HASH", sourceColumns=["x"], algorithm=name),
            {"x": TEXTS},
            {"x": digests(lambda data, name=name: hashlib.new(name, data).digest())},
        )
        for name in ("MD5", "SHA1", "SHA256", "SHA512")
    ),
    Case(
        on_x("CRYPTOGRAPHIC_HASH"),
        {"x": TEXTS},
        {"x": digests(lambda data: hmac.digest(KEY, data, "sha256"))},
        local_only=True,
    ),
    Case(on_x("DETERMINISTIC_ENCRYPT"), {"x": TEXTS}, {"x": SIV}, local_only=True),
    Case(on_x("DETERMINISTIC_DECRYPT"), {"x": SIV}, {"x": TEXTS}, local_only=True),
    Case(on_x("DECRYPT"), {"x": GCM}, {"x": TEXTS}, local_only=True),
    Case(on_x("ENCRYPT", entityTypeFilter=["EMAIL"]), {"x": TEXTS}, {"x": ...}, local_only=True),
]


@pytest.fixture(autouse=True)
def key_in_the_environment(monkeypatch):
    monkeypatch.setenv("SQLGEN_SECRET", KEY_TEXT)


@pytest.fixture
def aws(moto_url, monkeypatch, key_in_the_environment):
    monkeypatch.delenv("SQLGEN_SECRET")
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_url)
    return boto3.Session(region_name="us-east-2")


@each(CASES)
def test_operation(engine, case):
    check(engine, case)


def test_encrypt_differs_each_time_and_decrypt_restores_the_types(duck):
    given = {
        "x": TEXTS,
        "n": [1, 1, -5, None],
        "f": [0.1, 1e300, float("inf"), None],
        "m": [Decimal("1.50"), None, None, None],
        "d": [date(2024, 2, 29), None, None, None],
        "t": [datetime(2024, 2, 29, 1, 2, 3, 4000), None, None, None],
        "b": [True, False, None, None],
    }
    sealed = run_steps(duck, [on_x("ENCRYPT", sourceColumns=list(given))], given)
    assert len(set(sealed["x"])) == len(set(sealed["n"])) == 4
    assert run_steps(duck, [on_x("DECRYPT", sourceColumns=list(given))], sealed) == given
    as_text = [on_x("ENCRYPT", preserveDataType=False), on_x("DECRYPT")]
    assert run_steps(duck, as_text, {"x": [7]}) == {"x": ["7"]}


@pytest.mark.parametrize("kind", ["", "DETERMINISTIC_"])
def test_entities_inside_text_are_sealed_and_opened(duck, kind):
    given = {"x": ["à zoé@example.fr or b@example.com, order 7", "a@example.com", "none", None]}
    sealed = run_steps(duck, [on_x(f"{kind}ENCRYPT", entityTypeFilter=["EMAIL"])], given)
    assert "@" not in str(sealed)
    assert sealed["x"][0].endswith(";, order 7")
    assert run_steps(duck, [on_x(f"{kind}DECRYPT")], sealed) == given


def test_a_wrong_key(duck, monkeypatch, caplog):
    monkeypatch.setenv("SQLGEN_SECRET_TEAM_PII", OTHER_KEY_TEXT)
    monkeypatch.setenv("SQLGEN_SECRET_ALIAS_PII", OTHER_KEY_TEXT)
    assert run_steps(duck, [on_x("DETERMINISTIC_DECRYPT")], {"x": SIV}) == {"x": SIV}
    assert "stay encrypted" in caplog.text
    with pytest.raises(DataError, match=r"\Aa value cannot be decrypted: the key is wrong"):
        run_steps(duck, [on_x("DECRYPT")], {"x": GCM})
    with pytest.raises(DataError, match="not interchangeable"):
        run_steps(duck, [on_x("DECRYPT")], {"x": ["AgV4" + "A" * 200]})


def test_secrets_manager_versions_and_regions(duck, aws):
    manager = aws.client("secretsmanager")
    first = manager.create_secret(Name="rotated", SecretString=KEY_TEXT)
    manager.put_secret_value(SecretId="rotated", SecretString=OTHER_KEY_TEXT)
    for version, key in (("LATEST", KEY[::-1]), (first["VersionId"], KEY), ("AWSPREVIOUS", KEY)):
        hashing = on_x(
            "CRYPTOGRAPHIC_HASH", algorithm="HMAC_SHA512", secretId=first["ARN"], secretVersion=version
        )
        assert run_steps(duck, [hashing], {"x": TEXTS})["x"] == digests(
            lambda d, k=key: hmac.digest(k, d, "sha512")
        )


def test_a_missing_secret_is_an_error_or_is_created_once(duck, aws):
    with pytest.raises(DataError, match=r"(?s)\Astep 1: cannot get the key team/pii.*SQLGEN_SECRET_TEAM_PII"):
        run_steps(duck, [on_x("DETERMINISTIC_ENCRYPT")], {"x": TEXTS})
    creating = [on_x("DETERMINISTIC_ENCRYPT", createSecretIfMissing=True)]
    sealed = run_steps(duck, creating, {"x": TEXTS})
    assert run_steps(duck, creating, {"x": TEXTS}) == sealed
    assert run_steps(duck, [on_x("DETERMINISTIC_DECRYPT")], sealed) == {"x": TEXTS}


def test_kms_wraps_the_data_key(duck, aws):
    arn = aws.client("kms").create_key()["KeyMetadata"]["Arn"]
    sealed = run_steps(duck, [on_x("ENCRYPT", kmsKeyArn=arn)], {"x": TEXTS})
    assert all(cell.startswith("gcm1:") for cell in sealed["x"][:3])
    assert run_steps(duck, [on_x("DECRYPT", kmsKeyArn=arn)], sealed) == {"x": TEXTS}
    with pytest.raises(DataError, match="key from the environment"):
        run_steps(duck, [on_x("DECRYPT", kmsKeyArn=arn)], {"x": GCM})


@pytest.mark.parametrize("value", ["not base64, but still secret", "c2hvcnQ=", ""])
def test_a_bad_key_is_refused_and_not_shown(duck, monkeypatch, value):
    monkeypatch.setenv("SQLGEN_SECRET", value)
    with pytest.raises(SpecError, match="SQLGEN_SECRET") as caught:
        run_steps(duck, [on_x("CRYPTOGRAPHIC_HASH")], {"x": TEXTS})
    assert not value or value not in str(caught.value)


def test_no_command_shows_the_key(cli, tmp_path):
    (tmp_path / "in.csv").write_text("x\nsample\n")
    action = {"Operation": "CRYPTOGRAPHIC_HASH", "Parameters": {"sourceColumns": '["x"]', "secretId": "pii"}}
    (tmp_path / "r.json").write_text(json.dumps([{"Action": action}]))
    outcomes = [
        cli("recipe", *verb, "r.json", "in.csv", "-v") for verb in (["run"], ["sql", "--dialect", "duckdb"])
    ]
    assert [outcome.code for outcome in outcomes] == [0, 0]
    assert b64encode(hmac.digest(KEY, b"sample", "sha256")).decode() in outcomes[0].out
    assert not any(form in str(outcomes) for form in (KEY_TEXT, KEY.decode(), KEY.hex()))


def test_the_real_keyed_recipes(duck, shared):
    from sqlgen.recipes.loader import load_recipe

    folder = shared / "databrew/recipes"
    phones = (folder / "pii-hash.input.csv").read_text("utf-8-sig").splitlines()[1:]
    published = (folder / "pii-hash.output.csv").read_text("utf-8-sig").splitlines()[1:]
    got = run_steps(duck, load_recipe(folder / "pii-hash.json").steps, {"phone": phones})["phone"]
    assert [len(b64decode(cell, validate=True)) for cell in got] == [
        len(b64decode(cell)) for cell in published
    ]
    for name, columns in (("pii-encrypt", ["fname", "lname"]), ("pii-deterministic-encrypt", ["address"])):
        given = dict.fromkeys(columns, ("plain sample",))
        assert "plain sample" not in str(run_steps(duck, load_recipe(folder / f"{name}.json").steps, given))
