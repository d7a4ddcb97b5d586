#!/bin/sh
# Installs the committed HEAD in both ways that the README gives, outside the checkout, and runs
# the `sh` blocks of the README and of the adapter guide with what was installed.
set -eu
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LONGARC_STATE_DIR="$scratch/state" LONGARC_CACHE_DIR="$repository/target/tmp/cache"

# The lines of a page's `sh` blocks.
commands() {
    awk '/^```/ { inside = ($0 == "```sh"); next } inside' "$repository/$1"
}

# Runs standard input in a new, empty folder, with one more folder of programs.
as_a_newcomer() {
    script=$(cat)
    (cd "$(mktemp -d "$scratch/home.XXXXXX")" && PATH="$1:$PATH" sh -eux -c "$script")
}

cd "$repository"
commands README.md | grep '^cargo run ' | sed "s|\$| --out $scratch/first|" | sh -eux

python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$scratch/wheels" .
"$scratch/venv/bin/pip" install --quiet "$(echo "$scratch"/wheels/*.whl)[python]"
commands README.md | grep -v '^cargo ' | as_a_newcomer "$scratch/venv/bin"
commands docs/adapter-guide.md | as_a_newcomer "$scratch/venv/bin"

# The checkout's target folder saves building Wasmtime again.
cd "$scratch"
cargo install --quiet --locked --git "file://$repository" --rev "$(git -C "$repository" rev-parse HEAD)" \
    --root "$scratch/cargo" --target-dir "$repository/target"
rm "$scratch/venv/bin/longarc-host"
commands README.md | grep -v '^cargo ' | as_a_newcomer "$scratch/cargo/bin:$scratch/venv/bin"

echo "install: 2 passed, 0 failed"
