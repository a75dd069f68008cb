# The same scripts as on a developer's machine.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # The layout check depends on the version of clang-format, so the distribution is fixed.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 90
    steps:
      - name: Install git and the CUDA Toolkit
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
          curl -fsSLO https://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/cuda-keyring_1.1-1_all.deb
          dpkg -i cuda-keyring_1.1-1_all.deb
          apt-get update
          apt-get install -y --no-install-recommends cuda-nvcc-13-0 cuda-cudart-dev-13-0 libcublas-dev-13-0
          echo /usr/local/cuda-13.0/bin >>"$GITHUB_PATH"
      # The upgrade test builds each release from its commit.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: |
          git config --global --add safe.directory '*'
          .ci/run

  matrix:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        postgres: [14, 15, 16, 17, 18]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/matrix ${{ matrix.postgres }}
        env:
          WERROR: 1

  # What a newcomer does: no root, no CUDA, only the distribution's packages.
  newcomer:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: scripts/demo
      - run: env -u CI scripts/test
