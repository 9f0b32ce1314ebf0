"""`tenterhook.openhands` beside the SDK's own classes."""

import inspect
import json
import logging
import subprocess
from pathlib import Path

from stage import read_cases, staged

import pytest
from claude_code import calling
from messages_api import serve, text
from openhands.sdk import LLM, Agent, Conversation, Tool
from openhands.sdk import hooks as theirs
from openhands.sdk.conversation.conversation_stats import ConversationStats
from openhands.sdk.conversation.impl import local_conversation
from openhands.sdk.event import HookExecutionEvent
from openhands.sdk.hooks import executor as their_executor
from openhands.tools.terminal import TerminalTool
from support import REPOSITORY, SLEEPER, assert_ends, lines, sleeper
from tenterhook import openhands as ours

MODELS = ["HookConfig", "HookMatcher", "HookDefinition", "HookEvent", "HookResult"]
ADDED = {"tool_use_id", "on_failure"}


def both(work):
    return work(ours), work(theirs)


def parameters(function):
    return [(it.name, it.kind, it.default) for it in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("name", [*MODELS, "HookExecutor", "HookManager", "HookEventProcessor"])
def test_every_public_method_is_there_with_its_parameters(name):
    our_class, their_class = both(lambda it: getattr(it, name))
    public = [key for key in vars(their_class) if not key.startswith(("_", "model_")) or key == "__init__"]
    for key in public:
        our_member, their_member = getattr(our_class, key), getattr(their_class, key)
        if callable(their_member):
            assert [it for it in parameters(our_member) if it[0] not in ADDED] == parameters(their_member), key
    assert public or name == "HookEvent"


@pytest.mark.parametrize("name", MODELS)
def test_the_fields_and_their_defaults_are_the_same(name):
    def fields(module):
        fields = getattr(module, name).model_fields.items()
        return [(key, it.alias, it.get_default(call_default_factory=True)) for key, it in fields if key not in ADDED]

    assert fields(ours) == fields(theirs)


def test_the_constants_are_the_same():
    for name in ("HookEventType", "HookType", "HookDecision"):
        assert [(it.name, it.value, str(it)) for it in getattr(ours, name)] == [
            (it.name, it.value, str(it)) for it in getattr(theirs, name)
        ]
    assert ours.HOOK_EVENT_FIELDS == theirs.HOOK_EVENT_FIELDS


def test_every_name_is_there():
    assert set(theirs.__all__) <= set(ours.__all__)
    assert parameters(ours.create_hook_callback) == parameters(theirs.create_hook_callback)


@pytest.mark.parametrize("mode", ["validation", "serialization"])
def test_the_schema_requires_the_same(mode):
    def required(module):
        schema = module.HookConfig.model_json_schema(mode=mode)["$defs"]["HookDefinition"]
        return schema["required"], "default" in schema["properties"]["command"]

    assert required(ours) == required(theirs) == (["command"], False)


def without_additions(value):
    if isinstance(value, dict):
        return {key: without_additions(item) for key, item in value.items() if key not in ADDED}
    return [without_additions(item) for item in value] if isinstance(value, list) else value


HANDLERS = [
    {},
    {"command": "x", "timeout": "5", "async": "yes", "note": 1},
    {"command": "x", "timeout": 1.5},
    {"command": "x", "timeout": 0},
    {"type": "http", "url": "x"},
    {"type": "prompt"},
    {"type": "prompt", "prompt": "a question of more than twenty letters"},
    {"type": "prompt", "prompt": "p", "command": "x"},
    {"type": "prompt", "prompt": "p", "async": True},
    {"type": "agent"},
    {"type": "agent", "name": "n", "tools": ["terminal"]},
    {"type": "agent", "system_prompt": "s"},
    {"type": "agent", "command": "x"},
]
CONFIGS = [
    *({"Stop": [{"hooks": [handler]}]} for handler in HANDLERS),
    {"hooks": {"preToolUse": [{}]}, "description": "d"},
    {"Stop": [], "stop": []},
    {"Notification": []},
    {"pre_tool": []},
    {"Stop": {}},
    {"Stop": [{"matcher": None}]},
]


@pytest.mark.parametrize("data", CONFIGS, ids=json.dumps)
def test_a_config_is_read_or_refused_alike(data):
    def read(module):
        try:
            config = module.HookConfig.from_dict(data)
        except ValueError as error:
            return type(error)
        config.save("saved.json")
        assert theirs.HookConfig.load("saved.json").model_dump() == without_additions(config.model_dump())
        labels = [hook.display_command for hook in config.get_hooks_for_event(module.HookEventType.STOP)]
        return without_additions(config.model_dump()), labels, config.is_empty(), bool(config.merge([config]))

    assert read(ours) == read(theirs)


def test_matchers_match_alike():
    for matcher in ["", "*", "terminal", "term", "term.*", "/term/", "/t.*l/", "a|terminal", "(", "//", "(?i)TERMINAL"]:
        for tool in ["terminal", "term", "", None]:
            mine, real = (it.HookMatcher(matcher=matcher).matches(tool) for it in (ours, theirs))
            assert mine == real, (matcher, tool)


def outcome(result):
    """A result, less the wording of its error."""
    return {**result.model_dump(), "error": bool(result.error), "should_continue": result.should_continue}


@pytest.mark.parametrize(
    "command",
    [
        "true",
        "echo plain; echo aside >&2",
        "echo oh >&2; exit 1",
        "echo no >&2; exit 2",
        "no-such-program",
        "echo '{broken}'",
        "echo '[1]'",
        """echo '{"decision": "Allow", "reason": "r", "additionalContext": "c"}'""",
        """echo '{"decision": "deny", "reason": 5}'; exit 1""",
        """echo '{"decision": "deny"}'; echo why >&2""",
        """echo '{"decision": "allow"}'; exit 2""",
        """echo '{"decision": "block", "reason": "r"}'""",
        """echo '{"continue": false, "reason": null}'""",
        "echo $EXTRA $OPENHANDS_EVENT_TYPE $OPENHANDS_TOOL_NAME $OPENHANDS_SESSION_ID $OPENHANDS_PROJECT_DIR; pwd",
    ],
)
@pytest.mark.parametrize("event_type", [it.value for it in ours.HookEventType])
def test_a_command_gives_the_same_result(command, event_type):
    def execute(module):
        event = module.HookEvent(event_type=event_type, tool_name="terminal", session_id="s")
        return outcome(module.HookExecutor().execute(module.HookDefinition(command=command), event, {"EXTRA": "x"}))

    assert execute(ours) == execute(theirs)


@pytest.mark.parametrize("fields", [{"timeout": 1}, {"async": True}])
def test_a_command_that_does_not_finish_gives_the_same_result(fields):
    def execute(module):
        executor = module.HookExecutor()
        hook = module.HookDefinition(command="exec sleep 300", **fields)
        result = executor.execute(hook, module.HookEvent(event_type="Stop"))
        executor.async_process_manager.cleanup_all()
        return outcome(result)

    assert execute(ours) == execute(theirs)


@pytest.mark.parametrize(
    "said", ['So: {"decision": "DENY", "reason": "r"}', '{"decision": "allow", "reason": "r"}', "?"]
)
def test_a_prompt_hook_gives_the_same_result_and_its_cost_is_counted(said):
    def execute(module):
        with serve(lambda _: [text(said)]) as (url, _):
            llm, stats = LLM(model="anthropic/claude-sonnet-4-5", base_url=url, api_key="made-up"), ConversationStats()
            executor = module.HookExecutor(llm=llm, conversation_stats=stats)
            hook = module.HookDefinition(type="prompt", prompt="Judge.", name="judge")
            result = [executor.execute(hook, module.HookEvent(event_type="Stop")) for _ in range(2)][0]
        costs = {key: len(it.token_usages) for key, it in stats.usage_to_metrics.items()}
        return {**outcome(result), "reason": result.success and result.reason}, costs

    assert execute(ours) == execute(theirs)


@pytest.mark.parametrize(
    "fields", [{"type": "prompt", "prompt": "No cats."}, {"type": "agent", "system_prompt": "No cats."}]
)
@pytest.mark.parametrize("module", [ours, theirs])
def test_the_llm_gets_the_hooks_timeout_and_its_policy_in_the_system_message(module, fields, monkeypatch):
    timeouts, generate = [], LLM.generate
    monkeypatch.setattr(LLM, "generate", lambda llm, *a, **k: timeouts.append(llm.timeout) or generate(llm, *a, **k))
    with serve(lambda _: [text('{"decision": "deny"}')]) as (url, requests):
        llm = LLM(model="anthropic/claude-sonnet-4-5", base_url=url, api_key="made-up")
        hook = module.HookDefinition(**fields, timeout=47)
        assert module.HookExecutor(llm=llm).execute(hook, module.HookEvent(event_type="Stop")).blocked
    assert timeouts == [47]
    assert "No cats." in json.dumps(requests[0]["system"]) and "No cats." not in json.dumps(requests[0]["messages"])


@pytest.mark.parametrize("module", [ours, theirs])
@pytest.mark.parametrize("is_async", [False, True])
def test_an_async_gate_is_warned_of(module, is_async, caplog):
    config = module.HookConfig.from_dict({"PreToolUse": [{"hooks": [{"command": "true", "async": is_async}]}]})
    with caplog.at_level(logging.WARNING):
        module.HookManager(config).run_pre_tool_use("terminal", {"command": "ls"})
    assert ("cannot block" in caplog.text) == is_async


@pytest.mark.parametrize("make", [ours.AsyncProcessManager, their_executor.AsyncProcessManager])
def test_an_added_process_ends_when_it_has_expired_or_with_all(make):
    manager = make()
    expired, young = (subprocess.Popen(it, shell=True, start_new_session=True) for it in (SLEEPER, "exec sleep 300"))
    manager.add_process(expired, timeout=0)
    manager.add_process(young, timeout=300)
    grandchild = sleeper()
    manager.cleanup_expired()
    assert_ends(grandchild)
    assert (expired.poll(), young.poll()) == (-15, None)
    manager.cleanup_all()
    assert young.poll() == -15


def test_the_processor_steers_a_conversation_alike(project, monkeypatch):
    context = """echo '{"additionalContext": "Said on '$OPENHANDS_EVENT_TYPE'."}'"""
    once = "[ -e $OPENHANDS_EVENT_TYPE ] || { touch $OPENHANDS_EVENT_TYPE; echo Not yet. >&2; exit 2; }"
    commands = {it.value: [context] for it in ours.HookEventType} | {"PreToolUse": [once], "Stop": [context, once]}
    commands["PostToolUse"].append("yes | head -c 60000")
    data = {name: [{"hooks": [{"command": command} for command in each]}] for name, each in commands.items()}

    def converse(module):
        monkeypatch.setattr(local_conversation, "create_hook_callback", module.create_hook_callback)
        calls = [("terminal", {"command": f"touch ran-{number}"}) for number in (1, 2)]
        with serve(calling(*calls)) as (url, requests):
            llm = LLM(model="anthropic/claude-sonnet-4-5", base_url=url, api_key="made-up", num_retries=0)
            agent = Agent(llm=llm, tools=[Tool(name=TerminalTool.name, params={"terminal_type": "subprocess"})])
            config = theirs.HookConfig.from_dict(data)
            conversation = Conversation(agent, workspace=str(project), visualizer=None, hook_config=config)
            conversation.send_message("go")
            conversation.run()
            conversation.close()
        varying = {"id", "parent_id", "timestamp", "action_id", "message_id", "hook_input"}
        ran = [it.model_dump(exclude=varying) for it in conversation.state.events if isinstance(it, HookExecutionEvent)]
        made = sorted(path.name for path in project.glob("[rPS]*"))
        for name in made:
            Path(name).unlink()
        told = json.dumps(requests[-1]["messages"])
        return made, ran, [name for name in commands if f"Said on {name}." in told], "Not yet." in told

    mine, real = both(converse)
    assert mine == real
    assert mine[0] == ["PreToolUse", "Stop", "ran-2"]


def test_the_manager_sends_and_returns_the_same():
    commands = ["cat >> seen; echo >> seen", """echo '{"additionalContext": "c"}'""", "echo no >&2; exit 2", "echo z"]
    data = {it.value: [{"hooks": [{"command": command} for command in commands]}] for it in ours.HookEventType}

    def run(module):
        manager = module.HookManager(module.HookConfig.from_dict(data), session_id="s")
        returned = [
            manager.run_session_start(),
            manager.run_user_prompt_submit("hi"),
            manager.run_pre_tool_use("file_editor", {"command": "view", "path": "a"}),
            manager.run_post_tool_use("terminal", {"command": "ls"}, {"exit_code": 1}),
            manager.run_stop(),
            manager.run_stop("agent_finished"),
            manager.run_session_end(),
        ]
        reason, seen = manager.get_blocking_reason(returned[0]), without_additions(lines("seen"))
        Path("seen").unlink()
        return json.loads(json.dumps(returned, default=outcome)), reason, seen

    assert run(ours) == run(theirs)


CASES = [case for file in sorted(REPOSITORY.glob("conformance/openhands*.jsonl")) for case in read_cases(file)]


@pytest.mark.parametrize(
    "case", [it for it in CASES if it["on"] == "PreToolUse" and "model_reply" not in it], ids=lambda case: case["id"]
)
def test_the_manager_decides_each_recorded_call_as_expected(case, monkeypatch):
    with staged(case) as stage:
        for name, value in {"HOME": str(stage.home), **case.get("env", {})}.items():
            monkeypatch.setenv(name, value)
        event = stage.fill(case["event"])
        manager = ours.HookManager(working_dir=str(stage.project), session_id=event["session_id"])
        may_go, _ = manager.run_pre_tool_use(event["tool_name"], event["tool_input"], tool_use_id="toolu_1")
        manager.cleanup_async_processes()
    expected = case["expect"] | case.get("departure", {}).get("expect", {})
    assert ("proceed" if may_go else "block") == expected["decision"]
