# What a SessionStart hook prints goes to the model. What it exports reaches later shell commands.
echo "House rules: leave .env files alone, and keep notes in NOTES.md."
echo "export HOUSE_RULES=on" >>"$CLAUDE_ENV_FILE"
