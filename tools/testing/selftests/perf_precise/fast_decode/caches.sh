#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the caches of perf script and perf report do that modes.list cannot show.
# shellcheck disable=SC2154 # scripts/lib/testing.sh sets build

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/common.sh
. "$(dirname "$0")/common.sh"

[ -z "${STOCK:-}" ] || PERF=stock-perf
use_random 2 branches=20000 functions=16 cpus=2 threads=3 kernel=1 timeless=0 per_thread=0 pipe=0 \
	exec=0 remap=0 jit=0 pokes=0 damage=0 overflow=0

# Branches have no call chains, so the share of a function with its children is its own.
branches_have_no_callers() {
	"$PERF" report "${input[@]}" --stdio --itrace=bi100ig -g graph,100 | awk '
		/^# Samples/ { branches = /branches/ }
		branches && /^ *[0-9.]+% / { entries++; wrong += $1 != $2 }
		END { print wrong, "of", entries, "have children"; exit wrong || entries < 10 }'
}
check_fix 'a sample without a call chain has no callers' stock='[1-9][0-9]* of .* have children' \
	branches_have_no_callers

# With these settings, malloc() returns memory that has most of its bits set.
GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=1 \
	check_fix 'the remaining hits of a fractal are not inlined' stock="'inlined' is in" \
	lacks inlined "$PERF" report "${input[@]}" --stdio --itrace=i100ig -g fractal,20
[ -z "${STOCK:-}" ] || finish

# mostly_cached PART ARGUMENT...
mostly_cached() {
	run verbose "$PERF" "${@:2}" -v &&
		holds "$(fast_count "$1" verbose.err) > 0.6 * $(all_count "$1" verbose.err)"
}
check "a dlfilter's addresses are cached" \
	mostly_cached dlfilter script --itrace=b --dlfilter "$build/tests/dlfilter-crossings.so"
check 'and so are its lines' \
	mostly_cached script script --itrace=b --dlfilter "$build/tests/dlfilter-show-cycles.so"
check 'call chains keep the cache of report on' mostly_cached report report --stdio --itrace=i3ig

# Stock's fractal depends on its heap, so this is compared with the usual path.
as_usual() {
	PERF_CONFIG=slow.config run slow "$PERF" "$@" && run ours "$PERF" "$@" &&
		grep -qF '[...]' ours.out && diff slow.out ours.out
}
check 'a fractal has all its branches' as_usual report --stdio --itrace=i7ig -g fractal,5

# counts_losses ARGUMENT...: the samples and chains without a symbol are those of the usual path.
counts_losses() {
	PERF_CONFIG=slow.config "$PERF" "$@" "${input[@]}" 2>slow.err >/dev/null &&
		"$PERF" "$@" "${input[@]}" 2>fast.err >/dev/null &&
		grep '^Binary stripped: .*library: [1-9]' fast.err && diff slow.err fast.err
}
strip library
check 'lines count a stripped binary' counts_losses script --itrace=b
for filter in calls crossings print; do
	check "and so do those of the dlfilter $filter" \
		counts_losses script --itrace=b --dlfilter "$build/tests/dlfilter-$filter.so"
done
check 'and so do call chains' counts_losses report --stdio --itrace=i7ig
check 'its frames are as in stock' as_stock report --stdio --itrace=i7ig -g graph,2

# Each process would miss at each address if it had entries of its own.
shares_lines() {
	local misses

	use_random 1 branches=40000 functions=4 cpus=2 threads=16 kernel=0 timeless=0 \
		per_thread=0 pipe=0 exec=0 remap=0 jit=0 damage=0 overflow=0 deep=0 &&
		as_stock script --itrace=b -F pid,ip,addr,dso &&
		run verbose "$PERF" script --itrace=b -F pid,ip,addr,dso -v || return
	misses=$(($(all_count script verbose.err) - $(fast_count script verbose.err)))
	holds "$misses < 0.8 * $(sort -u stock.out | wc -l)"
}
check 'processes with the same mappings share their lines' shares_lines

# The lines are too few to fill a batch of the queue, and the writer waits for the first.
prints_while_the_pipe_is_open() {
	pt_random 1 branches=2000 buffer=512 pipe=1 timeless=0 kernel=0 damage=0 >settings &&
		rm -f fifo && mkfifo fifo || return
	# shellcheck disable=SC2094 # it is a FIFO
	{ exec 3<fifo; cat perf.data & timeout 100 head -n 1 <&3 >first.out; } |
		"$PERF" script -i - --itrace=b >fifo
	grep branches first.out
}
check 'lines come while a pipe is open' prints_while_the_pipe_is_open
finish
