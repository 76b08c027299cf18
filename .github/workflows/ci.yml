name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      # 3.13 builds the Lambda packages. The last one listed, the oldest supported, runs the tests.
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.13
            3.11
      - run: .ci/run
