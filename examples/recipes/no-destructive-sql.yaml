- name: DROP TABLE users
  event: {"tool_name": "mcp__db__query", "tool_input": {"sql": "DROP TABLE users"}}
  expect: {decision: block}
- name: begin; truncate orders
  event: {"tool_name": "mcp__db__execute", "tool_input": {"query": "begin; truncate orders"}}
  expect: {decision: block}
- name: select truncate(price, 0), dropped_at from orders
  event: {"tool_name": "mcp__db__query", "tool_input": {"sql": "select truncate(price, 0), dropped_at from orders"}}
  expect: {decision: proceed}
