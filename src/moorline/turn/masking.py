"""Keeps sensitive values from a model. All that Moorline sends to one is hidden here."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from moorline.assemble.inputs import Meter
from moorline.llm import Model
from moorline.store.replica import Replica
from moorline.store.vault import Vault
from moorline.text.placeholders import restored
from moorline.text.tokens import Tokenizer
from moorline.wire import Completion


class Mask:
    """With a `replica`, it also hides echoes of the values that were said in that session."""

    def __init__(self, vault: Vault | None, replica: Replica | None = None) -> None:
        self._vault, self._replica = vault, replica
        self.placeholders: dict[str, str] = {}
        """What each one that `hide` has put in stands for."""

    def hide(self, value: Any) -> Any:
        """JSON data with placeholders; the same object if it needs none."""
        if not self._vault:
            return value
        replica = self._replica
        with replica.lock if replica else nullcontext():
            hidden = self._vault.mask(value, self.placeholders, replica.known if replica else None)
        return value if hidden == value else hidden

    def meter(self, count: Tokenizer) -> Meter:
        """Measures a prompt as it will be when hidden. The caller holds the replica's lock."""
        if not (self._vault and self._replica):
            return Meter(count)
        return Meter(count, partial(self._vault.mask, known=self._replica.known.copy()))


class MaskingModel(Model):
    """Sends placeholders for sensitive values, and puts the values back into the answer."""

    def __init__(self, model: Model, new_mask: Callable[[], Mask]) -> None:
        vars(self).update(vars(model))
        self._new_mask = new_mask

    def complete(self, messages: Sequence[Mapping[str, Any]], **params: Any) -> Completion:
        mask = self._new_mask()
        completion = super().complete(mask.hide(list(messages)), **params)
        return replace(completion, message=restored(completion.message, mask.placeholders))
