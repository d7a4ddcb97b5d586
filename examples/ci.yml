# A GitHub workflow that fails a pull request if it makes an adapter worse.
# It expects the adapter's project in adapter/, and a wheel of longarc-host in tools/.
name: Memory benchmark
on: pull_request

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { path: new }
      - uses: actions/checkout@v4
        with: { path: base, ref: "${{ github.base_ref }}" }
      - run: pip install "$(echo new/tools/longarc_host-*.whl)[python]"
      - run: |
          longarc-host run base/adapter --out runs/base
          longarc-host run new/adapter --out runs/new
          longarc-host compare runs/base runs/new --fail-if-worse 1 \
            --format markdown >>"$GITHUB_STEP_SUMMARY"
