# Run these with `tenterhook test`. A command here is only text: it is never run.

- name: a force push is blocked
  bash: git push --force origin main
  expect:
    decision: block
    for_model: shared history

- name: a force push behind other commands is blocked
  bash: cd app && sh -c 'git push -f'
  expect: {decision: block}

- name: a plain push goes ahead
  bash: git push origin main
  expect: {decision: proceed}

- name: reading .env is blocked
  read: .env
  expect: {decision: block}

- name: reading .env through the shell is blocked
  bash: cat .env
  expect: {decision: block}

- name: the example file can be read
  read: .env.example
  expect: {decision: proceed}

- name: the agent cannot edit the hook file
  write: .tenterhook/hooks.json
  expect: {decision: block}

- name: the agent cannot pause the hooks
  bash: tenterhook pause
  expect: {decision: block}
