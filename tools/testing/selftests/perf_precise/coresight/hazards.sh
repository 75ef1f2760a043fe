#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Periods that never ended, threads without trace, ETE's exceptions, memory that holds no
# code, and another machine's vDSO.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$(dirname "$0")/common.sh"

# addresses OPTION...: a decoder that goes in circles is cut short.
addresses() {
	"$perf" script -i it.data -F ip "$@" 2>/dev/null | head -n 5000 | awk '{ print $1 }'
}

# every NTH OPTION...: there is a sample for every NTH instruction.
every() {
	addresses --itrace=i1i | awk -v nth="$1" 'NR % nth == 0' >expected
	addresses "${@:2}" >actual
	equal "$(wc -l <actual)" "$(wc -l <expected)" && cmp expected actual
}

counts_every_instruction() {
	local count

	count=$(addresses --itrace=i1i | wc -l)
	prints "Event count \(approx.\): $count"$'\n' timeout 60 "$perf" report --stdio -i it.data --itrace=i0ns &&
		(ulimit -f 10000 && "$perf" inject -i it.data --itrace=i0ns -o injected) &&
		equal "$("$perf" script -i injected -F period | uniq -c | xargs)" "$count 1"
}

for kind in '' trbe per-thread; do
	record it "$kind" 'id 0 7 3; start 0; run 0 7 3 200; stop 0 7; read 0'
	check "${kind:-a shared sink}: the trace has its instructions" \
		holds "$(addresses --itrace=i1i | wc -l) >= 400"
	for option in --insn-trace --itrace=i0{,i,t,ns,us,ms}; do
		check_fix "${kind:-a shared sink}: $option is every instruction" stock='got: +5000' \
			every 1 "$option"
	done
done
for unit in i t ns; do
	check "a period of 7$unit counts instructions" every 7 --itrace=i7$unit
done
check "one that is never reached gives no sample" equal "$(addresses --itrace=i99999999999999999999i)" ''
[ -n "${STOCK:-}" ] || check "report and inject take a period of 0 too" counts_every_instruction

# Threads 0 and 2 sleep throughout, so their AUX areas stay empty.
busy='thread 1; run 0 7 3 90; stop 0 7; read 0; thread 3; run 1 7 5 90; stop 1 7; read 1'
for kind in per-thread 'per-thread trbe'; do
	for ending in round 'exit; thread 2; exit; thread 1; exit; thread 0; exit'; do
		check_fix "$kind, idle threads, then $ending" stock='Segmentation fault|exit status 139' \
			decodes_silently "$kind" 'id 0 7 3; id 1 7 5; thread 2' "$busy" "$ending"
	done
done
for command in 'report --stdio --itrace=i9il' 'report -D' 'inject --itrace=i9il -o injected'; do
	# shellcheck disable=SC2086 # the command is words
	[ -n "${STOCK:-}" ] || check "and $command" perf $command -i it.data
done

# flags_exceptions PACKET FLAGS: each PACKET in the trace gives a branch that has FLAGS.
flags_exceptions() {
	local packets

	packets=$("$perf" report -D -i it.data | grep -c "I_EXCEPT :.* $1;") &&
		equal "$("$perf" script -i it.data --vmlinux vmlinux --itrace=b -F flags,ip |
			grep -c "$2")" "$packets"
}
walk it 5 20000 kernel trbe
check_fix "ETE: a system call has its flags" stock='got: +0' flags_exceptions Call syscall
check_fix "ETE: so has an interrupt" stock='got: +0' flags_exceptions IRQ 'hw int'

# skips_zeros PACKETS: /proc/kcore has gigabytes of zeros. Here a megabyte of them ends with
# a RET, and between two runs of the program the trace goes to its start and on with PACKETS.
skips_zeros() {
	local start=0000000000000000000000800100048500000000007f0000b064000000
	local run='run 0 7 3 20; stop 0 7; read 0' expected

	{ head -c 1M /dev/zero && printf '\xc0\x03\x5f\xd6'; } >zeros &&
		record it '' 'id 0 7 3; start 0' "$run" "$run" || return
	expected=$(addresses --itrace=i1i)
	record it '' 'id 0 7 3; map 0x7f0000000000 0x101000 zeros; start 0' "$run" \
		"trace 7 3 :$start$1; stop 0 7; read 0" "$run" &&
		equal "$(addresses --itrace=i1i | wc -l)" "$(wc -l <<<"$expected")" &&
		prints 'not found for address 0x7f0000000000' "$perf" script -i it.data --itrace=b
}
for setting in fast-path={true,false}; do
	check_fix "$setting: an atom does not run through pages of zeros" stock='got: +5000' \
		with_setting "$setting" skips_zeros f7
	check_fix "nor does an interrupt at their end" stock='got: +5000' \
		with_setting "$setting" skips_zeros 061d9a00001000
done

# The recording is from arm64, and has no build IDs.
keeps_out_of_our_vdso() {
	record it '' 'id 0 7 3; map 0xaaaa12340000 4096 [vdso]; start 0; run 0 7 3 9; stop 0 7; read 0' &&
		equal "$(addresses --itrace=i1i | wc -l)" 0 &&
		prints 'Binary not found: \[vdso\]' "$perf" script -i it.data --itrace=i1i
}
if [ "$(uname -m)" = aarch64 ]; then
	skip "another machine's vDSO" 'this one may be the same'
else
	check_fix "another machine's vDSO is missing, and not replaced" stock='got: +[1-9]' \
		keeps_out_of_our_vdso
fi
finish
