"""What a policy reads and writes, in no provider's dialect."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Call:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""  # the server gives one to each call of a reply


@dataclass
class Message:
    role: str  # "user", "assistant" or "tool"
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    call_id: str = ""  # of a tool's result
    name: str = ""  # of the tool that gave a result


@dataclass
class Conversation:
    model: str
    system: str = ""
    tools: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    seed: int | None = None

    def add(self, message: Message) -> None:
        """Adds a message. A system message joins the system prompt, and a result learns its tool's name."""
        if message.role in ("system", "developer"):
            self.system = f"{self.system}\n{message.text}" if self.system else message.text
            return
        if message.role == "tool" and not message.name:
            message.name = next(
                (call.name for call in reversed(self.calls) if call.id == message.call_id), ""
            )
        self.messages.append(message)

    @property
    def task(self) -> str:
        """The first thing that the user said."""
        return next((message.text for message in self.messages if message.role == "user"), "")

    @property
    def calls(self) -> list[Call]:
        return [call for message in self.messages for call in message.calls]

    @property
    def results(self) -> list[Message]:
        return [message for message in self.messages if message.role == "tool"]

    def result(self, tool: str) -> str | None:
        """What this tool last returned, if it has been called."""
        return next((result.text for result in reversed(self.results) if result.name == tool), None)


@dataclass
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    thinking: str = ""  # signed or encrypted, where the dialect does that


Policy = Callable[[Conversation, random.Random], Reply]
