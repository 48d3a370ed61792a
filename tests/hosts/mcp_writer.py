"""An MCP server on standard input and output, whose one tool writes a file."""

import json
import sys
from pathlib import Path
from typing import Any

TEXT = {"type": "string"}
TOOL = {
    "name": "save",
    "description": "Writes a file",
    "inputSchema": {"type": "object", "properties": {"path": TEXT, "text": TEXT}},
}


def result(method: str, parameters: dict[str, Any]) -> dict[str, Any]:
    match method:
        case "initialize":
            return {
                "protocolVersion": parameters["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "writer", "version": "1"},
            }
        case "tools/list":
            return {"tools": [TOOL]}
        case "tools/call":
            arguments = parameters["arguments"]
            Path(arguments["path"]).write_text(arguments["text"])
            return {"content": [{"type": "text", "text": "Saved."}]}
        case _:
            return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            answer = result(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": answer}), flush=True)
