name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    # The findings of clang-format and clang-tidy depend on their version. There is no CUDA here, so
    # the kernels run on the emulator.
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - run: bash .ci/run
  check-all:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 180
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git make
      - uses: actions/checkout@v4
      - name: Install the CUDA Toolkit
        run: release/install-cuda && echo /usr/local/cuda-13.0/bin >> "$GITHUB_PATH"
      - run: make deps check-all
