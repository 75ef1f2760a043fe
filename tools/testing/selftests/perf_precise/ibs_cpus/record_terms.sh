#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: record_terms.sh zen5|zen6
# The guest's half of filter_terms.sh, which judges all results, refusals among them.

# shellcheck source=tools/testing/selftests/perf_precise/lib/guest.sh disable=SC2154
. "$selftests/lib/guest.sh"

rounds=40

# run NAME ARGUMENT...: leaves perf's messages in NAME.log, and the truth in NAME.truth.
run() {
	! with_truth perf "${@:2}" misses "$rounds" 2>"$1.log" || mv truth.part "$1.truth"
}

record() {
	run "$1" record -B -N --no-bpf-event --synth=no -o "$1.data" "${@:2}"
}

count() {
	run "$1" stat -x ';' -e "$2,period=4096/"
}

op=ibs_op/cnt_ctl=1
slow_fetch=ibs_fetch/rand_en=1,fetchlat=244,name=slow_fetch/
completed=ibs_fetch/COMPLETED,name=completed/
load=ibs_op/LOAD,name=load/
dram=ibs_op/IBS_LD_DRAM_HIT,ldlat=200,name=slow/

ls /sys/bus/event_source/devices/ibs_op/caps >caps
misses 1

record fetchlat-first -c 2048 -e $slow_fetch,$completed
record fetchlat-last -c 2048 -e $completed,$slow_fetch
record strmst-first -c 2048 -e $op,strmst,name=streaming/,$load,$op,ldlat=200,name=slow/
[ "$1" = zen5 ] || record strmst-last -c 2048 -e $load,ibs_op/ALL,strmst,name=streaming/
record unknown -e $op,config1=0x2000/,$load
record uk -c 65536 -e ibs_op//uk
record ukp -c 65536 -e cycles:ukp
grep -qxE 'pseudo_events|ldlat' caps || exit 0

count stat-slow $op,ldlat=200
count stat-none ibs_op/LOAD,ldlat=201
[ "$1" = zen5 ] || count stat-streaming ibs_op/STREAMING_STORE
grep -qx ldlat caps || exit 0

count stat-refused $op,ldlat=127
record dram-all-cpus -a -c 2048 -e $dram
record dram-task -c 2048 -e $dram
rounds=400 record dram-frequency -F 5000 -e $dram
record slow-all-cpus -a -c 2048 -e $op,ldlat=200,name=slow/,$op,ldlat=150,name=slowish/
[ "$1" = zen6 ] || exit 0
record streaming-all-cpus -a -c 2048 -e ibs_op/STREAMING_STORE,name=streaming/
record fetchlat-all-cpus -a -c 2048 -e $slow_fetch
