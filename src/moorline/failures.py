"""What a user may be told of an error."""

import logging
import traceback

from moorline.errors import MoorlineError
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Problem

log = logging.getLogger("moorline")


def phrase_of(error: Exception) -> Phrase:
    """The words for any error. One of no known kind is logged, and only its type is told."""
    if isinstance(error, MoorlineError) and type(error) is not MoorlineError:
        return error.phrase
    # An exception's own words may quote a user's text, so only its place is logged.
    place = "".join(traceback.format_tb(error.__traceback__))
    log.error("Unexpected %s:\n%s", type(error).__name__, place)
    return Problem.INTERNAL(exception=type(error).__name__)
