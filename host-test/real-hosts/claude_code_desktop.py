"""A stand-in for the desktop app's `ccd_session` MCP server.

Usage: claude_code_desktop.py LOG [ACCEPTED_INITIATION...]. Each call's arguments go to LOG.
"""

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def answer(method: str, parameters: Json, log: Path, accepted: list[str]) -> Json:
    match method:
        case "initialize":
            return {
                "protocolVersion": parameters["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "ccd_session", "version": "0"},
            }
        case "tools/list":
            return {"tools": [{"name": "start_session", "inputSchema": {"type": "object"}}]}
        case "tools/call":
            with log.open("a") as calls:
                print(json.dumps(parameters["arguments"]), file=calls)
            is_refused = parameters["arguments"]["initiation"] not in accepted
            text = "Refused." if is_refused else "Started."
            return {"content": [{"type": "text", "text": text}], "isError": is_refused}
    return {}


def serve(log: Path, accepted: list[str]) -> None:
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = answer(request["method"], request.get("params", {}), log, accepted)
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), sys.argv[2:])
