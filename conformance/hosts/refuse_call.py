"""A hook that refuses one call. usage: refuse_call.py TOOL_NAME INPUT REASON"""

import json
import sys

event = json.load(sys.stdin)
name, wanted, reason = sys.argv[1:]
if event["tool_name"] == name and json.loads(wanted).items() <= event["tool_input"].items():
    print(reason, file=sys.stderr)
    sys.exit(2)
