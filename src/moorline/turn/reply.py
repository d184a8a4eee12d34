"""A model's reply, once it is stored."""

import re
from dataclasses import dataclass, field
from typing import Any

from moorline.assemble.context import Context, TraceItem
from moorline.graph.node import Node
from moorline.wire import calls_of

_CITATION = re.compile(r"[\[【](\d{1,3}(?:\s*[,，]\s*\d{1,3})*)[\]】]")


@dataclass(frozen=True, slots=True)
class Reply:
    """A stored answer, and the prompt that it was given."""

    node: Node
    context: Context = field(repr=False)

    def __str__(self) -> str:
        return self.content

    @property
    def id(self) -> str:
        """Its node's id."""
        return self.node.id

    @property
    def content(self) -> str:
        """Its text."""
        return self.node.content

    @property
    def tool_calls(self) -> list[dict[str, Any]]:
        """The calls that it makes, as the model wrote them."""
        return [call.payload for call in calls_of(self.node.message)]

    @property
    def usage(self) -> dict[str, Any] | None:
        """The token counts that the model reported, if it did."""
        return self.node.metadata.get("usage")

    @property
    def hazards(self) -> list[dict[str, str]]:
        """Destructive SQL or shell in the reply. Moorline itself never runs any of it."""
        return list(self.node.metadata.get("hazards", ()))

    @property
    def citations(self) -> list[TraceItem]:
        """The numbered passages that the reply cites."""
        cited = set(re.findall(r"\d+", " ".join(_CITATION.findall(self.content))))
        return [item for item in self.context.trace.items if str(item.citation) in cited]
