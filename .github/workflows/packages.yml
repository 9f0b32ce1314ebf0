# Builds every platform's packages and keeps them as artifacts of the run. It publishes nothing.
name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
          - { target: aarch64-pc-windows-msvc, runner: windows-11-arm }
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # A Python of the runner's own architecture, which uv then uses.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install uv==0.14.0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - if: runner.os == 'Linux'
        run: |
          rustup component add llvm-tools
          sudo apt-get update && sudo apt-get install -y valgrind

      - run: uv run packages/build.py "$TARGET"

      - name: Install the wheel and the npm packages, and start what they hold
        if: ${{ !endsWith(matrix.target, '-musl') }}
        run: |
          mkdir ../trial && cd ../trial
          uv tool run --from "$GITHUB_WORKSPACE"/dist/*.whl tenterhook --version
          uv run --no-project --with "$GITHUB_WORKSPACE"/dist/*.whl python -c 'import tenterhook'
          npm init --yes && npm install "$GITHUB_WORKSPACE"/dist/*.tgz
          node_modules/.bin/tenterhook --version
          node --eval 'require("tenterhook")'
      - name: The same on Alpine
        if: endsWith(matrix.target, '-musl')
        run: |
          docker run --rm -v "$PWD/dist:/dist:ro" python:3.13-alpine sh -ec \
            'pip install /dist/*.whl; tenterhook --version; python -c "import tenterhook"'
          docker run --rm -v "$PWD/dist:/dist:ro" -w /trial node:22-alpine sh -ec \
            'npm init --yes; npm install /dist/*.tgz; node_modules/.bin/tenterhook --version; node --require tenterhook --eval 0'

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error
