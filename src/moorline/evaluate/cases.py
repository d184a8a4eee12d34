"""Case files: JSON Lines or JSON, plain or gzipped, of recall, document and drift cases."""

import gzip
import json
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from moorline.errors import InvalidInputError, LimitError
from moorline.graph.times import parse_time
from moorline.wire import Message, checked

FILE_BYTES = 500_000_000

_SIGNIFICANT = re.compile(r"[^\s\ufeff]")
_YES_OR_NO: TypeAdapter[bool] = TypeAdapter(bool)


def _fields(record: object) -> object:
    """A record's fields in lower case. One that is null or empty counts as left out."""
    if not isinstance(record, dict):
        return record
    return {key.strip().lower(): value for key, value in record.items() if value not in (None, "")}


def _message(record: object) -> Message:
    message = checked(_fields(record))
    if isinstance(record, dict) and not {"content", "tool_calls"} & set(map(str.lower, record)):
        raise InvalidInputError("a message needs a `content`")
    if "at" in message:
        parse_time(message["at"])
    return {"content": ""} | message


def _labelled(turn: Message) -> Message:
    if "shift" not in turn:
        return turn
    try:
        return turn | {"shift": _YES_OR_NO.validate_python(turn["shift"])}
    except ValidationError:
        raise ValueError(f"`shift` must be true or false, not {turn['shift']!r:.40}") from None


_Message: TypeAlias = Annotated[Message, BeforeValidator(_message)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidied(cls, record: object) -> object:
        return _fields(record)


class Probe(_Record):
    question: str
    need: list[int]
    """The turns that an answer depends on, as indexes into the history."""
    kind: str = "other"


class RecallCase(_Record):
    id: str = ""
    history: list[_Message]
    probes: list[Probe] = Field(min_length=1)

    @model_validator(mode="after")
    def _needs_exist(self) -> Self:
        for probe in self.probes:
            if outside := [index for index in probe.need if not 0 <= index < len(self.history)]:
                raise ValueError(
                    f"{probe.question!r:.60} needs turn {outside[0]}, but the history's "
                    f"{len(self.history)} turns are numbered from 0"
                )
        return self


class DocumentProbe(_Record):
    history: list[_Message] = []
    question: str
    need: list[str] = Field(min_length=1)
    """The ids of the documents that an answer cites."""


class DocumentCase(_Record):
    id: str = ""
    documents: dict[str, str]
    """Each one's text, by id."""
    probes: list[DocumentProbe] = Field(min_length=1)

    @model_validator(mode="after")
    def _needs_exist(self) -> Self:
        for probe in self.probes:
            if unknown := [name for name in probe.need if name not in self.documents]:
                raise ValueError(
                    f"{probe.question!r:.60} needs {unknown[0]!r:.60}, which is not in `documents`"
                )
        return self


class DriftCase(_Record):
    id: str = ""
    turns: list[Annotated[_Message, AfterValidator(_labelled)]]
    """Messages, of which some have `shift`: whether they leave the topic before them."""


Case: TypeAlias = RecallCase | DocumentCase | DriftCase


def read_cases(file: str | os.PathLike[str]) -> list[Case]:
    """Every case in a file, or an error that names the line and the cause."""
    path, cases = Path(file), list[Case]()
    try:
        for place, record in _records(_text(path)):
            case = _case(record, place)
            cases.append(case if case.id else case.model_copy(update={"id": place}))
    except InvalidInputError as error:
        raise type(error)(f"{path}: {error}") from None
    if not cases:
        raise InvalidInputError(f"{path}: it holds no cases")
    drift = [case for case in cases if isinstance(case, DriftCase)]
    if drift and not any("shift" in turn for case in drift for turn in case.turns):
        raise InvalidInputError(
            f"{path}: no turn has a `shift` label, so there is nothing to score"
        )
    return cases


def _text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            data = stream.read(FILE_BYTES + 1)
        if len(data) > FILE_BYTES:
            raise LimitError(f"it is past the limit of {FILE_BYTES // 10**6} MB")
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInputError("it is not UTF-8 text; save it as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidInputError(str(getattr(error, "strerror", None) or error)) from None


def _records(text: str) -> Iterator[tuple[str, Any]]:
    decoder, end, start, line = json.JSONDecoder(), 0, 0, 1
    while found := _SIGNIFICANT.search(text, end):
        line += text.count("\n", start, start := found.start())
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at")
            raise InvalidInputError(
                f"the case from line {line} is not valid JSON: {cause} "
                f"at line {error.lineno}, column {error.colno}"
            ) from None
        except (RecursionError, ValueError):
            raise LimitError(f"line {line} nests too deeply, or has too long a number") from None
        if isinstance(value, list):
            yield from ((f"case {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"line {line}", value


def _case(record: object, place: str) -> Case:
    fields = _fields(record)
    if not isinstance(fields, dict) or not fields.keys() & {"history", "probes", "turns"}:
        raise InvalidInputError(
            f"{place} is not a case: one for recall has `history` and `probes`, "
            "one for documents has `documents` and `probes`, and one for drift has `turns`"
        )
    form: type[Case] = RecallCase if fields.keys() & {"history", "probes"} else DriftCase
    if "documents" in fields and not fields.keys() & {"history", "turns"}:
        form = DocumentCase
    try:
        return form.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        path = "".join(
            f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]
        )
        parts = place, path.lstrip("."), fault["msg"].removeprefix("Value error, ")
        raise InvalidInputError(": ".join(filter(None, parts))) from None
