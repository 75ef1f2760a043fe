#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: truth.sh --cpu NAME [VM_OPTION...]
# The calls and the instructions of each function of real programs, against the truth log.
# shellcheck disable=SC2317,SC2154 # check calls the functions, and testing.sh sets top

# shellcheck source=tools/testing/selftests/perf_precise/flow/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/truth.sh
. "$selftests/coresight/truth.sh"

head -c 6000 "$top/COPYING" >input
compile library
plan library ./library
if is_arm; then
	names=(library compressor interpreter)
	plan compressor compress input
	# shellcheck disable=SC2016 # for the guest's shell
	plan interpreter bash -c 'f() { (($1 < 2)) || { f $(($1 - 1)); f $(($1 - 2)); }; }; f 5'
else
	names=(library compressor interpreter linker)
	g++ -fPIC -c "$here/leaps.cpp"
	plan compressor gzip -kf input
	# shellcheck disable=SC2016 # for perl
	plan interpreter perl -ne '$n{lc $_}++ for /\w+/g; END { print sort keys %n }' input
	plan linker ld.gold --threads --thread-count=3 -shared -o leaps.so leaps.o
	vm_options+=(--model log-trace=on)
fi
vm_options+=(--truth truth)
boot
split_truth

has_true_calls() {
	stock-perf script -i "$1.data" --no-itrace --show-mmap-events -F pid >"$1.mappings" &&
		flow report "$1" --csv >"$1.csv" &&
		"$here/true_calls.py" "$1.truth" "$1.mappings" "$1.csv"
}

is_the_same_in_chunks() {
	printf '[itrace]\nthreads = 3\nchunk-size = 3000\n' >chunks.config
	PERF_CONFIG=chunks.config flow report "$1" --csv | diff "$1.csv" -
}

for name in "${names[@]}"; do
	check "$name: each function" has_true_calls "$name"
	check "$name: the same table from small chunks" is_the_same_in_chunks "$name"
done
check "library: it has four threads" prints 'in 4 threads' flow report library --summary
is_arm || check "linker: it has several" prints 'in [2-9] threads' flow report linker --summary
finish
