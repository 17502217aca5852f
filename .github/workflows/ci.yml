name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: .ci/run
      - run: tar -czf baton-dist.tar.gz dist && tar -czf packages.tar.gz target/packages
      - uses: actions/upload-artifact@v7
        with:
          name: built
          path: "*.tar.gz"
