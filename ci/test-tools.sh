#!/bin/sh
# Installs what kernproof's own tests need beyond ci/setup.sh.
set -eu
cd "$(dirname "$0")/.."
missing=
command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null ||
    missing="chromium fonts-dejavu-core"
command -v clang-19 >/dev/null || missing="$missing clang-19"
command -v git >/dev/null || missing="$missing git"
# shellcheck disable=SC2086
[ -z "$missing" ] || ci/install-packages.sh "  $missing" $missing
