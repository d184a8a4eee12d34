"""Clients that send the whole history with every request, as OpenAI's API has them do."""

from moorline.histories.exchange import Exchange
from moorline.histories.history import Chat
from moorline.histories.preparing import prepare

__all__ = ["Chat", "Exchange", "prepare"]
