"""What is kept for looking back on replies: captured requests, and outcomes."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from sqlalchemy import func, select

from moorline.graph.node import new_id
from moorline.store.catalog import delete_captures, label
from moorline.store.records import Records
from moorline.store.schema import captures, outcomes, receipts, sessions
from moorline.store.store import Store

CAPTURE_SECONDS = 7 * 86400


@dataclass(frozen=True, slots=True)
class Outcome:
    """The mean of one named outcome over the replies made under one policy."""

    policy: str
    name: str
    mean: float
    replies: int
    mean_tokens: float


def save_capture(records: Records, capture: dict[str, Any], keep: int) -> None:
    records.hold()
    row = {"session": records.session, "id": new_id(), "at": time.time()}
    stored = records.vault.hide(capture, shown={})
    records.connection.execute(captures.insert(), row | stored._asdict())
    newest = select(captures.c.id).filter_by(session=records.session).order_by(captures.c.at.desc())
    surplus = (captures.c.session == records.session) & captures.c.id.not_in(newest.limit(keep))
    expired = captures.c.at < time.time() - CAPTURE_SECONDS
    delete_captures(records.connection, surplus | expired)


def load_captures(records: Records) -> list[dict[str, Any]]:
    query = select(captures).filter_by(session=records.session).order_by(captures.c.at)
    rows = records.connection.execute(query.where(captures.c.at > time.time() - CAPTURE_SECONDS))
    opened = ((row.at, records.vault.unseal(row.body, row.sealed)[0]) for row in rows)
    return [{"at": at} | capture for at, capture in opened if capture]


def save_outcomes(records: Records, reply: int, values: Mapping[str, float]) -> None:
    for name, value in values.items():
        row = {"session": records.session, "seq": reply, "name": label(name, records.vault)}
        records.connection.execute(records.database.upsert(outcomes), row | {"value": value})


def outcomes_by_policy(store: Store, owner: str) -> list[Outcome]:
    groups = receipts.c.policy, outcomes.c.name
    same_reply = (receipts.c.session == outcomes.c.session) & (receipts.c.seq == outcomes.c.seq)
    query = (
        select(*groups, func.avg(outcomes.c.value), func.count(), func.avg(receipts.c.tokens))
        .join_from(outcomes, receipts, same_reply)
        .join(sessions, sessions.c.id == outcomes.c.session)
        .where(sessions.c.owner == label(owner, store.vault))
    )
    with store.database.read() as connection:
        rows = connection.execute(query.group_by(*groups))
        # Sorted here, since the two databases collate differently.
        return [Outcome(*row[:4], float(row[4])) for row in sorted(rows, key=itemgetter(0, 1))]
