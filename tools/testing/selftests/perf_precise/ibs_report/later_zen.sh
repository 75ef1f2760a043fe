#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Recordings of Zen 5 and Zen 6, and those of kernels that hide a valid bit from normal users.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/ibs_report/common.sh
. "$(dirname "$0")/common.sh"

# repeat COUNT RAW: the builder's lines.
repeat() {
	local i

	for ((i = 0; i < $1; i++)); do
		echo "sample 1000 10 $2"
	done
}

one $zen5 ibs_op '81bff 88000000000e186a 1000 a0002 3 c800160091 11 22 0'
check "report -D has the hardware's latency filter" \
	prints 'CurCnt +0 LdLatThrsh  1 LdLatEn 1' perf report -D -i one.data
check 'so has ibs.pl, and the page size' \
	prints 'LoadThreshold=1 SlowLoadsOnly.* Load PageSize=1 ' perf script -i one.data -s ibs.pl
one $zen4 ibs_op "bff $store"
check 'Zen 4 has neither' lacks 'LdLat|PageSize' eval 'perf report -D -i one.data; perf script -i one.data -s ibs.pl'
one $zen6 ibs_op "9fbff $op 300 2 0 0 0"
check 'ibs.pl has the streaming store of Zen 6' \
	prints $'IbsOpData2 +0+300 Streaming\n' perf script -i one.data -s ibs.pl

# Both fetches completed. The second has no physical address, so its latency of 255 and its
# misses mean nothing.
lines 'sample 1000 10 9fbff 17000700000000 1000 22 0' 'sample 1000 10 9fbff 358f00ff00000000 1000 22 9' |
	ibs_builder fetches.data $zen6 ibs_fetch
check 'a fetch of Zen 6 without status is in no figure' \
	shows samples,dropped,latency,icache_miss,itlb_miss '2|0.00|7.00|0.00|0.00' -i fetches.data --summary
check 'and in no source' shows source,samples 'L1|1' -i fetches.data --histogram
check 'ibs.pl leaves its status out' \
	prints $'358f00ff00000000 Completed\n' perf script -i fetches.data -s ibs.pl

# said COMMAND...: the results that it says are not true.
said() {
	"$@" 2>&1 >/dev/null | sed -n 's/^No true result for \(.*\): the samples lack.*/\1/p' | paste -sd '|'
}

hidden_op="81bff $op 0 2000d 11 0 0" hidden_fetch='bff 7000700000000 1000 0 0'
repeat 100 "$hidden_op" | ibs_builder ops.data $zen5 ibs_op
repeat 100 "$hidden_fetch" | ibs_builder fetches.data $zen4 ibs_fetch
check 'the report says once why it has no TLB figures' \
	equal "$(said perf ibs report -i ops.data --summary)" 'the dTLB and the page size'
check 'and what helps' prints 'Update the kernel' perf ibs report -i fetches.data --totals
check '--ibs names the op events that need the bit' \
	equal "$(said perf script -i ops.data --ibs=LOAD,L1_L2_DTLB_MISS,IBS_DC_PAGE_SIZE_4K)" \
	'ibs_op:L1_L2_DTLB_MISS|ibs_op:IBS_DC_PAGE_SIZE_4K'
check 'and the fetch events' \
	equal "$(said perf script -i fetches.data --ibs=ICACHE_MISSES,ITLB_HITS,KILLED)" \
	'ibs_fetch:ITLB_HITS|ibs_fetch:KILLED'

{ repeat 1 "81bff $op 0 6000d 11 0 0"; repeat 100 "$hidden_op"; } | ibs_builder ops.data $zen5 ibs_op
check 'nothing is said if a sample has shown the bit' equal "$(said perf ibs report -i ops.data)" ''
repeat 100 "bff $op 0 2000d 11 0 0" | ibs_builder ops.data $zen4 ibs_op
check 'or if the TLB bits do not need it, as on Zen 4' equal "$(said perf ibs report -i ops.data)" ''
finish
