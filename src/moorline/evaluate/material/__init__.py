"""The conversations that the checks are made of, in English and Chinese."""

import random
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import TypeAlias

from pydantic import BaseModel

from moorline.wire import Message

LANGUAGES = ("en", "zh")

Round: TypeAlias = tuple[str, str]


class Constraint(BaseModel):
    rule: str
    words: str
    question: str
    options: list[str]
    right: str
    wrong: list[str]


class Pollution(BaseModel):
    fact: str
    distractor: str
    question: str
    right: list[str]
    wrong: str


class Material(BaseModel):
    opening: Round
    acknowledgements: list[str]
    choose: str
    comma: str
    secret: str
    secret_question: str
    constraints: list[Constraint]
    pollution: list[Pollution]
    subjects: list[list[Round]]

    def chatter(self, rounds: int, seed: int) -> list[Round]:
        """Everyday chat, in an order that the seed fixes. Subjects recur once all have come up."""
        shuffle, chat = random.Random(seed).sample, list[Round]()
        while len(chat) < rounds:
            for subject in shuffle(self.subjects, len(self.subjects)):
                chat += subject
        return chat[:rounds]

    def told(self, statement: str) -> Round:
        """A statement, and a reply that does not repeat it."""
        return statement, self.acknowledgements[len(statement) % len(self.acknowledgements)]

    def choice(self, constraint: Constraint) -> str:
        options = self.comma.join(constraint.options)
        return self.choose.format(question=constraint.question, options=options)


@cache
def material(language: str) -> Material:
    text = (files(__name__) / f"{language}.toml").read_text(encoding="utf-8")
    return Material.model_validate(tomllib.loads(text))


def messages_of(rounds: Iterable[Round]) -> list[Message]:
    return [
        {"role": role, "content": text}
        for pair in rounds
        for role, text in zip(("user", "assistant"), pair, strict=True)
    ]
