"""The tables, the same on SQLite and PostgreSQL.

Users' text lives only in `body` and `sealed` columns, or masked, and always passes the vault.
`changed` is the session's version at a row's last write, so a reader can fetch just what is new.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)

metadata = MetaData()


class _Bytes(LargeBinary):
    def bind_processor(self, dialect: object) -> None:
        """Both drivers take `bytes` as it is, and wrapping each value slows a large write."""


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _text() -> tuple[Column[Any], ...]:
    return _required("body", _Bytes), Column("sealed", _Bytes)


def _session_table(name: str, *columns: Column[Any] | Index) -> Table:
    """A table whose rows belong to one session and are deleted with it."""
    session = Column(
        "session", Text, ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True
    )
    return Table(name, metadata, session, *columns)


# Store-wide values, such as the fingerprint of the key.
properties = Table("properties", metadata, _key("name", Text), *_text())

sessions = Table(
    "sessions",
    metadata,
    _key("id", Text),
    _required("owner", Text),
    _required("credential", Text),
    _required("end_user", Text),
    _required("kind", Text),
    _required("name", Text),
    _required("project", Text),
    _required("version", BigInteger),
    _required("archived", Boolean),
    _required("created", Double),
    _required("active", Double),
    _required("marks", JSON),
    *_text(),
    UniqueConstraint("owner", "credential", "end_user", "kind", "name", name="session_identity"),
    Index("sessions_by_project", "owner", "credential", "end_user", "project"),
    Index("sessions_by_activity", "owner", "active"),
)

nodes = _session_table(
    "nodes",
    _key("seq", Integer),
    _required("id", Text),
    _required("kind", Text),
    Column("parent", Text),
    _required("state", Text),
    _required("deleted", Boolean),
    _required("version", Integer),
    _required("changed", BigInteger),
    _required("at", Text),
    _required("created", Double),
    _required("updated", Double),
    _required("digest", _Bytes),
    _required("chain", _Bytes),
    _required("tokens", Integer),
    _required("tokenizer", Text),
    Column("marks", JSON(none_as_null=True)),
    *_text(),
    Column("firsthand", Boolean, nullable=False, server_default=false()),
    Index("nodes_by_change", "session", "changed"),
    Index("nodes_by_chain", "chain", "firsthand"),
    Index("nodes_by_digest", "digest", "firsthand"),
)

# Hashes only. The rows outlive their session, so they do not refer to it.
withheld = Table(
    "withheld",
    metadata,
    _key("session", Text),
    _key("seq", Integer),
    _key("part", Integer),
    _required("owner", _Bytes),
    _required("scope", _Bytes),
    _required("name", _Bytes),
    _required("reason", Text),
    _required("firsthand", Boolean),
    _required("digest", _Bytes),
    _required("follows", _Bytes),
    Column("opening", _Bytes),
    Column("closing", _Bytes),
    Column("ends", _Bytes),
    Index("withheld_by_reason", "owner", "reason"),
    Index("withheld_by_digest", "scope", "digest"),
    Index("withheld_by_opening", "owner", "opening"),
    Index("withheld_by_closing", "owner", "closing"),
)

# What a node said up to and including `version`, for the prompts that quoted it.
revisions = _session_table("revisions", _key("seq", Integer), _key("version", Integer), *_text())

edges = _session_table(
    "edges",
    _key("source", Text),
    _key("target", Text),
    _key("relation", Text),
    _required("at", Text),
    _required("removed", Boolean),
    _required("changed", BigInteger),
    Index("edges_by_change", "session", "changed"),
)

vectors = _session_table(
    "vectors",
    _key("seq", Integer),
    _required("model", Text),
    _required("changed", BigInteger),
    _required("data", _Bytes),
    Index("vectors_by_change", "session", "changed"),
)

# The prompt behind the reply at `seq`, as references to nodes. `body` holds only the rewrite.
receipts = _session_table(
    "receipts",
    _key("seq", Integer),
    _required("policy", Text),
    _required("tokens", Integer),
    _required("inputs", _Bytes),
    _required("layout", _Bytes),
    _required("attachment", Text),
    *_text(),
)

# Text that came with a request and is no node: a system prompt, tools, snippets.
# `system` and `tools` name rows of `shared_texts`; where they are null, `body` holds that part.
attachments = _session_table(
    "attachments",
    _key("digest", Text),
    *_text(),
    Column("system", Text),
    Column("tools", Text),
    Index("attachments_by_system", "system"),
    Index("attachments_by_tools", "tools"),
)

shared_texts = Table("shared_texts", metadata, _key("digest", Text), *_text())

outcomes = _session_table(
    "outcomes", _key("seq", Integer), _key("name", Text), _required("value", Double)
)

captures = _session_table("captures", _key("id", Text), _required("at", Double), *_text())

jobs = _session_table(
    "jobs",
    Column("due", Double),
    _required("requests", BigInteger),
    _required("failures", Integer),
    Index("jobs_by_due", "due"),
)

leases = _session_table(
    "leases", _key("purpose", Text), _required("holder", Text), _required("expires", Double)
)

# Deletions that may still have left text in the database's files.
erasures = Table("erasures", metadata, _key("id", Text), _required("at", Double))

calibrations = Table(
    "calibrations",
    metadata,
    _key("owner", Text),
    _key("model", Text),
    _required("counted", Double),
    _required("reported", Double),
)

access_tokens = Table(
    "access_tokens",
    metadata,
    _key("digest", Text),
    _required("owner", Text),
    _required("created", Double),
    *_text(),
)
