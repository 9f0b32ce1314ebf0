- name: a force push is blocked
  bash: git push --force
  expect: {decision: block, for_model: shared history}

- name: a plain push goes ahead
  bash: git push
  expect: {decision: proceed}
