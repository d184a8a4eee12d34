"""An assembled prompt."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from moorline.assemble.trace import Trace
from moorline.graph.node import Cut
from moorline.wire import Message

if TYPE_CHECKING:
    from moorline.drift import Drift


@dataclass(frozen=True)
class Context:
    messages: list[Message]
    """OpenAI-style dicts, ready to send."""
    trace: Trace = field(repr=False)
    cut: Cut | None = field(default=None, repr=False)
    judge: "Callable[[], Drift] | None" = field(default=None, repr=False, compare=False)
    placeholders: dict[str, str] = field(default_factory=dict, repr=False)
    """Where sensitive values are kept from the model: what each placeholder stands for."""

    @property
    def tokens(self) -> int:
        return self.trace.tokens

    @property
    def intact(self) -> bool:
        """Whether this is the whole path, with nothing added, shortened or left out."""
        return self.trace.layout.intact

    @cached_property
    def drift(self) -> "Drift":
        """The verdict on the question. A prompt that did not need it works it out only now."""
        from moorline.drift import Drift

        return self.judge() if self.judge else Drift("stay", 0, reason="it was not recorded")
