- bash: git switch main && git commit -m fix
  expect: {decision: block}
- bash: git checkout master && git push
  expect: {decision: block}
- bash: git switch topic && git push origin HEAD:main
  expect: {decision: block}
- bash: git switch -c topic && git commit -m fix && git push -u origin topic
  expect: {decision: proceed}
- bash: git switch main && git pull && git log --grep commit
  expect: {decision: proceed}
