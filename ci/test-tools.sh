#!/bin/sh
# Installs what kernproof's own tests need beyond ci/setup.sh.
set -eu
cd "$(dirname "$0")/.."
for browser in chromium chromium-browser google-chrome; do
    command -v "$browser" >/dev/null && exit 0
done
ci/install-packages.sh "  Chromium or Chrome, in which the report is tested" chromium fonts-dejavu-core
