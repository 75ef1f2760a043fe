#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Code that is replaced: trace is decoded against the code of its time, and its samples have
# the names of their time. A pipe is decoded as it comes.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$(dirname "$0")/common.sh"

# names FILE [OPTION...]: print which command ran which file, in turn.
names() {
	"$perf" script -i "$@" -F comm,ip,dso 2>/dev/null |
		awk '$2 != "0" { sub(/.*\//, "", $3); print $1 ":" $3 }' | tr -d ')' | uniq | xargs
}

# The copy has the same code, so the trace fits both.
record it '' && cp loop copy
ids='id 0 7 3; id 1 7 5'
map='map 0xaaaa12340000 4096'
right='loop:loop loop:copy next:loop'

# has_names OPTIONS STEPS...
has_names() {
	record it "$@" && has_expected it && equal "$(names it.data --itrace=b)" "$right"
}
injects_names() {
	record it "$@" && "$perf" inject -i it.data -o injected --itrace=b &&
		equal "$(perf=stock-perf names injected)" "$right"
}

# The last two runs are on CPUs 1 and 0, so the order of the buffers is not that of the runs.
turns=("$ids; start 0; run 0 7 3 20; stop 0 7; $map copy; start 1; run 1 7 5 20; stop 1 7"
       "exec next; $map loop; start 0; run 0 7 3 20; stop 0 7; exit")
for kind in '' trbe other-clock timestamp=0 per-thread; do
	# Stock refuses that recording before it decodes anything.
	[[ -z ${STOCK:-} || $kind != trbe ]] || continue
	reads='read 0; read 1'
	[ "$kind" != per-thread ] || reads='read 0'
	check_fix "${kind:-timestamps}: a buffer between the changes" stock="^got: |$misses_lines" \
		has_names "$kind" "${turns[@]}" "$reads"
	[ -n "${STOCK:-}" ] ||
		check "and in a pipe" has_names "$kind pipe" "${turns[@]}" "$reads; round; round"
	[[ -n ${STOCK:-} || $kind == timestamp=0 ]] ||
		check "and after inject" injects_names "$kind" "${turns[@]}" "$reads"
done
check_fix "the timestamps in a buffer that spans them" stock="^got: |$misses_lines" \
	has_names '' "$ids; start 0; run 0 7 3 20; $map copy; run 0 7 3 20" \
	"exec next; $map loop; run 0 7 3 20; stop 0 7; read 0"
check_fix "the turns in such a buffer, without timestamps" stock="^got: |$misses_lines" \
	has_names other-clock "$ids; id 2 7 9; id 3 7 8" \
	"start 3; run 3 7 8 20; $map copy; start 1; run 1 7 5 20" \
	"exec next; $map loop; start 2; run 2 7 9 20; stop 2 7; read 2"

# fits SETTINGS: each of the random programs has as many instructions as it ran.
fits() {
	holds "$(wc -l <maze.expected) > 5" &&
		with_setting "$1" "$perf" script -i it.data --itrace=i1i -F ip,dso 2>/dev/null |
		sed 's/.*\///; s/)//' | uniq -c | awk '{ print $1, $2 }' | diff maze.expected -
}
for kind in other-clock 'trbe per-thread'; do
	# shellcheck disable=SC2086 # the options are words
	walk it 3 10000 alone reload $kind
	check_fix "$kind: only the code tells when it was replaced" stock="$misses_lines" fits threads=1
	[ -z "${STOCK:-}" ] || continue
	check "also for OpenCSD" fits fast-path=false
	check "and in chunks" fits 'threads=3 chunk-size=3000'
done
[ -z "${STOCK:-}" ] || finish

# The ring of the thread that maps is read first, although the other ran before that.
other_ring() {
	printf '\x03\x00\x00\x14%.0s' {1..1024} >jumps
	has_names per-thread "$ids; start 0; thread 1; thread 0; $map jumps" \
		'thread 1; start 1; run 1 7 5 90; stop 1 7; read 0'
}
right=loop:loop check "a thread is not given code that another maps later" other_ring

# turns COUNT BRANCHES: print the steps of so many turns, each of which is read at once.
turns() {
	printf '%s\n' "$ids"
	for ((turn = 0; turn < $1; turn++)); do
		echo "start 0; run 0 7 3 $2; stop 0 7; read 0; round"
	done
}

# The writer closes the pipe only when the samples are there. They fill any buffer.
gives_samples_while_open() {
	record it "pipe $1" "$(turns 20 5000)" && rm -f in out && mkfifo in out || return
	timeout 100 perf script -i - --itrace=b -F cpu,ip,addr <in >out 2>/dev/null &
	{
		cat it.data >&3 4<&- &
		timeout 60 head -n 1000 <&4 >first.txt
	} 3>in 4<out
	wait
	equal "$(wc -l <first.txt)" 1000 &&
		diff <(in_order <first.txt | head -n 900) <(head -n 900 it.expected)
}
for kind in '' trbe per-thread; do
	check "${kind:-a shared sink}: a pipe gives samples while it is open" \
		gives_samples_while_open "$kind"
done

# peak TURNS COMMAND...: print the peak KiB for that many turns of 100 KB.
peak() {
	record it 'pipe trbe' "$(turns "$1" -50000)" &&
		/usr/bin/time -o peak -f %M perf "${@:2}" -i - <it.data >/dev/null && cat peak
}
stays_small() {
	holds "$(peak 85 "$@") - $(peak 5 "$@") < 4000"
}
check "8 MB more in a pipe take less than 4 MB of memory" stays_small script --itrace=e
check "also for edges" stays_small flow edges --summary
finish
