#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: edges.sh FIRST LAST
# On each of those random programs, perf flow edges counts what stock's perf script prints.

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/common.sh
. "$(dirname "$0")/common.sh"

# These two print "COUNT FROM TO", where each end is a file and an offset, or 0.
printed_edges() {
	stock-perf script "${input[@]}" --itrace=b -F ip,addr,dso,dsoff |
		sed -E 's/^ *0 .*//; s/ *[0-9a-f]+ \(([^)]*\+0x[0-9a-f]+|[^)]*\+0)\)/ \1/g; s/ +0 \(.*/ 0/; s/ =>//' |
		grep . | sort | uniq -c | awk '{ print $1, $2, $3 }' | sort
}

counted_edges() {
	PERF_CONFIG=threads-$many.config "$PERF" flow edges "${input[@]}" |
		sed -E 's/\(\[unknown\]\+0\)/(0)/; s/^ *([0-9]+) .*\((.*)\) => .*\((.*)\)$/\1 \2 \3/' | sort
}

has_the_edges() {
	printed_edges >expected && counted_edges >actual && diff expected actual | head &&
		cmp -s expected actual && holds "$(wc -l <expected) > 10"
}

has_the_totals() {
	local insns branches

	insns=$(stock-perf script "${input[@]}" --itrace=i1i -F ip | wc -l)
	branches=$(awk '{ sum += $1 } END { print sum }' expected)
	equal "$("$PERF" flow edges "${input[@]}" --summary --csv | tail -n 1)" \
		"$insns,$branches,$(stock-perf script "${input[@]}" --itrace=e 2>/dev/null | wc -l)"
}

for seed in $(seq "$1" "$2"); do
	use_random "$seed" branches=5000 damage=0
	check "seed $seed: each edge" has_the_edges
	check "seed $seed: instructions, branches and gaps" has_the_totals
done

use_random 1 branches=5000 damage=0
counted_edges >from-file
use_random 1 branches=5000 damage=0 pipe=1
input=(-i - --vmlinux vmlinux)
check 'a pipe gives the same' cmp from-file <(counted_edges < <(cat perf.data))

"$PERF" record -q -N -o timer.data -e cpu-clock:u true
check 'a recording without a trace is refused' refuses 'has no trace of branches' \
	"$PERF" flow edges -i timer.data
finish
