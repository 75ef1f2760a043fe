#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Recordings that others made: generated ones with known answers, and some from phones.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$(dirname "$0")/common.sh"

# shellcheck disable=SC2154 # scripts/lib/testing.sh sets it
cases=$top/../shared/cases phones=$top/../shared/recordings/simpleperf

# The first line is the command, and the comments say what may be missing and what is said.
gives_answer() {
	local optional message

	optional=$(sed -n 's/^#.* Those of CPU \([0-9]*\) may be missing.*/\1/p' "$1")
	message=$(sed -n 's/^#.* stderr matches: //p' "$1")
	(cd "$cases" && bash -o pipefail -c "$(sed -n '1s/^\$ //p' "$1")") 2>messages |
		as_branches >actual || return
	as_branches <"$1" >expected
	grep -q "^$optional " actual || sed -i "/^$optional /d" expected
	[ -s expected ] && diff expected actual &&
		{ [ -z "$message" ] || grep -P "$message" messages; }
}

# as_stock FILE OPTION...
as_stock() {
	stock-perf script --symfs "$cases/symfs" -i "$@" >stock.txt && [ -s stock.txt ] &&
		perf script --symfs "$cases/symfs" -i "$@" | diff stock.txt -
}

has_branches_in_time() {
	perf script -i "$cases/new-cs-timestamp.data" --symfs "$cases/symfs" --itrace=b --ns \
		-F time,ip,addr | awk '$2 != "0" && $4 != "0" { print $1 + 0 }' >actual &&
		sort -cg actual && equal "$(grep -cvx 0 actual)" 911
}

if [ -d "$cases" ]; then
	check "new-cs-timestamp gives its answer" has_branches_in_time
	for file in "$cases"/cs-*.expected; do
		check "$(basename "$file" .expected) gives its answer" gives_answer "$file"
	done
	for name in cs-shared-sink cs-two-sinks cs-trbe; do
		check "$name prints as in stock" \
			as_stock "$cases/$name.data" --itrace=bi7il
	done
else
	skip "recordings with known answers" "there is no $cases"
fi

# finds_trace NAME BINARY
finds_trace() {
	prints "Decoded [0-9]+% of [1-9].*Binary not found: [^ ]*$2" \
		perf script -i "$phones/$1.data" &&
		! [[ $tap_output == *[Ff]'ailed to process'* ]] &&
		prints I_ASYNC perf report -D -i "$phones/$1.data"
}

if [ -d "$phones" ]; then
	check "simpleperf: user trace" finds_trace perf_etm ''
	check "simpleperf: kernel trace" finds_trace perf_kernel kernel
	check "simpleperf: a header of version 0" finds_trace perf_2019_large ''
	check "simpleperf: AUX records with no trace" prints \
		'holds no trace.*not in the recording' \
		perf script -i "$phones/perf_with_missing_aux_data.data"
else
	skip "recordings from phones" "there is no $phones"
fi
finish
