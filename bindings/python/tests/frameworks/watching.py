import re

from support import DENIAL, specific
from tenterhook import Engine, HookMatcher


def watching(matcher=None, deny=None, ask=None, rewrite=None, **options):
    """An engine, and the calls that its hook sees. `deny` and `ask` are words to look for in a call's input."""
    seen = []

    def hook(event, *_):
        seen.append((event["tool_name"], event["tool_input"]))
        words = re.findall(r"\w+", str(event["tool_input"]))
        if deny in words:
            return DENIAL
        if ask in words:
            return specific(permissionDecision="ask", permissionDecisionReason="Sure?")
        return specific(updatedInput={**event["tool_input"], **rewrite}) if rewrite else {}

    return Engine(hooks={"PreToolUse": [HookMatcher(matcher, [hook], on_failure="block")]}, **options), seen
