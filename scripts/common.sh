# shellcheck shell=bash
# Sourced by the other scripts: where things are, and how to build.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=$(cd "$root" && realpath -m "${IBSCOPE_BUILD:-build}")
export IBSCOPE_BUILD=$build

# Debian's modules are installed for Debian's Python, which need not be the first on PATH.
python() {
    /usr/bin/python3 "$@"
}

# configure [CMAKE_OPTION...]
configure() {
    if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    cmake -S "$root" -B "$build" --log-level=WARNING "$@"
}

# compile [TARGET...]
compile() {
    cmake --build "$build" --parallel "$(nproc)" --target "${@:-all}"
}
