# `language: rust` cannot serve here: it runs `cargo install --path .`, which refuses a workspace without a package.
- id: tenterhook-check
  name: tenterhook check
  description: Check the hook files, their scripts and the agents' entries, with the tenterhook on the PATH.
  entry: tenterhook check
  language: system
  # A commit that only deletes an entry's file must be checked too.
  always_run: true
  pass_filenames: false
- id: tenterhook-check-build
  name: tenterhook check
  description: The same, with a tenterhook that cargo builds from this revision on first use.
  entry: crates/tenterhook-cli/build-and-run check
  language: script
  always_run: true
  pass_filenames: false
