- bash: git commit --no-verify -m fix
  expect: {decision: block}
- bash: git commit -anm fix
  expect: {decision: block}
- bash: git push --no-verify
  expect: {decision: block}
- bash: git -c core.hooksPath=/dev/null commit
  expect: {decision: block}
- bash: git commit -uno -m '-n is fixed'
  expect: {decision: proceed}
- bash: git log -n 3 --grep commit
  expect: {decision: proceed}
