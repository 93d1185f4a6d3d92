#!/bin/sh
# Installs Chromium, in which the tests open the report, if there is no such browser.
set -eu

if command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null; then
    exit 0
elif command -v apt-get >/dev/null; then
    [ "$(id -u)" = 0 ] && as_root= || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium
else
    echo "The report's browser tests will be skipped. To run them, put chromium on the PATH." >&2
fi
