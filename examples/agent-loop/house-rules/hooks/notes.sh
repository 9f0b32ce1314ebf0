# Sends the agent back to work, once, if it has left no notes.
if [ -s "$CLAUDE_PROJECT_DIR/NOTES.md" ] || grep -q '"stop_hook_active": *true'; then
    exit 0
fi
echo "Write what you did to NOTES.md before you stop." >&2
exit 2
