"""A scripted model behind the APIs of OpenAI (Responses, Chat Completions) and Gemini."""

import json
from collections.abc import Iterator
from uuid import uuid4

from mock_server import Json, Reply, Request, event_stream


def responses(call: Json | None) -> Iterator[Json]:
    text = [{"type": "output_text", "text": "Done.", "annotations": []}]
    item: Json = {"type": "message", "role": "assistant", "content": text}
    if call:
        item = {"call_id": f"call_{uuid4().hex}", "name": call["name"], **call.get("extra", {})}
        if isinstance(call["input"], str):
            item |= {"type": "custom_tool_call", "input": call["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call["input"])}
    item |= {"id": f"item_{uuid4().hex}", "status": "completed"}
    response = {"id": f"resp_{uuid4().hex}", "object": "response", "created_at": 0, "model": "mock"}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.created", "response": {**response, "output": []}}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    response |= {"status": "completed", "output": [item], "usage": usage}
    yield {"type": "response.completed", "response": response}


def chat(call: Json | None) -> Iterator[Json]:
    delta: Json = {"role": "assistant", "content": "Done."}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        calls = [
            {"index": 0, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
        ]
        delta = {"role": "assistant", "tool_calls": calls}
    chunk = {"id": uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": "mock"}
    yield {**chunk, "choices": [{"index": 0, "delta": delta}]}
    reason = "tool_calls" if call else "stop"
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def gemini(call: Json | None) -> Iterator[Json]:
    part: Json = {"text": "Done."}
    if call:
        part = {"functionCall": {"name": call["name"], "args": call["input"]}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


APIS = {"/responses": responses, "/chat/completions": chat, ":streamGenerateContent": gemini}


class Model:
    """Makes the script's calls, one a turn, and keeps each request. `None` ends a turn in text."""

    def __init__(self, script: list[Json | None]) -> None:
        self.script = iter(script)
        self.requests: list[Json] = []

    def __call__(self, request: Request) -> Reply | None:
        api = next((api for end, api in APIS.items() if request.path.endswith(end)), None)
        if api is None:
            return None
        # A request that offers no tools is the host's own, as for a title.
        if not request.body.get("tools"):
            return event_stream(api(None))
        self.requests.append(request.body)
        return event_stream(api(next(self.script, None)))
