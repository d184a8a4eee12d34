"""The one trainer: Adam on a weighted log loss, with dropout. It needs only numpy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from moorline.text.weights import Array, Network, gram_weight

# A small set still needs enough steps to learn from.
_FEWEST_BATCHES = 8
_WARM_UP_STEPS = 50
_BUCKET_PACE = 5


@dataclass(frozen=True)
class Recipe:
    members: int
    units: int
    """In each member. With none, only the buckets and a bias are fitted."""
    epochs: int = 14
    batch: int = 256
    rate: float = 0.003
    input_dropout: float = 0.2
    hidden_dropout: float = 0.3
    decay: float = 0.05
    penalty: float = 0
    buckets: int = 0
    bucket_penalty: float = 5e-5


@dataclass(frozen=True)
class Lessons:
    """What a network learns from. All but `features` have an entry for each example."""

    features: tuple[str, ...]
    rows: Array
    labels: Array
    importance: Array
    grams: Sequence[Sequence[int]] = ()
    shares: Array | None = None
    """The chance that an epoch draws each example. Its importance makes up for that."""


def train(lessons: Lessons, recipe: Recipe, seed: int) -> Network:
    """A network that averages its members. A column that is all zero gets no weight."""
    members = np.random.default_rng(seed).spawn(recipe.members)
    return blend([(1 / recipe.members, _member(lessons, recipe, rng)) for rng in members])


def blend(members: list[tuple[float, Network]]) -> Network:
    """Networks side by side in one, which gives the weighted sum of their log odds."""
    outputs = [share * member.output for share, member in members]
    buckets = [share * member.buckets for share, member in members if member.buckets is not None]
    return Network(
        members[0][1].features,
        np.concatenate([*(output[:-1] for output in outputs), sum(o[-1:] for o in outputs)]),
        np.hstack([member.hidden for _, member in members]),
        sum(buckets) if buckets else None,
    )


def _member(lessons: Lessons, recipe: Recipe, rng: np.random.Generator) -> Network:
    count, inputs = lessons.rows.shape
    shares = np.ones(count) if lessons.shares is None else lessons.shares
    epochs = [np.flatnonzero(rng.random(count) < shares) for _ in range(recipe.epochs)]
    batches = [
        chosen
        for drawn in epochs
        for chosen in np.array_split(
            rng.permutation(drawn), max(len(drawn) // recipe.batch, _FEWEST_BATCHES)
        )
        if len(chosen)
    ]
    usual = lessons.rows[epochs[0]]
    # The floor keeps a rare feature from being blown up.
    mean, scale = usual.mean(axis=0), usual.std(axis=0) + 0.03
    importance = lessons.importance / shares * shares.sum() / lessons.importance.sum()
    importance, labels = importance.astype(np.float32), lessons.labels.astype(np.float32)
    grams = [np.array(buckets, np.intp) for buckets in lessons.grams]

    parts = [
        rng.normal(size=(inputs, recipe.units)) / inputs**0.5 * lessons.rows.any(axis=0)[:, None],
        np.zeros(recipe.units),
        rng.normal(size=recipe.units) / recipe.units**0.5,
        np.full(1, -1.0),
        np.zeros(recipe.buckets),
    ]
    hidden, hidden_bias, output, bias, buckets = parts = [part.astype(np.float32) for part in parts]
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in parts]
    for step, chosen in enumerate(batches, 1):
        rate = recipe.rate * min(step / _WARM_UP_STEPS, 1.01 - step / len(batches))
        rows = (lessons.rows[chosen] - mean) / scale
        bags = [grams[at] for at in chosen] if grams else []
        slopes = _slopes(parts, rows, bags, labels[chosen], importance[chosen], recipe, rng)
        for part, slope, (first, second) in zip(parts, slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            move = first / (np.sqrt(second) + 1e-8)
            part -= rate * (_BUCKET_PACE * move if part is buckets else move + recipe.decay * part)
    # The layer was fitted on standardised features, and will read them as they are.
    hidden /= scale[:, None]
    return Network(
        lessons.features,
        np.append(output, bias),
        np.vstack([hidden, hidden_bias - mean @ hidden]),
        buckets if grams else None,
    )


def _slopes(
    parts: list[Array],
    rows: Array,
    bags: list[Array],
    labels: Array,
    importance: Array,
    recipe: Recipe,
    rng: np.random.Generator,
) -> list[Array]:
    """Of one batch's loss. Dropout stands for evidence that a new kind of conversation lacks."""
    hidden, hidden_bias, output, bias, buckets = parts

    def kept(shape: tuple[int, ...], dropout: float) -> Array:
        return (rng.random(shape, np.float32) >= dropout) / np.float32(1 - dropout)

    owners = np.repeat(np.arange(len(bags)), list(map(len, bags)) or 0)
    grams = np.concatenate(bags) if bags else owners
    values = np.array(list(map(gram_weight, bags)))[owners]

    rows = rows * kept(rows.shape, recipe.input_dropout)
    sums = rows @ hidden + hidden_bias
    gates = (sums > 0) * kept(sums.shape, recipe.hidden_dropout)
    active = sums * gates
    odds = active @ output + bias
    odds += np.bincount(owners, buckets[grams] * values, len(rows))
    errors = ((1 + np.tanh(odds / 2)) / 2 - labels) * importance / len(rows)
    blame = errors[:, None] * output * gates
    by_bucket = np.bincount(grams, errors[owners] * values, len(buckets)).astype(np.float32)
    return [
        rows.T @ blame + recipe.penalty * hidden,
        blame.sum(axis=0),
        active.T @ errors + recipe.penalty * output,
        errors.sum(keepdims=True),
        by_bucket + recipe.bucket_penalty * buckets,
    ]
