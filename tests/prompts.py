"""Reading prompts, and filler for conversations."""

from moorline.wire import text_of

_SUBJECTS = (
    ("sourdough bread", "starter", "oven"),
    ("bicycle gears", "chain", "derailleur"),
    ("tomato plants", "soil", "watering"),
    ("chess openings", "gambit", "pawn"),
    ("jazz piano", "chord", "voicing"),
    ("winter camping", "tent", "stove"),
)


def text(prompt):
    """Of an exchange, a context or a list of messages."""
    prompt = getattr(prompt, "outgoing", prompt)
    return "\n".join(map(text_of, getattr(prompt, "messages", prompt)))


def sent(context, layer=None):
    """The ids of the nodes in a prompt, in order."""
    return [
        item.node
        for item in context.trace.items
        if item.included and item.node and layer in (None, item.layer)
    ]


def small_talk(rounds, start=0, each=8):
    messages = []
    for number in range(start, start + rounds):
        subject, one, other = _SUBJECTS[number // each % len(_SUBJECTS)]
        question = f"On {subject}, how does the {one} affect the {other} in case {number}?"
        answer = f"With {subject}, the {one} matters for the {other} in case {number}. Go slowly."
        messages += [
            {"role": "user", "content": question},
            {"role": "assistant", "content": answer},
        ]
    return messages
