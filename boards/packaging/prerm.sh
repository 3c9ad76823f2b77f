#!/bin/sh
# Stopping the service completes the recording in progress.
set -e
if [ "$1" = remove ] && command -v systemctl >/dev/null; then
	[ ! -d /run/systemd/system ] || systemctl stop spindle.service
	systemctl --quiet disable spindle.service || true
fi
