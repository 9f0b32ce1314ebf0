#!/bin/sh
# The event comes as JSON on stdin. Exit 2 blocks the call, and stderr tells the model why.
if grep -Eq 'git push[^"]* (--force|-f)'; then
  echo "Force pushes rewrite shared history." >&2
  exit 2
fi
