"""Runs a program with a console. Without one, pwsh does nothing under Wine and exits 0."""

import os
import subprocess
import sys

FIRST = [r"C:\bin", r"C:\tools", r"C:\claude", r"C:\codex\bin", r"C:\Program Files\PowerShell\7"]
LAST = [r"C:\Program Files\Git\usr\bin"]

if sys.platform == "win32":
    os.environ["PATH"] = ";".join([*FIRST, os.environ["PATH"], *LAST])
    flags = subprocess.CREATE_NO_WINDOW
    sys.exit(subprocess.call(sys.argv[1:], creationflags=flags, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr))
