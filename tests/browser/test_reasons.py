"""The page translates the engine's reasons by their wording, so the two must stay in step."""

import ast
import json
import re
from pathlib import Path
from typing import get_args

import moorline
from moorline.assemble.standing import LAYER_OF
from moorline.graph.memories import Status
from tests.browser.stage import WEB

PACKAGE = Path(moorline.__file__).parent
CHINESE = json.loads((WEB / "src/i18n/reasons.json").read_text(encoding="utf-8"))
# Any phrase in these is taken for a reason, so that one given in a new way is still found.
EXPLAINING = [*PACKAGE.glob("assemble/*.py"), PACKAGE / "recall/ranking.py"]
WITHOUT_REASONS = {"wording.py", "overview.py", "policy.py"}
NOT_REASONS = {
    "it was not recorded",
    "headings, fences, labels and message overhead",  # The page has its own name for this row.
    "the message overhead",
    "the tool definitions",
}


def phrases(node):
    """The strings under a node, with `{}` for what is filled in. Not docstrings or errors."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Raise():
            return
        case ast.Call(func=ast.Name(id="feature" | "map")):
            return
        case ast.AugAssign(value=ast.Constant(value=str(text))):
            yield "{}" + text
        case ast.JoinedStr(values=parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in parts)
        case ast.Constant(value=str(text)):
            yield text
        case _:
            for child in ast.iter_child_nodes(node):
                yield from phrases(child)


def is_note(node):
    """`notes.append(…)`, or the status of the embedder, which becomes a note."""
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Attribute(attr="notes"))):
            return True
        case ast.Assign(targets=[ast.Attribute(attr="status") | ast.Name(id="work" | "advice")]):
            return True
    return False


def said_by_the_engine():
    def parsed(file):
        return ast.parse(file.read_text(encoding="utf-8"))

    roots = [parsed(file) for file in EXPLAINING if file.name not in WITHOUT_REASONS]
    for file in *PACKAGE.glob("live/*.py"), *PACKAGE.glob("turns/*.py"), PACKAGE / "text/minilm.py":
        roots += filter(is_note, ast.walk(parsed(file)))
    found = {phrase for root in roots for phrase in phrases(root)}
    return {phrase for phrase in found if re.search(r"[a-z]{2}[,:;]? [a-z{]", phrase)} - NOT_REASONS


def test_every_reason_has_its_chinese():
    words = {"pinned", "muted", "deleted", *LAYER_OF.values(), *get_args(Status)} - {"active"}
    assert (said_by_the_engine() | words) - CHINESE.keys() == set()


def test_no_chinese_is_left_for_a_reason_that_is_gone():
    assert {english for english in CHINESE if " " in english} - said_by_the_engine() == {"{}; {}"}
