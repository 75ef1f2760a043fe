#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: write_seeds.sh TARGET
# Put good inputs for that target into the current directory.
set -eu

recordings=$(dirname "$0")/../selftests/perf_precise/recordings

# seed NAME HEX...: the bytes in that order.
seed() {
	printf '%b' "$(tr -d ' ' <<<"${*:2}" | sed 's/../\\x&/g')" >"$1"
}

# repeat COUNT HEX
repeat() {
	printf "%.0s$2" $(seq "$1")
}

case $1 in
ibs_raw)
	for unit in 00 01; do
		for cpu in 1004 1560 1731 1901 1911 1a02; do
			seed "$unit-$cpu-4" $unit $cpu ff0b0000 "$(repeat 4 ffffffffff00ffff)"
			seed "$unit-$cpu-8" $unit $cpu ff0b0000 "$(repeat 8 81001e0021000300)"
		done
	done ;;
pebs_blocks)
	value=0102030405060708
	for block in 01 04 05 08 10; do
		seed $block d005 ffffff00 00 000002 "$(repeat 16 ff)" 01 00 \
			0263$block 04$value 0c$value 14$value 1c$value 0233 0000
	done ;;
pebs_ids)
	for mode in 00 04 08 06; do
		seed $mode $mode 0000010203 0100020010 0000030204 020004 4100051010
	done ;;
cs_ids)
	seed records 01 0010 0112 00 1001000000000010 01 1201000000000010
	seed info 0200000000000000 0100000009000000 "$(repeat 8 00)" "$(repeat 8 40)" \
		"$(repeat 8 00)" 0700000000000000 "$(repeat 56 00)" ;;
pt_fast)
	# At 0: nop, jz 5, nop, nop, call 16, jmp 0. At 16: jnz 19, nop, ret. At 20: call *%rax.
	code="90 7402 9090 e806000000 ebf4 90909090 7501 90 c3 ffd0 $(repeat 41 90)"
	for options in 0000 0100 0101 0b01 0107 1110 2000 2800; do
		seed $options $options "$code" "$(repeat 8 'fe 0b de 59 01 02a3ffffffffff01 13')" \
			026384 0401020304 0233 5902 5903 "$(repeat 4 '06 2d0000')" \
			13 026384 0401020304 0c05060708 02b3 3d0000 "$(repeat 20 00)"
	done
	# A TIP of a reserved form is a bad packet, so the call before its branch is not reached.
	seed reserved-tip 0100 "$code" fe 06 ed "$(repeat 30 00)"
	# So many cycles that the time is beyond 64 bits.
	seed endless-cycles 0100 "$code" fe 5901 02030100 fe "$(repeat 8 ff)" fe fefe \
		0bfefe 0bfe "$(repeat 30 00)" ;;
recovery)
	for options in '' --unfinished --pipe --trace '--unfinished --trace' '--pipe --trace' \
		'--zstd 81' '--zstd 83 --pipe' '--unknown --attr-size 144' '--deferred --unused'; do
		# shellcheck disable=SC2086 # the options are words
		"$recordings/write_recording.py" "seed${options// /}" --samples 4 $options
	done
	rm ./*.map ;;
*)
	echo "there are no seeds for '$1'" >&2
	exit 1 ;;
esac
