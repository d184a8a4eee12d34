"""The answers in progress in a session, as leases, so that every process sees and can stop them."""

import time

from sqlalchemy import literal, select

from moorline.store.schema import leases
from moorline.store.store import Store

_RUNNING, _STOPPING = "answer ", "stop "


def begin(store: Store, session: str, answer: str) -> str | None:
    """The lease to release when the answer is stored."""
    return store.leases.try_take(session, _RUNNING + answer)


def running(store: Store, session: str) -> list[str]:
    query = select(leases.c.purpose).filter_by(session=session)
    with store.database.read() as connection:
        held = connection.scalars(query.where(leases.c.expires > time.time())).all()
    return [purpose.removeprefix(_RUNNING) for purpose in held if purpose.startswith(_RUNNING)]


def is_wanted(store: Store, session: str, answer: str) -> bool:
    """False once someone has asked for it to stop, or has deleted the session."""
    with store.database.read() as connection:
        held = connection.scalars(select(leases.c.purpose).filter_by(session=session)).all()
    return _RUNNING + answer in held and _STOPPING + answer not in held


def ask_to_stop(store: Store, session: str, answer: str) -> None:
    """The request shares the answer's holder, so the two are renewed and released together."""
    row = select(leases.c.session, literal(_STOPPING + answer), leases.c.holder, leases.c.expires)
    insert = store.database.upsert(leases, overwrite=False).from_select(
        leases.c.keys(), row.filter_by(session=session, purpose=_RUNNING + answer)
    )
    with store.database.write() as connection:
        connection.execute(insert)
