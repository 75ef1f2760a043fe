#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: matrix.sh limit|tmpfs
# Each command that writes, against a full disk, a missing input, an existing output and an
# output that is the input. The disk is filled by a limit on file sizes, or is a small tmpfs.
# shellcheck disable=SC2317,SC2016,SC2034 # check calls the functions, and eval the commands

# shellcheck source=tools/testing/selftests/perf_precise/writers/common.sh
. "$(dirname "$0")/common.sh"

disk=$1 inputs=$PWD
if [ "$disk" = tmpfs ]; then
	if ! unshare -Urm mount -t tmpfs tmpfs . 2>/dev/null; then
		skip "a full tmpfs" "this user cannot mount one"
		finish
	fi
	exec unshare -Urm "$0" mounted
fi

record_inputs() {
	vm --cpu zen4 -- perf record -q -N --synth=no -o traced.data \
		-e 'sched:sched_switch,lock:contention_*,raw_syscalls:*' /bin/true &&
		perf record -q -e page-faults:u -c 1 -o plain.data /bin/true &&
		vm --cpu icelake -- perf record -q -N -o pt.data -e intel_pt//u /bin/true
}
check "the inputs are recorded" record_inputs

# prepare: make the inputs, an output and its backup. A failure must change none of them.
prepare() {
	fresh
	[ "$disk" = limit ] || { mount -t tmpfs -o size=1m tmpfs . && cd "$PWD"; } || exit
	cp "$inputs/$input.data" in.data
	cp /bin/true prog
	printf '[user]\n\tprecious = %s\n' output >"$output"
	echo backup >"$output.old"
	in=in.data prog=./prog out=$output
}

run() {
	eval "timeout -k 1 120 $command"
}

# harmless CAUSE COMMAND...
harmless() {
	local before status=0

	before=$(contents)
	fails_with "$@" || status=1
	unchanged "$before" && return "$status"
}

full_disk() {
	prepare
	if [ "$disk" = limit ]; then
		harmless 'File too large' within 0 run
	else
		! cat /dev/zero >filler 2>/dev/null && harmless 'No space left' run
	fi
}

missing_input() {
	prepare
	rm in.data prog
	harmless 'No such file' run
}

existing_output() {
	prepare
	cp "$output" was
	run >/dev/null && [ -s "$output" ] && ! cmp -s was "$output" || return
	if [ "$keeps" = old ]; then cmp was "$output.old"; else equal "$(<"$output.old")" backup; fi &&
		cmp in.data "$inputs/$input.data" && equal "$(find . -name '.perf*')" ''
}

# Name the input by another path, as a user would by mistake.
output_is_input() {
	prepare
	if [[ $command == *'$prog'* ]]; then out=$PWD/prog; else out=$PWD/in.data; fi
	harmless 'it is the input' run
}

# cell FUNCTION SYMPTOM: SYMPTOM is stock's fault, "-" for none, or "x" if there is no such case.
cell() {
	case $2 in
	x) ;;
	-) check "$name: ${1//_/ }" "$1" ;;
	*) check_fix "$name: ${1//_/ }" stock="${2//_/ }" "$1" ;;
	esac
}

# row NAME INPUT OUTPUT KEEPS  FULL MISSING EXISTING SAME  COMMAND
row() {
	name=$1 input=$2 output=$3 keeps=$4 command=$9

	cell full_disk "$5"
	[ "$disk" = limit ] || return
	cell missing_input "$6"
	cell existing_output "$7"
	cell output_is_input "$8"
}

lost=files_changed quiet=status_0
faults='-N -e page-faults:u -c 1'
row record plain out old $lost $lost - $lost 'perf record $faults -o $out $prog'
row 'record -z' plain out old $lost $lost - $lost 'perf record $faults -z -o $out $prog'
row 'record --aio' plain out old $lost $lost - $lost 'perf record $faults --aio -o $out $prog'
row 'record --threads' plain out old $lost $lost x $lost \
	'perf record $faults --threads -o $out $prog'
row 'record --switch-output' plain out old $lost $lost x $lost \
	'perf record $faults --switch-output -o $out $prog'
row 'kvm record' plain out old $lost $lost - $lost 'perf kvm --host -o $out record $faults $prog'
row 'stat -o' plain out no $quiet $lost - $lost 'perf stat -e page-faults:u -o $out $prog'
row 'stat -I' plain out no $quiet $lost - $lost 'perf stat -e page-faults:u -I 10 -o $out $prog'
row 'stat record' plain out old $lost $lost - $lost \
	'perf stat record -e page-faults:u -o $out $prog'
row inject plain out old $lost $lost - $lost 'perf inject -i $in -o $out'
row 'inject -b' plain out old $lost $lost - $lost 'perf inject -b -i $in -o $out'
row 'data convert' plain out no $quiet $lost - $lost 'perf data convert -f -i $in --to-json $out'
row timechart traced out no $quiet - - $quiet 'perf timechart -i $in -o $out'
row trace traced out old $lost $lost Segmentation $lost 'perf trace -i $in -o $out'
row lock traced out no $quiet $lost - $lost 'perf lock -i $in --output $out report'
row 'script --per-event-dump' plain in.data.page-faults:u.dump no $quiet - - x \
	'perf script --per-event-dump -i $in'
row 'script -g' traced perf-script.py no $quiet - - x 'perf script -g python -i $in'
row list plain out no $quiet x - x 'perf list -o $out sw'
row config plain out no $quiet x - x 'env PERF_CONFIG=$out perf config report.children=false'
[ -n "${STOCK:-}" ] ||
	row 'flow export' pt out no - - - - 'perf flow export -F folded -i $in -o $out'
row archive plain in.data.tar.bz2 no - - - x 'perf archive $in'
finish
