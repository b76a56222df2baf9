"""Keyed hashes, and the format of encrypted values: `KIND:TYPE:BASE64;`.

It marks its own ends, so it can stand inside text. KIND carries the format's version. TYPE is
what DECRYPT gives back, and is empty for text.
"""

import os
import re
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from functools import cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, AESSIV
from cryptography.hazmat.primitives.hashes import MD5, SHA1, SHA256, SHA512
from cryptography.hazmat.primitives.hmac import HMAC
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ..errors import DataError

_DETERMINISTIC, _RANDOM = "siv1", "gcm1"
_BODY = r":([a-z0-9(),]*):([A-Za-z0-9+/]*={0,2});"
_DETERMINISTIC_VALUE, RANDOM_VALUE = re.compile(_DETERMINISTIC + _BODY), re.compile(_RANDOM + _BODY)
_AWS_ENCRYPTION_SDK = re.compile(r"(?:AgV4|AgR4|AYA)[A-Za-z0-9+/]{100,}=*")
_DIGESTS = {digest.name: digest for digest in (MD5(), SHA1(), SHA256(), SHA512())}
_NONCE_BYTES = 12
_PAD = b"\0"  # some OpenSSL versions refuse to encrypt nothing with SIV

Transform = Callable[[str], str]


def keyed_hasher(key: bytes, digest: str) -> Transform:
    keyed = HMAC(key, _DIGESTS[digest])  # to copy it costs a quarter of setting the key again

    def hashed(text: str) -> str:
        state = keyed.copy()
        state.update(text.encode())
        return b2a_base64(state.finalize(), newline=False).decode()

    return hashed


def deterministic_encrypter(key: bytes) -> Transform:
    cipher = AESSIV(_derive(key, _DETERMINISTIC, 64))
    return lambda text: _value(_DETERMINISTIC, "", cipher.encrypt(_PAD + text.encode(), None))


def deterministic_decrypter(key: bytes, on_wrong_key: Callable[[], None]) -> Transform:
    cipher = AESSIV(_derive(key, _DETERMINISTIC, 64))

    def opened(value: re.Match[str]) -> str:
        try:
            return cipher.decrypt(a2b_base64(value[2]), None).removeprefix(_PAD).decode()
        except InvalidTag, ValueError:
            on_wrong_key()
            return value[0]

    return lambda text: _DETERMINISTIC_VALUE.sub(opened, text)


def encrypter(key: bytes, wrapped: bytes, type_name: str) -> Transform:
    cipher, header = AESGCM(_derive(key, _RANDOM, 32)), len(wrapped).to_bytes(2) + wrapped

    def encrypt(text: str) -> str:
        nonce = os.urandom(_NONCE_BYTES)
        return _value(
            _RANDOM, type_name, header + nonce + cipher.encrypt(nonce, text.encode(), type_name.encode())
        )

    return encrypt


def decrypter(unwrap: Callable[[bytes], bytes]) -> Transform:
    @cache
    def cipher(wrapped: bytes) -> AESGCM:
        return AESGCM(_derive(unwrap(wrapped), _RANDOM, 32))

    def opened(value: re.Match[str]) -> str:
        try:
            data = a2b_base64(value[2])
            nonce_at = 2 + int.from_bytes(data[:2])
            text_at = nonce_at + _NONCE_BYTES
            wrapped, nonce, sealed = data[2:nonce_at], data[nonce_at:text_at], data[text_at:]
            return cipher(wrapped).decrypt(nonce, sealed, value[1].encode()).decode()
        except InvalidTag, ValueError:
            raise DataError(
                "a value cannot be decrypted: the key is wrong, or the value was changed"
            ) from None

    def decrypt(text: str) -> str:
        if _AWS_ENCRYPTION_SDK.fullmatch(text):
            raise DataError(
                "a value was encrypted by DataBrew, whose ciphertext is not interchangeable with sqlgen's",
                hint="Decrypt it with DataBrew or the AWS Encryption SDK.",
            )
        return RANDOM_VALUE.sub(opened, text)

    return decrypt


def _derive(key: bytes, purpose: str, size: int) -> bytes:
    """One secret may serve every step, so each cipher gets a key of its own."""
    return HKDF(SHA256(), size, salt=None, info=f"sqlgen {purpose}".encode()).derive(key)


def _value(kind: str, type_name: str, data: bytes) -> str:
    return f"{kind}:{type_name}:{b2a_base64(data, newline=False).decode()};"
