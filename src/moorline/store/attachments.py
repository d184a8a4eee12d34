"""Text that came with a request and is no node: a system prompt, tools and snippets.

A session stores each once. An application gives all its sessions the same system prompt and
tools, so those are stored once for their owner, and erased with the last session that used them.
"""

from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, select

from moorline.store.schema import attachments, shared_texts
from moorline.store.vault import encode

if TYPE_CHECKING:
    from moorline.store.records import Records

_SHARED = ("system", "tools")


def save(records: "Records", owner: str, attachment: dict[str, Any]) -> str:
    """Returns the digest to load it by."""
    vault, connection = records.vault, records.connection
    digest = vault.digest(encode(attachment)).hex()
    key = {"session": records.session, "digest": digest}
    if connection.scalar(select(attachments.c.digest).filter_by(**key)):
        return digest
    own, shared, names = dict(attachment), {}, {}
    for part in filter(attachment.get, _SHARED):
        value = {part: own.pop(part)}
        stored = vault.seal(value, known=records.known)
        # Sessions know different values to seal, so the sealed form is part of what is shared.
        names[part] = vault.digest(encode([owner, value]) + stored.body).hex()
        shared[names[part]] = stored._asdict()
    # Overwriting locks the row against a deletion, and one order keeps two writers from deadlock.
    for name in sorted(shared):
        connection.execute(records.database.upsert(shared_texts), {"digest": name} | shared[name])
    connection.execute(
        attachments.insert(), key | names | vault.seal(own, known=records.known)._asdict()
    )
    return digest


def load(records: "Records", digest: str) -> dict[str, Any]:
    connection, unseal = records.connection, records.vault.unseal
    query = select(attachments).filter_by(session=records.session, digest=digest)
    row = connection.execute(query).one()
    attachment = unseal(row.body, row.sealed)[0]
    parts = select(shared_texts).where(shared_texts.c.digest.in_([row.system, row.tools]))
    for part in connection.execute(parts):
        attachment |= unseal(part.body, part.sealed)[0]
    return attachment


def erase(connection: Connection, condition: ColumnElement[bool]) -> None:
    """Erase attachments, and the shared texts that no other uses."""
    erased = connection.execute(
        delete(attachments).where(condition).returning(*attachments.c[_SHARED])
    )
    name = bindparam("name", type_=shared_texts.c.digest.type)
    one = shared_texts.c.digest == name
    unused = (~select(attachments).where(attachments.c[part] == name).exists() for part in _SHARED)
    statement = delete(shared_texts).where(one, *unused)
    for digest in sorted({digest for row in erased.all() for digest in row if digest}):
        # Locked first, so that a session which is just beginning to use it is seen.
        connection.execute(
            select(shared_texts.c.digest).where(one).with_for_update(), {"name": digest}
        )
        connection.execute(statement, {"name": digest})
