#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Compares the speed of CoreSight decoding with stock's, on synthetic recordings. Some are of
# random programs, in which little repeats. Others measure the start-up, with many short
# fragments of trace, as from a task that often sleeps. BRANCHES and RECORDS set their sizes,
# and SHORT=1 takes about two minutes.
# shellcheck disable=SC2016 # for awk

# shellcheck source=tools/testing/selftests/perf_precise/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$(dirname "$0")/common.sh"

runs=3
[ -z "${SHORT:-}" ] || runs=1
branches=${BRANCHES:-1000000} records=${RECORDS:-20000}
trap 'rm -f ./*.data ./*.data.old ./*.expected' EXIT

# measure NAME COMMAND...: add a line of wall seconds, CPU seconds and peak KiB to the file NAME.
measure() {
	local TIMEFORMAT='%3R %3U %3S' times

	# The shell's times have milliseconds, which the shortest runs need.
	times=$({ time /usr/bin/time -o peak -f %M "${@:2}" >/dev/null 2>>stderr; } 2>&1)
	echo "$times $(<peak)" >>"$1"
}

# least NAME EXPRESSION: the best run is the one that other work disturbed least.
least() {
	awk "{ print $2 }" "$1" | sort -g | head -n 1
}

fail() {
	echo "$*"
	missed=1
}

# output PERF COMMAND...: print a checksum of what the command writes.
output() {
	if [ "$2" = inject ]; then "$@" && records out.data; else "$@"; fi 2>>stderr | cksum
}

# compare_times TITLE RATIO STOCK-COMMAND COMMAND...
compare_times() {
	rm -f stock ours out.data
	for _ in $(seq $runs); do
		# shellcheck disable=SC2086 # the command is words
		measure stock stock-perf $3 && rm -f out.data
		measure ours perf "${@:4}" && rm -f out.data
	done
	compare "$1" "$(least stock '$1')" "$(least ours '$1')" "ratio >= $2"
	compare "  CPU seconds" "$(least stock '$2 + $3')" "$(least ours '$2 + $3')"
	compare "  peak KiB" "$(least stock '$4')" "$(least ours '$4')" 'ours <= stock + 262144'
}

# compare_speed TITLE RATIO COMMAND...: time stock's perf and ours, and check that they agree.
compare_speed() {
	compare_times "$1" "$2" "${*:3}" "${@:3}"
	[ "$(output stock-perf "${@:3}")" = "$(output perf "${@:3}")" ] ||
		fail "$1: the output is not stock's"
}

heading "CoreSight, $branches branches, wall seconds"
for kind in ETR TRBE Per-thread; do
	case $kind in
	ETR) options=() ;;
	TRBE) options=(trbe) ;;
	Per-thread) options=(per-thread alone) ;;
	esac
	walk it 1 "$branches" "${options[@]}"
	perf script -v -i it.data --itrace=e 2>&1 | grep -E 'cs_etm: ([1-9][0-9]*) of \1 ' >/dev/null ||
		fail "$kind: not all of the trace took the fast path"

	compare_speed "$kind: script --itrace=b" 8 script -i it.data --itrace=b
	compare_speed "$kind: inject --itrace=b" 3 inject -i it.data -o out.data --itrace=b

	# These give so little that start-up would be much of a short run, so use a long one.
	walk long 1 $((10 * branches)) "${options[@]}"
	compare_speed "$kind: inject --itrace=i1000il, ten times" 3 inject -i long.data \
		-o out.data --itrace=i1000il
	compare_times "$kind: edges, ten times" 25 'script -i long.data --itrace=e' \
		flow edges --summary -i long.data
done

# Each AUX record has a buffer of its own.
for times in 1 10; do
	awk -v n=$((times * records)) 'BEGIN {
		for (i = 0; i < n; i++) {
			cpu = i % 4
			if (i < 4)
				print "id", cpu, 7, 1 + cpu
			print "run", cpu, 7, 1 + cpu, "3\nstop", cpu, "7\nread", cpu "\nround"
		}
	}' | cs_builder $times
done

# Time ten small runs together. The best of several short times is more likely to be
# undisturbed than the best of several long ones, which would skew the ratio.
ten_times=(sh -ec 'for _ in 0 1 2 3 4 5 6 7 8 9; do "$@"; done' -)
for _ in $(seq $(((runs + 1) / 2))); do
	measure stock-start stock-perf script -i 1.data --itrace=i1000000i
	measure ten-starts "${ten_times[@]}" perf script -i 1.data --itrace=i1000000i
	measure large-start perf script -i 10.data --itrace=i1000000i
	measure ten-decodes "${ten_times[@]}" perf script -i it.data --itrace=b
	measure large-decode perf script -i long.data --itrace=b
done

cpu='$2 + $3'
echo
heading "CoreSight start-up, CPU seconds"
compare "$records AUX records and buffers" "$(least stock-start "$cpu")" \
	"$(least ten-starts "($cpu) / 10")" 'ratio >= 5'

printf '\n%-46s %12s %12s %8s  %s\n' "Growth of our perf, CPU seconds" "ten times" once ratio target
compare "AUX records and buffers" "$(least large-start "$cpu")" \
	"$(least ten-starts "($cpu) / 10")" 'ratio <= 11'
compare "branches, script --itrace=b" "$(least large-decode "$cpu")" \
	"$(least ten-decodes "($cpu) / 10")" 'ratio <= 11'
finish
