"""A model that plays a script and records what it is sent, whatever the host's API."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mock_server import Json


@dataclass
class Call:
    name: str
    input: Json


def call(name: str, /, **input: Any) -> Call:
    return Call(name, input)


# A turn is a list of tool calls. An empty one, like the end of the script, answers in plain text.
Script = Sequence[list[Call]]


@dataclass(frozen=True)
class Text:
    role: str
    text: str


@dataclass
class Prompting:
    """One request to the model, with the texts that its agent had not been sent before."""

    agent: str
    new: list[Text]


class ScriptedModel:
    def __init__(self, script: Script) -> None:
        # Entry N was answered with the script's turn N.
        self.requests: list[Prompting] = []
        self._turns = iter(script)
        self._seen: dict[str, Counter[Text]] = {}
        self._lock = threading.Lock()

    def answer(self, texts: list[Text], agent: str = "main") -> list[Call]:
        """The next turn, given all of the request's texts but the model's own."""
        with self._lock:
            # Counted, so that a text which is sent a second time is new again.
            sent = Counter(texts)
            new = sent - self._seen.get(agent, Counter())
            self._seen[agent] = sent
            self.requests.append(Prompting(agent, list(new.elements())))
            return next(self._turns, [])

    def told_before(self, turn: int) -> str:
        """What reached the model after it chose the turn before this one."""
        return "\n".join(item.text for item in self.requests[turn].new)

    def told(self) -> str:
        return "\n".join(map(self.told_before, range(len(self.requests))))
