"""Which layers a prompt may hold, in which order they are served, and how large each may be."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self, TypeAlias, get_args

from moorline.errors import InvalidInputError

Layer: TypeAlias = Literal["task", "pins", "facts", "linked", "summary", "window", "recall"]
Eviction: TypeAlias = Literal["when_full", "on_shift", "never"]
LAYERS: tuple[Layer, ...] = get_args(Layer)


@dataclass(frozen=True, slots=True)
class Share:
    """A layer's part of the budget. Up to `min` is set aside for it, as far as it has a need."""

    layer: Layer
    min: float = 0.0
    max: float = 1.0
    tokens: int = 0
    """What a small budget's shares are raised to, as far as a quarter of it allows."""

    def __post_init__(self) -> None:
        if self.layer not in LAYERS:
            raise InvalidInputError(f"unknown layer {self.layer!r}; use {', '.join(LAYERS)}")
        if not 0 <= self.min <= self.max <= 1:
            raise InvalidInputError(f"the {self.layer} layer needs 0 <= min <= max <= 1")

    def least(self, budget: int) -> int:
        """Return the tokens of a budget that are set aside for the layer."""
        return max(int(self.min * budget), min(self.tokens, budget // 4))

    def most(self, budget: int) -> int:
        """Return the most tokens of a budget that the layer may take."""
        return max(int(self.max * budget), self.least(budget))


_DEFAULT_SHARES = (
    Share("task", 0.5, 0.5),
    Share("pins", 0.8, 0.9),
    Share("facts", 0.1, 0.1, tokens=110),
    Share("linked", 0.4, 0.8),
    Share("summary", 0.04, 0.05),
    Share("window", 0.5, 0.6),
    Share("recall", 0.9, 1.0),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    name: str = "default"
    layers: tuple[Share, ...] = _DEFAULT_SHARES
    """In the order in which they are served. A layer that is not listed is off."""
    window_rounds: int | None = None
    top_k: int = 200
    floor: float | None = None
    """The least relevance that Recall admits; by default the ranker's own."""
    link_depth: int = 3
    evict: Eviction = "when_full"
    """When an earlier topic leaves the window."""
    drift_threshold: float | None = None
    reminder: str | bool = False
    """Repeated beside the question: this text, or with True the system prompt's opening."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", tuple(self.layers))
        checks = {
            "each layer may be listed once": len({s.layer for s in self.layers})
            == len(self.layers),
            "window_rounds must be at least 1": self.window_rounds is None
            or self.window_rounds >= 1,
            "top_k must not be negative": self.top_k >= 0,
            "floor must be from 0 to 1": 0 <= (self.floor or 0) <= 1,
            "drift_threshold must be from 0 to 1": 0 <= (self.drift_threshold or 0) <= 1,
            "link_depth must be from 0 to 3": 0 <= self.link_depth <= 3,
            f"evict must be one of {', '.join(get_args(Eviction))}": self.evict
            in get_args(Eviction),
        }
        if broken := [rule for rule, holds in checks.items() if not holds]:
            raise InvalidInputError(f"in a policy, {broken[0]}")

    def share(self, layer: Layer) -> Share | None:
        """Return a layer's share, or None if the layer is off."""
        return next((share for share in self.layers if share.layer == layer), None)

    def sized(self, layer: Layer, *, min: float | None = None, max: float | None = None) -> Self:
        """This policy with one layer resized, and switched on if it was off."""
        old = self.share(layer)
        base = old or Policy().share(layer) or Share(layer)
        if max is None:
            max = base.max if min is None or min < base.max else min
        if min is None:
            min = base.min if base.min < max else max
        new = Share(layer, min, max)
        layers = tuple(new if share is old else share for share in self.layers)
        return replace(self, layers=layers if old else (*layers, new))

    def without(self, *layers: Layer) -> Self:
        """Return this policy with some layers off. Raises `InvalidInputError` for unknown ones."""
        unwanted = {Share(layer).layer for layer in layers}
        return replace(self, layers=tuple(s for s in self.layers if s.layer not in unwanted))

    def for_agent(self) -> Self:
        """An agent's history is its working memory, so the window may take everything."""
        unlimited = replace(self, name="agent", evict="never", window_rounds=None)
        return unlimited.sized("window", min=0.9, max=1)

    @staticmethod
    def of(source: "Policy | str | Mapping[str, Any]") -> "Policy":
        """A policy from a preset's name, a TOML file's path, or a table like that file's."""
        if isinstance(source, Policy):
            return source
        if isinstance(source, Mapping):
            return _from_table(dict(source))
        if str(source).lower().endswith(".toml"):
            from pathlib import Path

            from moorline.text.files import read_toml

            table = read_toml(Path(source))
            return _from_table({"name": Path(source).stem} | table.get("policy", table))
        if preset := PRESETS.get(str(source).strip().lower()):
            return preset
        raise InvalidInputError(
            f"unknown policy {source!r:.60}; use {', '.join(PRESETS)} or a .toml file"
        )


def _from_table(table: dict[str, Any]) -> Policy:
    policy = Policy.of(table.pop("preset", "default"))
    if unknown := table.keys() - {field.name for field in fields(Policy)} - {"order"}:
        raise InvalidInputError(f"a policy has no setting {min(unknown)!r}")
    try:
        for layer, size in table.pop("layers", {}).items():
            if isinstance(size, bool):
                policy = policy.sized(layer) if size else policy.without(layer)
            else:
                policy = policy.sized(layer, **size)
        order = [Share(layer).layer for layer in table.pop("order", ())] + list(LAYERS)
        layers = tuple(sorted(policy.layers, key=lambda share: order.index(share.layer)))
        return replace(policy, layers=layers, **table)
    except (TypeError, AttributeError) as error:
        raise InvalidInputError(f"a policy setting has the wrong form: {error}") from None


PRESETS = {
    policy.name: policy
    for policy in (
        Policy(),
        Policy(name="window", layers=(Share("window", 1, 1),), evict="never"),
        Policy(
            name="summary",
            layers=(*_DEFAULT_SHARES[:3], Share("summary", 0.2, 0.3), Share("window", 0.5, 0.6)),
            evict="never",
        ),
        Policy(name="retrieval", window_rounds=2).without("task", "facts", "summary"),
        Policy().for_agent(),
    )
}


@dataclass(frozen=True, slots=True)
class Demand:
    """What a layer cannot do well without, and what it could use."""

    need: int
    want: int
    past_share: int = 0
    """How much it may have even where that is more than its maximum share."""


def allot(
    policy: Policy, demands: Mapping[Layer, Demand], budget: int, taken: int = 0
) -> dict[Layer, int]:
    """Set aside each layer's need up to its minimum, then lend the rest in order."""
    allowed = dict.fromkeys(LAYERS, 0)
    left = max(budget - taken, 0)
    for share in policy.layers:
        allowed[share.layer] = min(demands[share.layer].need, share.least(budget), left)
        left -= allowed[share.layer]
    for share in policy.layers:
        demand = demands[share.layer]
        most = min(demand.want, max(share.most(budget), demand.past_share))
        more = min(max(most - allowed[share.layer], 0), left)
        allowed[share.layer] += more
        left -= more
    return allowed
