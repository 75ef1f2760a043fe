#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest: what people do with stock perf on an Intel PMU.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

record() {
	stock-perf record -q --no-buildid -o perf.data "$@"
}

# in_log REGEX: how many lines of the truth log match.
in_log() {
	grep -cE "$1" "$PMU_TRUTH_LOG"
}

counts_mispredicts() {
	local misses

	misses=$(stock-perf stat -x ' ' -e cycles:u,instructions:u,branch-misses:u \
		work 100000 branches 2>&1 | awk '/branch-misses/ { print $1 }')
	holds "$misses > 45000 && $misses < 60000"
}

samples_cycles() {
	record -e cycles:ppp -F 20000 work 100000 branches &&
		prints 'precise_ip: 3' stock-perf evlist -v &&
		prints $'^ *[0-9.]+%  \\[\\.\\] unpredictable_branches' \
			stock-perf report -q --stdio -s sym --dsos work
}

# A context switch empties the buffer without an interrupt, so nothing may preempt the workload.
buffers_records() {
	local records interrupts samples

	records=$(in_log ' pebs ') interrupts=$(in_log '^nmi')
	record -e instructions:upp -c 500 chrt -f 1 work 100000 branches || return
	records=$(($(in_log ' pebs ') - records)) interrupts=$(($(in_log '^nmi') - interrupts))
	samples=$(stock-perf script -F ip | wc -l)
	holds "$samples == $records && $records > 3000 && $interrupts >= 1 && $interrupts <= 3"
}

# More events than counters, in the kernel too, on CPUs whose tasks come and go.
multiplexes() {
	local before samples

	before=$(wc -l <"$PMU_TRUTH_LOG")
	record -a -m 1024 -c 20011 -e "$(printf 'r%s:pp,' 3c c0 c4 c5 81d0 82d0 1d1 2d1 8d1 4f2e)r412e:pp" \
		sh -c 'work 300000 branches chase & work 90000 syscalls calls; wait' || return
	samples=$(stock-perf report --stats | awk '/SAMPLE events/ { print $3; exit }')
	holds "$samples > 500" &&
		equal "$samples" "$(tail -n "+$((before + 1))" "$PMU_TRUTH_LOG" |
			grep -o ' pebs counters=[^ ]* events=[^ ]*' | tr , '\n' | wc -l)"
}

has_registers() {
	record -e instructions:upp -c 50000 -Isp,xmm0 work 10000 branches &&
		prints 'ABI:2 +SP:0x7ff[0-9a-f]+ +XMM0:0x' stock-perf script -F iregs
}

# has_branches EVENT
has_branches() {
	record -e "$1" -c 20000 -b work 20000 calls &&
		prints 'middle_function\+0x[0-9a-f]+/leaf_function\+0x0/P/' stock-perf script -F brstacksym
}

has_call_stacks() {
	record -e cycles:upp -c 20000 --call-graph lbr work 20000 calls &&
		prints 'leaf_function[^_]+middle_function[^_]+outer_function' \
			stock-perf report -q --stdio --no-children -s sym -g folded,0,callee
}

finds_slow_loads() {
	stock-perf mem record --ldlat 10 -t load -U -c 50 -q -o perf.data work 20000 chase &&
		prints 'L2 hit +\[\.\] pointer_chase' stock-perf mem report --stdio -s mem,sym
}

check 'perf stat counts mispredicts' counts_mispredicts
check 'cycles:ppp finds the hot function' samples_cycles
check 'large PEBS has a sample for each record, and few interrupts' buffers_records
check 'multiplexed events have a sample for each record' multiplexes
check '-I has general and XMM registers' has_registers
check '-b has the branches of a PEBS record' has_branches cycles:upp
check '-b has the branches of a plain interrupt' has_branches cycles:u
check '--call-graph lbr has the callers' has_call_stacks
# Tremont has no load latency event.
if ! grep -q Tremont /sys/bus/event_source/devices/cpu/caps/pmu_name; then
	check 'perf mem finds the loads that miss' finds_slow_loads
fi
finish
