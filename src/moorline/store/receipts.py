"""What each reply was given. A receipt refers to nodes and copies none of their text."""

import json
import zlib
from array import array
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, select, update

from moorline.store.catalog import label
from moorline.store.records import Records
from moorline.store.schema import attachments, receipts
from moorline.store.vault import encode


@dataclass(frozen=True, slots=True)
class Receipt:
    policy: str
    tokens: int
    layout: dict[str, Any]
    """References, numbers and fixed phrases only."""
    attachment: dict[str, Any]
    """The request's own text. Turn after turn it is the same, so it is stored once."""
    rewrite: str


def save(records: Records, reply: int, receipt: Receipt, inputs: Iterable[int]) -> None:
    vault, upsert = records.vault, records.database.upsert
    # A reminder may quote a stored system prompt, so it is kept and forgotten with the rewrite.
    attachment = dict(receipt.attachment)
    borrowed = {"rewrite": receipt.rewrite, "reminder": attachment.pop("reminder")}
    digest = vault.digest(encode(attachment)).hex()
    saved = select(attachments.c.digest).filter_by(session=records.session, digest=digest)
    if not records.connection.scalar(saved):
        stored = vault.seal(attachment, known=records.known)._asdict()
        records.connection.execute(
            attachments.insert(), {"session": records.session, "digest": digest, **stored}
        )
    row = {
        "session": records.session,
        "seq": reply,
        "policy": label(receipt.policy, vault),
        "tokens": receipt.tokens,
        "inputs": array("i", sorted(set(inputs))).tobytes(),
        "layout": zlib.compress(encode(receipt.layout), 1),
        "attachment": digest,
        **vault.seal(borrowed, known=records.known)._asdict(),
    }
    records.connection.execute(upsert(receipts), row)


def load(records: Records, reply: int) -> Receipt | None:
    row = records.connection.execute(
        select(receipts).filter_by(session=records.session, seq=reply)
    ).first()
    if not row:
        return None
    query = select(attachments.c.body, attachments.c.sealed)
    attached = records.connection.execute(
        query.filter_by(session=records.session, digest=row.attachment)
    ).one()
    borrowed, _ = records.vault.unseal(row.body, row.sealed)
    return Receipt(
        policy=row.policy,
        tokens=row.tokens,
        layout=json.loads(zlib.decompress(row.layout)),
        attachment=records.vault.unseal(*attached)[0] | {"reminder": borrowed["reminder"]},
        rewrite=borrowed["rewrite"],
    )


def replies_given(records: Records, seqs: Collection[int]) -> list[int]:
    """The replies whose prompts held any of these nodes."""
    query = select(receipts.c.seq, receipts.c.inputs).filter_by(session=records.session)
    rows = records.connection.execute(query.where(receipts.c.seq > min(seqs)))
    wanted = set(seqs)
    return [seq for seq, inputs in rows if not wanted.isdisjoint(array("i", inputs))]


def forget(records: Records, deleted: Collection[int]) -> None:
    """Drop deleted replies' receipts, and later rewrites, which may borrow deleted words."""
    records.erase(deleted, receipts)
    later = update(receipts).filter_by(session=records.session).where(receipts.c.seq > min(deleted))
    blank = records.vault.seal({"rewrite": "", "reminder": ""})
    records.connection.execute(later.values(**blank._asdict()))
    used = select(receipts.c.attachment).filter_by(session=records.session)
    mine = delete(attachments).filter_by(session=records.session)
    records.connection.execute(mine.where(attachments.c.digest.not_in(used)))
