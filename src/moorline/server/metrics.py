"""Prometheus metrics. No label holds a name, an id or any other text of a user's."""

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector


class Metrics:
    """One app's figures, in a registry of its own."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.requests = Counter(
            "moorline_requests",
            "HTTP requests answered.",
            ["route", "status"],
            registry=self.registry,
        )
        self.response_seconds = Histogram(
            "moorline_response_seconds",
            "Time until a response began.",
            ["route"],
            registry=self.registry,
        )
        self.assembly_seconds = Histogram(
            "moorline_assembly_seconds",
            "Time to store a message and assemble its prompt.",
            registry=self.registry,
        )
        self.history_tokens = Counter(
            "moorline_history_tokens",
            "Tokens that sending whole histories would have taken.",
            registry=self.registry,
        )
        self.prompt_tokens = Counter(
            "moorline_prompt_tokens", "Tokens in the prompts sent.", registry=self.registry
        )

    def turn(self, seconds: float, history_tokens: int, prompt_tokens: int) -> None:
        self.assembly_seconds.observe(seconds)
        self.history_tokens.inc(history_tokens)
        self.prompt_tokens.inc(prompt_tokens)
