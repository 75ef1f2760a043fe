#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: modes.sh VM-OPTION...
# Record a task that moves over four CPUs in every mode, and compare with the truth log.
# With STOCK=1, the kernel and perf are stock's.
# shellcheck disable=SC2154 # scripts/lib/testing.sh sets $build

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/truth.sh
. "$(dirname "$0")/truth.sh"

check "the guest records" vm "$@" --smp 4 ${STOCK:+--stock-kernel} --truth truth -- \
	"$(dirname "$0")/record_modes.sh" plain two-cpus pipe zstd thread snapshots wrapped \
	overwrite overwritten thread-overwrite files dumps full thread-full
split_truth

# The CPU of each HW_ID record in FILE. Stock's dump does not work in every mode.
id_cpus() {
	perf report -D -i "$1" 2>/dev/null | awk '/PERF_RECORD_AUX_OUTPUT_HW_ID/ { print $1 }' |
		sort | xargs
}

# has_ids NAME [CPUS]: there is exactly one ID record for each of those CPUs.
has_ids() {
	equal "$(id_cpus "$1.data")" "${2:-0 1 2 3}"
}

# each_has_ids NAME FILES: there are that many files, and each has the IDs of all CPUs.
each_has_ids() {
	local files=("$1".data*) file

	equal ${#files[@]} "$2" || return
	for file in "${files[@]}"; do
		equal "$(id_cpus "$file" | xargs -n 1 | uniq | xargs)" '0 1 2 3' || return
	done
}

other_cpus='^got: '
# With --overwrite, stock's perf record crashes and leaves one empty file.
loses_trace="$misses_lines|$refuses_header|$crashes|zero-sized data"

for name in plain pipe zstd thread snapshots; do
	check "$name: one record for each CPU" has_ids $name
done
check "and none for a CPU that is not used" has_ids two-cpus '0 2'
for name in overwrite thread-overwrite; do
	check_fix "$name: the dump has every CPU" stock="$other_cpus" each_has_ids $name 1
done
check_fix "also when the ring has wrapped" stock="$other_cpus" each_has_ids overwritten 2
check_fix "each file of --switch-output has every CPU" stock="$other_cpus" each_has_ids files 3
check_fix "and each dump" stock="$other_cpus" each_has_ids dumps 4
for name in full thread-full; do
	check "$name: the ring did overflow" prints 'LOST events' perf report --stats -i $name.data
	check_fix "$name: one record for each CPU all the same" stock="$other_cpus" has_ids $name
done

for name in plain two-cpus snapshots; do
	[ -n "${STOCK:-}" ] || check "$name: the branches are true" is_true $name
done
for name in pipe zstd overwrite thread-overwrite files full; do
	check_fix "$name: the branches are true" stock="$loses_trace" is_true $name
done

# The dump at the task's exit no longer has its mappings. The work is all in those before.
dumps_are_true() {
	local files=("$1".data*) file work

	holds "${#files[@]} >= 2" || return
	work=$(nm "$build/bin/arm/tour" | sed -n 's/^0*\(.*\) t flip$/\1/p')
	true_branches "$1" >"$1.expected"
	for file in "${files[@]::${#files[@]}-1}"; do decoded "$file"; done >"$1.actual"
	head -n "$(wc -l <"$1.actual")" "$1.expected" | diff - "$1.actual" &&
		grep -q " $work\$" "$1.actual" &&
		equal "$(grep -c " $work\$" "$1.actual")" "$(grep -c " $work\$" "$1.expected")"
}
for name in overwritten dumps; do
	check_fix "$name: the branches are true" stock='false: 1 >= 2' dumps_are_true $name
done

without_cpu() {
	cut -d ' ' -f 2-
}

# Unformatted trace has no ID, so there only its AUX record tells a thread's CPU.
if [[ $* == *trbe* ]]; then
	check_fix "thread: the branches are true" stock="$loses_trace" is_true thread
	check_fix "thread-full: so are their addresses" stock="$loses_trace" is_true thread-full without_cpu
else
	check "thread: the branches are true" is_true thread
	check_fix "thread-full: the branches are true" stock="$loses_trace" is_true thread-full
fi

fills_snapshot() {
	prints 'AUXTRACE size: 0x4000 ' perf report -D -i wrapped.data &&
		diff <(true_branches wrapped | tail -n 100) <(decoded wrapped.data | tail -n 100)
}
check_fix "a snapshot of a buffer that wrapped has all of it" stock='AUXTRACE size: ' fills_snapshot

# stacks PERF NAME [Z]: what AutoFDO reads, as stock perf shows it.
stacks() {
	"$1" inject -i "$2.data" -o "$2.$1" "--itrace=${3:-}i1000il" &&
		stock-perf script -i "$2.$1" -F cpu,ip,brstack
}
stacks_as_stock() {
	stacks stock-perf "$@" >stock.txt && holds "$(grep -c '/P/' stock.txt) > 10" &&
		stacks perf "$@" | diff stock.txt -
}
# Each entry is a branch that was taken, and the newest comes first.
stacks_are_true() {
	stacks "$perf" "$1" >stacks.txt && holds "$(grep -c '/P/' stacks.txt) > 10" &&
		true_branches "$1" | awk '
			NR == FNR {
				entry = "0x" $2 "/0x" $3
				follows[entry, before]
				before = entry
				next
			}
			{
				gsub(/\/P\/[^ ]*/, "")
				for (i = 3; i < NF; i++) {
					if (($i, $(i + 1)) in follows)
						continue
					print "not true:", $i, $(i + 1)
					exit 1
				}
			}' - stacks.txt
}
# Where a trace has frames and timestamps, stock loses the branches in the last frame of some
# buffers. TRBE's trace has no frames, and a thread's has no timestamps.
right_in_stock=(thread)
[[ $* != *trbe* ]] || right_in_stock=(plain Z)
check "inject gives stock's branch stacks" stacks_as_stock "${right_in_stock[@]}"
check "they are true" stacks_are_true plain
check_fix "and from a pipe" stock="$loses_trace" stacks_are_true pipe
check_fix "and from -z" stock="$loses_trace" stacks_are_true zstd

# It has no false branch, and lacks only those of some last frames.
stock_reads() {
	stock-perf script -i plain.data --itrace=Zb -F cpu,ip,addr | in_order | sort >by-stock &&
		true_branches plain | sort >by-model &&
		equal "$(comm -23 by-stock by-model)" '' &&
		holds "$(wc -l <by-stock) > 0.99 * $(wc -l <by-model)"
}
check "stock perf decodes the recording" stock_reads
finish
