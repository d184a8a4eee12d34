"""Writes the files that `moorline.text.weights.read_weights` reads."""

import json
from pathlib import Path

import numpy as np

from moorline.text.weights import Weights


def write_weights(path: Path, weights: Weights, precision: type) -> None:
    arrays = dict(weights.arrays)
    for name, network in weights.networks.items():
        parts = vars(network).items()
        arrays |= {f"{name}.{part}": x for part, x in parts if isinstance(x, np.ndarray)}
    about = {
        "seed": weights.seed,
        "sets": weights.sets,
        "note": weights.note,
        "features": {name: network.features for name, network in weights.networks.items()},
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(
        path,
        allow_pickle=False,
        about=json.dumps(about).encode(),
        **{name: array.astype(precision, order="C") for name, array in arrays.items()},
    )
