#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: both_perfs.sh CPU
# Debian's newest perf records on its newest kernel. Its samples must be those of the
# truth log, and our perf must read the same ones from its files.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"

# record NAME ARGUMENT...: leaves NAME.data, and its part of the truth log in NAME.truth.
record() {
	local start

	start=$(stat -c %s "$PMU_TRUTH_LOG")
	newest-perf record -q -B -N --no-bpf-event -o /dev/shm/data "${@:2}" || exit
	mv /dev/shm/data "$1.data"
	tail -c "+$((start + 1))" "$PMU_TRUTH_LOG" >"$1.truth"
}

record_ibs() {
	misses 1
	record ops -R -d -W -g -c 4096 -e ibs_op/cnt_ctl=1/ misses 100
	record fetches -R -z -c 1024 -e ibs_fetch/rand_en=1/ misses 20
	record user -c 16384 -e ibs_op/swfilt=1/upp misses 10
	[[ $1 == zen[56] ]] || return 0
	record ldlat -R -c 1024 -e ibs_op/cnt_ctl=1,ldlat=128/ misses 20
	[ "$1" = zen6 ] || return 0
	record strmst -R -c 1024 -e ibs_op/cnt_ctl=1,strmst=1/ misses 20
	record fetchlat -R -c 1024 -e ibs_fetch/rand_en=1,fetchlat=128/ misses 20
}

record_pt() {
	record trace -e intel_pt/cyc/u work 2000 calls branches
	record pebs -d -c 499 -e cpu/event=0xd0,umask=0x81/upp work 20000 chase
	record via-pt -c 1009 -e '{intel_pt/branch=0/u,cpu/event=0xc0,aux-output/upp}' work 20000 calls
	record deferred -c 20000 -e cycles --call-graph fp,defer work 3000 syscalls calls
}

if [ "$1" = --in-guest ]; then
	if [[ $2 == zen* ]]; then record_ibs "$2"; else record_pt; fi
	exit
fi

# samples PERF NAME FIELDS [OPTION...]: the newer perf has another name for the start of a trace.
samples() {
	"$1" script -i "$2.data" -F "$3" "${@:4}" | awk 'NF { $1 = $1; sub(/tr strt jmp/, "tr strt"); print }'
}

# is_true NAME CONDITION [OPTION...]: the user's samples are the lines of the truth log that meet
# that awk condition. A sample of the kernel may come as the driver stops, and then be dropped.
is_true() {
	awk "!/ pc=0xffff/ && ($2)" "$1.truth" | grep -o ' pc=0x[0-9a-f]*' | cut -c 7- | sort >expected
	holds "$(wc -l <expected) >= 12" &&
		samples newest-perf "$1" ip -G "${@:3}" | grep -v '^ffff' | sort | diff expected -
}

# read_alike NAME FIELDS [OPTION...]
read_alike() {
	samples newest-perf "$@" >theirs && samples perf "$@" >ours &&
		holds "$(wc -l <theirs) >= 12" && diff theirs ours
}

# If a sample comes after the record with its user frames, the newer perf shows a cookie for them.
# Its low half is the CPU's number plus one. It also holds back a sample in exit() until it has
# forgotten the task, and prints the ID in place of the name.
chains_alike() {
	samples newest-perf "$1" "$basic" --no-inline | sed -E 's/^:[0-9]+ /work /' >theirs &&
		samples perf "$1" "$basic" --no-inline >ours &&
		holds "$(grep -c '^40' theirs) >= 12" &&
		equal "$(diff theirs ours | grep -E '^(<|[0-9]+a)' | grep -vE '^< [0-9a-f]+0000000[12]$')" ''
}

# dumps_alike NAME REGEX: what matches in the two dumps of the registers.
dumps_alike() {
	newest-perf report -D -i "$1.data" 2>/dev/null | grep -oE "$2" | tr -s ' ' >theirs &&
		perf report -D -i "$1.data" 2>/dev/null | grep -oE "$2" | tr -s ' ' | diff theirs -
}

# decoded NAME REGEX CONDITION: its dump has that as often as the truth log, for the user's code.
decoded() {
	newest-perf report -D -i "$1.data" 2>/dev/null | awk -v RS= -v wanted="$2" '
		/PERF_RECORD_SAMPLE\(IP, 0x400?2\)/ && $0 ~ wanted { found++ } END { print found + 0 }' >found
	holds "$(<found) >= 12" && equal "$(<found)" "$(awk "/ user .* seen\$/ && ($3)" "$1.truth" | wc -l)"
}

# check_filter NAME CONDITION: the hardware interrupted for nothing else.
check_filter() {
	check "$1 keeps the right samples" is_true "$1" '/ seen$/'
	check "and the hardware drops the others" equal "$(awk "/ seen\$/ && !($2)" "$1.truth")" ''
	check "our perf reads them" read_alike "$1" "$basic"
}

check_ibs() {
	local valid='/ tlb=walk / && !/invalid_(linear|physical)/'

	check 'op samples are true' is_true ops '/ seen$/'
	check 'fetch samples are true' is_true fetches '/ seen$/'
	check ':u is true' is_true user '/ seen$/'
	check 'its dump has the page walks' decoded ops 'DcL2TlbMiss 1.*LinAddrValid 1 DcPhyAddrValid 1' "$valid"
	check 'our perf reads the ops, with their call chains' read_alike ops "$basic,addr,weight" --no-inline
	check 'their registers' dumps_alike ops '^(ibs_op_ctl|ibs_op_data|Ibs[A-Za-z]+):.*'
	check 'the compressed fetches' read_alike fetches "$basic"
	check 'their registers' dumps_alike fetches '^(ibs_fetch_ctl|ic_ibs_ext_ctl|Ibs[A-Za-z]+):.*'
	check 'and :u' read_alike user "$basic"
	[[ $1 == zen[56] ]] || return 0

	check 'its dump has their page size' \
		decoded ops 'DcL2TlbMiss 1 DcPageSize +4K.*LinAddrValid 1' "$valid && / page_shift=12 /"
	check_filter ldlat '/ load / && / latency=(129|1[3-9][0-9]|[2-9][0-9][0-9]) /'
	check 'and their threshold' dumps_alike ldlat 'LdLatThrsh +0 LdLatEn 1'
	[ "$1" = zen6 ] || return 0

	check 'its dump has the streaming stores' decoded ops 'StrmSt 1.*StOp 1' '/ streaming /'
	check ':u is applied by the hardware' equal "$(grep '^op.* kernel .* seen$' user.truth)" ''
	check_filter strmst '/ streaming /'
	check_filter fetchlat '/ stall=(12[4-9]|1[3-9][0-9]|2[0-9][0-9]) /'
}

check_pt() {
	check 'PEBS samples are true' is_true pebs '/ pebs /'
	check 'so are those in a trace' is_true via-pt '/ pebs /' --itrace=o
	check 'our perf reads the same branches' read_alike trace "$basic,flags,addr" --itrace=be
	check 'instructions' read_alike trace "$basic" --itrace=i7ie
	check 'PEBS samples' read_alike pebs "$basic,addr"
	check 'and those in a trace' read_alike via-pt "$basic" --itrace=oe
	check 'and call chains whose user part was deferred' chains_alike deferred
}

basic=comm,tid,time,period,ip
fetch-backport perf || exit
vm --cpu "$1" --stock-kernel=newest --truth truth --append sysctl.kernel.perf_cpu_time_max_percent=0 \
	--append sysctl.kernel.perf_event_max_sample_rate=400000 -- "$0" --in-guest "$1" || exit
if [[ $1 == zen* ]]; then check_ibs "$1"; else check_pt; fi
finish
