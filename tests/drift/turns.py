"""Turns for the drift tests, with and without the real embedder."""

from functools import cache

from moorline.drift import Turn
from moorline.embed.minilm import LocalEmbedder
from moorline.text.terms import terms


def plain(text, role="user"):
    return Turn(role, text, terms(text))


@cache
def embedded(text, role="user"):
    return Turn(role, text, terms(text), LocalEmbedder().embed([text])[0])


def talk(turn, texts):
    """`texts` as turns that alternate, starting with the user's."""
    return [turn(text, "assistant" if at % 2 else "user") for at, text in enumerate(texts)]


PLANS = ("我想办个手机套餐，流量要多一点", "推荐 59 元套餐，每月含 30GB 流量。需要现在办理吗？")
PYTHON = ("How do I sort a list in Python?", "Use sorted(items), or items.sort() to sort in place.")
BREAD = (
    "Why is my sourdough bread so dense?",
    "The starter may be weak. Let the dough rise longer.",
)
REFUND = ("耳机有杂音，我要申请退款", "已为您提交退款申请，金额 399 元。")
EXPENSES = ("Total our Q3 travel expenses", "Travel expenses came to $48,200 in Q3.")
