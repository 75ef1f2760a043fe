#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: pebs_unwind.sh [--stock-kernel]
# In a guest: DWARF call graphs of PEBS samples, in a program that is mostly calls and returns.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"

# unwinds [IGNORED]: each chain that starts in the program's loop has every caller up to
# main, unless it starts at one of those addresses.
unwinds() {
	perf record -q --no-buildid -e instructions:upp -c 4001 --call-graph dwarf,1024 \
		work 20000 calls &&
		perf script -F ip,sym --no-inline | awk -v RS= -v ignored="${1:-}" '
			$2 ~ /^(leaf|middle)_function$/ && !index(ignored, $1) {
				first = $2 == "leaf_function" ? 4 : 2
				all++
				whole += $first $(first + 2) $(first + 4) == \
					 "middle_functionouter_functionmain"
			}
			END {
				print all - whole, "of", all, "stacks are broken"
				exit !(all >= 50 && whole == all)
			}'
}

# The sample's own IP and the registers of -I are still those of the record.
is_precise() {
	with_truth perf record -q --no-buildid -e instructions:upp -c 4001 -Iip \
		--call-graph dwarf,1024 work 20000 calls || return
	awk '/ pebs / { print "ABI:2 IP:" substr($3, 4), substr($3, 6) }' truth.part >expected
	perf script -G -F ip,iregs | awk '{ print $2, $3, $1 }' >actual
	holds "$(wc -l <expected) > 50" && diff expected actual
}

starts_at_ip() {
	diff <(perf script -G -F ip | xargs -n 1) \
		<(perf script -F ip --no-inline | awk -v RS= '{ print $1 }')
}

broken='[1-9][0-9]* of [0-9]+ stacks are broken'
if [ "${1:-}" = --stock-kernel ]; then
	returns=$(objdump -d "$(command -v work)" | awk '$NF == "ret" { print $1 }' | xargs)
	check_fix 'DWARF unwinding is right but for returns' stock="$broken" unwinds "$returns"
	# Stock perf asks for the kernel's frames too, and gets some if the interrupt came there.
	[ -n "${STOCK:-}" ] || check "and starts at the sample's IP" starts_at_ip
else
	check_fix 'DWARF unwinding is right for every sample' stock="$broken" unwinds
fi
check 'the IP and -I stay precise' is_precise
finish
