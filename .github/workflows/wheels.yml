# Builds the wheels of a release and keeps them as artifacts. It publishes nothing.
name: Wheels

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      # The build follows symbolic links, which Git on Windows may check out as plain files.
      - run: git config --global core.symlinks true
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out dist
      - name: Run a baseline with the wheel
        shell: bash
        run: |
          python -m pip install dist/*.whl
          longarc-host run bm25 --limit 1 --out "$RUNNER_TEMP/run"
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.target }}
          path: dist/*.whl
          if-no-files-found: error

  # NumPy and the other native packages, for `longarc-host build --wheels`. They suit every platform.
  wasi-wheels:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo xtask wheels wasi-wheels
      - uses: actions/upload-artifact@v7
        with:
          name: wasi-wheels
          path: wasi-wheels/*.whl
          if-no-files-found: error
