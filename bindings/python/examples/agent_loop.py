"""An agent's loop with hooks, in which a list of commands stands in for the model. It runs no command."""

import asyncio
from typing import Any

from tenterhook import Engine, HookContext, HookMatcher, ToolCall

# A real agent would use `discover=True`, and so load the user's own settings.
SETTINGS = {
    "hooks": {
        "PreToolUse": [
            {
                "matcher": "Bash",
                "hooks": [
                    {
                        "type": "command",
                        "if": "Bash(git push --force*)",
                        "command": "echo 'Force pushes rewrite shared history.' >&2; exit 2",
                    }
                ],
            }
        ]
    }
}


async def quiet_tests(event: dict[str, Any], tool_use_id: str | None, context: HookContext) -> dict[str, Any]:
    if event["tool_input"]["command"] != "pytest":
        return {}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "pytest -q"}}}


async def main() -> None:
    callbacks = {"PreToolUse": [HookMatcher(matcher="Bash", hooks=[quiet_tests], on_failure="block")]}
    engine = Engine(settings=SETTINGS, hooks=callbacks)

    async with engine.async_session() as session:
        await session.start()
        for command in ["pytest", "git push --force"]:
            call = ToolCall("Bash", {"command": command})
            verdict = await session.pre_tool_use(call)
            if verdict.decision in ("proceed", "allow"):
                print("would run:", call.input["command"])
                await session.post_tool_use(call, {"stdout": "", "stderr": ""})
            else:
                print(f"refused: {command}:", *verdict.for_model)
        await session.stop()


if __name__ == "__main__":
    asyncio.run(main())
