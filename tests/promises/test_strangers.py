"""Strangers stay apart: many clients with one key, no end user and no session name."""

import os
import random
import re

import pytest

from tests.server.conftest import start  # noqa: F401
from tests.server.proxy.calls import post
from tests.turn.clients.client import assistant, user

SEEDS = range(int(os.environ.get("MOORLINE_TEST_SEEDS", "4")))
CANNED = [
    user("Which plans do you offer, and what does each of them cost for a month or for a year?"),
    assistant("Basic costs ten a month and Plus twenty, and a year of either costs ten months."),
]
SCRIPT = ["I would like to open an account, please.", "Yes, I accept the terms and the fees."]
_OWN_WORD = re.compile(r"zq(\d+)x\d+")


def reply_to(request):
    """The same words get the same reply, as from a model at temperature 0."""
    return f"Noted: {request.messages[-1]['content'].splitlines()[-1][-45:]}"


class Stranger:
    def __init__(self, server, number, choose):
        self.server, self.number, self.choose = server, number, choose
        self.keeps = choose.choice([0, 0, 5, 5, 3])
        self.messages = list(choose.choice([[], [], CANNED, [assistant("How can I help?")]]))
        self.script = list(choose.choice([["Hi"], SCRIPT, ["Hi", *SCRIPT], []]))
        self.headers = {"X-Moorline-Budget": choose.choice(["120", "8000"])}
        self.headers |= choose.choice([{}, {"X-Moorline-Knowledge": "help"}])
        self.headers |= choose.choice([{}, {}, {"X-Moorline-Project": "shop"}])
        self.headers |= choose.choice([{}, {}, {"X-Moorline-History": "new"}])
        self.session, self.words = None, 0

    def own_word(self):
        self.words += 1
        return f"zq{self.number}x{self.words}"

    def step(self):
        choose, chance = self.choose, self.choose.random()
        if chance < 0.15:
            self.script += SCRIPT
        elif chance < 0.25 and self.messages:
            self.messages += CANNED
        elif chance < 0.35 and len(self.messages) > 2:
            del self.messages[-2:]
        said = f"My address is {self.own_word()} Elm Road. Where do I live?"
        self.messages.append(user(self.script.pop(0) if self.script else said))
        response = post(self.server, self.messages[-self.keeps :], self.headers)
        assert response.is_success and "x-moorline-fallback" not in response.headers
        self.messages.append(response.json()["choices"][0]["message"])
        self.session = self.server.engine.open(response.headers["x-moorline-session-id"])
        # Only after words of its own: until then, nobody could tell whose canvas it is.
        if _OWN_WORD.search(self.messages[-2]["content"]) and choose.random() < 0.4:
            self.steer()

    def steer(self):
        text = f"My address is also {self.own_word()} Oak Road."
        match self.choose.choice(["note", "pin", "fact", "pin a turn"]):
            case "note":
                self.session.add("note", text)
            case "pin":
                self.session.pin(self.session.add("note", text).id)
            case "fact":
                self.session.memory.add(text)
            case _:
                self.session.pin(self.session.path()[-2].id)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_prompt_holds_anothers_words(start, db, upstream, seed):  # noqa: F811
    server, choose = start(db=db), random.Random(seed)
    server.engine.knowledge("help").add_document("help.md", "To change your address, call us.")
    upstream.default, upstream.strict = reply_to, False
    strangers = [Stranger(server, number, choose) for number in range(10)]
    for step in range(80):
        (stranger := choose.choice(strangers)).step()
        assert set(_OWN_WORD.findall(str(upstream.requests[-1].messages))) <= {str(stranger.number)}
        if step % 20 == 10:
            server.engine.wait()
