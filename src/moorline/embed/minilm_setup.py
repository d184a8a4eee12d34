"""Fetch the default embedder and convert it to CTranslate2 int8, without PyTorch.

`LocalEmbedder` runs this file as a program: `minilm_setup.py TARGET SOURCE`. A process of its own
can be stopped at any moment, and gives back the gigabyte that converting takes. A failure's cause
goes to stdout; download progress goes to stderr.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from filelock import FileLock
from huggingface_hub import hf_hub_download, set_client_factory
from huggingface_hub.utils._http import hf_request_event_hook
from safetensors.numpy import load_file

from moorline import network

_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def install(target: Path, source: str) -> None:
    """Create `target` whole or not at all, from an absolute folder or a model's name on the hub."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if target.exists():
            return
        config, tokenizer, weights = (_fetch(source, name) for name in _FILES)
        draft = Path(f"{target}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        model = _convert(json.loads(config.read_bytes()), load_file(weights))
        model.validate()
        model.optimize(quantization="int8")
        model.save(str(draft))
        # Tokens arrive as ids, so the runtime need not spend its start reading their names.
        (draft / "vocabulary.json").write_text('["<unk>"]')
        shutil.copyfile(tokenizer, draft / "tokenizer.json")
        draft.rename(target)


def _fetch(source: str, name: str) -> Path:
    if Path(source).is_absolute():
        return Path(source, name).resolve(strict=True)
    return Path(hf_hub_download(source, name, token=False))


def _convert(config: dict[str, Any], weights: dict[str, Any]) -> Any:
    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma = weights[f"{name}.LayerNorm.weight"]
        spec.beta = weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every token is of type 0, so that one row is folded into the positions.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        linear(layer.self_attention.linear[0], *projections)
        linear(layer.self_attention.linear[1], f"{name}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.register_vocabulary([""] * config["vocab_size"])
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    return model


if __name__ == "__main__":
    # As the hub's own client, whose hook is what honours HF_HUB_OFFLINE.
    hooks = {"request": [hf_request_event_hook]}
    set_client_factory(
        lambda: network.client(event_hooks=hooks, follow_redirects=True, timeout=None)
    )
    try:
        install(Path(sys.argv[1]), sys.argv[2])
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
        sys.exit(1)
