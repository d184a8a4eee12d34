"""Replies as plain dicts: whole bodies, and streamed chunks folded back into messages."""

from dataclasses import dataclass, field
from typing import Any

from moorline.wire.chat.reading import blocks_of
from moorline.wire.parts import Completion, Json

# Strings under these keys are labels that some servers repeat in every chunk. Others are pieces.
_LABELS = frozenset({"role", "id", "type", "format", "thought_signature", "channel"})


def completions(body: Json) -> list[Completion]:
    """The choices of a non-streamed response, in order. Usage covers all of them together."""
    return [
        _completion(
            choice["message"],
            body.get("usage") or choice.get("usage"),
            body.get("model"),
            choice.get("finish_reason") or "stop",
        )
        for choice in sorted(_dicts(body.get("choices")), key=_index)
        if isinstance(choice.get("message"), dict)
    ]


def prompt_tokens(completion: Completion) -> int:
    """The prompt's size by the model's own count, or 0 if it gave none."""
    reported = (completion.usage or {}).get("prompt_tokens")
    return reported if isinstance(reported, int) else 0


def visible_text(reply: Json) -> str:
    """The text of a reply or of a delta, as it reads when streamed."""
    if isinstance(content := reply.get("content"), str):
        return content
    return "".join(part.get("text") or "" for part in _dicts(content) if part.get("type") == "text")


class Accumulator:
    """Folds a stream's chunks into one completion for each choice."""

    def __init__(self) -> None:
        self._choices: dict[int, _Choice] = {}
        self._usage: Json | None = None
        self._model: str | None = None

    def feed(self, chunk: Json) -> str:
        """Take one chunk, and return the text it adds to the first choice."""
        self._model = chunk.get("model") or self._model
        text = ""
        for choice in _dicts(chunk.get("choices")):
            self._usage = choice.get("usage") or self._usage
            state = self._choices.setdefault(_index(choice), _Choice())
            state.finish_reason = choice.get("finish_reason") or state.finish_reason
            if isinstance(delta := choice.get("delta"), dict):
                state.add(delta)
                if _index(choice) == 0:
                    text += visible_text(delta)
        self._usage = chunk.get("usage") or self._usage
        return text

    @property
    def completions(self) -> list[Completion]:
        """What has arrived so far. Later chunks do not alter the result."""
        return [
            _completion(state.message(), self._usage, self._model, state.finish_reason)
            for _, state in sorted(self._choices.items())
        ]


class _Pieces(list[str]):
    """A string still arriving, joined on demand so that a long reply folds in linear time."""


@dataclass
class _Choice:
    fields: Json = field(default_factory=dict)
    calls: list[Json] = field(default_factory=list)
    calls_by_index: dict[int | None, Json] = field(default_factory=dict)
    finish_reason: str | None = None

    def add(self, delta: Json) -> None:
        _merge(self.fields, {key: value for key, value in delta.items() if key != "tool_calls"})
        for call in _dicts(delta.get("tool_calls")):
            _merge(self._call_for(call), {k: v for k, v in call.items() if k != "index"})

    def _call_for(self, delta: Json) -> Json:
        """The call a delta continues. Gemini sends no index, or the same one for every call."""
        index, call_id = delta.get("index"), delta.get("id")
        call = self.calls_by_index.get(index)
        named = bool((delta.get("function") or {}).get("name"))
        if call is None or (
            named and (call_id != call.get("id", call_id) if call_id else index is None)
        ):
            call = self.calls_by_index[index] = {}
            self.calls.append(call)
        return call

    def message(self) -> Json:
        message: Json = _settled(self.fields)
        if self.calls:
            message["tool_calls"] = [_whole_call(_settled(call)) for call in self.calls]
        return message


def _merge(into: Json, delta: Json) -> None:
    for key, value in delta.items():
        held = into.get(key)
        if value is None or (value == "" and held is not None):
            continue
        if key == "content" and (isinstance(value, list) or type(held) is list):
            # Mistral switches between parts and plain strings within one reply.
            if type(held) is not list:
                into[key] = []
                _merge_blocks(into[key], blocks_of(_settled(held)))
            _merge_blocks(into[key], blocks_of(value))
        elif isinstance(value, str) and key not in _LABELS:
            if not isinstance(held, _Pieces):
                into[key] = _Pieces([value])
            elif key != "name" or held != [value]:  # a name may come in pieces, or repeated whole
                held.append(value)
        elif isinstance(value, dict):
            into[key] = held if isinstance(held, dict) else {}
            _merge(into[key], value)
        elif isinstance(value, list):
            into[key] = held if type(held) is list else []
            _merge_blocks(into[key], value)
        else:
            into[key] = value


def _merge_blocks(blocks: list[Any], deltas: list[Any]) -> None:
    """Extend a list, such as `reasoning_details`, whose last block may be arriving in pieces."""
    for delta in deltas:
        if not isinstance(delta, dict):
            blocks.append(delta)
            continue
        last = blocks[-1] if blocks and isinstance(blocks[-1], dict) else None
        continues = (
            last is not None
            and any(key in delta for key in ("text", "summary", "thinking", "signature"))
            and all(last.get(key) == delta.get(key) for key in ("type", "index"))
            and not _settled(last.get("signature"))
        )
        if not continues:
            blocks.append({})
        _merge(blocks[-1], delta)


def _settled(value: Any) -> Any:
    if isinstance(value, _Pieces):
        return "".join(value)
    if isinstance(value, dict):
        return {key: _settled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_settled(item) for item in value]
    return value


def _whole_call(call: Json) -> Json:
    if "function" in call:
        call["function"].setdefault("arguments", "")
    return {"type": "function", **call}


def _completion(message: Json, usage: Any, model: Any, finish_reason: str | None) -> Completion:
    message = {"role": "assistant", **message}
    if message.get("tool_calls"):
        message["content"] = message.get("content") or None
        if finish_reason == "stop":
            finish_reason = "tool_calls"
    else:
        # Sent back, an empty list of calls or null content without calls is refused.
        message.pop("tool_calls", None)
        message["content"] = message.get("content") or ""
    return Completion(message, usage if isinstance(usage, dict) else None, model, finish_reason)


def _dicts(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _index(choice: Json) -> int:
    index = choice.get("index")
    return index if isinstance(index, int) else 0
