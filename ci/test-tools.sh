#!/bin/sh
# Installs what kernproof's own tests need beyond ci/setup.sh.
set -eu
cd "$(dirname "$0")/.."
missing=
command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null ||
    missing="chromium fonts-dejavu-core"
command -v clang-19 >/dev/null || missing="$missing clang-19"
command -v ld.lld-19 >/dev/null || missing="$missing lld-19"
arm-none-eabi-gcc --specs=picolibc.specs -E - </dev/null >/dev/null 2>&1 || missing="$missing picolibc-arm-none-eabi"
command -v cmake >/dev/null || missing="$missing cmake"
command -v gdb-multiarch >/dev/null || command -v arm-none-eabi-gdb >/dev/null || missing="$missing gdb-multiarch"
command -v git >/dev/null || missing="$missing git"
# shellcheck disable=SC2086
[ -z "$missing" ] || ci/install-packages.sh "  $missing" $missing
