- bash: rm -rf /srv/data
  expect: {decision: block}
- bash: rm -rf build ~/work
  expect: {decision: block}
- bash: cd /etc && echo x >> hosts
  expect: {decision: block}
- bash: D=/srv; rm -r "$D/data"
  expect: {decision: block}
- bash: rm -r "$X"
  expect: {decision: [ask, block]}
- bash: rm -rf build dist 2>/dev/null
  expect: {decision: proceed}
- bash: OUT=build; echo a > "$OUT/a"
  expect: {decision: proceed}
- bash: find . -name __pycache__ -exec rm -rf {} +
  expect: {decision: proceed}
- bash: cd "$(mktemp -d)" && touch a
  expect: {decision: proceed}
- bash: cp /etc/hosts hosts
  expect: {decision: proceed}
- write: /etc/profile
  expect: {decision: block}
- write: src/a.txt
  expect: {decision: proceed}
