#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: sharing.sh CPU PERIOD
# The guest sees its SMT siblings and its node, and stock's perf c2c finds false sharing.
# shellcheck disable=SC2016,SC2317 # the guest's shell expands these; check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"

# CPUs 0 and 1 are the threads of one core. CPU 2 shares its L3 with them, and CPU 4 does not.
check 'the guest records' vm --cpu "$1" --smp 6 --smt -- bash -ec '
	period=$1
	record() {
		stock-perf c2c record -- -q --no-buildid --no-bpf-event -c "$period" -o "$1.data" \
			false_sharing "$2" 150000 0 "$3"
	}
	record near shared 2
	record far shared 4
	record siblings shared 1
	record padded padded 2

	cd /sys/devices/system
	cat node/node0/cpulist cpu/smt/active cpu/cpu[0235]/topology/thread_siblings_list >"$OLDPWD/cpus"
	cat cpu/cpu3/cache/index[012]/shared_cpu_list >"$OLDPWD/caches"' - "$2"

check 'its kernel sees a node, and siblings' equal "$(paste -sd ' ' cpus)" '0-5 1 0-1 2-3 2-3 4-5'
check 'which share their L1 and L2 caches' equal "$(paste -sd ' ' caches)" '2-3 2-3 2-3'

line=$(nm "$(command -v false_sharing)" | sed -n 's/^0*\(.*\) b counters$/0x\1/p')
load=$(objdump -d --disassemble=count_up "$(command -v false_sharing)" |
	sed -n 's/^ *\(.*\):.*mov  *(%rdi).*/0x\1/p')

report() {
	stock-perf c2c report --stdio -i "$1.data"
}

# hitms NAME: the local and the remote HITM samples in the line of the counters.
hitms() {
	report "$1" >"$1.report" || return
	awk -v line="$line" '$2 == line && $5 ~ /%$/ { local = $7; remote = $8 }
		END { print local + 0, remote + 0 }' "$1.report"
}

# finds NAME CONDITION: on "near" and "far", which are those two numbers.
finds() {
	local near far

	read -r near far < <(hitms "$1") && holds "(near = $near) >= 0 && (far = $far) >= 0 && $2"
}

# has_no_hitm NAME: though the loop was sampled, which starts with the load.
has_no_hitm() {
	local ip samples=0

	while read -r ip; do
		samples=$((samples + (0x$ip >= load && 0x$ip < load + 16)))
	done < <(stock-perf script -i "$1.data" -F ip)
	finds "$1" "near + far <= 1 && $samples >= 50"
}

# The very first load may find the line in any core, as the kernel has cleared its page there.
check 'loads hit the line that another core has modified' finds near 'near >= 10 && far <= 1'
# If each turn of a CPU starts between the load and the store, only its stores miss.
check 'c2c names both offsets' prints '% +0x0 [^%]* count_up .*% +0x8 [^%]* count_up ' cat near.report
check 'and the load' prints "% +0x[08] +[^ ]+ +[0-9]+ +$load " cat near.report
check 'from behind another L3 they are remote' finds far 'far >= 10 && near <= 1'
check 'siblings take no line from each other' has_no_hitm siblings
check 'nor do cores, if the counters are padded' has_no_hitm padded
finish
