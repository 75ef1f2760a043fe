#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The readers give the right results for what Linux 7.3 and its perf record.
# shellcheck disable=SC2317 # check calls the functions

here=$(dirname "$0")
# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$here/../lib/tap.sh"

perf=${STOCK:+stock-}perf
# shellcheck disable=SC2154 # scripts/lib/testing.sh sets it
cases=$top/../shared/cases
unknown='Found 1 unknown events'

# Print what perf prints, on one line, and leave its messages in "messages". Frames come
# without the names that perf script adds for a pipe.
words_of() {
	"$perf" "$@" >output 2>messages || { cat messages; return 1; }
	sed -E 's/^(\t *\w+) .*/\1/' output | xargs
}

# gives WORDS ARGUMENT...
gives() {
	local words

	words=$(words_of "${@:2}") || { echo "$words"; return 1; }
	equal "$words" "$(xargs <<<"$1")"
}

said() {
	prints "$1" cat messages
}

# The programs of these recordings do not exist.
said_nothing() {
	equal "$(grep -vE '^(Binary (missing|changed): |For a .* binary, |No kallsyms)' messages)" ''
}

# injected FILE OPTION... -- WORDS ARGUMENT...: stock perf finds them in what perf inject writes.
injected() {
	local file=$1 options=()

	while shift && [ "$1" != -- ]; do options+=("$1"); done
	"$perf" inject "${options[@]}" -i "$file" -o injected.data &&
		perf=stock-perf gives "${@:2}" -i injected.data && said_nothing &&
		"$perf" inject "${options[@]}" -i "$file" >injected.data &&
		perf=stock-perf gives "${@:2}" -i injected.data && said_nothing
}

k=ffffffff810000
stacks="100 ${k}10 4000a1 4000a2  101 ${k}11 4000b1 4000b2  100 ${k}12 4000a1 4000a2  101 4000c1
	100 ${k}19 4000a1 4000a2  100 ${k}21 4000a1 4000a2  100 4000c2  100 ${k}23 4000a3
	101 ${k}25 4000b3  100 ${k}28"
sources='LVL L2 hit|SNP None LVL L1 hit|SNP None LVL RAM hit|SNP None LVL L2 hit|SNP None
	LVL LFB/MAB hit|SNP None LVL L2 miss|SNP None LVL L2 hit|SNP HitM'

has_stacks() {
	gives "$stacks" script -F tid,ip "$@" && said 'without their user call chain in .*: 2\.'
}

# Four samples have these user frames, each under its own address in the kernel.
counts_callers() {
	"$perf" report --stdio --no-children -g folded,0,callee,address,count -s comm \
		-i deferred.data >output &&
		equal "$(awk '/a1;.*a2$/ { sum += $1 } END { print sum }' output)" 4
}

has_sources() {
	"$perf" script --itrace=M -F addr,data_src -i spe.data >output 2>messages &&
		equal "$(grep -o 'LVL [^|]*|SNP [^|]*' output | xargs)" "$(xargs <<<"$sources")" &&
		said_nothing
}

names_arch() {
	"$perf" inject -i short_arch.data -o injected.data &&
		prints 'arch : x86_64' stock-perf report --header-only -i injected.data
}

for form in file pipe zstd; do
	"$here/newer.py" $form deferred inherited off_cpu vectors spe short_arch unknown_trace || exit

	check_fix "$form: deferred call chains" stock="$unknown" \
		has_stacks -i deferred.data
	[ $form != pipe ] || check_fix "the same from a real pipe" stock="$unknown" \
		has_stacks -i - < <(cat deferred.data)
	check_fix "$form: perf report counts their callers" stock="$unknown" counts_callers
	check_fix "$form: perf inject puts them into the samples" stock="$unknown|got:" \
		injected deferred.data -- "$stacks" script -F tid,ip
	check_fix "$form: the periods of an inherited group" stock='got: +100 300 1844' \
		gives '100 300 10 30 200 600 20 60 50 150' script -F period -i inherited.data
	check_fix "$form: off-CPU samples" stock='got: +0 0' \
		gives '100 5000 4000a1 100 7000 4000b1' script -G -F tid,period,ip -i off_cpu.data
	check_fix "$form: their call chains, also for stock perf" stock='got: +0 ' \
		injected off_cpu.data -- '5000 4000a1 4000a2 7000 4000b1' script -F period,ip
	check_fix "$form: fields after vector registers" stock='incompatible file format|got:' \
		gives '77 ABI:2 AX:0xbb ABI:2 AX:0xaa 5000' \
		script -F weight,iregs,uregs,phys_addr -i vectors.data
	check_fix "$form: Arm SPE's second header, and each CPU's data sources" stock='got: +.expected' \
		has_sources
	[ -n "${STOCK:-}" ] || check "$form: the architecture's whole name" names_arch
	check_fix "$form: samples beside an unknown trace" stock='failed to process type: 70' \
		prints 'Skipped a trace of type 7.*( +400000.){7} +400000' \
		"$perf" script -F ip -i unknown_trace.data
done

"$here/newer.py" file deferred levels stat spe spe_too_many_cpus spe_other_pmu mapped_ids || exit

sleeper_is_whole() {
	"$here/newer.py" pipe sleeper && words_of script -F tid,ip -i sleeper.data >words &&
		rm sleeper.data && equal "$(grep -c 400000 output)" 1100 &&
		[[ $(<words) == "100 400000 "*" 101 ${k}10 4000b1"* ]] &&
		said 'out of order in sleeper.data: 1\.'
}

counts_intervals() {
	"$perf" stat report -i stat.data 2>output &&
		equal "$(awk '/page-faults/ { print $2 }' output | xargs)" '5 7' &&
		grep 'Left out the counts that have no ID' output
}

check_fix "with perf inject -b" stock="$unknown" \
	injected deferred.data -b -- "$stacks" script -F tid,ip
check_fix "a dump shows them as they are stored" stock="$unknown" \
	prints 'CALLCHAIN_DEFERRED: cookie 0x5.\.\.\. FP chain: nr:1.\.+  0: 00000000004000a3' \
	"$perf" report -D -i deferred.data
check_fix "a long sleep holds up only 64 MB of records" stock='exit status' sleeper_is_whole
check_fix "the L0 cache" stock='Unknown level 7' \
	prints 'LVL L0 hit' "$perf" script -F addr,data_src -i levels.data
check_fix "a HITM in L2" stock='Load Local HITM +: +0' \
	prints 'Load Local HITM +: +1' "$perf" c2c report --stats -i levels.data
check_fix "counts beside an event that has no ID, in intervals" stock='got: +999 999' \
	counts_intervals
check_fix "a damaged SPE header" stock='succeeded' \
	refuses 'SPE header is damaged' "$perf" script -i spe_too_many_cpus.data
check_fix "an SPE header that names no event" stock="no '.*' in|succeeded" \
	prints 'no event has its PMU type, 9' "$perf" script -i spe_other_pmu.data
check_fix "SPE's new events in a dump" stock="no 'EV " \
	prints 'EV L1D-ACCESS L1D-REFILL L2D-ACCESS HITM SNOOPED' "$perf" report -D -i spe.data
check_fix "the build IDs in the mappings of a trace" stock='got: +.expected' \
	gives '1111111111111111111111111111111111111111 /no/library' buildid-list -i mapped_ids.data

# gives_answer NAME EDIT: the command in the first line of the answer prints the words that follow.
gives_answer() {
	local command

	read -ra command < <(sed -n '1s/^\$ perf //p' "$cases/$1.expected")
	(cd "$cases" && "$perf" "${command[@]}") >output &&
		tr -s ' \t' '\n' <output | sed -E "/^$/d; $2" >actual &&
		grep -v '^[$#]' "$cases/$1.expected" | grep -oE '\w+' | diff - actual
}

if [ -d "$cases" ]; then
	check_fix "new-spe-header gives its answer" stock="$misses_lines" gives_answer new-spe-header ''
	check_fix "new-deferred-callchain gives its answer" stock="$unknown" \
		gives_answer new-deferred-callchain 's/^400*(.{1,4})$/\1/'
else
	skip "recordings with known answers" "there is no $cases"
fi
finish
