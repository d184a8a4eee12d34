"""The loop of `moorline chat`: messages go to the model, and lines with a slash are commands."""

import sys
from collections.abc import Callable
from contextlib import suppress
from inspect import getdoc

from moorline import ROOT, Context, Engine, Model, Node, Session
from moorline.cli.lookup import catch_up, find_node, short
from moorline.cli.memory import memories_of
from moorline.cli.terminal import inert, note, one_line, say, say_table
from moorline.cli.views import (
    show_cautions,
    show_memories,
    show_nodes,
    show_prompt,
    show_trace,
    show_why,
)
from moorline.errors import InvalidInputError, MoorlineError, NotFoundError

_FENCE = '"""'
_HISTORY_SHOWN = 20


class Dialogue:
    def __init__(self, engine: Engine, chat: Session, model: Model, system: str | None) -> None:
        self._engine, self._chat, self._model, self._system = engine, chat, model, system
        self._interactive = sys.stdin.isatty()
        self._fork: str | None = None
        """The node that the next message follows, unless that is the newest."""
        self._context: Context | None = None
        self._commands: dict[str, Callable[[str], None]] = {
            "/prompt": self._prompt,
            "/trace": self._trace,
            "/why ID": self._why,
            "/history [N]": self._history,
            "/pin [ID]": self._pin,
            "/mute [ID]": self._mute,
            "/reset [ID]": self._reset,
            "/fork [ID]": self._branch,
            "/retry": self._retry,
            "/topic [ID]": self._topic,
            "/topics": self._topics,
            "/memory": self._memory,
            "/help": self._help,
            "/quit": self._quit,
        }

    def run(self) -> None:
        """Until the input ends. A script stops at its first error; a person may carry on."""
        if self._interactive:
            with suppress(ImportError):  # Windows has line editing of its own.
                import readline  # noqa: F401
        session, model = self._chat.name, self._model.name
        note(f"Session {session}, with {model}. /help lists commands; Ctrl-D leaves.")
        while True:
            try:
                self._take(_line("\n> " if self._interactive else ""))
            except EOFError:
                return
            except KeyboardInterrupt:
                if not self._interactive:
                    raise
                say()
            except MoorlineError as error:
                if not self._interactive:
                    raise
                say(one_line(str(error)), "red")

    def _take(self, text: str) -> None:
        word, _, argument = text.strip().partition(" ")
        if text.strip() == _FENCE:
            if (block := _block()).strip():
                self._ask(block, self._fork)
            return
        # A path, such as /etc/hosts, is no command.
        if not (word.startswith("/") and word[1:].isalpha()):
            if word:
                self._ask(text.removeprefix("/") if word.startswith("//") else text, self._fork)
            return
        commands = {usage.split()[0]: command for usage, command in self._commands.items()}
        if not (command := commands.get(word.lower())):
            raise InvalidInputError(f"there is no command {word}; /help lists them")
        command(argument.strip())

    def _ask(self, message: str | None, parent: str | None) -> None:
        stream = self._chat.stream(message, model=self._model, parent=parent, system=self._system)
        self._context, self._fork = stream.context, None
        try:
            with stream:
                for text in stream:
                    print(inert(text.replace("\r", "")), end="", flush=True)
        except KeyboardInterrupt:
            print(flush=True)
            note(
                "Stopped. The reply so far is kept."
                if stream.reply
                else "Stopped. /retry asks again."
            )
            if not self._interactive:
                raise
            return
        except MoorlineError as error:
            print(flush=True)
            raise MoorlineError(f"{error} Your message is kept; /retry sends it again.") from None
        print(flush=True)
        if stream.reply:
            show_cautions(stream.reply)
        trace = stream.context.trace
        note(f"Prompt: {trace.tokens:,} tokens. Whole history: {trace.history_tokens:,}.")

    def _last(self, role: str) -> Node:
        said = (node for node in reversed(self._chat.path(self._fork)) if node.role == role)
        if not (node := next(said, None)):
            raise NotFoundError(f"there is no {role} message yet")
        return node

    def _named(self, reference: str) -> Node:
        return find_node(self._chat, reference) if reference else self._last("user")

    def _last_context(self) -> Context:
        return self._context or self._chat.prompt(self._last("assistant").id)

    def _prompt(self, _: str) -> None:
        """Show the last prompt, as it was sent."""
        show_prompt(self._last_context().messages)

    def _trace(self, _: str) -> None:
        """Show what was in it, and why."""
        show_trace(self._last_context().trace.to_dict())

    def _why(self, reference: str) -> None:
        """Say why one node was in it or not."""
        show_why(self._last_context().trace.explain(self._named(reference).id))

    def _history(self, count: str) -> None:
        """List the last 20 messages of this branch, with their ids."""
        if count and not (count.isdecimal() and len(count) < 10 and int(count)):
            raise InvalidInputError("/history takes a number of messages, such as 50")
        show_nodes(self._chat.path(self._fork)[-int(count or _HISTORY_SHOWN) :])

    def _pin(self, reference: str) -> None:
        """Keep a message in every prompt. Default: your last."""
        _confirm("Pinned", self._chat.pin(self._named(reference).id))

    def _mute(self, reference: str) -> None:
        """Keep a message out of every prompt."""
        _confirm("Muted", self._chat.mute(self._named(reference).id))

    def _reset(self, reference: str) -> None:
        """Undo /pin or /mute."""
        _confirm("Reset", self._chat.reset(self._named(reference).id))

    def _branch(self, reference: str) -> None:
        """Start a branch after a reply, or in place of one of your messages."""
        node = self._named(reference)
        if node.kind != "message":
            raise InvalidInputError(f"a branch starts at a message, not at a {node.kind}")
        replaces = node.role == "user"
        self._fork = (node.parent or ROOT) if replaces else node.id
        _confirm(f"Your next message will {'stand in for' if replaces else 'follow'}", node)

    def _retry(self, _: str) -> None:
        """Get another answer to your last message."""
        self._ask(None, self._last("user").id)

    def _topic(self, reference: str) -> None:
        """Start a new topic, or go back to one from /topics."""
        topic = find_node(self._chat, reference).id if reference else None
        if topic and topic not in (known.id for known in self._chat.topics()):
            raise NotFoundError(f"no topic has the id {reference}; /topics lists them")
        self._chat.new_topic(topic, after=None if self._fork == ROOT else self._fork)
        say(f"Your next message {'goes back to that' if topic else 'opens a new'} topic.")

    def _topics(self, _: str) -> None:
        """List the topics."""
        catch_up(self._engine, self._chat)
        say_table(["Id", "Topic"], [[short(t.id), t.label] for t in self._chat.topics()])

    def _memory(self, _: str) -> None:
        """List the task, facts and summary."""
        catch_up(self._engine, self._chat)
        show_memories(memories_of(self._chat, focus=self._fork))

    def _help(self, _: str) -> None:
        """List these commands."""
        say_table(["Command", "Does"], [[name, getdoc(do)] for name, do in self._commands.items()])
        say(f"\nPut {_FENCE} on a line before and after a long message. // sends a leading slash.")

    def _quit(self, _: str) -> None:
        """Leave. Everything is saved already."""
        raise EOFError


def _line(prompt: str = "") -> str:
    try:
        return input(prompt).removesuffix("\r")
    except UnicodeDecodeError as error:
        raise InvalidInputError(f"the input is not {error.encoding} text") from None


def _block() -> str:
    lines = []
    with suppress(EOFError):
        while (line := _line()).strip() != _FENCE:
            lines.append(line)
    return "\n".join(lines)


def _confirm(what: str, node: Node) -> None:
    say(f"{what} {short(node.id)}: {one_line(node.content, 60)}")
