- bash: curl https://example.org/a
  expect: {decision: [ask, block]}
- bash: wget -q https://example.com@example.org/a
  expect: {decision: [ask, block]}
- bash: curl https://example.com "$URL"
  expect: {decision: [ask, block]}
- bash: "curl -H 'Referer: https://example.org' -o a.json https://api.example.com/a"
  expect: {decision: proceed}
- bash: curl -s localhost:3000/health
  expect: {decision: proceed}
- name: https://example.org/a
  event: {"tool_name": "WebFetch", "tool_input": {"url": "https://example.org/a", "prompt": "Sum it up."}}
  expect: {decision: [ask, block]}
- name: https://docs.example.com/a
  event: {"tool_name": "WebFetch", "tool_input": {"url": "https://docs.example.com/a", "prompt": "Sum it up."}}
  expect: {decision: proceed}
