"""Every error Moorline raises on purpose. Each message names its cause."""


class MoorlineError(Exception):
    """The base of all errors below."""


class InvalidInputError(MoorlineError, ValueError):
    """A message, file or setting cannot be used as given."""


class LimitError(InvalidInputError):
    """Input is past one of the stated limits."""


class NotFoundError(MoorlineError, LookupError):
    """No such session, node or edge, for this owner."""


class ConflictError(MoorlineError):
    """An edit was based on a version that has since changed."""


class WindowError(MoorlineError):
    """The part of a prompt that can never give way is larger than the model's window."""


class StoreError(MoorlineError):
    """The database cannot be opened, read or written."""


class ModelError(MoorlineError):
    """The model endpoint is not configured, cannot be reached, or refused the request."""

    def __init__(self, message: str, status: int | None = None, *, quoting: str = "") -> None:
        super().__init__(f"{message} {quoting}" if quoting else message)
        self.summary = message
        """Fit for a log: it leaves out the other side's words, which may repeat the request."""
        self.status = status
