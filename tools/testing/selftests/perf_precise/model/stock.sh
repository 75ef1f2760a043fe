#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The stock kernel and stock perf work on an AMD model. Run with STOCK=1.

# shellcheck source=tools/testing/selftests/perf_precise/lib/guest.sh disable=SC2154
. "$selftests/lib/guest.sh"

work=(work 60000 branches chase)

# samples CONDITION COMMAND...
samples() {
	with_truth perf "${@:2}" "${work[@]}" && samples_are "$1"
}

# dumps CONDITION OPTION...: as samples, and leaves the file "dump".
dumps() {
	samples "$1" record -q -R "${@:2}" && perf report -D >dump
}

# same_register TRUTH_KEY DUMP_LABEL KIND: report -D has the logged values.
same_register() {
	sed -n "/^$3.* seen\$/s/.* $1=0x\([0-9a-f]*\) .*/\1/p" truth.part | sort >expected
	awk -v label="$2:" '$1 == label { sub(/^0+/, "", $2); print $2 == "" ? 0 : $2 }' dump | sort >actual
	[ -s expected ] && diff expected actual
}

# decoded DUMP_REGEX TRUTH_CONDITION: report -D finds that as often as it happened.
decoded() {
	equal "$(grep -cE "$1" dump)" "$(truth_addresses "$2" | wc -l)" &&
		[ -n "$(truth_addresses "$2")" ]
}

check cycles:pp samples '/^op/' record -q -e cycles:pp

check ibs_op// dumps '/^op/' -c 4096 -e ibs_op/cnt_ctl=1/
check 'report -D has IbsOpCtl' same_register ctl ibs_op_ctl op
check 'report -D has IbsOpData' same_register data ibs_op_data op
check 'report -D has IbsOpData3' same_register data3 ibs_op_data3 op
check 'report -D decodes mispredicts' decoded 'OpBrnMisp 1' '/ mispredicted /'
check 'report -D decodes cache misses' \
	decoded ' DcMiss 1 .* DcUcMemAcc 0' '/ source=/ && !/ source=(l1|device) /'

check ibs_fetch// dumps '/^fetch/' -c 1024 -e ibs_fetch/rand_en=1/
check 'report -D has IbsFetchCtl' same_register ctl ibs_fetch_ctl fetch
check 'report -D decodes completed fetches' decoded ' Comp 1' '/ completed /'

check 'perf mem record' samples '/^op/' mem record -q -c 4096
check 'perf mem report finds the chase in the L2' \
	prints 'L2 hit +\[\.\] pointer_chase' perf mem report --stdio --sort mem,symbol

if [ -e /sys/bus/event_source/devices/ibs_op/format/l3missonly ]; then
	check l3missonly samples '/ source=(dram|far_core) /' record -q -c 4096 -e ibs_op/l3missonly=1/
fi

overflows() {
	perf record -q -e branch-misses:u -c 200 "${work[@]}" &&
		holds "$(share unpredictable_branches predictable_branches) >= 90"
}
check 'a core counter overflows into samples' overflows

work=(grid columns)
check 'a program that misses the TLB' dumps '/^op/' -c 200000 -e ibs_op/cnt_ctl=1/
check 'report -D decodes those misses' \
	decoded 'DcL1TlbMiss 1 .* DcLinAddrValid 1 DcPhyAddrValid 1' \
	'/ tlb=(l2|walk) / && !/invalid_(linear|physical)/'
finish
