name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable && rustup default stable && rustup component add clippy rustfmt
      # Ubuntu withholds the namespaces in which the tests run each agent host.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      - run: .ci/portable-tests
      - run: cargo test --locked -p wyxd -p wyx-client --test e2e -- --ignored 'shells::'
      - run: cargo test --locked -p wyxd -p wyx-client -p wyx-platform --lib --test rules --test imports
      - if: runner.os == 'macOS'
        run: cargo test --locked -p wyxd -p wyx-client --test e2e -- equivalence::with_events 'played::'
      - run: ./demo | grep 'which is internal to Orders'
