#!/bin/sh
# Makes the service's user and folder. It neither enables nor starts the service.
set -e
[ "$1" = configure ] || exit 0

getent group spindle >/dev/null || groupadd --system spindle
getent passwd spindle >/dev/null ||
	useradd --system --gid spindle --home-dir /var/lib/spindle --shell /usr/sbin/nologin spindle
for group in spi gpio i2c dialout; do
	if getent group "$group" >/dev/null; then
		usermod --append --groups "$group" spindle
	fi
done

[ -d /var/lib/spindle ] || install -d -o spindle -g spindle -m 0750 /var/lib/spindle
# The config file may hold a token and a password, so it is for root and the group alone.
[ ! -e /etc/spindle/spindle.toml ] || chgrp spindle /etc/spindle/spindle.toml

# An upgrade leaves a running recording alone; the new binary takes over at the next restart.
[ ! -d /run/systemd/system ] || systemctl daemon-reload
