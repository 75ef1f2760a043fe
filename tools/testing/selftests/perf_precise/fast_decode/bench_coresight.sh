#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Decoding of CoreSight, on recordings of a real program. speed.sh has the variables that
# make the run smaller, and SHORT=1 takes about two minutes.

[ -z "${SHORT:-}" ] || : "${MILLIONS:=3}"

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/speed.sh
. "$(dirname "$0")/speed.sh"

rows() {
	cat <<-END
		branches 15 cs_etm,script hash script --itrace=b
		decode 3 cs_etm hash script --itrace=e
		inject-i1000il 3 cs_etm file inject --itrace=i1000il -o injected
		inject-b 3 cs_etm file inject --itrace=b -o injected
	END
}

# Stock cannot count edges. The least that it can do is to decode and print nothing.
after_row() {
	local single

	[ "$1" = decode ] || return 0
	PERF_CONFIG=one-thread.config measure /dev/null perf flow edges --summary "${input[@]}"
	single=$seconds
	measure /dev/null perf flow edges --summary "${input[@]}"
	print_row edges "$seconds" "$peak" 25x "$single"
	is "$stock_seconds / $seconds >= 25" || fail "the ratio"
}

compare_speed arm-etr arm-trbe
finish
