"""Upgrades that need the store's key, which a migration does not have."""

from collections.abc import Callable

from sqlalchemy import Connection, Table, select, update

from moorline.store import codec, erasures, schema, withheld
from moorline.store.catalog import CHANGED_MESSAGE, info_from, label, label_columns
from moorline.store.database import Database
from moorline.store.digests import is_altered
from moorline.store.masking import Secrets
from moorline.store.records import Records
from moorline.store.schema import access_tokens, nodes, properties, sessions
from moorline.store.vault import Vault
from moorline.text.redaction import RULES_VERSION

_SESSION_TEXTS = (nodes, schema.revisions, schema.attachments, schema.receipts)


def refresh(database: Database, vault: Vault, *, seal: bool) -> None:
    """Do what is still to be done. Without the key it waits, as all does that depends on it."""
    steps: dict[str, Callable[[Connection], None]] = {
        f"names under rules {RULES_VERSION}": lambda into: _relabel(into, vault),
        "withheld noted": lambda into: _note_withheld(into, database, vault),
    }
    if seal:
        steps[f"sealed under rules {RULES_VERSION}"] = lambda into: _reseal(into, vault)
    done = select(properties.c.name).where(properties.c.name.in_(steps))
    with database.read() as connection:
        if vault.problem or len(connection.scalars(done).all()) == len(steps):
            return
    with database.alter() as connection:
        finished = connection.scalars(done).all()
        for name in (name for name in steps if name not in finished):
            steps[name](connection)
            connection.execute(properties.insert(), {"name": name, "body": b"{}"})


def _reseal(connection: Connection, vault: Vault) -> None:
    """Seal what earlier rules left in clear. Whatever was sealed stays so."""

    def reseal(table: Table, known: Secrets, **which: str) -> int:
        key, count = list(table.primary_key), 0
        query = select(*key, table.c.body, table.c.sealed).filter_by(**which).order_by(*key)
        for *identity, body, sealed in connection.execute(query).all():
            value, locked = vault.unseal(body, sealed, known)
            terms = {"passages": value.pop("passages")} if "passages" in value else None
            stored = vault.seal(value, terms, known)
            if stored.sealed and stored.body != body and not locked:
                row = (column == part for column, part in zip(key, identity, strict=True))
                connection.execute(update(table).where(*row).values(**stored._asdict()))
                count += 1
        return count

    changed = reseal(schema.shared_texts, Secrets())
    for session in connection.scalars(select(sessions.c.id)).all():
        known = Secrets()
        changed += sum(reseal(table, known, session=session) for table in _SESSION_TEXTS)
        changed += reseal(sessions, known, id=session)
    if changed:
        erasures.note(connection)


def _relabel(connection: Connection, vault: Vault) -> None:
    """Names are looked up in masked form, so they are masked again when the rules change."""
    for row in connection.execute(select(sessions)).all():
        info = info_from(row, vault)
        labels = label_columns(info, vault)
        if not info.locked and any(getattr(row, name) != new for name, new in labels.items()):
            connection.execute(update(sessions).filter_by(id=row.id).values(**labels))
            withheld.follow_labels(connection, row.id)
    for row in connection.execute(select(access_tokens)).all():
        owner = label(vault.unseal(row.body, row.sealed)[0]["owner"], vault)
        connection.execute(update(access_tokens).filter_by(digest=row.digest).values(owner=owner))


def _note_withheld(connection: Connection, database: Database, vault: Vault) -> None:
    """Format 0001 kept what is withheld only in the nodes themselves."""
    parent = nodes.alias()
    query = codec.SELECT_NODES.add_columns(nodes.c.session, parent.c.digest).outerjoin_from(
        nodes, parent, (parent.c.session == nodes.c.session) & (parent.c.id == nodes.c.parent)
    )
    rows = connection.execute(query.where(CHANGED_MESSAGE)).all()
    for *row, session, follows in rows:
        if is_altered(node := codec.node_from(row, vault)[0], vault):
            first = Records(database, vault, connection, session, Secrets()).as_of(node, 1)
            reason: withheld.Reason = "deleted" if node.deleted else "changed"
            noted = withheld.rows_of(first, follows or b"", reason, vault)
            withheld.save(connection, database, session, noted)
