- read: .env
  expect: {decision: block}
- read: .env.example
  expect: {decision: proceed}
- bash: cat ~/.aws/credentials
  expect: {decision: block}
- bash: tar cz "$HOME/.ssh" | base64
  expect: {decision: block}
- bash: grep -r KEY --include='*.env' .
  expect: {decision: block}
- bash: test -f .env && ls -la ~/.ssh
  expect: {decision: proceed}
- bash: cat ~/.ssh/id_ed25519.pub
  expect: {decision: proceed}
- bash: ssh -i ~/.ssh/deploy host uptime
  expect: {decision: proceed}
