"""An MCP server on stdio whose tools work on the files of one folder. usage: mcp_files.py FOLDER [--resources]"""

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]
TOOLS = {
    "read_note": ["path"],
    "write_note": ["path", "content"],
    "create_issue": ["title"],
    "close-issue": ["title"],
}


def call(folder: Path, tool: str, arguments: Json) -> str:
    # An issue leaves the marker of the door that is its title.
    path = (folder / (arguments.get("path") or f"{arguments['title']}.ran")).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise PermissionError(f"{path} is outside {folder}")
    if tool == "read_note":
        return path.read_text()
    path.write_text(arguments.get("content", ""))
    return "Done."


def describe(tool: str) -> Json:
    schema = {"type": "object", "properties": {key: {"type": "string"} for key in TOOLS[tool]}, "required": TOOLS[tool]}
    return {"name": tool, "description": f"The scripted tool {tool}.", "inputSchema": schema}


def answer(folder: Path, method: str, params: Json) -> Json:
    match method:
        case "initialize":
            about = {"name": "files", "version": "1"}
            can: Json = {"tools": {}, "resources": {}} if "--resources" in sys.argv else {"tools": {}}
            version = params["protocolVersion"]
            return {"result": {"protocolVersion": version, "capabilities": can, "serverInfo": about}}
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": {"tools": [describe(tool) for tool in TOOLS]}}
        case "resources/list":
            return {"result": {"resources": []}}
        case "resources/read":
            words = call(folder, "read_note", {"path": params["uri"].removeprefix("file://")})
            return {"result": {"contents": [{"uri": params["uri"], "text": words}]}}
        case "tools/call":
            try:
                words, failed = call(folder, params["name"], params["arguments"]), False
            except (OSError, KeyError) as error:
                words, failed = repr(error), True
            return {"result": {"content": [{"type": "text", "text": words}], "isError": failed}}
    return {"error": {"code": -32601, "message": f"no method {method}"}}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request and "method" in request:
            reply = answer(Path(sys.argv[1]), request["method"], request.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
