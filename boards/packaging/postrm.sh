#!/bin/sh
# Recordings are never deleted, even by a purge, and the user that owns them stays too.
set -e
[ ! -d /run/systemd/system ] || systemctl daemon-reload
