"""The client for OpenAI-compatible endpoints."""

from moorline.llm.client import Model, Stream, stopped_by
from moorline.llm.windows import ModelWindow, find_window

__all__ = ["Model", "ModelWindow", "Stream", "find_window", "stopped_by"]
