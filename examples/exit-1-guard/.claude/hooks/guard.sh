#!/bin/sh
# Meant to refuse force pushes. It does not: an agent takes exit 1 for a failure of the hook, and goes ahead.
if grep -Eq 'git push[^"]* (--force|-f)'; then
  echo "Force pushes rewrite shared history." >&2
  exit 1
fi
