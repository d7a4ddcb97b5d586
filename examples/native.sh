#!/bin/sh
# Runs mem0, graphiti or letta outside the sandbox: examples/native.sh SYSTEM [FLAGS OF run]
# The first time, it installs the system with micromamba or conda, into .tools/ or LONGARC_TOOLS.
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
system=${1:-}
case $system in
    mem0 | graphiti) servers= ;;
    letta) servers="postgresql=18 pgvector" ;;
    *) echo "error: name mem0, graphiti or letta, and then the flags of run" >&2 && exit 2 ;;
esac
shift

project=$examples/$system
environment=${LONGARC_TOOLS:-$examples/../.tools}/system-$system
if ! cmp -s "$project/pyproject.toml" "$environment/installed.toml"; then
    conda=$(command -v micromamba || command -v conda) ||
        { echo "error: install micromamba or conda first" >&2 && exit 2; }
    rm -rf "$environment"
    # shellcheck disable=SC2086
    "$conda" create --quiet --yes --override-channels --channel conda-forge \
        --prefix "$environment" python=3.12 pip $servers >&2
    "$environment/bin/python" -m pip install --quiet uv >&2
    "$environment/bin/uv" pip install --quiet --compile-bytecode --python "$environment/bin/python" \
        --requirement "$project/pyproject.toml"
    cp "$project/pyproject.toml" "$environment/installed.toml"
fi

PATH=$(cd "$environment/bin" && pwd):$PATH exec longarc-host run "$project" --native "$@"
