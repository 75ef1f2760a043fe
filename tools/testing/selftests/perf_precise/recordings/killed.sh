#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest with IBS, kill perf record or fill its disk. Then read what is left.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/recordings/common.sh
. "$(dirname "$0")/common.sh"

# work_until.sh BYTES FILE...: work until perf has written that much, however slow the host is.
cat >work_until.sh <<'END'
bytes=$1 rounds=0
shift
while work 100000 branches && [ $((rounds += 1)) -lt 100 ]; do
	[ "$(cat "$@" | wc -c)" -lt "$bytes" ] || break
done
END

# A small ring buffer makes perf write often, so that there is data before it is killed.
cat >guest.sh <<'END'
perf=$1 work='work 100000 branches' kill='kill -KILL $PPID' work_until='sh work_until.sh'
ibs="$perf record -q -N -e ibs_op// -R -c 15952 -m 2"
exec="record -q -N -e sched:sched_process_exec --synth=no"

$ibs -o plain.data -- sh -c "$work_until 40000 plain.data; $kill"
$ibs -o zstd.data -z -- sh -c "$work_until 13000 zstd.data; $kill"
$ibs -o threads.data --threads -- sh -c "$work_until 40000 threads.data/*; $kill"
$ibs -o switch.data --switch-output -- \
	sh -c "$work; kill -USR2 \$PPID; until [ -e switch.data.* ]; do sleep 0.01; done
		$work_until 40000 switch.data; $kill"
(trap '' XFSZ; ulimit -f 32; exec $ibs -o full.data -- $work)
$perf $exec -m 1 -o trace.data -- sh -c "for i in 1 2 3 4 5 6 7 8; do /bin/true; done; $kill"
stock-perf $exec -o stock.data /bin/true
END
check "the guest records" vm --cpu zen4 -- bash guest.sh "$perf"

# decodes FILE [MESSAGE]: the CPU and the PMU are known, so the IBS decoder need not guess.
decodes() {
	capped script -i "$1" >samples && grep -q ibs_op samples &&
		capped ibs report --totals --csv -i "$1" >totals &&
		said "${2:-unfinished.*Recovered [1-9]}" &&
		! grep -E 'CPU identity|PMU names|event names|no AMD CPU' messages &&
		grep -E '^ibs_op,MISPREDICTED_BRANCH,[1-9]' totals
}

as_stock() {
	perf script -i "$1" >expected && grep -q ibs_op expected &&
		stock-perf script -i "$1" | diff expected -
}

# has_tracepoint FILE NAME-AND-FIELDS MESSAGE
has_tracepoint() {
	capped script -i "$1" | grep "$2" && said "$3"
}

check_fix "killed" stock="$finds_unfinished" decodes plain.data
check_fix "killed, with -z" stock="$finds_unfinished" decodes zstd.data
check_fix "killed, with --threads" stock="$finds_unfinished" decodes threads.data
check_fix "killed in the second file of --switch-output" stock='incompatible file format' \
	decodes switch.data
check "stock perf reads the finished one" as_stock switch.data.*
# Whether the header still fits depends on the size of the write that failed, in either perf.
# If it does, all that may be said is that the small ring lost samples.
[ -n "${STOCK:-}" ] || check "a full disk" decodes full.data '^$|unfinished|truncated|to a full buffer'
check_fix "killed, with a tracepoint" stock="$finds_unfinished" has_tracepoint trace.data \
	'sched:sched_process_exec: filename=/bin/true' unfinished

as_if_killed stock.data it.data
check_fix "the same from stock perf, which stores no formats early" stock="$finds_unfinished" \
	has_tracepoint it.data \
	'tracepoint_[0-9]' 'Lost: tracepoint formats'
finish
