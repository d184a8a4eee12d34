"""Recognises a question about a document as a whole, such as "summarise this"."""

import re
from collections.abc import Sequence
from functools import cache

from moorline.assemble.request import Sources
from moorline.graph.node import Node
from moorline.text.terms import terms

_ASKS = re.compile(
    r"summar[iy]|\b(?:tl;?dr|overview|outline|gist)\b|\b(?:main|key) (?:point|idea|takeaway)"
    r"|\bwhat(?:'s| is) (?:this|it|the \w+|this \w+) about\b|\b(?:whole|entire) (?:doc|file|text)"
    r"|总结|概括|概述|摘要|归纳|梳理|大纲|全文|通篇|主要内容|要点|讲了?(?:什么|啥)|说了?什么",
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


def document_asked_about(
    question: str, linked: Sequence[Node], sources: Sources
) -> tuple[Node, str] | None:
    """The document and its session: the one named, else the nearest linked, else the newest."""
    if len(question) > _LONGEST_QUESTION or not _ASKS.search(question):
        return None
    documents = sources.documents()
    documents += [(node, "") for node in reversed(linked) if node.kind in ("doc", "code")]
    if not documents or _OF_THE_CHAT.search(question):
        return None
    subject = {term for term in terms(_ASKS.sub(" ", question)) if len(term) > 1} - _filler()
    subject &= set(terms(question))
    best = max(reversed(documents), key=lambda found: len(subject & set(terms(found[0].title))))
    # What is left names a part of the document, and Recall serves that better.
    rest = subject - set(terms(best[0].title))
    return best if len(rest) <= bool(_POINTS_AT_ONE.search(question)) else None


@cache
def _filler() -> set[str]:
    return set(terms(_FILLER))
