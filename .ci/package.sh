#!/usr/bin/env bash
# Checks each way of getting Spindle, from outside the checkout. It installs and
# purges the package, so it needs root and a machine that does not use Spindle.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
chmod 755 "$work"
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
	echo "package check failed: $*" >&2
	exit 1
}
set -o errtrace
trap 'echo "package check failed at line $LINENO: $BASH_COMMAND" >&2' ERR

# expect PATTERN COMMAND… runs a command, whose output must match.
expect() {
	local output
	output=$("${@:2}" 2>&1 </dev/null) || fail "${*:2}: $output"
	grep -aqE -- "$1" <<<"$output" || fail "${*:2} did not print $1: $output"
}

demo() { expect 'state closed' "$@" demo --speed 0; }

# quietly COMMAND… shows a command's notes only if it fails.
quietly() { "$@" </dev/null 2>"$work/notes" || fail "$*: $(cat "$work/notes")"; }

echo '-- the binaries are small, static and reproducible'
make -s -C "$checkout" dist
dist=$checkout/dist
(cd "$dist" && sha256sum --quiet --check SHA256SUMS)
for binary in "$dist"/spindle-linux-*; do
	[ "$(stat -c %s "$binary")" -le 32000000 ] || fail "$binary is over 32 MB"
	expect 'no dynamic section' readelf --dynamic "$binary"
done
for binary in "$dist"/spindle-run-linux-*; do
	[ "$(stat -c %s "$binary")" -le 8000000 ] || fail "$binary is over 8 MB"
	expect 'no dynamic section' readelf --dynamic "$binary"
done
git clone -q "file://$checkout" clone
make -s -C clone dist NFPM="$checkout/.tools/bin/nfpm"
diff "$dist/SHA256SUMS" clone/dist/SHA256SUMS || fail 'a clone built other bytes'

echo '-- each ARM binary runs on the oldest processor that it claims'
expect neon qemu-aarch64 -cpu cortex-a53 "$dist/spindle-linux-arm64" version
# learns PROGRAM… records, trains and classifies as the demo does, which takes minutes under emulation.
learns() {
	expect Accuracy "$@" calibrate --source sim --speed 0 --trials 2 --trial-length 8s \
		--model mlp --features eeg --hidden 64,32 --epochs 30 --folds 2 --force -o learnt.safetensors
	expect 'state closed' "$@" run --source sim --speed 0 --duration 20s --model learnt.safetensors
}
learns qemu-aarch64 -cpu cortex-a53 "$dist/spindle-linux-arm64"
learns qemu-arm -cpu cortex-a8 "$dist/spindle-linux-armv7"
dpkg-deb --extract "$dist"/spindle_*_armhf.deb armhf
cmp armhf/usr/bin/spindle "$dist/spindle-linux-armv6"
learns qemu-arm -cpu arm1176 armhf/usr/bin/spindle

echo '-- every kernel gives the same labels'
native=$dist/spindle-linux-amd64
quietly "$native" calibrate --source sim --speed 0 -o eyes.safetensors >/dev/null
quietly "$native" run --source sim --sim-seed 2 --speed 0 --duration 40s --record night >/dev/null
labels() { "$@" predict eyes.safetensors night --json | grep -o '"label":"[a-z]*"'; }
labels "$native" >native.txt
expect closed cat native.txt
labels qemu-aarch64 -cpu cortex-a53 "$dist/spindle-linux-arm64" | cmp - native.txt
labels qemu-arm -cpu arm1176 "$dist/spindle-linux-armv6" | cmp - native.txt

echo '-- the firmware gives the decisions of predict, in little memory, and can carry its model'
decisions() { sed -E 's/"(source|time)":"[^"]*",//g'; }
# firmware TARGET EMULATOR… compares the two programs of one target.
firmware() {
	printf 'source = "sim"\nspeed = 0\nduration = "40s"\nmodel = "eyes.safetensors"\nrecord = "%s-night"\n' "$1" >firmware.toml
	quietly "${@:2}" "$dist/spindle-run-linux-$1" --config firmware.toml | decisions >live.txt
	expect '"state":"closed"' cat live.txt
	"${@:2}" "$dist/spindle-linux-$1" predict eyes.safetensors "$1-night" --json | decisions | cmp - live.txt
}
firmware arm64 qemu-aarch64 -cpu cortex-a53
firmware armv6 qemu-arm -cpu arm1176
firmware amd64 env
make -s -C clone build MODEL="$work/eyes.safetensors"
grep -v -e model -e record firmware.toml >built-in.toml
quietly clone/bin/spindle-run --config built-in.toml | decisions | cmp - live.txt
sed -e 's/speed = 0/speed = 20/' -e '/duration/d' firmware.toml >paced.toml
touch paced.txt
"$dist/spindle-run-linux-amd64" --config paced.toml </dev/null >paced.txt 2>&1 &
until [ "$(wc -l <paced.txt)" -ge 200 ]; do
	kill -0 $! || fail "spindle-run ended: $(tail -n 3 paced.txt)"
	sleep 0.2
done
resident=$(awk '/VmHWM/ {print $2}' "/proc/$!/status")
kill $!
wait $!
[ "$resident" -le $((12000000 / 1024)) ] || fail "spindle-run takes $resident kB"

echo '-- make install, a stock go install, and the library'
make -s -C clone install PREFIX="$work/prefix"
demo prefix/bin/spindle
(cd clone && GOTOOLCHAIN=local GOEXPERIMENT='' GOBIN=$work/stock go install ./cmd/spindle)
expect 'scalar.*make build' stock/spindle version
expect 'make build' stock/spindle doctor --source sim
mkdir user
sed -n '/^package main$/,/^}$/{p;/^}$/q}' clone/docs/library.md >user/main.go
(
	cd user
	quietly go mod init example.org/user
	go mod edit -replace "github.com/spindle-eeg/spindle=$work/clone"
	quietly go mod tidy
	go build -ldflags '-s -w' -o classify
)
[ "$(stat -c %s user/classify)" -le 4000000 ] || fail 'the library example is over 4 MB'
expect closed user/classify eyes.safetensors

echo '-- the package'
! dpkg --status spindle >/dev/null 2>&1 || fail 'spindle is installed already'
[ ! -e /var/lib/spindle ] || fail '/var/lib/spindle exists already'
trap 'dpkg --purge spindle >/dev/null 2>&1; rm -rf "$work" /var/lib/spindle' EXIT
dpkg --install "$dist"/spindle_*_amd64.deb >/dev/null
demo /usr/bin/spindle
/usr/bin/spindle-run --config /etc/spindle/spindle.toml --reset-pins
[ -z "$(systemd-analyze verify /lib/systemd/system/spindle.service 2>&1)" ] || fail 'systemd-analyze objects to the unit'
mkdir units
awk '/^```/ {file = ""} /^# spindle.*\.(timer|service)$/ {file = "units/" $2} file {print >file}' clone/docs/deployment.md
[ -z "$(systemd-analyze verify units/spindle.timer units/spindle-stop.timer units/spindle-stop.service 2>&1)" ] || fail 'systemd-analyze objects to the timers'
[ "$(systemctl is-enabled spindle.service)" = disabled ] || fail 'installing enabled the service'
# shellcheck disable=SC2016 # the inner shell expands it
expect '^predict$' bash -c '. /usr/share/bash-completion/completions/spindle; COMP_WORDS=(spindle pre) COMP_CWORD=1; _spindle; echo "${COMPREPLY[@]}"'

setpriv --reuid spindle --regid spindle --init-groups \
	/usr/bin/spindle run --config /etc/spindle/spindle.toml --source sim --speed 0 --duration 5s </dev/null
recording=$(echo /var/lib/spindle/recordings/*.bdf)
expect 250 setpriv --reuid nobody --regid nogroup --groups spindle /usr/bin/spindle inspect "$recording"
! setpriv --reuid nobody --regid nogroup --clear-groups cat "$recording" >/dev/null 2>&1 || fail 'anyone can read a recording'
dpkg --purge spindle >/dev/null
[ -s "$recording" ] || fail 'purging deleted a recording'
