#!/bin/busybox sh
# shellcheck shell=dash
# The first program of the guest. With a disk it hands over to systemd, and without
# one it runs the tests itself.
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
while read -r module; do insmod "/modules/$module.ko"; done </modules/order
if [ ! -e /guest.sh ]; then
	until [ -b /dev/pmem0 ]; do sleep 0.1; done
	mount -t ext4 /dev/pmem0 /disk
	exec switch_root /disk /lib/systemd/systemd
fi
mount -t proc proc /proc
mount -t sysfs sys /sys
exec sh /guest.sh
