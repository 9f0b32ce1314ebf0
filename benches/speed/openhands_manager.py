"""Times the OpenHands SDK's hook manager once for each line on stdin. Arguments: config, hooks that run, repeats."""

import json
import os
import sys
import time

os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", OPENHANDS_SUPPRESS_BANNER="1", LOG_LEVEL="CRITICAL")

from openhands.sdk.hooks import HookConfig, HookManager

manager = HookManager(config=HookConfig.from_dict(json.loads(sys.argv[1])))
hooks, repeats = int(sys.argv[2]), int(sys.argv[3])
for _ in sys.stdin:
    start = time.perf_counter()
    for _repeat in range(repeats):
        assert len(manager.run_pre_tool_use("terminal", {"command": "git status"})[1]) == hooks
    print((time.perf_counter() - start) / repeats, flush=True)
