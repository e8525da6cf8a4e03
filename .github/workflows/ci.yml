name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - {python: "3.11", targets: lint demo wheel}
          - {python: "3.11", targets: oldest}
          - {python: "3.13", targets: test}
          - {python: "3.11", targets: parity}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - if: matrix.targets == 'parity'
        run: sudo apt-get update && sudo apt-get install -y libusb-1.0-0 libgl1 libegl1 libgomp1
      - run: make ${{ matrix.targets }}
