"""The one boundary that text crosses on its way into and out of the database.

A value with nothing sensitive in it is stored as plain JSON. Any other is stored twice: with
placeholders, which can always be read, and whole under a key that is not in the database.
"""

import hmac
import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from moorline.errors import StoreError
from moorline.phrases.problems import Problem
from moorline.store.masking import Secrets, masked
from moorline.text.redaction import Kind

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


class Stored(NamedTuple):
    body: bytes
    sealed: bytes | None


class Vault:
    """Methods that take `known` add to it the values that they meet, and mask its echoes."""

    def __init__(self, key: bytes | None, *, redact: bool = True, problem: str = "") -> None:
        """With no key, `problem` says why. Reading then gives placeholders, and sealing fails."""
        self.problem = problem
        self.fingerprint = fingerprint(key) if key else None
        self.made_key: str | None = None
        """The key, if the store made it rather than being given it."""
        self._redact = redact
        self._key = key
        self._hash_key = hmac.digest(key or b"", b"hashing", "sha256")

    def seal(
        self,
        value: dict[str, Any],
        derived: dict[str, Any] | None = None,
        known: Secrets | None = None,
    ) -> Stored:
        """`derived` is computed from `value`, like its search terms, and is as secret as it is."""
        found: dict[str, str] = {}
        shown = self.mask(value, found, known) if self._redact else value
        whole = value | (derived or {})
        if not found:
            return Stored(encode(whole), None)
        return Stored(encode(shown), self._encrypted(whole | {"placeholders": found}))

    def hide(self, value: dict[str, Any], shown: dict[str, Any]) -> Stored:
        """Seal all of a value, for text that is cut from too many places to be judged."""
        if not self._redact:
            return Stored(encode(value), None)
        return Stored(encode(shown), self._encrypted(value) if self._key else None)

    def unseal(
        self, body: bytes, sealed: bytes | None, known: Secrets | None = None
    ) -> tuple[dict[str, Any], bool]:
        """The value, and whether it is the one with placeholders for want of the key."""
        if not (sealed and self._key):
            return _decode(body), bool(sealed)
        if (value := self._decrypted(sealed)) is None:
            return _decode(body), True
        found = value.pop("placeholders", {})
        if known is not None:
            known.restore(found)
        return value, False

    def mask(
        self, value: Any, found: dict[str, str] | None = None, known: Secrets | None = None
    ) -> Any:
        """JSON data with placeholders for its sensitive values, which are noted in `found`.

        The same value always gets the same placeholder, so masked text can still be compared.
        """

        def placeholder(kind: Kind, secret: str) -> str:
            if not self._key:
                raise StoreError(Problem.KEY_NEEDED_TO_SEAL(cause=self.problem))
            tag = self.digest(secret.encode(errors="surrogatepass"))[:8].hex()
            # Letters only, so that a placeholder never looks like a number worth masking.
            name = f"[{kind}:{tag.translate(_LETTERS)}]"
            if found is not None:
                found[name] = secret
            return name

        known = Secrets() if known is None else known
        known.learn(value)
        return masked(value, known, placeholder) if known else value

    def digest(self, data: bytes) -> bytes:
        return hmac.digest(self._hash_key, data, "sha256")[:16]

    @cached_property
    def _cipher(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        assert self._key
        return AESGCM(hmac.digest(self._key, b"sealing", "sha256"))

    def _encrypted(self, value: dict[str, Any]) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, encode(value), None)

    def _decrypted(self, sealed: bytes) -> dict[str, Any] | None:
        from cryptography.exceptions import InvalidTag

        try:
            return _decode(self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None))
        except (InvalidTag, ValueError):
            return None


def fingerprint(key: bytes) -> bytes:
    """Tells keys apart, and gives nothing of them away."""
    return hmac.digest(key, b"fingerprint", "sha256")[:16]


_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")
_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_decoder = json.JSONDecoder()


def encode(value: object) -> bytes:
    return _encoder.encode(value).encode(errors="surrogatepass")


def _decode(data: bytes) -> dict[str, Any]:
    # `json.loads` would take twice as long, looking for other encodings and for whitespace.
    value: dict[str, Any] = _decoder.raw_decode(data.decode(errors="surrogatepass"))[0]
    return value
