"""The two scenes of `moorline demo`."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files
from textwrap import indent

from rich.panel import Panel
from rich.text import Text

from moorline import Context, Engine, Model
from moorline.cli.terminal import console, inert, note, one_line, say, say_table
from moorline.errors import ModelError
from moorline.evaluate.material import material, messages_of
from moorline.evaluate.measures import last_rounds, tokens_in
from moorline.wire import Message, role_of, said, text_of

_ROUNDS_BETWEEN = 30


class Scenes:
    def __init__(self, engine: Engine, owner: str, language: str, model: Model | None) -> None:
        self._engine, self._owner, self._language, self._model = engine, owner, language, model
        script = (files("moorline.cli") / "demo.toml").read_text(encoding="utf-8")
        self._words = tomllib.loads(script)[language]

    def forgetting(self) -> None:
        """A sliding window loses an early constraint."""
        words, stock = self._words, material(self._language)
        opening = map(stock.told, [words["goal"], words["rule"]])
        rounds = [*opening, *stock.chatter(_ROUNDS_BETWEEN, 0)]
        history, question = messages_of(rounds), said("user", words["question"])
        chat = self._engine.session(f"forgetting-{self._language}", owner=self._owner)
        chat.extend(history)
        self._engine.wait()
        window = last_rounds(history)
        context = chat.context(question, budget=tokens_in(window) // 2)
        prompts = {
            words["everything"]: [*history, question],
            words["window"]: [*window, question],
            "Moorline": context.messages,
        }

        _heading(words["forgetting"])
        _quote(words["early"], words["rule"])
        _quote(words["later"].format(rounds=_ROUNDS_BETWEEN), words["question"])
        kept = [any(words["words"] in text_of(m) for m in prompt) for prompt in prompts.values()]
        rows = [
            [name, tokens_in(prompt), words["kept" if holds else "lost"]]
            for (name, prompt), holds in zip(prompts.items(), kept, strict=True)
        ]
        say_table(words["columns"], rows, ["green" if holds else "red" for holds in kept])
        say(f"\n{words['prompt']}")
        _frame(context)
        for name in words["window"], "Moorline":
            self._answer(name, prompts[name])

    def linking(self) -> None:
        """A question about SQL gets the query, and what the query depends on."""
        words = self._words
        chat = self._engine.session(f"linking-{self._language}", owner=self._owner)
        placed = [
            (chat.add(piece["kind"], piece["text"], title=piece["title"]), piece["wiring"])
            for piece in words["material"]
        ]
        query = next(node for node, wiring in placed if wiring == "linked")
        for node, wiring in placed:
            if wiring == "needed":
                chat.link(query.id, node.id, "depends_on")
        self._engine.wait()
        context = chat.context(words["sql_question"], links=query.id)

        _heading(words["linking"])
        say(words["canvas"] + "\n")
        rows = [
            [f"{node.kind}: {node.title}", words[wiring], context.trace.explain(node.id).why]
            for node, wiring in placed
        ]
        say_table(words["material_columns"], rows)
        say()
        _frame(context)
        self._answer("Moorline", context.messages)

    def _answer(self, what: str, prompt: Sequence[Message]) -> None:
        if not self._model:
            return
        try:
            answer = text_of(self._model.complete(prompt).message)
        except ModelError as error:
            note(f"Going on without the model. {error}")
            self._model = None
        else:
            say()
            _quote(self._words["answer"].format(model=self._model.name, what=what), answer)


def _heading(title: str) -> None:
    say()
    console().rule(title, align="left", style="cyan")
    say()


def _quote(lead: str, text: str) -> None:
    say(lead)
    say(indent(text.strip(), "    ") + "\n", "bold")


def _frame(context: Context) -> None:
    """The prompt in a box, with a line for each turn of the window."""
    body = Text()
    for message in context.messages:
        whole = role_of(message) == "system" or message is context.messages[-1]
        body.append(f"{message['role']}: ", "cyan")
        text = text_of(message)
        body.append(inert(text) if whole else one_line(text, 60), "" if whole else "dim")
        body.append("\n")
    body.rstrip()
    layers = ", ".join(f"{layer} {tokens}" for layer, tokens in context.trace.layers.items())
    console().print(Panel(body, subtitle=f"tokens: {layers}", subtitle_align="right", expand=False))
