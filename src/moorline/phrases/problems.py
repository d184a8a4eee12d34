"""What went wrong, for the errors that a user can meet or a program would tell apart.

An error that only reports a wrong argument to a programmer has its class's general code instead.
"""

from moorline.phrases.phrase import Catalogue


class Problem(Catalogue):
    # The model's endpoint.
    NO_MODEL_CHOSEN = (
        "No model is configured. Choose one in the settings, or start the server with "
        "MOORLINE_MODEL and OPENAI_API_KEY, or with --upstream."
    )
    NO_MODEL = (
        "No model is configured. Set MOORLINE_MODEL and OPENAI_API_KEY, and OPENAI_BASE_URL for "
        "any endpoint but OpenAI's."
    )
    MODEL_NOT_NAMED = "Name a model with MOORLINE_MODEL. The endpoint offers: {offered}."
    API_KEY_MALFORMED = "The API key holds a line break or non-ASCII text. Copy it again."
    BASE_URL_MALFORMED = (
        "The base URL is not an http(s) address, such as http://localhost:11434/v1."
    )
    BASE_URL_HOLDS_SECRET = "The base URL must hold no password or query. Use the API key."
    UPSTREAM_IS_MOORLINE = (
        "The upstream is Moorline itself. Give the model provider's address with --upstream; "
        "OPENAI_BASE_URL is read when that is absent."
    )
    MODEL_UNREACHABLE = (
        "Cannot connect to {endpoint} ({cause}). Check the base URL and that the server is running."
    )
    MODEL_CONNECTION_LOST = (
        "Lost the connection to {endpoint} ({cause}). Check the base URL and that the server is "
        "running."
    )
    MODEL_TIMED_OUT = (
        "{endpoint} timed out (the limit is {seconds:g} s of silence). Try again, or raise the "
        "timeout."
    )
    PROMPT_TOO_LONG = (
        "The prompt is too long for {model!r}. Lower the budget, or set the model's window so that "
        "prompts are made to fit."
    )
    API_KEY_MISSING = "{endpoint} needs an API key. Set OPENAI_API_KEY."
    API_KEY_REFUSED = (
        "{endpoint} refused the API key. Check OPENAI_API_KEY and its access to {model!r}."
    )
    OUT_OF_CREDIT = "The account at {endpoint} is out of credit. Check its billing."
    MODEL_RATE_LIMITED = "{endpoint} is limiting the rate of requests. Wait, then try again."
    NO_SUCH_MODEL = "{endpoint} has no model {model!r}. Check the model's name."
    NO_SUCH_API = "No such API at {endpoint}. Check the base URL, which usually ends in /v1."
    MODEL_FAILED_MIDWAY = "{endpoint} failed while answering. Try again."
    MODEL_SERVER_FAILED = "{endpoint} failed with status {status}. Try again later."
    MODEL_REJECTED_REQUEST = "{endpoint} rejected the request with status {status}."
    NOT_AN_API = (
        "{endpoint} did not answer in the OpenAI API's JSON. Check the base URL, which usually "
        "ends in /v1."
    )
    NO_CHOICES = (
        "{endpoint} answered with no choices; a content filter may have stopped the reply. Try "
        "again, or reword the message."
    )
    STREAM_CLOSED_EARLY = "{endpoint} closed the stream before the reply was finished. Try again."
    REPLY_CUT_OFF = "The model's reply was cut off before it began. Try again."
    ANSWER_LOST = "The answer ended before any of it was stored. Try again."
    UPSTREAM_UNREACHABLE = (
        "Moorline's upstream, {host}, cannot be reached. Check that it is running, and the "
        "--upstream address."
    )
    UPSTREAM_TIMED_OUT = "Moorline's upstream, {host}, was silent for too long."
    UPSTREAM_BROKE_OFF = "Moorline's upstream, {host}, broke off its answer."
    WINDOW_TOO_SMALL = (
        "the model's window is {window:,} tokens, and what cannot be left out takes {fixed:,}; the "
        "largest part is {part}, at {tokens:,}"
    )

    # Embedding.
    EMBEDDER_WRONG_SHAPE = (
        "The embedder {name!r} must return one vector for each text, but gave shape {shape} for "
        "{texts} texts."
    )
    EMBEDDER_NOT_FINITE = "The embedder {name!r} returned NaN or infinite values."
    EMBEDDER_RAISED = "The embedder {name!r} failed with {exception}."
    VECTORS_MISCOUNTED = (
        "{endpoint} returned {vectors} vectors for {texts} texts. Check that {model!r} is an "
        "embedding model."
    )
    EMBEDDER_NOT_NOTED = "The store cannot be written, to note the new embedder."

    # The store.
    DISK_FULL = (
        "cannot use the store {store}: the disk is full. Free some space and try again; nothing "
        "already stored is lost"
    )
    DISK_FAILED = (
        "cannot use the store {store}: the disk failed, or is full. Check its free space and try "
        "again"
    )
    STORE_LOCKED = (
        "cannot use the store {store}: the database is locked by another program. Try again when "
        "that has finished"
    )
    STORE_DAMAGED = (
        "cannot use the store {store}: it is damaged, or is not a Moorline store. `moorline "
        "restore --replace` puts a backup there"
    )
    STORE_READ_ONLY = (
        "cannot use the store {store}: it is read-only. Give this user the file and its folder to "
        "write"
    )
    STORE_NOT_OPENED = (
        "cannot use the store {store}: it cannot be opened. Name a file that this user may read "
        "and write"
    )
    STORE_NOT_PERMITTED = (
        "cannot use the store {store}: this role lacks a permission. Make it the owner of the "
        "database and its tables"
    )
    STORE_UNREACHABLE = (
        "cannot use the store {store}: PostgreSQL cannot be reached ({cause}). Check the server, "
        "the URL and the password"
    )
    STORE_FAILED = "cannot use the store {store}: {cause}"
    STORE_BUSY = "the store {store} is too busy. Try again"
    STORE_CLOSED = "the store {store} is closed"
    STORE_FOREIGN = "{store} holds another program's tables; name an empty database"
    STORE_TOO_NEW = (
        "{store} has format {format}, from a newer Moorline than this one (format {supported}); "
        "upgrade Moorline to open it"
    )
    STORE_UNHEALTHY = "The store cannot be read or written. `moorline doctor` says why."
    REPLY_NOT_STORED = "the reply could not be stored: {cause}"
    API_KEY_UNREADABLE = "cannot read {file}. Delete it, and save the key again"
    API_KEY_NOT_SAVED = "cannot save the API key in {file}: {cause}"

    # The store's key. A `cause` says what is wrong with it.
    KEY_UNAVAILABLE = "The store's key is missing. `moorline doctor` says where it belongs."
    KEY_CHANGED = "the store has been restored with another key; restart this process"
    KEY_NEEDED_TO_SEAL = "a sensitive value cannot be stored: {cause}"
    KEY_NEEDED_FOR_NODE = "this node cannot be edited: {cause}"
    KEY_NEEDED_FOR_SESSION = "this session cannot be edited: {cause}"
    KEY_NEEDED_FOR_VERSIONS = "earlier versions cannot be read: {cause}"
    KEY_NEEDED_FOR_HISTORY = "the history cannot be supplied: {cause}"
    KEY_NEEDED_TO_WITHHOLD = "deleted messages cannot be recognised and held back: {cause}"
    KEY_NEEDED_TO_EXPORT = (
        "this export would lose sealed values: {cause}. To go on with placeholders in their place, "
        "export with values revealed"
    )

    # Not found.
    NO_SUCH_SESSION = "there is no session with the id {id!r}"
    SESSION_DELETED = "this session has been deleted"
    NO_SUCH_NODE = "this session has no node {id!r}"
    NODE_DELETED = "this node has been deleted"
    NO_SUCH_LINK = "these nodes have no such link"
    NO_SUCH_TOPIC = "this session has no topic {id!r}"
    NO_SUCH_MEMORY = "this session has no memory {id!r}"
    NO_SUCH_GENERATION = "this session has no such generation"
    NO_SUCH_KNOWLEDGE = "there is no knowledge base {name!r}. {advice}"
    NO_SUCH_TOKEN = "there is no token with that id"
    NO_EARLIER_TEXT = "{title} has no earlier text"
    NO_RECORDED_PROMPT = "this node has no recorded prompt: it was not answered here"
    NO_STORED_REPLY = "no reply to this message has been stored"
    NO_SUCH_ROUTE = (
        "There is no such route. The proxy serves /v1/chat/completions and /v1/models only, and "
        "/docs lists the REST API's routes."
    )

    # Conflicts, and edits that are refused.
    NODE_CHANGED = "this node is now at version {current}, not {given}"
    MEMORY_CHANGED = "this memory has since been changed or replaced"
    NODE_EXISTS = "this session already has a node {id!r}"
    NOT_RESTORABLE = "only a deleted message or piece of material can be restored"
    SESSION_BUSY = "this session has been busy for {seconds} seconds"
    SESSION_MAY_BE_SHARED = (
        "requests with no session name have continued this session, so its history may be someone "
        "else's. Name a session from its first request on"
    )
    SESSION_NAME_UNFILLED = "X-Moorline-Session was not filled in, so there is no history."
    NOT_LINKABLE = "a link joins two different nodes, and neither is a memory"
    LINK_TO_DELETED = "a deleted node cannot be linked"
    DOCUMENTS_ONLY = "a knowledge base holds documents only"
    NOT_A_CONVERSATION = "this is a knowledge base, which holds documents only"
    QUESTION_EMPTY = "a question needs some text"
    NOT_ANSWERABLE = "only a question, or an answer to one, can be answered again"
    NOTHING_TO_EXPORT = "there are no messages to export"

    # Limits.
    TEXT_TOO_LONG = "a text of {characters:,} characters is past the limit of {limit:,}"
    DATA_TOO_DEEP = "data is nested more than {limit} levels deep"
    NAME_TOO_LONG = "a name may have at most {limit} characters"
    LABEL_TOO_LONG = "a {what} may have at most {limit:,} characters"
    TOO_MANY_LABELS = "there may be at most {limit} {what}"
    TOO_MANY_LINKS = "a node may be given at most {limit:,} links at once"
    MEMORY_TOO_LONG = "a {what} of {characters:,} characters is past the limit of {limit:,}"
    INDEX_FULL = "One index holds at most {limit:,} passages."
    RATE_LIMITED = "The limit is {limit:,} requests a minute (MOORLINE_RATE_LIMIT)."
    BODY_TOO_LARGE = "This request's body may be at most {megabytes} MB."

    # Requests and access.
    TOKEN_NEEDED = "Open the link that `moorline serve` printed, or send a Moorline token."
    TOKEN_UNKNOWN = "This Moorline token is unknown, or has been revoked."
    TOKEN_NEEDED_FROM_AFAR = "From another machine, the API key must be a Moorline token."
    ADMIN_ONLY = "This needs the local token, or one made with `--admin`."
    HOST_REFUSED = "This host name is not in MOORLINE_ALLOWED_HOSTS."
    ORIGIN_REFUSED = "Requests from another site's pages are refused."
    BODY_NOT_JSON = "The body is not JSON: {cause} at character {position}."
    BODY_NOT_AN_OBJECT = "The body must be a JSON object, sent with Content-Type: application/json."
    FIELD_INVALID = "{field}: {cause}"
    SHUTTING_DOWN = "The server is shutting down."
    IMPORT_INTERRUPTED = "the server is shutting down; import the file again for the rest"
    INTERNAL = "Moorline failed with {exception}. The server's log says where."

    # Documents. The file's name leads these, as their `place`.
    NO_SUCH_FILE = "there is no such file or folder"
    FILE_UNREADABLE = "{cause}"
    FILE_TOO_LARGE = "a document may be at most {megabytes} MB"
    FILE_EMPTY = "it is empty"
    FILE_HAS_NO_TEXT = "it holds no text"
    FILE_TOO_LONG = (
        "its {characters:,} characters are past the limit of {limit:,}; split it into several files"
    )
    FILE_NOT_UTF8 = "it is not UTF-8 text; save it as UTF-8"
    FILE_TOO_DEEP = "it is nested too deeply"
    FILE_KIND_UNKNOWN = (
        "it is not a kind of file that can be read: use Markdown, text, source code, HTML, PDF or "
        "DOCX"
    )
    OFFICE_FILE_UNREADABLE = (
        "it is an encrypted or old-style Office file; save it as DOCX with no password"
    )
    DOCX_DAMAGED = "it is damaged, or is not a Word document"
    HTML_TOO_LARGE = "a page may have at most {limit:,} tags; split it into several files"
    NOT_A_PDF = "it is not a PDF"
    PDF_TRUNCATED = "the PDF is truncated: its end is missing"
    PDF_ENCRYPTED = "the PDF is encrypted; save a copy with no password"
    PDF_DAMAGED = "the PDF is damaged"
    PDF_TOO_MANY_PAGES = "a PDF may have at most {limit:,} pages"
    PDF_TOO_LONG = "its text is past the limit of {limit:,} characters"
    PDF_SCANNED = "the PDF is scanned or has no text; run OCR on it first"

    # Folders and archives.
    FOLDER_EMPTY = "the folder holds no chats or documents"
    FOLDERS_TOO_DEEP = "folders may be nested at most {limit} deep"
    TOO_MANY_FOLDERS = "there may be at most {limit:,} folders"
    ARCHIVE_EMPTY = "the archive holds no chats or documents"
    ARCHIVE_NESTED = "it is an archive inside an archive; unpack the outer one"
    ARCHIVE_NAMES_NOT_UTF8 = "its file names are not UTF-8; unpack it, and import the folder"
    ARCHIVE_DAMAGED = "it is truncated or damaged"
    ARCHIVE_COMPRESSION_UNKNOWN = "its kind of compression cannot be read; zip it again"
    ARCHIVE_ENCRYPTED = "it is encrypted; zip it again with no password"
    ARCHIVE_TOO_MANY_FILES = "an archive may hold at most {limit:,} files"
    ARCHIVE_TOO_LARGE = "it unpacks to {megabytes:,} MB; the limit is {limit:,}"
    ARCHIVE_TOO_DENSE = "it unpacks to more than {ratio} times its size"

    # Chat exports.
    NOT_A_CHAT_EXPORT = (
        "it is not a chat export; to add it as a document, name a session or knowledge base"
    )
    EXPORT_KIND_UNKNOWN = (
        "it holds no conversation from ChatGPT, Claude, Open WebUI or Moorline, and no OpenAI "
        "messages, ShareGPT or JSON Canvas"
    )
    EXPORT_ONLY_LISTS_DOWNLOADS = (
        "it only lists an export's downloads; get the conversations zip that it links to, and "
        "import that"
    )
    EXPORT_TOO_NEW = (
        "it is in version {version} of Moorline's format, and this release reads version "
        "{supported}; upgrade Moorline"
    )
    EXPORT_HAS_NO_MESSAGES = "it has no messages"
    SESSION_HAS_ANOTHER_CHAT = "the session {name!r} has another conversation"
    JSON_LINE_INVALID = "line {line:,} is not valid JSON"
    JSON_TRUNCATED = "it is truncated: the JSON breaks off at line {line:,}"
    JSON_INVALID = "it is not valid JSON from line {line:,} on: {cause}"
    JSON_NUMBER_TOO_LONG = "line {line:,} holds a number that is too long"
    RECORD_TOO_LONG = "the record at line {line:,} is past the limit of {limit:,} characters"
    CANVAS_TOO_MANY_GROUPS = "a canvas may have at most {limit} groups"


class Detail(Catalogue):
    """A part of a problem's text, which is given as one of its arguments."""

    SERVER_SAID = "The server said: {words}"
    TOOL_DEFINITIONS = "the tool definitions"
    MESSAGE_OVERHEAD = "the message overhead"
    THIS_NODE = "this node"
    KNOWLEDGE_NEEDS_TOKEN = "Knowledge bases need a Moorline token as the API key."
    DID_YOU_MEAN = "Did you mean {name!r}?"
    ADD_DOCUMENTS_FIRST = "Add documents to it first, or take its name off."
    KEY_MISSING = (
        "the key to {store} is missing. Put the store's own key back at {file}, or in MOORLINE_KEY"
    )
    KEY_WRONG = (
        "the key to {store} is not the one it was made with. Put the store's own key back at "
        "{file}, or in MOORLINE_KEY"
    )
    GIVEN_KEY_WRONG = "the key in MOORLINE_KEY is not the one that {store} was made with"
    RIGHT_KEY_IN_FILE = "{problem}. That one is in {file}"
    USE_A_MIRROR = "Set HF_ENDPOINT to a mirror, or name a local folder that holds the model."
    DELETE_TO_SET_UP_AGAIN = "Delete {folder} to have it set up again."


class Status(Catalogue):
    """Until an embedder is ready, its status is a note on each prompt."""

    EMBEDDER_READY = "ready"
    EMBEDDER_LOADING = "The embedding model is loading; until then recall uses words alone."
    EMBEDDER_DOWNLOADING = (
        "Downloading {model} (480 MB), once. Until it is ready, recall uses words alone."
    )
    EMBEDDER_CONVERTING = "Converting {folder}, once. Until it is ready, recall uses words alone."
    EMBEDDER_UNAVAILABLE = "No embedding model, so recall uses words alone ({cause}). {advice}"
