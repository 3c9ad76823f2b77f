#!/usr/bin/env bash
# Runs the packaged programs on Debian's kernel under QEMU, with no network device,
# against the simulated header in boards/testdata/vm. It needs root.
#
#   .ci/vm.sh                 all the scenarios of guest.sh, on amd64 and arm64
#   .ci/vm.sh amd64 pieeg16   some of them
#
# SPINDLE_VM_SECONDS shortens the runs under load. SPINDLE_DIST names a folder that
# "make dist" has filled already.
#
# The guest's clock counts instructions, one to the nanosecond, and its disk is a
# mapped file that answers at once. So the host's load changes nothing in the guest.
set -euo pipefail
cd "$(dirname "$0")/.."
sources=$PWD/boards/testdata/vm
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
boots=0 # Each begins on a day of its own.
dist=${SPINDLE_DIST:-dist}
[ -n "${SPINDLE_DIST:-}" ] || make -s dist >/dev/null

declare -A compiler=([amd64]=x86_64-linux-gnu- [arm64]=aarch64-linux-gnu-) kernel_arch=([amd64]=x86 [arm64]=arm64)
# In the order in which they must be loaded.
declare -A modules=(
	[amd64]='crc16 crc32c_generic mbcache jbd2 ext4 libnvdimm nd_btt nd_pmem nfit i2c-dev'
	[arm64]='i2c-dev'
)

# apt_for ARCH COMMAND… runs one of apt's programs on lists of its own, and installs nothing.
apt_for() {
	"$2" -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "Dir::State::lists=$work/$1-lists" \
		-o "Dir::Cache=$work/$1-lists" -o Dir::State::status=/dev/null -o APT::Sandbox::User=root "${@:3}"
}

# fetch_kernel ARCH unpacks a kernel, its headers and BusyBox into the cache.
fetch_kernel() (
	mkdir -p "$work/$1-lists/partial" "$work/$1-debs"
	cd "$work/$1-debs"
	apt_for "$1" apt-get update -qq
	release=$(apt_for "$1" apt-cache depends "linux-image-$1" | sed -n 's/.*Depends: linux-image-//p')
	kbuild=$(apt_for "$1" apt-cache depends "linux-headers-$release" | sed -n 's/^ *Depends: linux-kbuild-/linux-kbuild-/p')
	apt_for "$1" apt-get download -qq "linux-image-$release" "linux-headers-$release" "linux-headers-${release%-*}-common" busybox-static
	apt-get -o APT::Sandbox::User=root download -qq "$kbuild" # It runs on the host.
	for package in *.deb; do dpkg-deb --extract "$package" all; done
	mkdir -p kept/modules
	for module in ${modules[$1]}; do find all/lib/modules -name "$module.ko" -exec mv {} kept/modules \;; done
	mv all/boot/vmlinuz-* kept/vmlinuz
	mv all/usr all/bin/busybox kept
	mv kept "$cache/$1"
)

fetch_root() {
	mmdebstrap --quiet --variant=essential --include=systemd,udev,kmod,passwd,busybox-static \
		--dpkgopt='path-exclude=/usr/share/'{doc,locale,man}'/*' bookworm "$work/fresh"
	mv "$work/fresh" "$cache/root"
}

# A change to what is fetched begins a new cache.
recipe=$({ declare -f fetch_kernel fetch_root && echo "${modules[@]}"; } | md5sum)
cache=${SPINDLE_TOOLS:-$HOME/.cache/spindle-tools}/vm-${recipe:0:8}
mkdir -p "$cache"

# make_initrd ARCH fills $work/ARCH with the guest's first file system.
make_initrd() {
	[ -d "$cache/$1" ] || fetch_kernel "$1"
	local initrd=$work/$1 build=$work/$1-build
	mkdir -p "$initrd"/{bin,dev,disk,proc,sys,var/tmp} "$build"
	cp "$sources/board.c" "$build"
	echo 'obj-m := board.o' >"$build/Kbuild"
	make -s -C "$cache/$1"/usr/src/linux-headers-*-common O="$(echo "$cache/$1"/usr/src/linux-headers-*-"$1")" M="$build" \
		ARCH="${kernel_arch[$1]}" CROSS_COMPILE="${compiler[$1]}" CC="${compiler[$1]}gcc-12" CONFIG_DEBUG_INFO_BTF_MODULES= modules
	"${compiler[$1]}gcc-12" -O2 -static -nostdlib -o "$initrd/bin/hog" "$sources/hog.c"
	cp -r "$cache/$1/modules" "$initrd"
	cp "$build/board.ko" "$initrd/modules"
	tr ' ' '\n' <<<"${modules[$1]} board" >"$initrd/modules/order"
	cp "$cache/$1/busybox" "$initrd/bin"
	install "$sources/init.sh" "$initrd/init"
}

pack() { (cd "$work/$1" && find . | cpio --quiet -o -H newc) >"$work/$1.cpio"; }

# make_disk installs the package as a user would, and the tests as a service.
make_disk() {
	[ -d "$cache/root" ] || fetch_root
	local root=$work/root
	cp -a "$cache/root" "$root"
	dpkg --root="$root" --install "$dist"/spindle_*_amd64.deb >/dev/null
	install "$work/amd64/bin/hog" "$root/usr/bin"
	cp -r "$sources/etc" "$root"
	cp "$sources/guest.sh" "$root"
	grep '^SUBSYSTEM==' docs/sensors.md >"$root/etc/udev/rules.d/60-spindle.rules"
	systemctl --quiet --root="$root" enable guest.service
	systemctl --quiet --root="$root" mask getty.target serial-getty@ttyS0.service
	mke2fs -q -t ext4 -b 4096 -E lazy_itable_init=0,lazy_journal_init=0 -d "$root" "$work/disk" 768M >/dev/null
}

# boot ARCH SCENARIO… runs the guest until it has passed or failed, or cuts its own power.
boot() {
	local log=$work/console machine
	case $1 in
	amd64) machine=(qemu-system-x86_64 -machine 'pc,nvdimm=on' -cpu 'qemu64,+rdrand' -m '512M,slots=1,maxmem=2G'
		-object "memory-backend-file,id=disk,share=on,mem-path=$work/disk,size=768M" -device 'nvdimm,memdev=disk') ;;
	arm64) machine=(qemu-system-aarch64 -machine virt -cpu cortex-a53 -m 512M) ;;
	esac
	local scenarios=${*:2}
	# Raspberry Pi OS's kernel is fully preemptible too. The rest spares a clock that counts instructions.
	local options="console=ttyS0 console=ttyAMA0 quiet panic=-1 preempt=full nokaslr tsc=reliable cryptomgr.notests"
	options+=" systemd.show_status=0 scenarios=${scenarios// /,} seconds=${SPINDLE_VM_SECONDS:-60} cut_after=${cut_after:-0}"
	timeout 30m "${machine[@]}" -accel tcg -icount shift=0,sleep=off -rtc "clock=vm,base=2030-01-0$((++boots))" -seed 1 \
		-nic none -nodefaults -no-reboot -display none -serial "file:$log" \
		-kernel "$cache/$1/vmlinuz" -initrd "$work/$1.cpio" -append "$options" </dev/null || true
	grep -aq '^guest: passed' "$log" || { cat "$log" && return 1; }
	grep -av '^\[' "$log" | tr -d '\r'
	cut_after=$(sed -n 's/^guest: passed, and cut off after \([0-9]*\).*/\1/p' "$log")
}

prepare_amd64() {
	make_initrd amd64
	pack amd64
	make_disk
}

prepare_arm64() {
	make_initrd arm64
	install "$dist/spindle-linux-arm64" "$work/arm64/bin/spindle"
	install "$dist/spindle-run-linux-arm64" "$work/arm64/bin/spindle-run"
	cp "$sources/guest.sh" "$work/arm64"
	pack arm64
}

if [ $# -gt 0 ]; then
	"prepare_$1"
	boot "$@"
	exit
fi
prepare_amd64
boot amd64 doctor pieeg pieeg_fast pieeg16 ads1115 cost enable
boot amd64 service cut
boot amd64 repaired cut
boot amd64 repaired cut
boot amd64 repaired
prepare_arm64
SPINDLE_VM_SECONDS=10 boot arm64 raspberry_pi ads1115
