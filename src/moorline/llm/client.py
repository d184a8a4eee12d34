"""A model behind any OpenAI-compatible endpoint. Every failure is a ModelError."""

import json
import os
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from moorline.errors import ModelError
from moorline.llm.failures import quoted, refusal
from moorline.llm.windows import ModelWindow, find_window
from moorline.phrases.problems import Problem
from moorline.text.tokens import well_formed
from moorline.wire import Accumulator, Completion, Json, completions, said, visible_text

if TYPE_CHECKING:
    import openai

    from moorline.llm.lines import Line, Lines

DEFAULT_BASE_URL = "https://api.openai.com/v1"
CONNECT_TIMEOUT = 10.0
# The smallest limit among common providers (DashScope's); most take hundreds.
EMBEDDING_BATCH = 10
_NOT_A_STREAM = ("application/json", "text/html")

_stop: ContextVar[Future[None] | None] = ContextVar("stop", default=None)


@contextmanager
def stopped_by(stop: Future[None]) -> Iterator[None]:
    """Once `stop` is done, calls in this block hang up, send no more and raise `CancelledError`."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


class Model:
    """A named model at an endpoint. Safe to share between threads.

    `base_url` and `api_key` default to OPENAI_BASE_URL and OPENAI_API_KEY; `api_key=""` sends no
    key, whatever the environment holds. `timeout` is the longest silence allowed, in seconds.
    Retries happen in the SDK alone, which honours Retry-After, and never once a reply has begun.
    A malformed address or key raises `ModelError`, and so does any call that fails.
    """

    def __init__(
        self,
        name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        timeout: float = 120,
        retries: int = 2,
        window: int | None = None,
    ) -> None:
        self.name = name
        url = base_url or os.environ.get("OPENAI_BASE_URL") or DEFAULT_BASE_URL
        self.base_url = url.strip().rstrip("/")
        self.timeout = timeout
        self.retries = retries
        self._endpoint = _printable(self.base_url)
        self._key = (os.environ.get("OPENAI_API_KEY", "") if api_key is None else api_key).strip()
        self._window = window
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(Problem.API_KEY_MALFORMED())

    def __repr__(self) -> str:
        return f"Model({self.name!r}, base_url={self._endpoint!r})"

    def complete(self, messages: Sequence[Mapping[str, Any]], **params: Any) -> Completion:
        """Return the whole reply to `messages`. `params` join the request, unless None."""
        return self._first_choice(self._fetch("/chat/completions", messages=messages, **params))

    def stream(self, messages: Sequence[Mapping[str, Any]], **params: Any) -> "Stream":
        """Like `complete`, in pieces. Iterating sends the request, and raises its errors."""
        usage = {"stream_options": {"include_usage": True}}
        return Stream(self, {"messages": messages, **usage, **params, "stream": True})

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Return one vector for each text, in order."""
        vectors: list[list[float]] = []
        for start in range(0, len(texts), EMBEDDING_BATCH):
            # OpenAI refuses an empty string.
            batch = [text or " " for text in texts[start : start + EMBEDDING_BATCH]]
            body = self._fetch("/embeddings", input=batch, encoding_format="float")
            # Gemini leaves out an index of zero.
            rows = sorted(_rows(body, "embedding"), key=lambda row: row.get("index") or 0)
            if len(rows) != len(batch):
                raise ModelError(
                    Problem.VECTORS_MISCOUNTED(
                        endpoint=self._endpoint,
                        vectors=len(rows),
                        texts=len(batch),
                        model=self.name,
                    )
                )
            vectors += [row["embedding"] for row in rows]
        return vectors

    def models(self) -> list[str]:
        """Return the names that the endpoint offers. It is free, so it can test a connection."""
        body = self._call(lambda sdk: sdk.get("/models", cast_to=object))
        return [row["id"] for row in _rows(body, "id")]

    def window(self) -> ModelWindow | None:
        """Return the context size from the setting, the server or the catalogue, or else None."""
        return find_window(self.base_url, self._key, self.name, self._window)

    def close(self) -> None:
        """Release pooled connections. A later call opens new ones."""
        if lines := self.__dict__.pop("_lines", None):
            lines.close()

    @cached_property
    def _lines(self) -> "Lines":
        import openai

        from moorline.llm.lines import Lines

        return Lines(
            base_url=self.base_url,
            api_key=self._key or "none",  # the SDK demands one; keyless servers ignore it
            timeout=openai.Timeout(self.timeout, connect=min(self.timeout, CONNECT_TIMEOUT)),
            max_retries=self.retries,
        )

    def _encoded(self, params: Json) -> bytes:
        body = {"model": self.name} | {k: v for k, v in params.items() if v is not None}
        return well_formed(json.dumps(body, ensure_ascii=False)).encode()

    def _fetch(self, path: str, /, **params: Any) -> Json:
        content = self._encoded(params)
        return self._call(lambda sdk: sdk.post(path, cast_to=object, content=content))

    def _call(self, request: Callable[["openai.OpenAI"], object]) -> Json:
        with self._explained(), self._lines.borrow(_stop.get() or Future()) as line:
            return self._checked(line.send(request))

    def _checked(self, body: object) -> Json:
        if isinstance(body, list):  # Together lists its models without an envelope
            return {"data": body}
        if not isinstance(body, dict):
            raise self._not_an_api()
        if body.get("error"):
            raise refusal(self._endpoint, self.name, self._key, None, body["error"])
        return body

    def _first_choice(self, body: Json) -> Completion:
        if choices := completions(body):
            return choices[0]
        raise ModelError(Problem.NO_CHOICES(endpoint=self._endpoint))

    def _not_an_api(self) -> ModelError:
        return ModelError(Problem.NOT_AN_API(endpoint=self._endpoint))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Translate the SDK's errors. They are not chained, since they may quote the key."""
        import httpx2
        import openai

        try:
            yield
        except (openai.APITimeoutError, httpx2.TimeoutException):
            raise ModelError(
                Problem.MODEL_TIMED_OUT(endpoint=self._endpoint, seconds=self.timeout)
            ) from None
        except (openai.APIConnectionError, httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = error.__cause__ or error
            refused = isinstance(cause, httpx2.ConnectError | httpx2.InvalidURL)
            problem = Problem.MODEL_UNREACHABLE if refused else Problem.MODEL_CONNECTION_LOST
            words = quoted(cause, self._key)
            raise ModelError(problem(endpoint=self._endpoint, cause=words)) from None
        except openai.APIError as error:
            status = getattr(error, "status_code", None)
            raise refusal(self._endpoint, self.name, self._key, status, error.body) from None
        except (json.JSONDecodeError, UnicodeDecodeError):
            raise self._not_an_api() from None


class Stream:
    """A reply as it arrives. Iterating yields its text; `completion` holds everything so far."""

    def __init__(self, model: Model, params: Json) -> None:
        self._model = model
        self._folded = Accumulator()
        self._whole: Completion | None = None
        self._stop: Future[None] = Future()
        self._lock = threading.Lock()
        self._reading = threading.Lock()
        self._deltas = self._read(model._encoded(params))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        with self._reading:
            return next(self._deltas)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def completion(self) -> Completion:
        with self._lock:
            nothing = Completion(said("assistant", ""))
            return self._whole or next(iter(self._folded.completions), nothing)

    def close(self) -> None:
        """Cancel the call, from any thread. Iteration then ends at once, without an error."""
        self._stop.cancel()
        # If another thread is reading, it will release the connection.
        if self._reading.acquire(blocking=False):
            try:
                self._deltas.close()
            finally:
                self._reading.release()

    def _read(self, request: bytes) -> Generator[str, None, None]:
        try:
            with self._model._explained(), self._model._lines.borrow(self._stop) as line:
                yield from self._receive(line, request)
        except (ModelError, CancelledError):
            # Once the reply is whole, a failure costs only the usage figures.
            if not self._stop.done() and self.completion.finish_reason is None:
                raise

    def _receive(self, line: "Line", request: bytes) -> Iterator[str]:
        import openai

        model = self._model
        with line.send(
            lambda sdk: sdk.post(
                "/chat/completions",
                cast_to=object,
                content=request,
                stream=True,
                stream_cls=openai.Stream[object],
            )
        ) as chunks:
            response = chunks.response
            if response.headers.get("content-type", "").startswith(_NOT_A_STREAM):
                self._whole = model._first_choice(model._checked(json.loads(response.read())))
                yield from filter(None, [visible_text(self._whole.message)])
                return
            for chunk in chunks:
                with self._lock:
                    if self._stop.done():
                        return
                    text = self._folded.feed(chunk) if isinstance(chunk, dict) else ""
                if text:
                    yield text
        if self.completion.finish_reason is None:
            raise ModelError(Problem.STREAM_CLOSED_EARLY(endpoint=model._endpoint))


def _printable(base_url: str) -> str:
    """The address without the credentials that it may carry."""
    with suppress(ValueError):
        url = urlsplit(base_url)
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
    raise ModelError(Problem.BASE_URL_MALFORMED())


def _rows(body: Json, key: str) -> list[Json]:
    return [row for row in body.get("data") or [] if isinstance(row, dict) and key in row]
