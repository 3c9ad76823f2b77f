#!/bin/busybox sh
# shellcheck shell=dash
# The scenarios of the vm stage. The kernel's command line says which to run.
set -eu
export PATH=/usr/bin:/bin
board=/sys/module/board/parameters
recordings=/var/lib/spindle/recordings
model=/var/tmp/model.safetensors
option() { sed -n "s/.* $1=\([^ ]*\).*/\1/p" /proc/cmdline; }
seconds=$(option seconds)

# The power goes without a sync, which also ends the emulator.
power_off() {
	sleep 0.01 # for the console to drain
	echo b >/proc/sysrq-trigger
}
trap 'echo "guest: FAILED in ${scenario:-}"; tail -n 20 /var/tmp/*.log; journalctl -n 30 -u spindle; sleep 1; power_off' EXIT

fail() {
	echo "$*"
	exit 1
}
set_board() { echo "$2" >"$board/$1"; }
count() { cat "$board/$1"; }
clear_counts() { for name in reads missed rereads swallowed clashes slowest_us; do set_board "$name" 0; done; }
pin_is() { [ $(($(count levels) >> 17 & 1)) = "$1" ]; }
labels() { grep -o '"label":"[a-z]*"'; }

# within SECONDS COMMAND… waits for a command to succeed.
within() {
	local left=$(($1 * 4))
	shift
	until "$@"; do
		[ $((left -= 1)) -gt 0 ] || fail "timed out: $*"
		sleep 0.25
	done
}

# A PC has no device tree to tell the pins by.
pieeg='--source pieeg --spi /dev/spidev0.0 --drdy GPIO26'
pieeg16='--source pieeg-16 --spi /dev/spidev0.0,/dev/spidev0.1 --drdy GPIO26,GPIO13 --cs none,GPIO19'

# learn SOURCE trains a model on the board, with and without its wave of 10 Hz.
learn() {
	[ ! -e "$model" ] || return 0
	for class in rest:0 alpha:100; do
		set_board alpha "${class#*:}"
		# shellcheck disable=SC2086 # the source is several words
		spindle run $1 --duration 20s --record "/var/tmp/classes/${class%:*}" >/var/tmp/learn.log 2>&1
	done
	spindle train /var/tmp/classes --features eeg --model svm-linear --folds 0 -o "$model" >/var/tmp/learn.log 2>&1
}

# whole FOLDER SECONDS fails unless a recording has that length and no gap, and the board agrees.
whole() {
	spindle inspect --json "$1" >/var/tmp/inspect.log
	grep -qE "\"seconds\":$2[,.].*\"gaps\":\[\]" /var/tmp/inspect.log || fail "$1 is short, or has gaps"
	[ "$(count missed) $(count rereads) $(count clashes)" = '0 0 0' ] ||
		fail "the board counts $(count missed) conversions missed, $(count rereads) read twice and $(count clashes) clashes"
}

# under_load COMMAND… records and classifies beside a processor hog and a disk writer.
under_load() {
	hog &
	local hog=$!
	while sleep 0.2; do dd if=/dev/zero of=/var/tmp/filler bs=1M count=2 conv=fsync 2>/dev/null; done &
	local writer=$!
	rm -rf /var/tmp/run
	set_board alpha 100
	clear_counts
	"$@" >/var/tmp/decisions 2>/var/tmp/run.log
	kill "$hog" "$writer"
	whole /var/tmp/run "$seconds"
	local decided
	decided=$(grep -c '"label":"alpha"' /var/tmp/decisions)
	[ "$decided" -ge $((seconds - 3)) ] || fail "only $decided decisions in $seconds s"
	[ "$(labels </var/tmp/decisions)" = "$(spindle predict "$model" /var/tmp/run --json | labels)" ] || fail 'predict decides otherwise'
	echo "$(count reads) conversions read within $(count slowest_us) us, none lost, $(count swallowed) edges swallowed, $decided decisions"
}

run_under_load() {
	# shellcheck disable=SC2086 # the source is several words
	under_load spindle run $1 --model "$model" --record /var/tmp/run --duration "${seconds}s" --json
}

scenario_doctor() {
	set_board second_chip 1
	# The board has no test signal, so that check fails.
	# shellcheck disable=SC2086 # the source is several words
	spindle doctor $pieeg16 >/var/tmp/doctor.log 2>&1 || true
	set_board second_chip 0
	for check in ports priority sensor timing; do
		grep -qE "^ok +$check" /var/tmp/doctor.log || fail "doctor objects to the $check"
	done
	# shellcheck disable=SC2086 # the source is several words
	/usr/bin/setpriv --reuid spindle --regid spindle --init-groups spindle doctor $pieeg >/var/tmp/doctor.log 2>&1 || true
	grep -qE '^warn +priority' /var/tmp/doctor.log || fail 'doctor does not miss real-time priority'
}

scenario_pieeg() {
	learn "$pieeg"
	run_under_load "$pieeg"
}

scenario_pieeg_fast() {
	learn "$pieeg"
	run_under_load "$pieeg --sensor-rate 1000"
}

scenario_pieeg16() {
	learn "$pieeg"
	set_board second_chip 1
	for ppm in 400 -400; do
		set_board drift_ppm "$ppm"
		run_under_load "$pieeg16"
		[ "$(count swallowed)" -ge "$seconds" ] || fail 'too few edges were swallowed to prove anything'
	done
	set_board second_chip 0
}

# The firmware finds the shield's pins from the device tree, and classifies with NEON.
scenario_raspberry_pi() {
	printf 'raspberrypi,5-model-b\0' >/var/tmp/compatible
	mount --bind /var/tmp/compatible /proc/device-tree/compatible
	spindle version | grep -q neon || fail 'the kernels are not NEON'
	learn '--source pieeg'
	set_board second_chip 1
	set_board drift_ppm 400
	printf 'source = "pieeg-16"\nmodel = "%s"\nrecord = "/var/tmp/run"\nduration = "%ss"\n' "$model" "$seconds" >/var/tmp/run.toml
	under_load spindle-run --config /var/tmp/run.toml
}

scenario_ads1115() {
	clear_counts
	spindle run --source ads1115 --i2c /dev/i2c-1 --drdy GPIO22 --sensor-rate 860 --duration 5s --record /var/tmp/ads1115 >/var/tmp/run.log 2>&1
	whole /var/tmp/ads1115 5
	grep -q '"rate":827,' /var/tmp/inspect.log || fail 'the rate of a chip that is 4 % slow was not measured'
}

# usage PID prints nanoseconds on the processor, wake-ups, syncs and kilobytes written so far.
usage() {
	cat "/proc/$1"/task/*/schedstat | awk '{ time += $1; runs += $3 } END { printf "%.0f %d ", time, runs }'
	echo "$(grep -c ext4_sync_file_enter /sys/kernel/tracing/trace) $(cat /sys/fs/ext4/pmem0/session_write_kbytes)"
}

# cost NAME SYNCS COMMAND… measures 30 s of a run, of which each may have SYNCS syncs.
cost() {
	local name=$1 syncs=$2 before
	shift 2
	"$@" >/dev/null 2>/var/tmp/run.log &
	sleep 5
	sync
	before=$(usage $!)
	sleep 30
	echo "$before $(usage $!)" | awk -v name="$name" -v most="$syncs" '{
		for (i = 1; i <= 4; i++) each[i] = ($(i + 4) - $i) / 30
		printf "%s, each second: %.1f million instructions, %.0f wake-ups, %.2f syncs, %.1f kB written\n", name, each[1] / 1e6, each[2], each[3], each[4]
		exit !(each[1] > 0 && each[1] < 50e6 && each[2] < 1500 && each[3] > 0 && each[3] <= most && each[4] > 5 && each[4] < 100)
	}' || fail 'that is too much'
	kill $!
	wait $!
}

scenario_cost() {
	learn "$pieeg"
	set_board alpha 100
	echo 1 >/sys/block/pmem0/queue/iostats
	echo 1 >/sys/kernel/tracing/events/ext4/ext4_sync_file_enter/enable
	sed 's#/var/lib/spindle#/var/tmp#; /^button/d' /etc/spindle/spindle.toml >/var/tmp/run.toml
	cost spindle 2.5 spindle run --config /var/tmp/run.toml
	cost spindle-run 2.5 spindle-run --config /var/tmp/run.toml
	cost 'spindle --sync-every 30s' 0.25 spindle run --config /var/tmp/run.toml --sync-every 30s
}

scenario_enable() {
	learn "$pieeg"
	install -m 644 "$model" /var/lib/spindle/model.safetensors
	systemctl --quiet enable spindle
	sync
}

service_pid() { systemctl show --property MainPID --value spindle; }
restarted() { [ "$(service_pid)" != "$1" ] && systemctl --quiet is-active spindle; }
service_log() { journalctl --boot --unit spindle; }
logged() { service_log | grep -qF "$1"; }
still_records() {
	clear_counts
	sleep 2
	[ "$(count reads)" -ge 490 ] || fail 'the service has stopped reading'
}

scenario_service() {
	systemctl --quiet is-active spindle || fail 'the service did not start at boot'
	local pid
	pid=$(service_pid)
	[ "$(cat "/proc/$pid"/task/*/stat | awk '$41 == 1' | wc -l)" = 1 ] || fail 'there is not exactly one real-time thread'
	pin_is 0 || fail 'the pin is active at rest'
	set_board alpha 100
	within 15 pin_is 1
	set_board button 1
	sleep 0.1
	set_board button 0

	echo 'a dead sensor'
	set_board dead 1
	within 3 pin_is 0
	sleep 5
	set_board dead 0
	within 25 pin_is 1
	[ "$(service_pid)" = "$pid" ] || fail 'it took a restart'
	[ "$(spindle report "$recordings" --json -o /var/tmp/report.html | grep -o '"name":"pressed"[^}]*' | grep -c '"times":1')" = 1 ] ||
		fail 'the button did not set one marker'

	echo 'a kill'
	kill -KILL "$pid"
	within 1 pin_is 0
	within 15 restarted "$pid"
	within 15 pin_is 1

	echo 'a bad model'
	echo nonsense >/var/lib/spindle/model.safetensors
	still_records
	systemctl restart spindle
	still_records
	pin_is 0 || fail 'the pin is active with no model'
	cat "$model" >/var/lib/spindle/model.safetensors
	within 25 pin_is 1

	systemctl stop spindle
	pin_is 0 || fail 'the pin is active after a stop'
	clear_counts
	systemctl start spindle
}

# The board has counted the frames of the service's newest recording.
scenario_cut() {
	local last
	last=$(option cut_after)
	# Each cut falls at another point between two syncs.
	sleep "$((7 + last % 5)).$((3 + last % 7))"
	echo "guest: passed, and cut off after $(count reads) frames"
	power_off
}

scenario_repaired() {
	local file records lost
	within 15 logged 'repaired '
	file=$(service_log | sed -n 's/.*repaired \(.*\), which was cut off.*/\1/p')
	records=$(spindle inspect --json "$file" | grep -oE '"samples":[0-9]+' | head -n 1)
	lost=$(($(option cut_after) - ${records#*:}))
	echo "the cut cost $lost frames of 250 a second"
	if [ "$lost" -lt -5 ] || [ "$lost" -gt 500 ]; then fail 'that is more than 2 s, or less than none'; fi
}

for scenario in $(option scenarios | tr , ' '); do
	echo "-- $scenario"
	"scenario_$scenario"
done
echo 'guest: passed'
power_off
