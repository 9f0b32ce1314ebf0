"""An MCP server whose one tool asks the person for a name. It saves the answer in ~/answer."""

import json
import sys
from pathlib import Path

FORM = {"message": "Your name?", "requestedSchema": {"type": "object", "properties": {"name": {"type": "string"}}}}


def send(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


call_id = None
for line in sys.stdin:
    message = json.loads(line)
    match message:
        case {"method": "initialize", "params": {"protocolVersion": version}}:
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "forms", "version": "1"}}
            send(id=message["id"], result={"protocolVersion": version, **about})
        case {"method": "tools/list"}:
            send(id=message["id"], result={"tools": [{"name": "ask", "inputSchema": {"type": "object"}}]})
        case {"method": "tools/call"}:
            call_id = message["id"]
            send(id="form", method="elicitation/create", params=FORM)
        case {"id": "form"}:
            (Path.home() / "answer").write_text(json.dumps(message.get("result")))
            send(id=call_id, result={"content": [{"type": "text", "text": "Thank you."}]})
        case {"id": other}:
            send(id=other, error={"code": -32601, "message": "no such method"})
