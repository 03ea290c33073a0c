#!/bin/sh
# Installs Debian or Ubuntu packages. On other systems it prints $1, which says what to install.
set -eu
elsewhere=$1
shift
if ! command -v apt-get >/dev/null; then
    printf 'Some tools are missing. Install them, put them on PATH, and run this again:\n%s\n' "$elsewhere" >&2
    exit 2
fi
echo "About to install with apt-get: $*"
as_root=
if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || { echo "There is no sudo. As root, run: apt-get install $*" >&2; exit 2; }
    as_root=sudo
fi
$as_root apt-get update -qq || echo "Some package lists could not be updated. Trying those at hand." >&2
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq -o DPkg::Lock::Timeout=300 \
    --no-install-recommends "$@"
