#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: stacks.sh --cpu NAME [VM_OPTION...]
# The stack after each way in which leaps.cpp leaves or enters a function.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/flow/common.sh
. "$(dirname "$0")/common.sh"

compile leaps
plan leaps ./leaps
boot
flow export leaps --format folded -o folded

# has_stack MARK CALLS REGEX: at_MARK was called that often, and on no other stack.
has_stack() {
	local stacks

	stacks=$(grep -E ";at_$1 " folded | sed -E "s/;at_$1 .*//")
	equal "$(cell leaps "at_$1" calls)" "$2" && equal "$(wc -l <<<"$stacks")" 1 &&
		prints "^leaps;$3\$" echo "$stacks"
}

# The C library's own functions have names only if its debug package is installed.
main='([^;]*;){0,2}_start;__libc_start_main[^;]*;([^;]*;){1,2}main'
check "a tail call" has_stack tail 1 "$main;first;second"
check "a loop of tail calls" has_stack loop_of_tails 1 "$main;even"
check "each of them counts as a call" equal "$(cell leaps even calls),$(cell leaps odd calls)" 501,500
check "a callback from a library" has_stack callback 1 "$main;qsort;[^@]*;compare"
check "recursion" has_stack recursion 1 "$main(;recurse){4}"
check "longjmp" has_stack longjmp 3 "$main;jumps"
check "longjmp within a recursion" has_stack longjmp_in_recursion 1 "$main;nest;nest"
check "a destructor during a throw" has_stack cleanup 3 "$main;catches;guarded(;guarded.cold)?"
check "a catch" has_stack catch 3 "$main;catches"
check "a signal handler" has_stack handler 3 "$main;signals;[^;]*kill;\[signal\];handler"
check "its return" has_stack signal 3 "$main;signals"
check "siglongjmp" has_stack siglongjmp 1 "$main;signals"
check "migration" has_stack migration 6 "$main;migrates"
check "threads that sleep" has_stack thread 6 '([^;]*;){2,3}worker'
check "fork" has_stack child 1 "$main;forks"
check "exec" has_stack exec 1 "$main"
check "the end" has_stack end 1 "$main"
check "nothing is lost" prints 'with no gaps' flow report leaps --summary

# chains PERF MARK: the different call chains of at_MARK, up to main.
chains() {
	[ -e "$1.chains" ] || "$1" script -i leaps.data --itrace=i1ig -F ip,sym |
		awk -v RS= '$2 ~ /^at_/ { $1 = $1; print }' >"$1.chains"
	awk -v mark="at_$2" '$2 == mark {
		chain = $4
		for (i = 6; i <= NF; i += 2)
			chain = chain " " $i
		print chain
	}' "$1.chains" | sed -E 's/( __libc_start[^ ]*| \[unknown\])+ _start( \[unknown\])?$//' | sort -u
}

for expected in 'longjmp jumps main' 'catch catches main' 'siglongjmp signals main' \
	'migration migrates main' 'child forks main' 'exec main' 'end main'; do
	check "the call chain of perf script: ${expected%% *}" \
		equal "$(chains perf "${expected%% *}")" "${expected#* }"
done
if ! is_arm; then
	check "stock keeps the frames of a throw" prints __cxa_throw chains stock-perf catch
	check "and loses the callers in a migration" grep -x migrates <(chains stock-perf migration)
	check "and in a fork" grep -x forks <(chains stock-perf child)
fi
finish
