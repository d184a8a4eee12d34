"""A knowledge base."""

from moorline.base_session import BaseSession


class KnowledgeBase(BaseSession):
    """Documents that any of an owner's sessions can read. Get one from `Engine.knowledge`."""
