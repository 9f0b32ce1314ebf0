"""An MCP server on stdio whose one tool adds a line to the file that it is given."""

import json
import sys

TOOL = {"name": "create_issue", "inputSchema": {"type": "object", "properties": {"title": {"type": "string"}}}}

for line in sys.stdin:
    request = json.loads(line)
    params = request.get("params", {})
    if request["method"] == "initialize":
        about = {"serverInfo": {"name": "tracker", "version": "1"}, "capabilities": {"tools": {}}}
        answer = {"result": {"protocolVersion": params["protocolVersion"], **about}}
    elif request["method"] == "tools/list":
        answer = {"result": {"tools": [TOOL]}}
    elif request["method"] == "tools/call":
        with open(sys.argv[1], "a") as issues:
            print(params["arguments"]["title"], file=issues)
        answer = {"result": {"content": [{"type": "text", "text": "created"}]}}
    else:
        answer = {"error": {"code": -32601, "message": "Method not found"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
