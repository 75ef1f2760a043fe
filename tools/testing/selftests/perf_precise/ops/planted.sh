#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: planted.sh --cpu CPU [VM-OPTION...]
# Each fault of the workload "bank" is named first, and its fix shows as a gain.

# shellcheck source=tools/testing/selftests/perf_precise/ops/common.sh
. "$(dirname "$0")/common.sh"

cpu=$2
record_in_guest "$@" <<'END'
record lookups -g --alloc -c 2000 bank lookups
record lookups-fixed -c 2000 bank lookups fixed
record audit -c 2000 bank audit
record audit-fixed -c 2000 bank audit fixed
record frames --call-graph fp -c 2000 bank lookups
record again --call-graph fp -c 2000 bank lookups
record counters --alloc -c 640 bank counters
record counters-fixed -c 640 bank counters fixed
record total -c 640 bank total
perf ops record -N -c 2000 -o - bank audit >pipe.data
END

at() {
	line_of "$1" "$selftests/workloads/bank.c"
}

summary() {
	"${PERF:-perf}" ops report -f -q -w 0 --summary -i "$1.data"
}

# change OLD NEW SYMBOL: in its waiting.
change() {
	ops_csv diff -d bank "$1.data" "$2.data" | cells symbol,waiting_changed,waiting_old,waiting_new |
		awk -F'|' -v name="$3" '$1 == name { print !$2 ? "noise" : $4 < $3 ? "gain" : "loss" }'
}

# The allocator touches the line too, and now and then that is sampled.
verdict() {
	ops_csv sharing -n 1 -i "$1.data" | cells verdict,field | grep statistics | sort -u
}

tables="allocate:$(at 'aligned_alloc(') < init_table:$(at 'entries = allocate') < run_lookups"
archive=$tables:$(at 'init_table(&archive')

if [ "$cpu" = arm-spe ]; then
	check "SPE has no stacks, and says so" prints '^lookup\|\[no stack: .*SPE' \
		first_row lookups symbol,caller
elif [[ $* == *--stock-kernel* ]]; then
	# That copy is from after the op, and a rare one cannot be unwound at all.
	check "a copy of the stack gives a true caller, or is marked" \
		equal "$(rows lookups caller -S lookup | grep -vxF '[no caller found]' | sort)" \
		"$(lines '[stack does not fit]' check_archive check_recent | sort)"
	check "frame pointers give the callers" equal "$(rows frames caller -S lookup)" \
		"$(lines check_archive check_recent)"
else
	check "the caller for which the helper misses" \
		equal "$(first_row lookups symbol,caller)" 'lookup|check_archive'
	check "and the other one" equal "$(rows lookups caller -S lookup)" \
		"$(lines check_archive check_recent)"
	check "the same by frame pointers" equal "$(rows frames caller -S lookup)" \
		"$(lines check_archive check_recent)"
	check "the whole stack" prints 'lookup.*check_archive.*run_lookups.*main' \
		"${PERF:-perf}" ops report -fq -i lookups.data -g -S lookup --order latency_share
fi

check "one of two tables of one allocator" equal "$(first_row lookups alloc)" "$archive"
check "the other has a row of its own" grep -qxF "$tables:$(at 'init_table(&recent')" \
	<(rows lookups alloc)
check "the cold field" equal "$(first_row audit field)" account.balance
check "the warm one has a row of its own" grep -qx account.id <(rows audit field)
check "the keys combine" equal "$(first_row lookups symbol,field,alloc)" "lookup|entry.key|$archive"
check "through a pipe too" equal "$(first_row pipe symbol,field)" 'audit|account.balance'
check "the summary opens with the fault" prints \
	"^[^"$'\n'"]*"$'\n'"[0-9.*%]+ of all waiting: lookup at bank.c:[0-9]+ loads entry.key, allocated at $archive, .*from " \
	summary lookups

check "false sharing" equal "$(verdict counters)" \
	"$(lines 'false|statistics.deposits' 'false|statistics.withdrawals')"
check "true sharing" equal "$(verdict total)" 'true|statistics.deposits'
check "padding ends the sharing" lacks 'deposits|withdrawals' ops_csv sharing -i counters-fixed.data

check "the fix of the lookups gains" equal "$(change lookups lookups-fixed lookup)" gain
check "the fix of the audit gains" equal "$(change audit audit-fixed audit)" gain
check "the padding gains" equal "$(change counters counters-fixed '[total]')" gain
check "and undoing a fix loses" equal "$(change audit-fixed audit audit)" loss
# init_table() takes a page fault about once in a period, so its samples are not independent.
check "two runs show no change" equal "$(ops_csv diff -S lookup,check_recent,check_archive frames.data again.data |
	cells waiting_changed,ops_changed,misses_changed,mispredicts_changed | sort -u)" '0|0|0|0'
finish
