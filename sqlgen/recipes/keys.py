"""Where keys come from: the environment, or else AWS. No message here holds a key."""

import logging
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ..aws import aws_errors, client
from ..errors import DataError, SpecError, SqlgenError

log = logging.getLogger("sqlgen")

VARIABLE = "SQLGEN_SECRET"
KEY_BYTES = 32
_LEAST_BYTES = 16
_MAKE_ONE = "Make one with `openssl rand -base64 32`."


def variable_for(key_id: str, version: str | None = None) -> str:
    """The variable for a secret or a KMS key: the last part of its ARN, in capitals."""
    name = "_".join(filter(None, [_name(key_id), version]))
    return f"{VARIABLE}_{re.sub('[^A-Za-z0-9]+', '_', name).strip('_').upper()}"


def from_environment(key_id: str, version: str | None = None) -> bytes | None:
    """The variable for every key cannot stand for one version of a secret."""
    for variable in [variable_for(key_id, version)] + [VARIABLE] * (version is None):
        if variable in os.environ:
            log.info("the key for %s is taken from %s", _name(key_id), variable)
            return _decoded(os.environ[variable], variable)
    return None


def secret(secret_id: str, version: str | None, *, create: bool, aws_profile: str | None) -> bytes:
    if (key := from_environment(secret_id, version)) is not None:
        return key
    chosen = {"VersionStage" if version.startswith("AWS") else "VersionId": version} if version else {}
    with _aws("secretsmanager", secret_id, version, aws_profile) as manager:
        try:
            reply = manager.get_secret_value(SecretId=secret_id, **chosen)
        except manager.exceptions.ResourceNotFoundException:
            if not create or version:
                raise
            with suppress(manager.exceptions.ResourceExistsException):
                fresh = b64encode(os.urandom(KEY_BYTES)).decode()
                manager.create_secret(Name=_name(secret_id), SecretString=fresh)
                log.info("created the secret %s in Secrets Manager", _name(secret_id))
            reply = manager.get_secret_value(SecretId=_name(secret_id))
    where = f"the secret {secret_id}"
    return (
        _decoded(reply["SecretString"], where)
        if "SecretString" in reply
        else _strong(reply["SecretBinary"], where)
    )


def new_data_key(kms_key: str, aws_profile: str | None) -> tuple[bytes, bytes]:
    """A key, and that key as KMS wraps it. One from the environment is not wrapped."""
    if (key := from_environment(kms_key)) is not None:
        return key, b""
    with _aws("kms", kms_key, None, aws_profile) as kms:
        reply = kms.generate_data_key(KeyId=kms_key, NumberOfBytes=KEY_BYTES)
    return reply["Plaintext"], reply["CiphertextBlob"]


def unwrap(kms_key: str, wrapped: bytes, aws_profile: str | None) -> bytes:
    if wrapped:
        with _aws("kms", kms_key, None, aws_profile) as kms:
            return bytes(kms.decrypt(KeyId=kms_key, CiphertextBlob=wrapped)["Plaintext"])
    if (key := from_environment(kms_key)) is None:
        raise DataError(
            "these values were encrypted with a key from the environment",
            hint=f"Put that key in {variable_for(kms_key)} or {VARIABLE}.",
        )
    return key


@contextmanager
def _aws(service: str, key_id: str, version: str | None, aws_profile: str | None) -> Iterator[Any]:
    region = key_id.split(":")[3] if _is_arn(key_id) else None
    variables = variable_for(key_id, version) + f" or {VARIABLE}" * (version is None)
    try:
        with aws_errors():
            yield client(service, aws_profile, region or None)
    except SqlgenError as error:
        problem = error.problems[0]
        raise type(error)(
            f"cannot get the key {key_id}: {problem.message}",
            hint=f"{problem.hint} To do without AWS, put a base64 key in {variables}. {_MAKE_ONE}".lstrip(),
        ) from None


def _is_arn(key_id: str) -> bool:
    return key_id.startswith("arn:") and key_id.count(":") >= 5


def _name(key_id: str) -> str:
    return re.sub(r"\A(?:secret:|key/)", "", key_id.split(":", 5)[5]) if _is_arn(key_id) else key_id


def _decoded(text: str, where: str) -> bytes:
    try:
        key = b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise SpecError(f"{where} does not hold a key in base64", hint=_MAKE_ONE) from None
    return _strong(key, where)


def _strong(key: bytes, where: str) -> bytes:
    if len(key) < _LEAST_BYTES:
        raise SpecError(f"{where} holds a key of fewer than {_LEAST_BYTES} bytes", hint=_MAKE_ONE)
    return key
