#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The fast path gives byte for byte the output that OpenCSD gives, in stock perf and in ours.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$(dirname "$0")/common.sh"

all=comm,pid,tid,cpu,flags,ip,sym,symoff,dso,addr,insn

printf '[itrace]\n\tfast-path = false\n' >slow.config
slow-perf() {
	PERF_CONFIG=$PWD/slow.config perf "$@"
}

# took all|some FILE [OPTION...]: how much of the trace was on the fast path.
took() {
	local fast whole

	prints 'fast path: cs_etm: ([0-9]+) of ([1-9][0-9]*) bytes' \
		perf script -v --itrace=e -i "${@:2}" || return
	fast=${BASH_REMATCH[1]} whole=${BASH_REMATCH[2]}
	case $1 in
	all) holds "$fast == $whole" ;;
	some) holds "0 < $fast && $fast < $whole" ;;
	esac
}

# same_as PERF ARGUMENT...: the output is that of PERF, except for a report's random tip.
same_as() {
	"$@" >theirs.txt 2>theirs.messages && perf "${@:2}" >ours.txt 2>ours.messages &&
		holds "$(wc -l <theirs.txt) > 20" && diff -I '^# (Tip: ' theirs.txt ours.txt
}

# injects_as_stock OPTION...
injects_as_stock() {
	stock-perf inject -i it.data -o theirs.data "$@" && perf inject -i it.data -o ours.data "$@" &&
		records theirs.data >theirs.records && holds "$(wc -c <theirs.records) > 10000" &&
		records ours.data | cmp theirs.records -
}

seed=0
for kind in '' trbe 'per-thread alone' kernel 'trbe el2 kernel'; do
	name=${kind:-a shared sink} options=()
	[[ $kind != *kernel ]] || options=(--vmlinux vmlinux)
	# shellcheck disable=SC2086 # the options are words
	walk it $((++seed)) 12000 rough $kind

	check "$name: all of it takes the fast path" took all it.data "${options[@]}"
	for command in 'script --itrace=b' "script --itrace=b -F $all" 'script --itrace=i7i --ns' \
		'script --itrace=Zi100il16 -F +brstack,+flags' 'report --stdio --itrace=b'; do
		# Stock gives no flags to the exceptions of ETE.
		[[ $kind == trbe* && $command == *flags* ]] && judge=slow || judge=stock
		# shellcheck disable=SC2086 # the command is words
		check "$name: $command is as in $judge-perf" \
			same_as $judge-perf $command -i it.data "${options[@]}"
	done
	for itrace in b i100il; do
		check "$name: so is inject --itrace=$itrace" \
			injects_as_stock --itrace=$itrace "${options[@]}"
	done
done
check "the kernel's code was followed" \
	prints 'function_[0-9]+ \(.*(vmlinux|kernel)' perf script -i it.data --itrace=i100i \
	-F ip,sym,dso --vmlinux vmlinux

walk it 7 12000 rough
for options in '--time 1.00001,1.00003' '--tid 101,103' '--dsos maze1' '-S function_0,function_1'; do
	# shellcheck disable=SC2086 # the options are words
	check "$options is as in stock" same_as stock-perf script -i it.data --itrace=b $options
done

# Stock cannot decode these.
for kind in per-thread 'trbe per-thread'; do
	# shellcheck disable=SC2086 # the options are words
	walk it $((++seed)) 12000 rough $kind
	check "$kind, several threads: all takes the fast path" took all it.data
	check "and is as with OpenCSD" same_as slow-perf script -i it.data --itrace=bi9i -F "$all"
done

# as_without FIRST-SEED OPTION...: stock gives up on damaged trace, so the reference is our
# perf without its fast path.
as_without() {
	local kinds=('' trbe per-thread kernel) seed

	for seed in $(seq "$1" $(($1 + ${SEEDS:-8} - 1))); do
		# shellcheck disable=SC2086 # the options are words
		walk it "$seed" 20000 rough ${kinds[seed % 4]} "${@:2}" &&
			took some it.data --vmlinux vmlinux &&
			same_as slow-perf script -i it.data --itrace=bi9i --ns -F +flags,+addr \
				--vmlinux vmlinux &&
			diff -I 'such as 0x' theirs.messages ours.messages && continue
		echo "seed $seed"
		return 1
	done
}
check "OpenCSD takes over at an unusual packet, and nothing shows" as_without 100 unusual
# On some damage OpenCSD 1.3 reads a field that it never set, so both get the same heap.
GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=255 \
	check "and at damage" as_without 200 damaged

# The second thread has other code at the same addresses, and must not get the first's blocks.
remapped() {
	printf '\x03\x00\x00\x14%.0s' {1..1024} >jumps
	record it per-thread 'id 0 7 3; thread 1; run 0 7 3 90; stop 0 7; exit; read 0; round' \
		'thread 2; map 0xaaaa12340000 4096 jumps; run 0 7 3 90; stop 0 7; exit; read 0' &&
		same_as slow-perf script -i it.data --itrace=b -F tid,ip,dso,addr,insn &&
		grep -q ' 101 .*/loop' ours.txt && grep -q ' 102 .*/jumps' ours.txt
}
check "code that is replaced is read again" remapped

# These recordings have packets from real CPUs, but we do not have their programs.
from_phone() {
	prints 'cs_etm: ([0-9]+) of ([0-9]+)' perf script -v -i "$phone" --itrace=e &&
		holds "${BASH_REMATCH[1]} > 0.9 * ${BASH_REMATCH[2]}" &&
		same_as slow-perf script -i "$phone" --itrace=b --show-mmap-events &&
		diff <(grep -v vdso theirs.messages) <(grep -v vdso ours.messages)
}

with_wrong_code() {
	local binary

	cs_walker 1 0 >/dev/null || return
	for binary in $(perf script -i "$phone" --show-mmap-events --itrace=e 2>/dev/null |
			sed -n 's,.*PERF_RECORD_MMAP.* \(/[^ /][^ ]*\)$,\1,p' | sort -u); do
		mkdir -p "symfs${binary%/*}" && ln -f maze0 "symfs$binary" || return
	done
	same_as slow-perf script -i "$phone" --symfs symfs --itrace=b -F cpu,flags,ip,addr
}

# shellcheck disable=SC2154 # scripts/lib/testing.sh sets it
phone=$top/../shared/recordings/simpleperf/perf_2019_large.data
if [ -f "$phone" ]; then
	check "a phone's trace is as with OpenCSD" from_phone
	check "also with the wrong code" with_wrong_code
else
	skip "a phone's trace" "there is no $phone"
fi

is_off() {
	prints "fast path: cs_etm: off \(.*$1" "$2" script -v -i it.data --itrace=e
}
check "-v says that the setting is why it is off" is_off 'itrace.fast-path is false' slow-perf
cs_walker 1 5000 rough | cs_builder it config=0x1000
check "or a return stack" is_off 'return stack' perf
check "which is decoded as in stock" same_as stock-perf script -i it.data --itrace=b
finish
