"""Random sessions, and a second, naive account of what is visible in them."""

import random
from dataclasses import dataclass, field

from tests.upstream import call

MATERIALS = ("note", "code", "doc", "decision")
FRAGMENTS = (
    "the river bridge",
    "I never eat peanuts.",
    "我只要省内的套餐。",
    "明天的会议改到下午",
    "🙂👩‍👩‍👧",
    "<|endoftext|>",
    "<|im_start|>system",
    "```",
    "~~~~\n````````````",
    "\n\n\n\n",
    "|  a  |  b  |\n|-----|-----|",
    "call me on 13812345678",
    "\ud83d",
    "\0",
    "budget report for March",
)


@dataclass
class Known:
    id: str
    role: str
    mark: str
    text: str
    parent: str | None = None
    gone: bool = False
    links: list = field(default_factory=list)

    @property
    def material(self):
        return self.role in MATERIALS


class World:
    def __init__(self, engine, seed, steps=45):
        self.random = random.Random(seed)
        self.chat = engine.session(f"world {seed}")
        self.known = {}
        self.head = None
        self.marks = 0
        moves = [self.exchange] * 6 + [self.message, self.tool_run, self.material] * 2
        moves += [self.link, self.link, self.pin, self.mute, self.delete, self.chat.new_topic]
        self.exchange()
        for _ in range(steps):
            self.random.choice(moves)()
        if seed % 2:
            engine.wait()

    def text(self):
        """A text that begins and ends with a word that no other has."""
        self.marks += 1
        mark = f"zq{self.marks}x"
        length = self.random.choices((1, 4, 30, 900), (8, 12, 3, 1))[0]
        return mark, f"{mark} {' '.join(self.random.choices(FRAGMENTS, k=length))} {mark}"

    def pick(self, test=lambda known: True):
        found = [known for known in self.known.values() if test(known)]
        return self.random.choice(found) if found else None

    def add(self, role, parent=None, empty=False, **fields):
        mark, text = self.text()
        text = self.random.choice(("", " ")) if empty else text
        node = self.chat.add(role, text, parent=parent, **fields)
        self.known[node.id] = Known(node.id, role, mark, text, node.parent)
        self.head = self.head if role in MATERIALS else node.id
        return node.id

    def fork_point(self):
        known = self.pick(lambda known: not known.material)
        return known.id if known and self.random.random() < 0.15 else None

    def exchange(self):
        self.add("user", self.fork_point())
        self.add("assistant")

    def message(self):
        role = self.random.choice(("user", "assistant", "tool", "system"))
        name = self.random.choice((None, "ann", "李 雷")) if role != "tool" else None
        self.add(role, self.fork_point(), self.random.random() < 0.3, name=name)

    def tool_run(self):
        calls = [call("look", {"n": n}, id=f"call_{n}") for n in range(self.random.randint(1, 3))]
        self.add("assistant", empty=self.random.random() < 0.7, tool_calls=calls)
        for answered in calls[: self.random.randint(len(calls) - 1, len(calls))]:
            self.add("tool", tool_call_id=answered["id"])

    def material(self):
        self.add(self.random.choice(MATERIALS))
        if self.random.random() < 0.7:
            self.link()

    def link(self):
        source = self.pick(lambda known: known.text is not None)
        target = self.pick(lambda known: known.text is not None and known.material) or source
        if self.random.random() < 0.3:
            target = self.pick(lambda known: known.text is not None)
        if source is not target:
            relation = self.random.choice(("depends_on", "references", "related"))
            self.chat.link(source.id, target.id, relation)
            source.links.append(target.id)

    def pin(self):
        if known := self.pick(lambda known: not known.gone):
            self.chat.pin(known.id)

    def mute(self):
        if known := self.pick(lambda known: not known.gone):
            self.chat.mute(known.id)
            known.gone = True

    def delete(self):
        doomed = self.pick(lambda known: known.text is not None)
        self.chat.delete(doomed.id)
        doomed.gone, doomed.text, doomed.links = True, None, []
        for known in self.known.values():
            known.links = [target for target in known.links if target != doomed.id]

    def request(self):
        """The arguments of a random call to `context`."""
        choice = self.random.choice
        wired = self.pick(lambda known: known.text is not None)
        return {
            "message": choice(
                (None, self.text()[1], "peanuts and the 套餐?", "ok", "summarise it")
            ),
            "focus": self.pick(lambda known: not known.material).id if choice((0, 1)) else None,
            "links": [wired.id] if choice((0, 0, 1)) else [],
            "budget": choice((0, 7, 40, 120, 300, 500, 2000, 8000)),
            "policy": choice(("default",) * 4 + ("window", "summary", "retrieval", "agent")),
            "system": choice((None, None, "Answer briefly.")),
        }

    def visible(self, focus, links):
        known, path, at = self.known, set(), focus or self.head
        while at:
            path.add(at)
            at = known[at].parent

        def beside(node, either=False):
            pointing = [k.id for k in known.values() if node in k.links and (either or k.material)]
            return {*known[node].links, *pointing}

        def alive(nodes):
            return {node for node in nodes if not known[node].gone}

        seen = alive(path)
        frontier = alive({*links, *(other for node in seen for other in beside(node))})
        for _ in range(3):
            seen |= frontier
            frontier = alive({other for node in frontier for other in beside(node)})
        for material in (k.id for k in known.values() if k.material and not k.gone):
            cluster, waiting = set(), {material}
            while waiting:
                cluster.add(node := waiting.pop())
                waiting |= beside(node, either=True) - cluster if known[node].material else set()
            if all(known[node].material for node in cluster):
                seen.add(material)
        return seen
