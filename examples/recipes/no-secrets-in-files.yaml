- name: KEY = 'AKIAIOSFODNN7EXAMPLE'
  write: src/config.py
  event: {"tool_input": {"content": "KEY = 'AKIAIOSFODNN7EXAMPLE'"}}
  expect: {decision: block}
- name: KEY = os.environ['KEY']
  write: src/config.py
  event: {"tool_input": {"content": "KEY = os.environ['KEY']"}}
  expect: {decision: proceed}
- bash: echo KEY=AKIAIOSFODNN7EXAMPLE >> settings.ini
  expect: {decision: block}
- bash: "cat <<EOF | tee key\n-----BEGIN RSA PRIVATE KEY-----\nEOF"
  expect: {decision: block}
- bash: grep -r AKIAIOSFODNN7EXAMPLE . > found.txt
  expect: {decision: proceed}
