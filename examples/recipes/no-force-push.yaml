- bash: git push --force origin topic
  expect: {decision: block}
- bash: cd app && git push -uf
  expect: {decision: block}
- bash: git push origin +topic
  expect: {decision: block}
- bash: git push --force-w
  expect: {decision: block}
- bash: git push origin topic
  expect: {decision: proceed}
- bash: git stash push -f
  expect: {decision: proceed}
- bash: git commit -m 'Never git push -f'
  expect: {decision: proceed}
