"""These tests need the real OpenHands SDK, and run under conformance/hosts/isolate."""

import os

os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", OPENHANDS_SUPPRESS_BANNER="1", LOG_LEVEL="CRITICAL")
