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
    from moorline.embed.minilm import LocalEmbedder
    from moorline.engine import Engine
    from moorline.graph.memories import Memory, MemoryType, Status
    from moorline.graph.node import ROOT, Edge, Kind, Link, Material, Node, Shift, State, new_id
    from moorline.knowledge import KnowledgeBase
    from moorline.llm import Model
    from moorline.session import Session
    from moorline.sources.finding import SearchResult
    from moorline.store.catalog import NextTopic, SessionInfo
    from moorline.store.tokens import Token
    from moorline.turn.exchange import Exchange
    from moorline.turn.options import Options
    from moorline.turn.reply import Reply
    from moorline.turn.request import Grant, Request, Snippet
    from moorline.wire import Completion

# Imported on first use, so that `import moorline` and `moorline --help` stay quick.
_NAMES_BY_MODULE = {
    "aio": ["AsyncEngine", "AsyncSession"],
    "assemble.context": ["Context", "Trace", "TraceItem"],
    "assemble.policy": ["Policy", "Share"],
    "drift": ["Drift"],
    "embed.minilm": ["LocalEmbedder"],
    "engine": ["Engine"],
    "graph.memories": ["Memory", "MemoryType", "Status"],
    "graph.node": ["ROOT", "Edge", "Kind", "Link", "Material", "Node", "Shift", "State", "new_id"],
    "knowledge": ["KnowledgeBase"],
    "llm": ["Model"],
    "session": ["Session"],
    "sources.finding": ["SearchResult"],
    "store.catalog": ["NextTopic", "SessionInfo"],
    "store.tokens": ["Token"],
    "turn.exchange": ["Exchange"],
    "turn.options": ["Options"],
    "turn.reply": ["Reply"],
    "turn.request": ["Grant", "Request", "Snippet"],
    "wire": ["Completion"],
}

__all__ = [
    "ROOT", "AsyncEngine", "AsyncSession", "Completion", "ConflictError", "Context", "Drift",
    "Edge", "Engine", "Exchange", "Grant", "InvalidInputError", "Kind", "KnowledgeBase",
    "LimitError", "Link", "LocalEmbedder", "Material", "Memory", "MemoryType", "Model",
    "ModelError", "MoorlineError", "NextTopic", "Node", "NotFoundError", "Options", "Policy",
    "Reply", "Request", "SearchResult", "Session", "SessionInfo", "Share", "Shift", "Snippet",
    "State", "Status", "StoreError", "Token", "Trace", "TraceItem", "WindowError", "new_id",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"moorline.{module}"), name)
    raise AttributeError(f"module 'moorline' has no attribute {name!r}")
