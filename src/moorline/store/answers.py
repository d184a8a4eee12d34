"""The answers in progress in a session, as leases, so that every process sees and can stop them."""

import time

from sqlalchemy import literal, select

from moorline.store.schema import leases
from moorline.store.store import Store

_RUNNING, _STOPPING = "answer ", "stop "


def begin(store: Store, session: str, answer: str) -> str | None:
    """The lease to release when the answer is stored."""
    return store.leases.try_take(session, _RUNNING + answer)


def running(store: Store, session: str) -> dict[str, bool]:
    """Each answer in progress, with whether it is still wanted."""
    query = select(leases.c.purpose).filter_by(session=session)
    with store.database.read() as connection:
        held = connection.scalars(query.where(leases.c.expires > time.time())).all()
    answers = (purpose.removeprefix(_RUNNING) for purpose in held if purpose.startswith(_RUNNING))
    return {answer: _STOPPING + answer not in held for answer in answers}


def ask_to_stop(store: Store, session: str, answer: str) -> None:
    """The request shares the answer's holder, so the two are renewed and released together."""
    row = select(leases.c.session, literal(_STOPPING + answer), leases.c.holder, leases.c.expires)
    insert = store.database.upsert(leases, overwrite=False).from_select(
        leases.c.keys(), row.filter_by(session=session, purpose=_RUNNING + answer)
    )
    with store.database.write() as connection:
        connection.execute(insert)
