"""The default embedder: multilingual MiniLM on the CPU, fetched once, in the background."""

import atexit
import ctypes
import hashlib
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from moorline.embed.embedder import Vectors, unit
from moorline.errors import ModelError
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Detail, Status
from moorline.text.tokens import well_formed

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SETUP_SECONDS = 1800

_MAX_TOKENS = 128  # The length the model was trained on.
_MAX_CHARACTERS = _MAX_TOKENS * 16
_BATCH_TOKENS = 384

log = logging.getLogger("moorline")


class LocalEmbedder:
    """Embeds on this machine. Every instance in a process shares one loaded model.

    The model comes from the Hugging Face hub (or `HF_ENDPOINT`), or from `folder`, which holds its
    config.json, tokenizer.json and model.safetensors. Once converted it needs neither.
    """

    name = MODEL

    def __init__(self, folder: Path | None = None) -> None:
        self._source = MODEL
        if folder is not None:
            self._source = str(Path(folder).expanduser().resolve())
            # Nothing says that a folder holds the weights that the default's name stands for.
            self.name = f"folder:{self._source}"

    @property
    def ready(self) -> bool:
        """Whether `embed` works now. Asking starts the loading, and never waits."""
        return self._model().ready

    @property
    def installed(self) -> bool:
        """Whether the model is on disk, so that `wait` takes only a moment."""
        return _converted(self._source).exists()

    @property
    def status(self) -> Phrase:
        """The state in plain words, with the reason if it is not ready."""
        return self._model().status

    def start(self) -> None:
        """Begin loading now, on another thread."""
        self._model()

    def wait(self) -> bool:
        """Wait until the model has loaded or failed to, and return whether it is ready."""
        model = self._model()
        model.settled.wait(SETUP_SECONDS + 60)
        return model.ready

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text. Raises `ModelError` if the model cannot load."""
        if not self.wait():
            raise ModelError(self.status)
        return self._model().embed(texts) if texts else np.empty((0, 0), np.float32)

    def begin(self, text: str) -> Future[Vectors]:
        """Embed one text on another core, while the caller goes on. The model must be ready."""
        return self._model().begin(text)

    def _model(self) -> "_Model":
        # A forked child has none of its parent's threads, so it loads a model of its own.
        key = (os.getpid(), self._source)
        with _models_lock:
            if key not in _models:
                _models[key] = _Model(self._source)
            return _models[key]


class _Model:
    def __init__(self, source: str) -> None:
        self.ready = False
        self.status = Status.EMBEDDER_LOADING()
        self.settled = threading.Event()
        self._pid = os.getpid()
        self._setup: subprocess.Popen[str] | None = None
        self._bulk_lane = threading.Lock()
        self._calls = threading.Condition()
        self._running = 0
        self._exiting = False
        atexit.register(self._stop)
        threading.Thread(
            target=self._load, args=(source,), name="moorline-embedder", daemon=True
        ).start()

    def embed(self, texts: Sequence[str]) -> Vectors:
        rows = self._tokenized(texts)
        batches = list(_batches(rows))
        if len(batches) == 1:
            return self._forward(rows)
        parts = []
        for batch in batches:
            # Bulk work takes one of the two workers at most, so a question never queues behind it.
            with self._bulk_lane:
                parts.append(self._forward([rows[number] for number in batch]))
        return np.concatenate(parts)[np.argsort(np.concatenate(batches))]

    def begin(self, text: str) -> Future[Vectors]:
        # A thread that has just started holds the interpreter's lock until it is in the model.
        # One woken from a pool, or one that had tokenised first, would wait for a busy caller.
        thread = ThreadPoolExecutor(1, "moorline-question")
        future = thread.submit(self._forward, self._tokenized([text]))
        thread.shutdown(wait=False)
        return future

    def _tokenized(self, texts: Sequence[str]) -> list[list[int]]:
        with self._native():
            encodings = self._tokenizer.encode_batch(
                [well_formed(text[:_MAX_CHARACTERS]) for text in texts], padding=None
            )
        return [encoding.ids for encoding in encodings]

    def _forward(self, rows: list[list[int]]) -> Vectors:
        with self._native():
            states = np.array(self._encoder.forward_batch(rows).last_hidden_state)
        sums = [state[: len(row)].sum(axis=0) for state, row in zip(states, rows, strict=True)]
        return unit(np.stack(sums))

    def _load(self, source: str) -> None:
        folder = _converted(source)
        advice = Detail.USE_A_MIRROR()
        try:
            if not folder.exists():
                self._install(folder, source)
            advice = Detail.DELETE_TO_SET_UP_AGAIN(folder=folder)
            self._open(folder)
            self.ready, self.status = True, Status.EMBEDDER_READY()
        except Exception as error:
            self.status = Status.EMBEDDER_UNAVAILABLE(cause=error, advice=advice)
            if not self._exiting:
                log.warning(self.status)
        finally:
            self.settled.set()

    def _install(self, folder: Path, source: str) -> None:
        if source == MODEL:
            self.status = Status.EMBEDDER_DOWNLOADING(model=MODEL)
        else:
            self.status = Status.EMBEDDER_CONVERTING(folder=source)
        log.warning(self.status)
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(sys.path),
            "PYTHONIOENCODING": "utf-8",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            # Xet has a client and hosts of its own, which know nothing of a mirror or our routes.
            "HF_HUB_DISABLE_XET": "1",
        }
        with self._native():
            self._setup = setup = subprocess.Popen(
                [sys.executable, "-P", "-m", "moorline.embed.minilm_setup", folder, source],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                encoding="utf-8",
                env=environment,
            )
        with setup:
            try:
                cause, _ = setup.communicate(timeout=SETUP_SECONDS)
            except subprocess.TimeoutExpired:
                setup.kill()
                cause = f"it did not arrive within {SETUP_SECONDS} seconds"
        if not folder.exists():
            raise ModelError(" ".join(cause.split()) or f"setup ended with {setup.returncode}")

    def _open(self, folder: Path) -> None:
        with self._native():
            import ctranslate2

            self._encoder = ctranslate2.Encoder(
                str(folder), compute_type="int8", inter_threads=2, intra_threads=1
            )
        with self._native():
            from tokenizers import Tokenizer, Truncation

            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            del tokenizer
        # Compiling frees 50 MB that glibc would otherwise keep. Elsewhere there is no such call.
        with suppress(OSError, AttributeError):
            ctypes.CDLL("libc.so.6").malloc_trim(0)

    @contextmanager
    def _native(self) -> Iterator[None]:
        """Hold off the interpreter's exit, which aborts if it finds a thread in native code."""
        with self._calls:
            if self._exiting and threading.current_thread() is not threading.main_thread():
                raise ModelError("The program is exiting.")
            self._running += 1
        try:
            yield
        finally:
            with self._calls:
                self._running -= 1
                self._calls.notify_all()

    def _stop(self) -> None:
        if os.getpid() != self._pid:
            return
        with self._calls:
            self._exiting = True
            self._calls.wait_for(lambda: not self._running, timeout=10)
        if self._setup is not None:
            self._setup.kill()
            self._setup.wait()


def _converted(source: str) -> Path:
    digest = hashlib.sha256(os.fsencode(source)).hexdigest()[:12]
    return user_cache_path("moorline") / f"minilm-int8-{digest}"


def _batches(rows: list[list[int]]) -> Iterator[list[int]]:
    """Row numbers in groups of like length, since padding costs as much as text."""
    batch: list[int] = []
    for number in sorted(range(len(rows)), key=lambda number: len(rows[number])):
        if (len(batch) + 1) * len(rows[number]) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(number)
    yield batch


_models: dict[tuple[int, str], _Model] = {}
_models_lock = threading.Lock()
