#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The call chains and branch stacks that a trace gives to samples, also through perf inject,
# and what else perf does with recordings from the model. All are made in one guest.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

perf=${STOCK:+stock-}perf
pebs=instructions/aux-output,period=1009/upp

# record NAME OPTION...: the status and the messages are in NAME.log.
record() {
	"$perf" record --no-buildid -o "$1.data" "${@:2}" work 10000 calls >"$1.log" 2>&1
	echo "status $?" >>"$1.log"
}

if [ "${1:-}" = --in-guest ]; then
	record chains -e "{intel_pt//u,$pebs}" -g
	record plain -e "{intel_pt//u,$pebs}"
	record no-flow -e "{intel_pt/branch=0/u,$pebs}" -g
	record lbr -e "{intel_pt/branch=0/u,$pebs}" --call-graph lbr
	record ring -e intel_pt//u,instructions/period=4001/u -d -Isp
	record timeless --per-thread -e intel_pt//u,instructions/period=4001/u
	record filter -e "{intel_pt//u,$pebs}" --filter "filter leaf_function @ $(command -v work)"
	record dwarf -e "{intel_pt//u,$pebs}" --call-graph dwarf
	for option in phys-data data-page-size code-page-size all-cgroups; do
		record $option -e "{intel_pt/branch=0/u,$pebs}" --$option
	done
	record mixed -e "{intel_pt/branch=0/u,$pebs},page-faults/period=1/u" --code-page-size
	exit 0
fi
# The recordings have no copy of the vDSO, which glibc 2.41 calls in every program. Stock perf
# would decode this machine's in its place.
vm --cpu tremont --append vdso=0 -- "$0" --in-guest || exit

# right_chains LEAST COMMAND...: each sample in the program's loop has just its callers.
right_chains() {
	"${@:2}" -F event,ip,sym --no-inline | sed -n '/^instructions\//,/^$/p' |
		awk -v RS= -v least="$1" '
		$3 ~ /^(leaf|middle|outer)_function$/ {
			chain = ""
			for (i = 3; i <= NF && chain !~ /main/; i += 2)
				chain = chain " " $i
			all++
			right += chain ~ "^(( leaf_function)? middle_function)? outer_function main$"
		}
		END {
			print right + 0, "of", all + 0, "chains are right"
			exit !(all >= least && right == all)
		}'
}

# right_branches LEAST COMMAND...: each sample in the loop has 8 branches, and the last one
# entered or left its function.
right_branches() {
	"${@:2}" -F ip,sym,brstacksym | awk -v least="$1" '
		match($2, /^(leaf|middle)_function/) {
			all++
			right += NF == 9 && index(substr($2, RLENGTH + 1), substr($2, 1, RLENGTH))
		}
		END {
			print right + 0, "of", all + 0, "branch stacks are right"
			exit !(all >= least && right == all)
		}'
}

# injected FILE ITRACE OPTION...: stock perf script, on what perf inject makes of FILE.
injected() {
	"$perf" inject -i "$1" --itrace="$2" -o injected.data &&
		stock-perf script -i injected.data "${@:3}"
}

piped() {
	"$perf" inject -i "$1" --itrace="$2" -o - | stock-perf script -i - "${@:3}"
}

from_pipe() {
	perf inject -i "$1" -o - >pipe.data &&
		injected - "${@:2}" <pipe.data
}

no_chains='^0 of [0-9]+ chains' no_branches='^0 of [0-9]+ branch stacks'

check_fix "-g: perf script has call chains" stock="$no_chains" \
	right_chains 100 "$perf" script -i chains.data
check_fix "and so has --itrace=o" stock="$no_chains" \
	right_chains 100 "$perf" script -i chains.data --itrace=o
check_fix "--itrace=og needs no -g" stock="$no_chains" \
	right_chains 100 "$perf" script -i plain.data --itrace=og
check_fix "--itrace=ol8 needs no -b" stock="$no_branches" \
	right_branches 30 "$perf" script -i plain.data --itrace=ol8

for output in injected piped; do
	check_fix "$output: --itrace=G" stock="$no_chains" right_chains 30 $output ring.data G
	check_fix "$output: --itrace=L8" stock="$no_branches" right_branches 20 $output ring.data L8
	check_fix "$output: --itrace=og" stock="$no_chains" right_chains 100 $output plain.data og
	check_fix "$output: --itrace=ol8" stock="$no_branches" \
		right_branches 30 $output plain.data ol8
done

traces_only_the_leaf() {
	prints 'status 0' cat filter.log &&
		equal "$("$perf" script -i filter.data --itrace=b -F ip,sym |
			awk '$1 != 0 { print $2 }' | sort -u)" leaf_function &&
		prints middle_function "$perf" script -i filter.data --itrace=o -F ip,sym
}
check_fix "--filter limits the trace, and not the samples" stock='Usage: perf record|status 129' \
	traces_only_the_leaf

for option in dwarf phys-data data-page-size code-page-size all-cgroups; do
	check_fix "$option is refused" stock='status 0' \
		prints "in the trace has no .*$option cannot work.*status [1-9]" cat $option.log
done
[ -z "${STOCK:-}" ] || finish

# both_stacks COMMAND...: with the fields around them, as stock perf script shows them.
both_stacks() {
	local fields=hw:tid,time,addr,data_src,ip,brstack,iregs

	stock-perf script -i ring.data --itrace=GL8 --ns -F "$fields" >expected &&
		"$@" ring.data GL8 --ns -F "$fields" >actual &&
		holds "$(grep -c SP: expected) > 30" && diff expected actual
}
check "inject adds both stacks, and keeps the other fields" both_stacks injected
check "from a pipe too" right_chains 30 from_pipe ring.data G
check "-g: inject --itrace=o keeps the chains" right_chains 100 injected chains.data o
lbr_callers() {
	perf script -i lbr.data --itrace=o -F ip,sym --no-inline | awk -v RS= '
		$2 == "leaf_function" { all++; right += / outer_function.* main.* _start$/ }
		END { exit !(all >= 30 && right == all) }'
}
check "--call-graph lbr needs no branches in the trace" lbr_callers
check "perf report has the callers" prints 'leaf_function;middle_function;outer_function;main' \
	perf report -i chains.data --itrace=o --stdio --no-children -s sym -g folded,0,callee

# in_windows FILE: some samples, each alone in 100 ns on either side, are as without --time.
in_windows() {
	local show=(perf script -i "$1" --itrace=o --ns -F "time,ip,sym") time window

	"${show[@]}" >all.txt || return
	for time in $(grep -o '[0-9.]*:' all.txt | tr -d : | sed -n '40~25p'); do
		window=$(awk -v t="$time" 'BEGIN { printf "%.9f,%.9f", t - 1e-7, t + 1e-7 }')
		equal "$("${show[@]}" --time "$window" | xargs)" \
			"$(sed -n "/ $time:/,/^\$\\|: /{/ $time:/p;/: /!p}" all.txt | xargs)" || return
	done
	[ -n "${time:-}" ]
}
check "a window of time has its sample" in_windows plain.data
check "without branches too" in_windows no-flow.data
check "and with its whole call chain" in_windows chains.data

check "a field that another event has is accepted" \
	prints 'applies only to the events without aux-output.*status 0' cat mixed.log
check "-g with branch=0 is warned of" prints 'with branch=0 it has none.*status 0' cat no-flow.log
check "and so is --itrace=og" prints 'add nothing, as the trace was recorded with branch=0' \
	perf script -i no-flow.data --itrace=og
check "and --itrace=G" prints 'G and L add nothing.*branch=0' \
	perf inject -i mixed.data --itrace=G -o injected.data
check "whose samples keep their symbols" prints ' _start' \
	stock-perf script -i injected.data -F ip,sym
check "as they do without times" prints ' middle_function' injected timeless.data G -F ip,sym
check "or --itrace=ol8 without aux-output" prints 'No event has aux-output.*use G or L' \
	perf script -i ring.data --itrace=ol8
finish
