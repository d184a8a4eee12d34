"""Keeps a store of today's format, for every later migration to be tested on.

Run `python -m tests.store.kept` after adding a migration. Never remake a released format's files.
"""

import json
import tempfile
from pathlib import Path

from moorline import Engine, backups
from moorline.store.migrations import VERSIONS
from tests.crashes import hashed
from tests.prompts import small_talk
from tests.upstream import Upstream, call

FOLDER = Path(__file__).with_name("formats")
OWNER = "13900001111"
_FIELDS = ("id", "kind", "parent", "message", "title", "tags", "source", "metadata", "state")
_MARKS = ("position", "stale", "deleted", "version", "at", "locked")


def fill(engine):
    """Put a row in every table that a backup holds."""
    engine.knowledge("manuals", owner=OWNER).add_document("router.md", "# Reset\n\nHold the pin.")
    chat = engine.session("客服", owner=OWNER, user="ann", project="home", knowledge="manuals")
    chat.update(title="Broadband", capture=True)
    first = chat.add("user", "My phone number is 13812345678. 我只要省内的套餐。", tags=["plan"])
    chat.add("assistant", tool_calls=[call("plans", {"region": "省内"})])
    chat.add("tool", "[]", tool_call_id="call_1")
    chat.add("assistant", "A fork.", parent=first.id)
    chat.delete(chat.extend(small_talk(3))[2].id)
    note = chat.add("note", "Ask about fees.", position=(10, 20), links=[first.id])
    chat.pin(note.id)
    chat.new_topic()
    engine.wait()
    reply = chat.ask("How do I reset the router?", system="Be brief.")
    chat.rate(reply.id, resolved=True)
    chat.edit(note.id, "Ask about fees and the contract.")
    engine.tokens.make(OWNER, name="kiosk", budget=500)


def account_of(engine):
    """What a user can read from the store, as JSON data."""

    def shelf(found):
        nodes = found.nodes(memories=True, deleted=True)
        return {
            "names": [found.id, found.name, found.info.title, found.info.user, found.info.project],
            "nodes": [{name: getattr(n, name) for name in _FIELDS + _MARKS} for n in nodes],
            "edges": sorted(edge.key for edge in found.edges()),
        }

    chat = engine.session("客服", owner=OWNER, user="ann")
    given = chat.prompt(chat.path()[-1].id).trace.layout.pieces
    account = {
        "shelves": [shelf(chat), shelf(engine.knowledge("manuals", owner=OWNER))],
        "given": [[piece.node.id, piece.node.content] for piece in given],
        "outcomes": [[o.policy, o.name, o.mean] for o in engine.outcomes(owner=OWNER)],
        "tokens": [[t.id, t.owner, t.name, t.budget] for t in engine.tokens.list()],
    }
    return json.loads(json.dumps(account, default=str))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Upstream() as upstream:
        db, kept = f"{folder}/kept.db", FOLDER / f"{VERSIONS[-1]}.zip"
        options = {"upstream": upstream.url, "model": "mock", "background": False}
        with Engine(db, embedder=hashed, **options) as engine:
            fill(engine)
            account = json.dumps(account_of(engine), ensure_ascii=False)
        kept.unlink(missing_ok=True)
        backups.backup(db, kept)
        kept.with_suffix(".json").write_text(f"{account}\n", encoding="utf-8")
