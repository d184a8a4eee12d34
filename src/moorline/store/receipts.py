"""What each reply was given. A receipt refers to nodes and copies none of their text."""

import json
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select, update

from moorline.store import attachments, schema
from moorline.store.catalog import label
from moorline.store.records import Records
from moorline.store.schema import receipts
from moorline.store.vault import encode

_NUMBER = np.dtype("<i4")
# Format 0001 holds the numbers themselves, and so never begins with -1.
_STEPS = b"\xff\xff\xff\xff"


@dataclass(frozen=True, slots=True)
class Receipt:
    policy: str
    tokens: int
    layout: dict[str, Any]
    """References, numbers and fixed phrases only."""
    attachment: dict[str, Any]
    """The request's own text. Turn after turn it is the same, so it is stored once."""
    rewrite: str


def save(records: Records, owner: str, reply: int, receipt: Receipt, inputs: Sequence[int]) -> None:
    """`inputs` are the session's own nodes that the prompt held."""
    vault, upsert = records.vault, records.database.upsert
    # A reminder may quote a stored system prompt, so it is kept and forgotten with the rewrite.
    attachment = dict(receipt.attachment)
    borrowed = {"rewrite": receipt.rewrite, "reminder": attachment.pop("reminder")}
    row = {
        "session": records.session,
        "seq": reply,
        "policy": label(receipt.policy, vault),
        "tokens": receipt.tokens,
        "inputs": _packed(inputs),
        "layout": zlib.compress(encode(receipt.layout)),
        "attachment": attachments.save(records, owner, attachment),
        **vault.seal(borrowed, known=records.known)._asdict(),
    }
    records.connection.execute(upsert(receipts), row)


def load(records: Records, reply: int) -> Receipt | None:
    row = records.connection.execute(
        select(receipts).filter_by(session=records.session, seq=reply)
    ).first()
    if not row:
        return None
    borrowed, _ = records.vault.unseal(row.body, row.sealed)
    return Receipt(
        policy=row.policy,
        tokens=row.tokens,
        layout=json.loads(zlib.decompress(row.layout)),
        attachment=attachments.load(records, row.attachment) | {"reminder": borrowed["reminder"]},
        rewrite=borrowed["rewrite"],
    )


def replies_given(records: Records, seqs: Collection[int]) -> list[int]:
    """The replies whose prompts held any of these nodes."""
    query = select(receipts.c.seq, receipts.c.inputs).filter_by(session=records.session)
    rows = records.connection.execute(query.where(receipts.c.seq > min(seqs)))
    return [seq for seq, inputs in rows if np.isin(_unpacked(inputs), list(seqs)).any()]


def forget(records: Records, deleted: Collection[int]) -> None:
    """Drop deleted replies' receipts, and later rewrites, which may borrow deleted words."""
    records.erase(deleted, receipts)
    later = update(receipts).filter_by(session=records.session).where(receipts.c.seq > min(deleted))
    blank = records.vault.seal({"rewrite": "", "reminder": ""})
    records.connection.execute(later.values(**blank._asdict()))
    used = select(receipts.c.attachment).filter_by(session=records.session)
    attached = schema.attachments.c
    unused = (attached.session == records.session) & attached.digest.not_in(used)
    attachments.erase(records.connection, unused)


def _packed(seqs: Sequence[int]) -> bytes:
    """The steps from each number to the next, which are mostly 1 and so compress well."""
    steps = np.diff(np.unique(np.array(seqs, _NUMBER)), prepend=0).astype(_NUMBER)
    return _STEPS + zlib.compress(steps.tobytes())


def _unpacked(inputs: bytes) -> NDArray[np.int32]:
    if inputs.startswith(_STEPS):
        return np.frombuffer(zlib.decompress(inputs[len(_STEPS) :]), _NUMBER).cumsum()
    return np.frombuffer(inputs, _NUMBER)
