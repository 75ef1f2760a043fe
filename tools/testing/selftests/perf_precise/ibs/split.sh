#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: split.sh [PAGES]
# Several pseudo events from one unit, on either kernel. Stock perf reads the files.

# shellcheck source=tools/testing/selftests/perf_precise/lib/guest.sh disable=SC2154
. "$selftests/lib/guest.sh"

events=ibs_op:LOAD,ibs_op:MISPREDICTED_BRANCH,ibs_op:DATA_CACHE_MISS
work=(work 60000 branches chase)
# A distribution's kernel runs more code, and its samples would overflow the default.
small_ring=${1:-32}
loads='/^op/ && / (load|prefetch) /'

all_three_are_right() {
	samples_are "$loads" ibs_op:LOAD &&
		samples_are '/ mispredicted /' ibs_op:MISPREDICTED_BRANCH &&
		samples_are '/^op/ && / source=/ && !/ source=(l1|device) /' ibs_op:DATA_CACHE_MISS
}

splits() {
	rm -rf perf.data
	with_truth perf record -q -B -e "$events" -c 2048 "$@" "${work[@]}" && all_three_are_right
}

through_pipe() {
	perf record -q -e "$events" -c 2048 -o - "${work[@]}" | cat >pipe.data
}

splits_in_pipe() {
	rm -rf perf.data
	# Stock's "perf script" prints no addresses from a pipe; its inject makes a file of it.
	with_truth through_pipe && stock-perf inject -i pipe.data -o perf.data && all_three_are_right
}

check 'each event gets all of its samples' splits
check 'the file has no raw data that was not asked for' lacks RAW perf evlist -v
check 'report has a table for each event' \
	equal "$(stock-perf report --stdio | sed -n "s/^# Samples.* of event '\(.*\)'/\1/p" | paste -sd,)" "$events"

# The loop's own branch is mispredicted too when it ends, and now and then that is sampled.
toss_share=$(stock-perf script -G -F event,ip,sym | awk '
	$1 == "ibs_op:MISPREDICTED_BRANCH:" && $3 == "unpredictable_branches" {
		all++
		if (++at[$2] > most)
			most = at[$2]
	}
	END { printf "%.2f", (all && all - most <= 1 ? 100 * most / all : 100) }')
check 'annotate has the mispredicts on their branch' \
	prints "for ibs_op:MISPREDICTED_BRANCH.* $toss_share +: +[0-9a-f]+: +je" \
	perf annotate --stdio -s unpredictable_branches
check 'with -a' splits -a
check 'with --per-thread' splits --per-thread
check 'with -z' splits -z
check 'with --threads' splits -a --threads
check 'with --overwrite' splits --overwrite
check 'with --aio' splits --aio
check 'with records that wrap around a small ring' splits -m "$small_ring" -g -d -R
check 'through a pipe' splits_in_pipe

# Each unit samples the other's NMIs, so a period shorter than those would be throttled.
both_units() {
	# Of these, only the calls store.
	local work=(work 400000 branches chase calls)

	with_truth perf record -q -B -c 8192 \
		-e '{ibs_op:STORE:u,ibs_op/ldlat=10,cnt_ctl=1/u},ibs_fetch:ABORTED,ibs_fetch:ALL' "${work[@]}" &&
		samples_are '/^op/ && / user / && / store /' ibs_op:STORE:u &&
		samples_are '/ user / && / load / && / latency=[0-9][0-9]/' ibs_op/ldlat=10,cnt_ctl=1/u &&
		samples_are '/ aborted /' ibs_fetch:ABORTED && samples_are '/^fetch/' ibs_fetch:ALL
}
check 'in a group, with ldlat and :u, and on both units' both_units

check 'differing periods are refused' \
	refuses 'periods differ' perf record -e ibs_op:LOAD/period=4096/,ibs_op:STORE/period=8192/ true
check 'differing modifiers are refused' \
	refuses 'modifiers differ' perf record -e ibs_op:LOAD:u,ibs_op:STORE true
check 'cycles beside ops are refused' \
	refuses 'one counts ops' perf record -e cycles:pp,ibs_op:STORE:pp true

# Each function leads in the column of its event.
has_both_leaders() {
	local most='(100|[1-9][0-9])\.[0-9]+%'

	grep -Eqs "$most +0\.00% +\[\.\] pointer_chase" top.out &&
		grep -Eqs " 0\.00% +$most +\[\.\] unpredictable_branches" top.out
}

# The guest's clock can jump while perf starts, so this waits for the display and not for a time.
work_then_quit() {
	local round

	for ((round = 0; round < 100; round++)); do
		has_both_leaders && break
		taskset -c 1 work 200000 branches chase
		sleep 0.3
	done
	echo q
}

top_shows_both() {
	work_then_quit | taskset -c 0 stdbuf -oL perf top -C 1 --stdio -d 1 -c 4096 -s symbol \
		-e '{ibs_op:DATA_CACHE_MISS:u,ibs_op:MISPREDICTED_BRANCH:u}' >top.out
	has_both_leaders || { cat top.out; false; }
}
check 'top keeps the events apart' top_shows_both
finish
