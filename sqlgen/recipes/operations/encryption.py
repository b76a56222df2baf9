"""Hashing and encrypting. A key stays inside a Python function, of which the SQL holds only the name."""

import logging
from collections.abc import Callable
from functools import cache, partial
from itertools import count
from threading import Lock
from typing import Any

from ...engines.base import Engine
from ...errors import SpecError, located
from ...sql.expression import Expr, sql
from ...sql.python_functions import register
from ...sql.relation import Relation
from ...sql.types import BOOLEAN, VARCHAR, Type, parse_type
from .. import keys
from ..covering import ENTITY_FILTER, rewrite_all, rewritten
from ..definition import Category
from ..parameters import COLUMNS, FLAG, Parameter, one_of
from ..step import Step
from ..values import as_text

log = logging.getLogger("sqlgen")
operation = Category("pii", use="text")

Transform = Callable[[str], str]

_KEYED = "it needs a key, which must never appear in SQL"
keyed_operation = Category("pii", athena_lacks=_KEYED, use="text")
_OWN_FORMAT = "The ciphertext is not interchangeable with DataBrew's."
_DIGESTS = ("MD5", "SHA1", "SHA256", "SHA512")
_KEY_ID = Parameter("name or ARN", lambda text, _: text.strip())
_VERSION = Parameter(
    "version id or stage", lambda text, _: None if text.upper() in ("LATEST", "AWSCURRENT") else text
).optional()
_CALL = "_python(x, name, reason)"
_numbers = count(1)


def _borrowed(step: Step, make: Callable[[], Transform], *, volatile: bool = False) -> dict[str, Any]:
    """The arguments of _CALL. The key is fetched for the first value, so checking a recipe needs none."""
    lock, made = Lock(), list[Transform]()

    def compute(text: str) -> str:
        if not made:
            with lock, located(f"step {step.number}"):
                made.extend([] if made else [make()])
        return made[0](text)

    name = register(f"keyed_{next(_numbers)}", compute, (VARCHAR,), VARCHAR, volatile=volatile)
    return {"name": name, "reason": _KEYED}


def _can_restore(type_: Type) -> bool:
    return type_.is_number or type_.is_temporal or type_ == BOOLEAN


def _secret(step: Step) -> bytes:
    create = step.parameters.get("createSecretIfMissing", False)
    return keys.secret(
        step["secretId"], step["secretVersion"], create=create, aws_profile=step.context.aws_profile
    )


@operation(
    "CRYPTOGRAPHIC_HASH",
    "Replaces each value with the base64 of the hash of its text in UTF-8; a null stays. The HMAC "
    "algorithms take the base64-decoded secret as their key and run in DuckDB only; the others run on "
    "Athena too.",
    sourceColumns=COLUMNS,
    algorithm=one_of(*_DIGESTS, *(f"HMAC_{digest}" for digest in _DIGESTS)).optional("HMAC_SHA256"),
    secretId=_KEY_ID.optional(),
    secretVersion=_VERSION,
    createSecretIfMissing=FLAG,
    entityTypeFilter=ENTITY_FILTER,
)
def cryptographic_hash(step: Step) -> Relation:
    digest = step["algorithm"].removeprefix("HMAC_").lower()
    if step["algorithm"] in _DIGESTS:
        return rewrite_all(
            step, "_sha512_base64(x)" if digest == "sha512" else f"to_base64({digest}(to_utf8(x)))"
        )
    if step["secretId"] is None:
        raise SpecError(f"{step['algorithm']} needs the parameter secretId", hint="SHA256 needs no key.")
    from ..ciphers import keyed_hasher

    return rewrite_all(step, _CALL, **_borrowed(step, lambda: keyed_hasher(_secret(step), digest)))


@keyed_operation(
    "DETERMINISTIC_ENCRYPT",
    "Encrypts each value as text with AES-256-SIV, so that equal values stay equal; a null stays. "
    f"{_OWN_FORMAT}",
    sourceColumns=COLUMNS,
    secretId=_KEY_ID,
    secretVersion=_VERSION,
    createSecretIfMissing=FLAG,
    entityTypeFilter=ENTITY_FILTER,
)
def deterministic_encrypt(step: Step) -> Relation:
    from ..ciphers import deterministic_encrypter

    return rewrite_all(step, _CALL, **_borrowed(step, lambda: deterministic_encrypter(_secret(step))))


@keyed_operation(
    "DETERMINISTIC_DECRYPT",
    "Undoes DETERMINISTIC_ENCRYPT, giving text. Values encrypted with another secret stay as they are, with "
    f"a warning. {_OWN_FORMAT}",
    sourceColumns=COLUMNS,
    secretId=_KEY_ID,
    secretVersion=_VERSION,
)
def deterministic_decrypt(step: Step) -> Relation:
    from ..ciphers import deterministic_decrypter

    warn = cache(
        partial(
            log.warning, "warning: step %d: values that do not fit the secret stay encrypted", step.number
        )
    )
    return rewrite_all(step, _CALL, **_borrowed(step, lambda: deterministic_decrypter(_secret(step), warn)))


@keyed_operation(
    "ENCRYPT",
    "Encrypts each value with AES-256-GCM, under a data key from KMS or a key from the environment; equal "
    f"values differ, and a null stays. Nested values are encrypted as JSON text. {_OWN_FORMAT}",
    sourceColumns=COLUMNS,
    kmsKeyArn=_KEY_ID,
    preserveDataType=FLAG.optional(True),
    entityTypeFilter=ENTITY_FILTER,
)
def encrypt(step: Step) -> Relation:
    from ..ciphers import encrypter

    data_key = cache(lambda: keys.new_data_key(step["kmsKeyArn"], step.context.aws_profile))

    def encrypted(name: str) -> Expr:
        type_ = step.rows[name].type
        kept = (
            str(type_)
            if _can_restore(type_) and step["preserveDataType"] and not step["entityTypeFilter"]
            else ""
        )
        function = _borrowed(step, lambda: encrypter(*data_key(), kept), volatile=True)
        return rewritten(step, name, "_python_volatile(x, name, reason)", **function)

    return step.replace_all({name: encrypted(name) for name in step["sourceColumns"]})


@keyed_operation(
    "DECRYPT",
    "Undoes ENCRYPT, and restores a column's type where all its values kept the same one. A wrong key is an "
    f"error. {_OWN_FORMAT}",
    sourceColumns=COLUMNS,
    kmsKeyArn=_KEY_ID,
)
def decrypt(step: Step) -> Relation:
    from ..ciphers import RANDOM_VALUE, decrypter

    unwrap = partial(keys.unwrap, step["kmsKeyArn"], aws_profile=step.context.aws_profile)
    function = _borrowed(step, lambda: decrypter(unwrap))

    def decrypted(name: str) -> Expr:
        text = as_text(step.rows[name])
        one_value = rf"\A{RANDOM_VALUE.pattern}\z"
        kept = sql("IF(regexp_like(x, shape), split_part(x, ':', 2), '')", x=text, shape=one_value)
        present = step.rows.where(sql("x <> ''", x=text))
        extremes = present.group_by({}, {end: sql(f"{end}(x)", x=kept) for end in ("min", "max")})

        def find_type(engine: Engine) -> str:
            [(low, high)] = engine.query(extremes.sql_for(engine)).rows
            return str(low) if low and low == high else "varchar"

        type_ = parse_type(step.discover(f"the type of {name}", find_type))
        opened = sql(_CALL, x=text, **function)
        if type_ == VARCHAR:
            return opened
        if not _can_restore(type_):
            raise SpecError(f"the values of {name!r} claim the type {type_}, which ENCRYPT does not write")
        return sql(f"CAST(nullif(x, '') AS {type_.sql('athena')})", x=opened)

    return step.replace_all({name: decrypted(name) for name in step["sourceColumns"]})
