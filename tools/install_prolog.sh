#!/bin/sh
# Installs SWI-Prolog if it is missing.
set -eu

if command -v swipl >/dev/null; then
    exit 0
elif command -v apt-get >/dev/null; then
    [ "$(id -u)" = 0 ] && as_root= || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq swi-prolog-nox
elif command -v brew >/dev/null; then
    brew install swi-prolog
else
    echo "Install SWI-Prolog 9 from https://www.swi-prolog.org, and put swipl on the PATH." >&2
    exit 1
fi
