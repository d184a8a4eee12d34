"""Requests that a chat client makes for itself: titles, tags, follow-ups and search queries."""

import re

from moorline.turn.clients.history import History, readable_text
from moorline.turn.clients.pasted import Pastes
from moorline.turn.request import Request

_OPENING = 400
_LONGEST_INSTRUCTION = 2000

_CHAT = r"(?:chat|conversation|dialogue)"
_PRODUCT = (
    r"(?:\ban? [^.?!\n]{0,60}?\btitle|\btags|\bfollow[- ]up (?:questions|prompts|suggestions)"
    r"|\bsearch quer(?:y|ies))\b"
)
_MAKE = r"\b(?:generat|creat|provid|suggest|writ|giv|produc|repl)[a-z]{0,4}\b[^.?!\n]{0,60}?"
_ABOUT_THE_CHAT = rf"[^.?!\n]{{0,80}}?\b(?:the|this|our) (?:[\w-]+ ){{0,2}}{_CHAT}\b"
_CHORE = re.compile(
    rf"{_MAKE}{_PRODUCT}{_ABOUT_THE_CHAT}"
    rf"|{_MAKE}\b{_CHAT} titles?\b"
    rf"|\b(?:summari[sz]e|given|based on|analy[sz]e) (?:the|this) (?:[\w-]+ ){{0,2}}{_CHAT}\b"
    rf"[^.?!\n]{{0,60}}?{_PRODUCT}"
    r"|(?:会话|对话|聊天)[^。？！\n]{0,12}(?:总结|生成|概括|起|拟)[^。？！\n]{0,20}"
    r"(?:标题|标签|后续问题|追问|搜索词|搜索查询)",
    re.IGNORECASE,
)
# Too loose to mark a side call, unless the message also quotes what is withheld.
_CONDENSING = re.compile(r"\btitle|\bsummar|标题|摘要|总结|概括", re.IGNORECASE)
# Open WebUI's other chores: choosing a tool, an emoji, and merging several models' answers.
_OPEN_WEBUI = (
    "Available Tools: ",
    "Your task is to reflect the speaker's likely facial expression",
    "You have been provided with a set of responses from various models",
)


def is_side_call(request: Request, history: History, pastes: Pastes) -> bool:
    """Mistaking a real turn costs little: it is stored when the next request repeats it."""
    if request.side_call:
        return True
    # A client that sends only new turns never repeats one, so a mistake would lose it.
    if request.tools or request.only_new:
        return False
    last = readable_text(history.messages[-1])
    if len(history) > 1:
        # A long message, or a system prompt, may ask for such things beside its real business.
        return len(last) <= _OPENING and bool(_CHORE.search(last.partition("\n")[0]))
    if last.startswith("### Task:") and "<chat_history>" in last:
        return True
    system = "\n".join(map(readable_text, history.system))
    instruction = system[:_OPENING] + last[:_OPENING]
    return (
        any(text.startswith(_OPEN_WEBUI) for text in (last, system))
        or bool(_CHORE.search(last[:_OPENING]))
        or (len(system) <= _LONGEST_INSTRUCTION and bool(_CHORE.search(system[:_OPENING])))
        or pastes.repeats_turns(last)
        or pastes.quotes_withheld(last, alone=True, chore=bool(_CONDENSING.search(instruction)))
    )
