#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record loses no record that it has taken from a ring, and no file that was there.
# shellcheck disable=SC2317,SC2016 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/writers/common.sh
. "$(dirname "$0")/common.sh"

# Without -o, a pipe on standard output would get the recording.
faults=(perf record -N -e page-faults:u -c 1 -d -o perf.data)

# has_faults COUNT READER FILE...: READER finds COUNT page faults of noisy_stack.
has_faults() {
	local file

	for file in "${@:3}"; do
		"$2" script -i "$file" -G -F addr || echo "$file is unreadable" >&2
	done >addresses
	equal "$(grep -cE '^ *1[0-9a-f]{4}000 *$' addresses)" "$1"
}

# in_step FAULTS BITS OPTION...: record in step with the workload, so that no sample is lost.
in_step() {
	mkfifo control ack &&
		"${faults[@]}" -D -1 --control fifo:control,ack "${@:3}" -- \
			noisy_stack "$1" "$2" control ack 2>messages
}

# compresses BITS OPTION...: both perfs read the result. Each sample is as large as it can be.
# Whether stock loses the end depends on when it reads the ring, so this takes several tries.
compresses() {
	for _ in 1 2 3; do
		fresh
		in_step 37 "$1" -z --call-graph dwarf,65528 -m 64 "${@:2}" &&
			has_faults 37 perf perf.data* && has_faults 37 stock-perf perf.data* || return
	done
}
short='got: +[0-9]+.expected: 37'
check_fix "-z keeps the end of what does not compress" stock="$short" compresses 8
check "and of what compresses a little" compresses 7
check_fix "-z with --aio" stock="$short" compresses 8 --aio
check_fix "-z with --switch-output" stock="$short" compresses 8 --switch-output=300K

dumps() {
	local dumps

	fresh
	in_step 40 0 --switch-output=1B --no-buffering --synth=no || return
	dumps=$(sed -n 's/.*Dump \(.*\) \]/\1/p' messages)
	equal "$(printf '%s\n' perf.data.*)" "$dumps" && holds "$(wc -l <<<"$dumps") >= 40" &&
		has_faults 40 perf perf.data.*
}
if [ -z "${STOCK:-}" ]; then
	# Stock loses a file only if the machine is fast enough. The next check needs no luck.
	check "each dump of --switch-output is a file, and they sort in order" dumps
fi

taken_name() {
	local name now

	fresh
	now=$(date +%s)
	for second in $(seq "$now" $((now + 9))); do
		printf -v name 'perf.data.%(%Y%m%d%H%M%S)T' "$second"
		for file in "$name"{00..99}; do echo precious >"$file"; done
	done
	"${faults[@]}" --timestamp-filename /bin/true &&
		equal "$(grep -lx precious perf.data.* | wc -l)" 1000
}
check_fix "a timestamp replaces no file" stock='got: +999' taken_name

switch_in_pipe() {
	fresh
	in_step 100 0 -o - --switch-output=1K >pipe.data || { cat messages; return 1; }
	has_faults 100 perf pipe.data
}
check_fix "--switch-output leaves a pipe open" stock='Failed to switch' switch_in_pipe

aio_in_pipe() {
	fresh
	timeout -k 1 "$patience" "${faults[@]}" -o - --aio -- noisy_stack 100 0 2> >(head >messages) | cat >pipe.data &&
		has_faults 100 perf pipe.data
}
check_fix "--aio into a pipe" stock='exit status' aio_in_pipe

# With --threads, any CPU but the first is read by another thread than the main one.
last_cpu=$(taskset -pc $$ | grep -o '[0-9]*$')

# fills OPTION...: the disk fills up midway. The workload would go on for ever.
fills() {
	fresh
	fails_with 'File too large' within 64 timeout -k 1 "$patience" "${faults[@]}" -m 8 "$@" -- \
		taskset -c "$last_cpu" sh -c 'while noisy_stack 200 0; do :; done' &&
		holds "$(samples perf.data) > 100"
}
check_fix "a full disk ends it, and what was written can be read" stock='false: 0 >' fills
check_fix "with -z" stock='false: 0 >' fills -z
check_fix "with --threads" stock='hung|status 0' fills --threads
check_fix "with --aio" stock='hung|false: 0 >' fills --aio
check_fix "with --aio=4" stock='hung|false: 0 >' fills --aio=4

no_room_for_features() {
	local size

	fresh
	"${faults[@]}" -q --per-thread noisy_stack 100 0 && size=$(stat -c %s perf.data) || return
	fails_with 'File too large' within $((size / 1024 - 2)) "${faults[@]}" --per-thread noisy_stack 100 0 &&
		has_faults 100 perf perf.data
}
check_fix "a disk that fills under the features" stock='status 0' no_room_for_features

size_signal() {
	fresh
	ulimit -f 32
	fails_with 'File too large' "${faults[@]}" noisy_stack 5000 0
}
check_fix "a limit on file sizes is an error, and not a signal" stock='died with 153' size_signal

mistyped_twice() {
	local before

	fresh
	"${faults[@]}" -q /bin/true && "${faults[@]}" -q /bin/true && before=$(contents) || return
	! "${faults[@]}" ./nosuch && ! "${faults[@]}" ./nosuch && ! "${faults[@]}" -e nosuch/x/ true &&
		unchanged "$before"
}
check_fix "a mistyped workload, twice" stock='files changed' mistyped_twice

# keeps_folder FOLDER OPTION...: a user's folder stays, even if its files are named like perf's.
keeps_folder() {
	local before

	fresh
	mkdir "$1" && echo precious | tee "$1"/data{,.1} >/dev/null
	[ "$1" = results ] || "${faults[@]}" -q -o results /bin/true
	before=$(contents)
	fails_with 'directory, and not a recording' "${faults[@]}" -o results "${@:2}" /bin/true &&
		unchanged "$before"
}
check_fix "the user's folder is no output" stock='status 0' keeps_folder results
check_fix "nor with --threads" stock='status 0' keeps_folder results --threads
check_fix "nor a backup" stock='status 0' keeps_folder results.old

rotates() {
	fresh
	"${faults[@]}" -q --threads noisy_stack 1 0 && "${faults[@]}" -q --threads noisy_stack 2 0 &&
		"${faults[@]}" -q noisy_stack 3 0 && has_faults 2 perf perf.data.old &&
		"${faults[@]}" -q --threads noisy_stack 4 0 && has_faults 3 perf perf.data.old &&
		has_faults 4 perf perf.data && equal "$(stat -c %a perf.data{,.old} | xargs)" '700 600'
}
check "files and directories take turns as perf.data.old" rotates

# tail_in_pipe OPTION...: the shell runs before perf does, so only the tail has its maps.
tail_in_pipe() {
	fresh
	export faults_command="${faults[*]} -o - -i -m 8 $*"
	bash -c '$faults_command -p $$ -- sh -c "touch started; until [ -e done ]; do sleep 0.1; done" |
			cat >pipe.data &
		until [ -e started ]; do sleep 0.01; done
		for i in {1..2000}; do printf -v "page[i]" "%4096s" ""; done
		touch done; wait' &&
		perf script -i - -F dso,ip <pipe.data >dsos && grep -q bash dsos && ! grep unknown dsos
}
check_fix "--tail-synthesize into a pipe" stock='failed to process' tail_in_pipe --tail-synthesize
check_fix "--overwrite into a pipe" stock='failed to process' tail_in_pipe --overwrite
finish
