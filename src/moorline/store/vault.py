"""The one boundary that text crosses on its way into and out of the database.

A value with nothing sensitive in it is stored as plain JSON. Any other is stored twice: with
placeholders, which can always be read, and whole under a key that is not in the database.
"""

import hmac
import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from moorline.errors import StoreError
from moorline.text.redaction import find_sensitive

_NONCE_BYTES = 12
_SHORTEST_SENSITIVE_NUMBER = 10**9


class Stored(NamedTuple):
    body: bytes
    sealed: bytes | None


class Vault:
    def __init__(self, key: bytes | None, *, redact: bool = True, problem: str = "") -> None:
        """With no key, `problem` says why. Reading then gives placeholders, and sealing fails."""
        self.problem = problem
        self._redact = redact
        self._cipher = AESGCM(hmac.digest(key, b"sealing", "sha256")) if key else None
        self._hash_key = hmac.digest(key or b"", b"hashing", "sha256")

    def seal(self, value: dict[str, Any], derived: dict[str, Any] | None = None) -> Stored:
        """`derived` is computed from `value`, like its search terms, and is as secret as it is."""
        whole = encode(value | derived if derived else value)
        masked = self.mask(value) if self._redact else value
        if masked == value:
            return Stored(whole, None)
        assert self._cipher  # masking needs the key too
        nonce = os.urandom(_NONCE_BYTES)
        return Stored(encode(masked), nonce + self._cipher.encrypt(nonce, whole, None))

    def unseal(self, body: bytes, sealed: bytes | None) -> tuple[dict[str, Any], bool]:
        """The value, and whether it is the one with placeholders for want of the key."""
        if sealed and self._cipher:
            try:
                nonce, secret = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
                return json.loads(self._cipher.decrypt(nonce, secret, None)), False
            except InvalidTag:
                pass
        return json.loads(body), bool(sealed)

    def mask(self, value: Any, found: dict[str, str] | None = None) -> Any:
        """JSON data with placeholders for its sensitive values, which are noted in `found`.

        The same value always gets the same placeholder, so masked text can still be compared.
        """
        if isinstance(value, str):
            return self._mask_text(value, found)
        if isinstance(value, dict):
            return {self.mask(key, found): self.mask(item, found) for key, item in value.items()}
        if isinstance(value, list):
            return [self.mask(item, found) for item in value]
        if isinstance(value, int) and value >= _SHORTEST_SENSITIVE_NUMBER:
            masked = self._mask_text(str(value), found)
            return value if masked.isdigit() else masked
        return value

    def digest(self, data: bytes) -> bytes:
        return hmac.digest(self._hash_key, data, "sha256")[:16]

    def _mask_text(self, text: str, found: dict[str, str] | None) -> str:
        if text.startswith("data:") and ";base64," in text[:100] and " " not in text:
            return text
        pieces, position = [], 0
        for span in find_sensitive(text):
            if not self._cipher:
                raise StoreError(f"a sensitive value cannot be stored: {self.problem}")
            secret = text[span.start : span.end]
            tag = self.digest(secret.encode(errors="surrogatepass"))[:8].hex()
            # Letters only, so that a placeholder never looks like a number worth masking.
            placeholder = f"[{span.kind}:{tag.translate(_LETTERS)}]"
            if found is not None:
                found[placeholder] = secret
            pieces += [text[position : span.start], placeholder]
            position = span.end
        return "".join([*pieces, text[position:]]) if pieces else text


_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")
_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def encode(value: object) -> bytes:
    return _encoder.encode(value).encode(errors="surrogatepass")


PLACEHOLDER = re.compile(r"\[\w{2,5}:[a-s]{16}\]")
LONGEST_PLACEHOLDER = 24


def restored(value: Any, found: Mapping[str, str]) -> Any:
    """JSON data with the values that `mask` found put back."""
    if not found:
        return value
    if isinstance(value, str):
        return PLACEHOLDER.sub(lambda match: found.get(match[0], match[0]), value)
    if isinstance(value, dict):
        return {key: restored(item, found) for key, item in value.items()}
    return [restored(item, found) for item in value] if isinstance(value, list) else value
