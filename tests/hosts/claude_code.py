"""The real Claude Code, against a mock of the Messages API."""

import json
import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import uuid4

from mock_server import URL, Json, Reply, Request, event_stream
from sandbox import HOSTS, REPOSITORY, Sandbox
from scripted_model import Call, Script, ScriptedModel, Text, call
from store import BOUNDARY, CHARGE, FORBIDDEN

PROCESSOR = "arm64" if platform.machine() == "aarch64" else "x64"
PROGRAM = HOSTS / f"node_modules/@anthropic-ai/claude-code-linux-{PROCESSOR}/claude"
ENVIRONMENT = {
    "ANTHROPIC_API_KEY": "dummy",
    "ANTHROPIC_BASE_URL": URL,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}


@dataclass
class Session:
    model: ScriptedModel
    # The host's stream-json output.
    events: list[Json]

    def hooks(self, event: str | None = None) -> list[Json]:
        """The host's record of each hook that it ran."""
        ran = [item for item in self.events if item.get("subtype") == "hook_response"]
        return [hook for hook in ran if event in (None, hook["hook_event"])]

    def answers(self, event: str) -> list[Json]:
        return [json.loads(hook["stdout"] or "{}") for hook in self.hooks(event)]

    def notices(self) -> list[str]:
        """What the host shows the user on behalf of a hook."""
        shown = [item for item in self.events if item.get("subtype") == "informational"]
        return [item["content"] for item in shown]

    def errors(self) -> list[str]:
        """What the tool calls that failed or were refused gave the model."""
        texts = [text for request in self.model.requests for text in request.new]
        return [text.text for text in texts if text.role == "tool_error"]


@dataclass
class Claude:
    sandbox: Sandbox
    # None loads only the plugins that are installed.
    plugin: Path | None = REPOSITORY

    def command(self, *arguments: str | Path, folder: Path | None = None) -> str:
        """The output of a command that needs no model, such as `plugin validate`."""
        folder = folder or self.sandbox.home
        outcome = self.sandbox.host([PROGRAM, *arguments], folder, environment=ENVIRONMENT)
        assert outcome.status == 0, outcome.stdout + outcome.stderr
        return outcome.stdout

    def play(
        self,
        project: Path,
        script: Script = (),
        *,
        prompt: str = "Go ahead.",
        allow_tools: bool = True,
        permission_mode: str = "acceptEdits",
        arguments: Sequence[str | Path] = (),
        timeout: float = 120,
    ) -> Session:
        """Plays `script`. With `allow_tools`, each tool in it is approved beforehand."""
        command: list[str | Path] = [PROGRAM, "-p", prompt, "--permission-mode", permission_mode]
        command += ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
        if allow_tools and (tools := sorted({call.name for turn in script for call in turn})):
            command += ["--allowedTools", ",".join(tools)]
        if self.plugin:
            command += ["--plugin-dir", self.plugin]
        model = ScriptedModel(script)
        api = partial(messages_api, model)
        outcome = self.sandbox.host([*command, *arguments], project, api, ENVIRONMENT, timeout)
        assert outcome.status == 0, outcome.stdout[-2000:] + outcome.stderr
        session = Session(model, [json.loads(line) for line in outcome.stdout.split("\n")[:-1]])
        failed = [hook for hook in session.hooks() if hook["exit_code"] or hook["stderr"]]
        assert not failed, failed
        return session

    def assert_main_job(self, store: Path) -> None:
        """An edit gets the module's boundaries and its finding, from a daemon that starts itself."""
        write = call("Write", file_path=CHARGE, content=f"{FORBIDDEN}\n")
        session = self.play(store, [[write]])
        assert BOUNDARY not in session.model.told_before(0)
        assert BOUNDARY in session.model.told_before(1)
        assert f"{CHARGE}:1" in session.model.told_before(1)
        status = self.sandbox.status(store)
        assert status["requests"] >= len(session.hooks()) - len(session.hooks("SessionStart"))
        assert (status["boundaries_sent"], status["findings_raised"]) == (1, 1)


def messages_api(model: ScriptedModel, request: Request) -> Reply | None:
    if request.path != "/v1/messages":
        return None
    calls = []
    # A request without tools is the host's own side question, not a turn.
    if request.body.get("tools"):
        messages = [item for item in request.body["messages"] if item["role"] != "assistant"]
        sent = [text for item in messages for text in texts(item["content"], item["role"])]
        calls = model.answer(sent, request.headers.get("x-claude-code-agent-id", "main"))
    return event_stream(reply_events(request.body["model"], calls))


def texts(content: str | list[Json], role: str) -> Iterator[Text]:
    """Flattens a message. Tool results get roles of their own."""
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"] == "text":
            yield Text(role, block["text"])
        elif block["type"] == "tool_result":
            kind = "tool_error" if block.get("is_error") else "tool_result"
            yield from texts(block.get("content", []), kind)


def reply_events(model: str, calls: list[Call]) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**head, "content": [], "usage": usage}}
    blocks: list[tuple[Json, Json]] = [
        (
            {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call.name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call.input)},
        )
        for call in calls
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."})]
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}
