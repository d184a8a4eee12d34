"""What is kept from turn to turn equals what would be found afresh, and spares finding it."""

import random

import pytest

from moorline.graph.memories import memories_given
from moorline.memory.branch import branch_at
from moorline.memory.claim import Claim
from moorline.memory.compare import handles

SAYINGS = (
    *(f"I live in {city}." for city in ("Oslo", "Rome", "Leeds")),
    *(f"My budget is ${amount}." for amount in (500, 900, 1200)),
    *(f"I {verb} {food}." for verb in ("love", "hate") for food in ("cheese", "olives")),
    "Help me plan a trip to Japan.",
    "Forget the trip. Help me write my CV.",
    "I paid 300 euros for the hotel.",
)


def change(chat, rng):
    graph = chat.replica.graph
    messages = [node for node in graph.nodes if node.kind == "message"]
    alive = [node for node in messages if not node.deleted]
    text, roll = rng.choice(SAYINGS), rng.randrange(14) if alive and chat.stored else None
    if roll == 0:
        chat.say(text, parent=rng.choice(messages).id)
    elif roll == 1:
        chat.edit(rng.choice(alive), text)
    elif roll == 2:
        chat.delete(rng.choice(alive + chat.stored))
    elif roll == 3:
        chat.mark(rng.choice(alive + chat.stored), state=rng.choice(["muted", "normal"]))
    elif roll == 4:
        chat.memory.reject(rng.choice(chat.stored).id)
    elif roll == 5:
        chat.memory.correct(rng.choice(chat.stored).id, text)
    elif roll == 6:
        chat.memory.add(text)
    else:
        chat.say(text)


@pytest.mark.parametrize("seed", range(8))
def test_it_agrees_with_a_fresh_look_after_any_change(chat, seed):
    rng = random.Random(seed)
    for _ in range(80):
        change(chat, rng)
        graph = chat.replica.graph
        message = rng.choice([node for node in graph.nodes if node.kind == "message"])
        memories = memories_given(graph, graph.path(message.id).__contains__).values()
        branch = branch_at(graph, message)
        for type in "task", "fact", "summary":
            assert [(known.node, known.sources) for known in branch.standing(type)] == [
                (m.node, m.sources) for m in memories if m.type == type and m.standing
            ]
        facts = {Claim.of(m.node) for m in memories if m.type == "fact"}
        holding = [Claim.of(m.node) for m in memories if m.type == "fact" and m.standing]
        for handle in {handle for fact in facts for handle in handles(fact)}:
            found = [known.claim for known in branch.facts_with(handle, 1000)]
            assert found == [fact for fact in holding if handle in handles(fact)]
        every_term = frozenset(term for fact in facts for term in fact.gist)
        held = {fact.gist for fact in holding}
        assert set(branch.outdated_within(every_term)) == {f for f in facts if f.gist not in held}


@pytest.mark.parametrize("with_model", [False, True])
def test_a_turn_reads_few_of_many_facts(chat, request, monkeypatch, with_model):
    names = [f"{a}{b}{c}o" for a in "bdfgklmnpr" for b in "aeiou" for c in "bdfgklmn"]
    chat.extend({"role": "user", "content": f"I'm allergic to {name}."} for name in names)
    chat.work()
    if with_model:
        request.getfixturevalue("upstream")
    chat.say("I live in Oslo.")
    assert len(chat.facts()) > 350
    read, of = [], Claim.of
    monkeypatch.setattr(Claim, "of", lambda node: read.append(node) or of(node))
    for amount in range(500, 511):
        chat.say(f"My budget is ${amount}. I paid {amount + 100} euros for the hotel.")
    assert len(read) < 100
