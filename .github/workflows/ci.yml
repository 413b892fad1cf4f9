name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

# The scripts are written for Debian. The image has the oldest Rust that Cargo.toml allows.
jobs:
  checks:
    name: Lints and tests
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  arm:
    name: Pinned bits on ARM
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: . -> target/arm
      - run: .ci/arm
