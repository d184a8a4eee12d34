"""A store and a native export as release 0.1.0 wrote them. Never make these files again.

`store.zip` is a backup, `export.json` is all of it in Moorline's own format, and `account.json`
holds what that release read back, with the requests that its proxy clients last sent.
"""

import json
import zipfile
from pathlib import Path

FOLDER = Path(__file__).parent
BACKUP, EXPORT = FOLDER / "store.zip", FOLDER / "export.json"
_FIELDS = ("id", "kind", "parent", "message", "title", "tags", "source", "metadata", "state")
_MARKS = ("position", "stale", "deleted", "version", "at", "locked")


def recorded():
    return json.loads((FOLDER / "account.json").read_bytes())


def key():
    with zipfile.ZipFile(BACKUP) as archive:
        return archive.read("moorline.db.key").decode().strip()


def shelves_of(engine, owners, prompts=True):
    """What a user can read from each session and knowledge base, as JSON data."""

    def shelf(found):
        info, nodes = found.info, found.nodes(memories=True, deleted=True)
        answered = [node.id for node in nodes if node.cut and prompts]
        return {
            "names": [info.owner, info.user, info.name, info.title, info.project, info.knowledge],
            "nodes": [{name: getattr(n, name) for name in _FIELDS + _MARKS} for n in nodes],
            "edges": sorted(edge.key for edge in found.edges()),
            "prompts": {reply: found.prompt(reply).messages for reply in answered},
        }

    listings = (engine.sessions, engine.knowledge_bases)
    found = [each for owner in owners for listed in listings for each in listed(owner=owner)]
    return json.loads(json.dumps({each.id: shelf(each) for each in found}, default=str))
