#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: slow.sh --cpu NAME [VM_OPTION...]
# perf flow calls names the one slow request of a server, and its cause.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/flow/common.sh
. "$(dirname "$0")/common.sh"

# A file of the host's would make its first use slow.
# shellcheck disable=SC2016 # for the guest's shell
in_guest bash -c 'cp "$(command -v server)" /dev/shm/'
plan rehash /dev/shm/server 400 300 rehash
plan sleep /dev/shm/server 400 300 sleep
plan snapshot --snapshot-on report_slow -m ,128K /dev/shm/server 4000 3000 rehash
[ "${vm_options[1]}" != tremont ] || plan events -e branches /dev/shm/server 400 300 rehash
cat >>recordings <<'END'
perf flow record -o never.data --snapshot-on report_slow server 10 0 rehash 2>never.log >&2 || true
perf flow record -o typo.data --snapshot-on report_sloe server 10 0 rehash 2>typo.log >&2 || true
END
boot

slowest() {
	flow calls "$1" handle_request -n 1
}

# An interrupt can make another request slower still, but not run more instructions.
largest_is() {
	equal "$(flow calls "$1" handle_request --csv | awk -F , '
		NR > 1 && $4 > most { most = $4; nr = NR - 1 } END { print nr "/" NR - 1 }')" "$2"
}

is_in_order() {
	flow calls rehash handle_request --csv >calls.csv &&
		prints '^tid,start_ns,duration_ns' head -n 1 calls.csv &&
		awk -F , 'NR > 1 { if ($2 < end) exit 1; end = $2 + $3 }' calls.csv
}

# The hint under a slow call selects it in the other views.
selects_the_call() {
	local filters

	read -ra filters < <(slowest rehash | sed -n 's/^To see only this call in any view: //p')
	equal "$(cell rehash rehash calls "${filters[@]}")" 1 &&
		holds "$(cell rehash handle_request calls "${filters[@]}") <= 2"
}

ends_with_the_slow_call() {
	local nr

	nr=$(flow calls snapshot handle_request --csv | tail -n +2 | wc -l)
	holds "$nr > 20 && $nr < 3000" && largest_is snapshot "$nr/$nr"
}

check "exact calls" equal "$(cell rehash handle_request calls),$(cell rehash parse calls)" 400,1424
check "every call is listed" largest_is rehash 300/400
check "in order of time" is_in_order
check "the request and the callee" \
	prints 'Call 300, .*Cause: [^>]* more in handle_request > store > rehash' slowest rehash
check "the request and the time off the CPU" \
	prints 'Call 300, .*Cause: [^>]* more in handle_request > wait_for_lock > .*\[off CPU\]' \
	slowest sleep
check "the filters for one call" selects_the_call
check "a snapshot has what led up to the function" ends_with_the_slow_call
check "and the cause" prints 'Cause: [^>]* more in handle_request > store > rehash' slowest snapshot
check "the program goes on after it" grep -q 'served 4000 requests' snapshot.log
check "no snapshot without the call" prints 'report_slow' cat never.log
check "and no file" test ! -e never.data
check "a name that does not exist" prints 'report_sloe' cat typo.log
check "a function that did not run" refuses 'handle_requst' flow calls rehash handle_requst

# The calls of a function, each with its events, add up to that function's total.
events_add_up() {
	equal "$(flow calls events handle_request --csv | awk -F , 'NR > 1 { n += $6 } END { print n }')" \
		"$(cell events handle_request total_branches)"
}

has_all_samples() {
	equal "$(flow samples events --csv | tail -n +2 | wc -l)" \
		"$(perf script -i events.data --itrace=o -F ip | wc -l)"
}

shows_a_sample() {
	local nr

	nr=$(flow samples events | awk '$NF == "rehash" { print $1; exit }')
	prints 'main.*handle_request.*store.*rehash.*call  store\+0x[0-9a-f]+ => rehash\+0' \
		flow samples events --show "$nr"
}

if [ -e events.data ]; then
	check "events for each call" prints 'had [0-9]{4,} branches, the median has [0-9]{2,3}\.' \
		slowest events
	check "which add up to the function's" events_add_up
	check "each sample of perf script is listed" has_all_samples
	check "the calls and branches before a sample" shows_a_sample
fi
finish
