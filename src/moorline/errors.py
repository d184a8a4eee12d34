"""Every error Moorline raises on purpose. Each message names its cause."""

from collections.abc import Mapping

from moorline.phrases.phrase import Phrase


class MoorlineError(Exception):
    """The base of all errors below. Its message is a phrase from `Problem`, or plain text."""

    general_code = "error"
    """The code when the message is plain text."""

    @property
    def phrase(self) -> Phrase:
        """The message, with its code and arguments."""
        message = self.args[0] if self.args and isinstance(self.args[0], str) else str(self)
        return Phrase.of(message, self.general_code)

    @property
    def code(self) -> str:
        """Names the cause, and stays the same when the wording changes."""
        return self.phrase.code

    @property
    def arguments(self) -> Mapping[str, object]:
        """The values in the message, by name."""
        return self.phrase.arguments


class InvalidInputError(MoorlineError, ValueError):
    """A message, file or setting cannot be used as given."""

    general_code = "invalid_input"


class LimitError(InvalidInputError):
    """Input is past one of the stated limits."""

    general_code = "limit"


class NotFoundError(MoorlineError, LookupError):
    """No such session, node or edge, for this owner."""

    general_code = "not_found"


class ConflictError(MoorlineError):
    """An edit was based on a version that has since changed."""

    general_code = "conflict"


class WindowError(MoorlineError):
    """The part of a prompt that can never give way is larger than the model's window."""

    general_code = "window"


class StoreError(MoorlineError):
    """The database cannot be opened, read or written."""

    general_code = "store"


class ModelError(MoorlineError):
    """The model endpoint is not configured, cannot be reached, or refused the request."""

    general_code = "model"

    def __init__(self, message: str, status: int | None = None, *, quoting: str = "") -> None:
        self.summary = Phrase.of(message, self.general_code)
        """Fit for a log: it leaves out the other side's words, which may repeat the request."""
        self.status = status
        super().__init__(self.summary.quoting(quoting))
