"""The sizes past which the engine refuses input."""

TEXT_CHARACTERS = 20_000_000
NAME_CHARACTERS = 256
LABEL_CHARACTERS = 4_096
NESTING = 64
TAGS = 100
LINKS = 1_000
