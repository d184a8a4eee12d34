"""A package, so that the browser closes, and frees the event loop, when these tests end."""
