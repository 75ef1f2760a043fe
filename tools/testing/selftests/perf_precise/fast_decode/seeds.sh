#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: seeds.sh FIRST LAST [SETTING...]
# The main modes and a few others on each of those random programs.

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/common.sh
. "$(dirname "$0")/common.sh"

# Stock refuses --time and --cpu for a pipe, and loses there the trace of a thread that
# has exited.
step=23
[[ $* != *pipe=1* ]] || step=0 stock_is_wrong=.
# Stock loses more than it must after an overflow whose FUP is damaged.
[[ $* != *damage=1*overflow=1* ]] || stock_is_wrong=.

# The decoder may notice a loop some branches sooner or later than stock's, and estimates the
# times of the errors from the instructions before them.
turns_of_loop='/ endless_loop.* => .* endless_loop/d; s/ ip [^ ]* code 10:/ code 10:/'
turns_of_loop+='; s/ [0-9]*\.[0-9]*:\? / /'

for seed in $(seq "$1" "$2"); do
	use_random "$seed" "${@:3}" loop=0
	check_modes "seed $seed" $step "$seed"

	# Stock does not notice an endless loop while it counts instructions.
	((seed % 4 == 0)) || continue
	use_random "$seed" damage=1 loop=1 "${@:3}"
	ignored=$turns_of_loop
	check "seed $seed: branches and endless loops" fast_and_as_stock is script --itrace=be
	check "seed $seed: only the loops" fast_and_as_stock i script --itrace=e
	ignored=''
done
finish
