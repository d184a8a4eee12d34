"""Hashes of withheld messages, which turns Moorline saw first-hand, and shared request text."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _mark_firsthand_turns()
    _mark_mixed_sessions()
    op.create_table(
        "withheld",
        sa.Column("session", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("part", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("owner", sa.LargeBinary(), nullable=False),
        sa.Column("scope", sa.LargeBinary(), nullable=False),
        sa.Column("name", sa.LargeBinary(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("firsthand", sa.Boolean(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("follows", sa.LargeBinary(), nullable=False),
        sa.Column("opening", sa.LargeBinary(), nullable=True),
        sa.Column("closing", sa.LargeBinary(), nullable=True),
        sa.Column("ends", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("session", "seq", "part"),
    )
    op.create_index("withheld_by_digest", "withheld", ["scope", "digest"])
    for column in ("reason", "opening", "closing"):
        op.create_index(f"withheld_by_{column}", "withheld", ["owner", column])
    op.create_table(
        "shared_texts",
        sa.Column("digest", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("digest"),
    )
    for column in ("system", "tools"):
        op.add_column("attachments", sa.Column(column, sa.Text(), nullable=True))
        op.create_index(f"attachments_by_{column}", "attachments", [column])


def _mark_firsthand_turns() -> None:
    op.add_column(
        "nodes", sa.Column("firsthand", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    nodes = sa.table(
        "nodes",
        sa.column("kind", sa.Text()),
        sa.column("deleted", sa.Boolean()),
        sa.column("marks", sa.JSON()),
        sa.column("firsthand", sa.Boolean()),
    )
    # A reply that was made here has a cut. A tombstone has lost it, and may have been one.
    answered = nodes.c.marks["cut"].as_string().is_not(None) | nodes.c.deleted
    op.execute(nodes.update().where(nodes.c.kind == "message", answered).values(firsthand=True))
    for column in ("chain", "digest"):
        op.drop_index(f"nodes_by_{column}", "nodes")
        op.create_index(f"nodes_by_{column}", "nodes", [column, "firsthand"])


def _mark_mixed_sessions() -> None:
    """Where two questions follow one reply in an unnamed session, they may be two people's."""
    sessions = sa.table("sessions", sa.column("id", sa.Text()), sa.column("marks", sa.JSON()))
    forked = sa.text("""
        id = name AND end_user = '' AND id IN (
            SELECT session FROM nodes WHERE kind = 'message' AND NOT firsthand
            GROUP BY session, parent HAVING count(*) > 1)""")
    connection = op.get_bind()
    for session, marks in connection.execute(sessions.select().where(forked)).all():
        marks["progress"]["mixed"] = True
        connection.execute(sessions.update().where(sessions.c.id == session).values(marks=marks))
