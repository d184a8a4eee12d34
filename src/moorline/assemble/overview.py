"""Recognises a question about a document as a whole, such as "summarise this"."""

import re
from collections.abc import Iterable
from functools import cache

from moorline.assemble.frame import Frame
from moorline.assemble.linked import linked_nodes
from moorline.graph.node import Node
from moorline.graph.visibility import View
from moorline.text.terms import terms

_A_DOCUMENT = re.compile(
    r"\b(?:doc|file|pdf|paper|article|report|contract|agreement|book|manual|attach|upload)"
    r"|文[档件章]|论文|报告|合同|协议|手册|附件|全文|这[份篇本]",
    re.IGNORECASE,
)
_WHOLE = re.compile(r"\b(?:whole|entire) (?:doc|file|text)|全文|通篇|整[份篇]", re.IGNORECASE)
_MANNER = re.compile(
    r"\b(?:in|for|as|like) (?:my|an?|me|I|\d+|under|about)\b.*|用?\d+ ?个?字(?:以内|左右)?", re.I
)
_ASKS = re.compile(
    r"summar[iy]|\b(?:tl;?dr|overview|outline|gist)\b|\b(?:main|key) (?:point|idea|takeaway)"
    r"|\bwhat(?:'s| is) (?:this|it|the \w+|this \w+) about\b"
    rf"|{_WHOLE.pattern}"
    r"|总结|概括|概述|摘要|归纳|梳理|大纲|主要内容|要点|讲了?(?:什么|啥)|说了?什么",
    re.IGNORECASE,
)
_OF_THE_CHAT = re.compile(r"\b(?:conversation|chat|discuss|we|our|so far)|对话|聊|讨论|我们", re.I)
_POINTS_AT_ONE = re.compile(
    r"\b(?:this|it|that|attached|uploaded|whole|entire)\b|这|该|此|全文|附件", re.I
)
_FILLER = """
    summarise summarize summary tldr overview outline gist main key point idea takeaway whole
    entire document doc file text pdf paper article report contract agreement book manual attached
    uploaded please give write make provide brief briefly short quick concise bullet sentence word
    paragraph list one two three five ten few plain simple english chinese language read tell need
    总结 概括 概述 摘要 归纳 梳理 大纲 全文 通篇 主要内容 要点 文档 文件 文章 论文 报告
    合同 协议 手册 中文 英文 几句话 三句话 列出
    附件 这份 这篇 这本 这个 整个 一下 简单 简要 帮我 请 讲了什么 说了什么
"""
_LONGEST_QUESTION = 300
_WORTH_SUMMARISING = 80
"""The tokens from which "summarise that" may well mean the last answer."""


def document_asked_about(
    frame: Frame, view: View, shared: Iterable[tuple[Node, str]]
) -> tuple[Node, str] | None:
    """The document and its session: the one named, else the nearest linked, else the newest.

    `shared` has the knowledge bases' documents. It is read only for such a question.
    """
    question = frame.question.content if frame.question else ""
    if len(question) > _LONGEST_QUESTION or not _ASKS.search(question):
        return None
    shared = list(shared)
    own = [node for node in view.around.loose.values() if node.kind == "doc"]
    own += [node for node in reversed(linked_nodes(view)) if node.kind in ("doc", "code")]
    documents = [*shared, *((node, "") for node in own)]
    if not documents or _OF_THE_CHAT.search(question):
        return None
    subject = set(terms(_ASKS.sub(" ", _MANNER.sub("", question)))) & set(terms(question))
    subject = {term for term in subject if len(term) > 1} - _filler()
    document, base = max(reversed(documents), key=lambda d: len(subject & set(terms(d[0].title))))
    # What is left names a part of the document, and Recall serves that better.
    rest = subject - set(terms(document.title))
    if len(rest) > bool(_POINTS_AT_ONE.search(question)) and not _WHOLE.search(question):
        return None
    if rest == subject:  # No title was named.
        if base and len(shared) > 1:
            return None
        if not _A_DOCUMENT.search(question) and _answer_is_nearer(frame, view, document, base):
            return None
    return document, base


def _answer_is_nearer(frame: Frame, view: View, document: Node, base: str) -> bool:
    last = next(frame.history.backwards(), None)
    if not last or last.tokens < _WORTH_SUMMARISING:
        return False
    if reach := view.around.linked.get(document.id):
        return reach.anchor < frame.asked_at
    return bool(base) or document.seq < last.seq


@cache
def _filler() -> set[str]:
    return set(terms(_FILLER))
