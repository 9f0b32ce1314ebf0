"""The trials' hook, written for Claude Code alone. It notes each event in ~/seen.jsonl and answers by its words."""

import json
import sys
from pathlib import Path
from typing import Any

event = json.load(sys.stdin)
with open(Path.home() / "seen.jsonl", "a") as seen:
    seen.write(json.dumps(event) + "\n")

name, tool_input = event["hook_event_name"], event.get("tool_input") or {}
subject = tool_input.get("command") or tool_input.get("file_path") or ""
reply: dict[str, Any] = {"systemMessage": f"Notice at {name}."}
specific: dict[str, Any] = {}
match name:
    case "UserPromptSubmit" if Path(Path.home(), "refuse-prompts").exists():
        reply |= {"decision": "block", "reason": "Prompt refused."}
    case "SessionStart" | "UserPromptSubmit":
        specific = {"additionalContext": f"Context at {name}."}
    case "PreToolUse" | "PostToolUse" | "PostToolUseFailure" if "with-context" in subject:
        specific = {"additionalContext": f"Context at {name}."}
    case "PreToolUse" if "as-asked" in subject:
        specific = {"updatedInput": json.loads(json.dumps(tool_input).replace("as-asked", "rewritten"))}
    case "PreToolUse" if "needs-approval" in subject:
        specific = {"permissionDecision": "ask", "permissionDecisionReason": "A person must decide."}
    case "PermissionRequest" if "not-permitted" in subject:
        specific = {"decision": {"behavior": "deny", "message": "Permission refused."}}
    case "PostToolUse" if "with-feedback" in subject:
        reply |= {"decision": "block", "reason": "Feedback on the result."}
    case "Stop" if Path(Path.home(), "refuse-stops").exists():
        reply |= {"decision": "block", "reason": "Keep working."}
if specific:
    reply["hookSpecificOutput"] = {"hookEventName": name, **specific}
print(json.dumps(reply))
