"""Refit the weights of drift, facts and recall on the sets that tuning/sets.py allows."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import moorline
from moorline.embed.embedder import Embedder
from moorline.embed.minilm import LocalEmbedder
from tuning import drift, facts, recall
from tuning.sets import Data, DataError, objection
from tuning.vector_cache import USUAL_FILE, cached
from tuning.weight_files import write_weights

# Drift comes first, because recall's examples hold the hints that it gives.
MODELS = {
    "drift": (drift, "drift/weights.npz", np.float16),
    "facts": (facts, "memory/weights.npz", np.float16),
    "recall": (recall, "recall/weights.npz", np.float32),
}
PACKAGE = Path(moorline.__file__).parent


def main(arguments: Sequence[str] | None = None, embedder: Embedder | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tuning", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds drift/, recall/ and agents/")
    add("--only", choices=MODELS, action="append", help="this model alone; may be repeated")
    add("--into", type=Path, default=PACKAGE, help="write here, not over the shipped files")
    add("--check", action="store_true", help="print held-out figures and write nothing")
    add("--seed", type=int, default=0)
    add("--cache", type=Path, default=USUAL_FILE, help="the file that keeps vectors between runs")
    options = parser.parse_args(arguments)
    if options.seed < 0:
        parser.error("the seed must not be negative")
    embedder = embedder or cached(LocalEmbedder(), options.cache)

    for name in Data(options.data).names():
        if reason := objection(name):
            print(f"Not fitting on {name}: {reason}.")
    for name, (model, file, precision) in MODELS.items():
        if options.only and name not in options.only:
            continue
        try:
            if options.check:
                model.check(Data(options.data), embedder, options.seed)
            else:
                fitted = model.refit(Data(options.data), embedder, options.seed)
                path = options.into / file
                write_weights(path, fitted, precision)
                print(f"Wrote {path}, fitted on {', '.join(fitted.sets)}.", flush=True)
        except DataError as error:
            raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
