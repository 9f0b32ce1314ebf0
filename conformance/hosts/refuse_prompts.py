"""An MCP server that stands in for the person at a permission prompt: it notes the prompt in ~/asked and says no."""

import json
import sys
from pathlib import Path

for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    match request["method"]:
        case "initialize":
            version = request["params"]["protocolVersion"]
            reply = {
                "result": {
                    "protocolVersion": version,
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "person", "version": "1"},
                }
            }
        case "tools/list":
            reply = {"result": {"tools": [{"name": "ask", "inputSchema": {"type": "object"}}]}}
        case "tools/call":
            (Path.home() / "asked").touch()
            reply = {"result": {"content": [{"type": "text", "text": '{"behavior": "deny", "message": "no"}'}]}}
        case _:
            reply = {"error": {"code": -32601, "message": "no such method"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
