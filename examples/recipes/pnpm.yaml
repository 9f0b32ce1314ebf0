- bash: npm install left-pad
  expect: {decision: proceed, ran: pnpm}
# Some agents give the model a warning only with the call's result.
- bash: cd web && npm ci
  hosts: [claude-code, codex, copilot]
  expect: {decision: proceed, for_model: uses pnpm}
- bash: npm run ci
  expect: {decision: proceed, for_model: []}
- bash: npm install -g pnpm
  expect: {decision: proceed, for_model: []}
- bash: pnpm install
  expect: {decision: proceed, for_model: []}
