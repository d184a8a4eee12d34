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
    verdict: "Drift | Callable[[], Drift] | None" = field(default=None, repr=False, compare=False)
    """What `drift` gives, or a way to work it out if the prompt did not need it."""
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
        """Whether the question stays on the topic, opens a new one or goes back to an earlier."""
        from moorline.drift import Drift

        verdict = self.verdict or Drift("stay", 0, reason="it was not recorded")
        return verdict() if callable(verdict) else verdict
