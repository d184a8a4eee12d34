"""Has the memory model spell out what a follow-up refers to, for retrieval only."""

from collections.abc import Sequence

from moorline.drift.cues import VAGUE_TERMS
from moorline.llm import Model
from moorline.memory.asking import ask, record
from moorline.memory.claim import gist
from moorline.text.terms import terms

_RECENT, _EXCERPT, _LONGEST = 6, 300, 300
_INSTRUCTIONS = (
    'Rewrite "question" so that it can be understood without the conversation: replace words such'
    ' as "it" and "that" by what they stand for in "conversation" or "open_questions". Keep its'
    ' language. Do not answer it. Reply as {"question": "..."}.'
)


def rewrite(
    model: Model, question: str, recent_texts: Sequence[str], open_questions: Sequence[str] = ()
) -> str:
    """`question` made to stand alone, or "" on any failure. `recent_texts` are oldest first."""
    recent = [text[:_EXCERPT] for text in recent_texts[-_RECENT:]]
    pending = [text[:_EXCERPT] for text in open_questions[-3:]]
    if len(question) > _LONGEST or not (recent or pending):
        return ""
    data = {"conversation": recent, "open_questions": pending, "question": question}
    schema = record(question={"type": "string"})
    answer = ask(model, _INSTRUCTIONS, data, schema, tokens=120).get("question")
    if not isinstance(answer, str) or len(answer) > 2 * _LONGEST:
        return ""
    # A rewrite keeps the question's words and adds the conversation's. Anything else is babble.
    asked = frozenset(terms(question)) - VAGUE_TERMS
    if 2 * len(asked & gist(answer)) < len(asked):
        return ""
    added = gist(answer) - gist(question)
    borrowed = added & gist(" ".join([*recent, *pending]))
    return " ".join(answer.split()) if borrowed and 2 * len(borrowed) >= len(added) else ""
