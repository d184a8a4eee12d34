"""Why something is in a prompt or out of it, and the notes on a prompt as a whole.

Receipts keep these, so none may hold a word of the conversation. `SHARES_WORDS` is the exception,
and a receipt has `RELEVANT` in its place.
"""

from moorline.phrases.phrase import Catalogue


class Reason(Catalogue):
    # In the prompt.
    GIVEN = "given by the caller"
    FRAMING = "headings, fences, labels and message overhead"
    SYSTEM_PROMPT = "the system prompt"
    QUESTION = "the current message"
    NEWEST_CALLS = "the newest tool calls and their results"
    TASK = "the current task"
    FACT = "a standing fact"
    SUMMARY = "sums up an earlier turn"
    CORRECTION = "corrects an outdated statement in this prompt"
    PINNED = "pinned"
    ALL_FITS = "the whole conversation fits"
    CURRENT_TOPIC = "in the current topic"
    RESUMED_TOPIC = "in the topic returned to"
    DOUBTFUL_SHIFT = "kept in case the topic did not change"
    LAST_EXCHANGE = "the last exchange"
    LAST_EXCHANGE_EXCERPTED = "the last exchange, excerpted"
    STUBBED = "an old tool result, stubbed"
    LINKED = "linked directly"
    LINKED_OVER = "linked over {hops} hops"
    WHOLE_DOCUMENT = "the question is about this whole document"
    OUTLINE = "the question is about this whole document: its outline"
    SPREAD_PASSAGES = "the question is about this whole document: evenly spread passages"
    SNIPPET = "passed in by the caller"
    EXCERPTED = "{reason}, excerpted to fit"
    RELEVANT_PASSAGES = "{reason}; too long to send whole, so its relevant passages"

    # Recalled.
    RELEVANT = "relevant"
    SHARES_WORDS = "shares words: {words}"
    CLOSE_IN_MEANING = "close in meaning"
    NEXT_TO_A_MATCH = "next to a match"
    ONGOING_SUBJECT = "on the subject at hand"
    NAMED_SPEAKER = "said by someone named"
    NAMED_TIME = "from the time named"
    STATED_RULE = "a stated preference or rule"
    LOOSELY_RELATED = "loosely related"
    BOTH = "{first}; {second}"

    # Considered, and left out.
    PIN_TOO_LARGE = "pinned, but the budget cannot hold even an excerpt"
    PAST_SHARE = "past the {layer} layer's share"
    NEARER_LINKS_FIRST = "past the linked layer's share; nearer links came first"
    NO_ROOM_FOR_SNIPPET = "no room left for this snippet"
    UNDER_FLOOR = "under the relevance floor"
    PAST_TOP_K = "past top_k"
    OUTRANKED = "relevant, but stronger matches took the budget"

    # Never considered.
    DELETED = "deleted"
    MUTED = "muted"
    OFF_THE_PATH = "not on the path to this point, and no link leads to it"
    SOURCE_NOT_VISIBLE = "drawn from a message that is muted or not visible from here"
    OTHER_BRANCH = "attached to another branch, or more links away than are followed"
    SUPERSEDED = "superseded by a later statement"
    MARKED = "marked {status}"
    DISPLACED = "another task or topic has taken its place"
    SOURCE_SENT = "its source is in the prompt"
    NO_TEXT = "it has no text to recall, and is not in the window"
    TEXT_SENT = "its text is in the prompt already"
    LAYER_FULL_OR_OFF = "past its layer's share, or the layer is off"
    TURN_NOT_RELEVANT = "outside the window, and not among the turns most relevant to this message"
    PASSAGE_NOT_RELEVANT = (
        "not linked here, and not among the passages most relevant to this message"
    )

    # Notes.
    MODEL_COUNTS_MORE = "This model counts {scale} tokens for each of ours, so less is sent."
    BUDGET_RAISED = "The budget was raised to hold the whole document."
    BUDGET_LOWERED = "The budget was lowered to fit the model's window of {window:,}."
    DOCUMENT_COVERAGE = "The question is about a whole document; {percent}% of it is shown."
    EMBEDDER_FAILED = "Recall used words alone, because the embedder failed. {cause}"
    VECTORS_MISFIT = "Some stored vectors do not fit, so their words alone were used."
    KNOWLEDGE_GONE = "One of the session's knowledge bases does not exist."
    PROJECT_NOT_RECALLED = "The project was not recalled, since no end user is named."
    PROJECT_NOT_JOINED = "The session was not put in the project, since no end user is named."
    KEPT_FROM_STRANGER = (
        "Pins or material were left out, since a request with no session name may be a "
        "stranger's. Name the session or the end user."
    )
    HISTORY_NOT_SUPPLIED = "No earlier turns are supplied, since no session is named."
    TEXT_WITHHELD = "Text that was deleted, muted or edited in Moorline was left out."
    STARTED_AFRESH = (
        "Another chat began the same way, so what was changed on the canvas does not apply. "
        "Name the session."
    )
