#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: chunks.sh FIRST LAST
# On each of those random programs, the output depends neither on the threads nor on the chunks.

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/common.sh
. "$(dirname "$0")/common.sh"

# with THREADS CHUNK_SIZE NAME COMMAND ARGUMENT...
with() {
	printf '[itrace]\nthreads = %d\nchunk-size = %d\n' "$1" "$2" >setting.config
	PERF_CONFIG=setting.config run "$3" "$PERF" "${@:4}"
}

is_always_the_same() {
	local setting

	with 1 1000000000 whole "$@" && test -s whole.out || return
	for setting in '2 4000' '3 1' '3 777' '16 300' '16 9999'; do
		# shellcheck disable=SC2086 # two words
		with $setting cut "$@" && cmp whole.out cut.out && cmp whole.err cut.err && continue
		echo "threads and chunk size: $setting"
		return 1
	done
}

# On a busy machine the main thread may get through a short trace before a worker has run.
workers_take_part() {
	local joined=0 all=0

	for _ in {1..50}; do
		with 4 4000 verbose "$@" -v || return
		joined=$((joined + $(fast_count workers verbose.err)))
		all=$((all + $(all_count workers verbose.err)))
		((all < 20)) || break
	done
	holds "$all >= 20 && $joined >= 0.8 * $all"
}

for seed in $(seq "$1" "$2"); do
	use_random "$seed" branches=20000 timeless=0 per_thread=0 cpus=3 threads=5 kernel=$((seed % 2)) \
		remap=1 jit=1 exec=1 pokes=$((seed % 2)) overflow=1 damage=$((seed % 3 == 0)) loop=0 \
		cyc=$((seed / 2 % 2)) psb=512
	check "seed $seed: branches, with IPC" is_always_the_same script --itrace=bxwpe --ns -F +ipc,+flags
	check "seed $seed: errors" is_always_the_same script --itrace=e
	check "seed $seed: periods of time" is_always_the_same script --itrace=iy1usg --ns
	check "seed $seed: a report" is_always_the_same report --stdio -g none --no-children
	check "seed $seed: edges" is_always_the_same flow edges
done

use_random 1 branches=200000 timeless=0 per_thread=0 cpus=2 threads=2 damage=0 overflow=0 mtc=1 \
	mtc_period=3 psb=2048
check 'workers decode the chunks for samples' workers_take_part script --itrace=e
check 'and for counts' workers_take_part flow edges --summary
finish
