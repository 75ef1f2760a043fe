#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: random.sh FIRST LAST [SETTING...]
# On those random programs, the views of perf flow agree with stock's perf script and with each
# other, however the trace is shared among threads.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/common.sh
. "$(dirname "$0")/../fast_decode/common.sh"

flow() {
	"$PERF" flow "$1" "${input[@]}" "${@:2}" 2>>stderr
}

# sum COLUMN: of the JSON table on the standard input.
sum() {
	python3 -c 'import json, sys; print(sum(row[sys.argv[1]] for row in json.load(sys.stdin)))' "$1"
}

has_stocks_instructions() {
	equal "$(flow report --json "$@" | sum instructions)" \
		"$(stock-perf script "${input[@]}" --itrace=i1i -F ip "$@" 2>/dev/null | wc -l)"
}

has_them_in_stacks() {
	equal "$(flow export --format folded | awk '{ n += $NF } END { print n }')" \
		"$(flow report --json | sum instructions)"
}

is_the_same_in_chunks() {
	PERF_CONFIG=threads-1.config flow "$@" >one && [ -s one ] &&
		PERF_CONFIG=threads-$many.config flow "$@" | cmp one -
}

lists_each_call() {
	local symbol calls

	IFS=, read -r symbol calls _ < <(flow report --csv --order calls | grep -E '^\w+,[0-9]')
	equal "$(flow calls "$symbol" --csv | tail -n +2 | wc -l)" \
		"$(flow report --json --symbols "$symbol" | sum calls)" && holds "$calls > 0"
}

for seed in $(seq "$1" "$2"); do
	use_random "$seed" branches=5000 damage=0 "${@:3}"
	check "seed $seed: the instructions" has_stocks_instructions
	check "seed $seed: the stacks have all of them" has_them_in_stacks
	check "seed $seed: each call is listed" lists_each_call
	check "seed $seed: callers and callees, from chunks" is_the_same_in_chunks report --graph
	for format in pprof callgrind; do
		check "seed $seed: $format, from chunks" is_the_same_in_chunks export --format $format
	done

	# In the kernel, stock gives the one instruction at which tasks switch to the later task.
	use_random "$seed" branches=5000 damage=0 kernel=0 "${@:3}"
	check "seed $seed: the instructions of one thread" has_stocks_instructions --tid "$tid"
done
check "the shell can complete the common options" \
	prints ' --tid ' bash -c "$PERF flow report --list-opts; true"
check "no sanitizer has spoken" test -z "$(grep -E 'runtime error|Sanitizer' stderr)"
finish
