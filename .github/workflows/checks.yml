name: checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: ${{ matrix.script }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # Killed workers need reaping, Chromium and the fuzzer use /dev/shm, and ThreadSanitizer needs
      # `setarch -R`, which Docker's filter refuses.
      options: --init --shm-size 2g --security-opt seccomp=unconfined
    strategy:
      fail-fast: false
      matrix:
        # scripts/lint fails if a scripts/check-* is missing here.
        script:
          - scripts/test
          - scripts/lint
          - scripts/fuzz
          - scripts/check-aarch64
          - scripts/check-browser
          - scripts/check-clblast
          - scripts/check-compilers
          - scripts/check-drivers
          - scripts/check-ggml
          - scripts/check-models
          - scripts/check-own-kernels
          - scripts/check-packages
          - scripts/check-python
          - scripts/check-sanitizers
          - scripts/check-service
          - scripts/check-slurm
          - scripts/check-threads
          - scripts/check-upgrade
          - scripts/check-weights
          - scripts/check-windows
        include:
          - { script: scripts/test, flags: -Werror }
          - { script: scripts/check-windows, flags: -Werror }
          - { script: scripts/lint, conda: true }
          - { script: scripts/check-own-kernels, conda: true }
          - { script: scripts/check-ggml, conda: true }
          - { script: scripts/check-models, conda: true }
          - { script: scripts/check-weights, conda: true }
    env:
      CCACHE_DIR: /var/cache/ccache
      CCACHE_MAXSIZE: 500M
      CFLAGS: ${{ matrix.flags }}
      CXXFLAGS: ${{ matrix.flags }}
    steps:
      # Without git, the checkout would be a bare archive. The scripts install the rest.
      - name: Install git and ccache
        run: |
          apt-get -qq update
          apt-get -qq install --no-install-recommends ca-certificates ccache git zstd
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # scripts/check-upgrade builds an earlier release
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ${{ env.CCACHE_DIR }}
          key: ccache-${{ matrix.script }}-${{ github.sha }}
          restore-keys: ccache-${{ matrix.script }}-
      - if: matrix.conda
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Build, for clang-tidy
        if: matrix.script == 'scripts/lint'
        run: scripts/build
      - run: ${{ matrix.script }}
