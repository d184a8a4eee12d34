"""Moorline keeps a conversation as a graph, and assembles a small prompt for each message."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moorline.errors import (
    ConflictError,
    InvalidInputError,
    LimitError,
    ModelError,
    MoorlineError,
    NotFoundError,
    StoreError,
    WindowError,
)

if TYPE_CHECKING:
    from moorline.aio import AsyncEngine, AsyncSession
    from moorline.assemble.context import Context, Trace, TraceItem
    from moorline.assemble.policy import Policy, Share
    from moorline.drift import Drift
    from moorline.engine import Engine
    from moorline.graph.memories import Memory
    from moorline.graph.node import ROOT, Edge, Node
    from moorline.knowledge import KnowledgeBase
    from moorline.llm import Model
    from moorline.session import Session
    from moorline.turn.exchange import Exchange
    from moorline.turn.reply import Reply
    from moorline.turn.request import Grant, Request, Snippet
    from moorline.wire import Completion

# Imported on first use, so that `import moorline` and `moorline --help` stay quick.
_HOMES = (
    *(
        "wire",
        "graph.node",
        "graph.memories",
        "assemble.policy",
        "llm",
        "drift",
        "assemble.context",
    ),
    *(
        "assemble.context",
        "turn.request",
        "turn.reply",
        "turn.exchange",
        "knowledge",
        "session",
        "engine",
        "aio",
    ),
)

__all__ = [
    "ROOT",
    "AsyncEngine",
    "AsyncSession",
    "Completion",
    "ConflictError",
    "Context",
    "Drift",
    "Edge",
    "Engine",
    "Exchange",
    "Grant",
    "InvalidInputError",
    "KnowledgeBase",
    "LimitError",
    "Memory",
    "Model",
    "ModelError",
    "MoorlineError",
    "Node",
    "NotFoundError",
    "Policy",
    "Reply",
    "Request",
    "Session",
    "Share",
    "Snippet",
    "StoreError",
    "Trace",
    "TraceItem",
    "WindowError",
]


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"moorline.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'moorline' has no attribute {name!r}")
