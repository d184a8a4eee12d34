"""The client for OpenAI-compatible endpoints."""

from moorline.llm.chunks import Accumulator, Completion, completions
from moorline.llm.client import Model, Stream, stopped_by
from moorline.llm.windows import ModelWindow, find_window

__all__ = [
    "Accumulator",
    "Completion",
    "Model",
    "ModelWindow",
    "Stream",
    "completions",
    "find_window",
    "stopped_by",
]
