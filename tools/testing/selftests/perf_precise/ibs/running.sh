#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What perf record says of events that did not run all the time. For zen4, with six counters.

# shellcheck source=tools/testing/selftests/perf_precise/lib/guest.sh disable=SC2154
. "$selftests/lib/guest.sh"

work=(work 600000 branches)
seven=cycles:u,instructions:u,branches:u,branch-misses:u,r076:u,r0c0:u,r0c2:u
six_pinned=cycles:uD,instructions:uD,branches:uD,branch-misses:uD,r076:uD,r0c0:uD
silence='stock=Captured and wrote'

record() {
	perf record -B -c 1000000 -o perf.data "$@"
}

# Seven events on six counters each have 85.7% of the time.
takes_turns() {
	record -e "$seven" "$@" 2>&1 | tee /dev/stderr | awk '
		/ran for only/ { events++; sum += $5 }
		/too few free counters/ { causes++ }
		END { exit !(events >= 4 && causes == 1 && 100 * events - sum > 90 && 100 * events - sum < 110) }'
}

says_nothing() {
	record "$@" >messages 2>&1 && equal "$(grep -v '^\[ perf record' messages)" ''
}

into_pipe() {
	perf record -c 1000000 -o - "$@" | cat >pipe.data
}

check_fix 'events that take turns are named with their shares' "$silence" takes_turns "${work[@]}"
check_fix 'also with -a' "$silence" takes_turns -a "${work[@]}"
check_fix 'and in the children of a command' "$silence" takes_turns sh -c "${work[*]}; true"
check_fix 'and through a pipe' "$silence" \
	prints 'r0c2:u was enabled, but did not run' into_pipe -e "$six_pinned,r0c2:u" true
check_fix 'an event whose samples read its count' "$silence" \
	prints 'r0c2:uS was enabled, but did not run' record --per-thread -e "$six_pinned,r0c2:uS" true
check_fix 'a group whose samples do' "$silence" \
	prints 'r0c2.* did not run.*r0c3.* did not run' record -e "$six_pinned,{r0c2,r0c3}:uS" true
for target in -a --no-inherit; do
	check_fix "a pinned event that finds no counter, with $target" "$silence" \
		prints 'r0c2:uD was enabled, but did not run.*Leave out :D' \
		record $target -e "$six_pinned,r0c2:uD" true
done
check_fix 'counters that another session holds' "$silence" prints 'did not run.*Another session' \
	stock-perf stat -a -e $six_pinned "${STOCK:+stock-}perf" record -B -o perf.data -e branches:u true
check_fix 'IBS events that count different things' "$silence" \
	prints 'ran for only.*take turns on one IBS unit' record -e ibs_op//,ibs_op/cnt_ctl=1/ "${work[@]}"

check 'children that move between CPUs have missed nothing' \
	says_nothing -e cycles:u,page-faults sh -c 'taskset -c 0 work 50000 branches; taskset -c 1 true'
for clock in cpu-clock task-clock; do
	check "nor has $clock" says_nothing -e $clock -a "${work[@]}"
done
check 'nor has an event that was never enabled' \
	equal "$(record -D -1 -e cycles:uD true 2>&1 | grep -c 'did not run')" 0
check 'the recorded attributes have no times' \
	equal "$(perf evlist -v | grep -c TOTAL_TIME)" 0

if [ -z "${STOCK:-}" ]; then
	echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
	echo 2000 >/proc/sys/kernel/perf_event_max_sample_rate
	check 'a throttled IBS event' prints 'ran for only.*At times.*was throttled' \
		perf record -o perf.data -e ibs_op// -c 20000 "${work[@]}"
fi
finish
