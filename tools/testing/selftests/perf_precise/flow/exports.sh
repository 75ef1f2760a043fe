#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: exports.sh --cpu NAME [VM_OPTION...]
# Each format of perf flow export, read by the program that it is for. The traces are of unifdef.
# shellcheck disable=SC2317,SC2154 # check calls the functions, and testing.sh sets build

# shellcheck source=tools/testing/selftests/perf_precise/flow/common.sh
. "$(dirname "$0")/common.sh"

cp "$build/stock/linux/scripts/unifdef.c" "$build/stock/linux/include/linux/kernel.h" .
arguments=(-UCONFIG_TRACING kernel.h)
for_llvm=(clang -O2 -gdwarf-4 -fdebug-info-for-profiling unifdef.c)
gcc -O0 -g -o plain unifdef.c && gcc -O0 --coverage -o counting unifdef.c &&
	gcc -O2 -Wl,--emit-relocs -fno-reorder-blocks-and-partition -o optimized unifdef.c &&
	"${for_llvm[@]}" -o profiled || exit

# unifdef ends with 1 if it has changed anything.
for name in plain optimized profiled; do
	plan $name sh -c "./$name ${arguments[*]} >$name.out; true"
done
boot

for format in perfetto pprof folded callgrind lcov; do
	check "$format is written" flow export plain --comms plain --format $format -o plain.$format
done
flow report plain --comms plain --csv >plain.csv
total=$(awk -F , 'NR > 1 { n += $3 } END { print n }' plain.csv)

# These print "FUNCTION COUNT" for the functions of unifdef.c.
our_counts() {
	awk -F , -v column="$1" '$7 ~ /\/plain$/ && $1 !~ /@|^[_.]|_clones|frame_dummy/ { print $1, $column }' \
		plain.csv | sort
}

annotated_counts() {
	callgrind_annotate --auto=no --threshold=100 --show=Ir "$1" | tr -d , |
		sed -nE "s/^ *([0-9]+) .*unifdef\.c:(\w+).*/\2 \1/p" |
		awk '{ n[$1] += $2 } END { for (name in n) print name, n[name] }' | sort
}

agrees_with() {
	our_counts "$1" >ours && "${@:2}" | diff ours - && holds "$(wc -l <ours) > 20"
}

pprof_counts() {
	go tool pprof -top -nodefraction=0 -nodecount=10000 plain.pprof 2>/dev/null |
		awk 'NR == FNR { wanted[$1]; next } $6 in wanted { print $6, $1 }' ours - | sort
}

gcov_calls() {
	gcov -tb counting-unifdef.gcda | awk '$1 == "function" && $4 { print $2, $4 }' | sort
}

# gcov counts a line once for each entry into it, and we count its busiest instruction. Those
# differ in a few lines with several statements.
has_gcov_lines() {
	join <(gcov -t counting-unifdef.gcda | awk -F : '$1 !~ /-/ { print $2 + 0, $1 + 0 }' | sort) \
		<(sed -n 's/^DA://p' plain.lcov | tr , ' ' | sort) >lines
	holds "$(wc -l <lines) > 500" && holds "$(awk '$2 != $3' lines | wc -l) <= 10"
}

has_a_slice_for_each_call() {
	local calls

	calls=$(awk -F , 'NR > 1 { n += $2 } END { print n }' plain.csv)
	protoc --decode_raw <plain.perfetto >slices &&
		equal "$(grep -c '^    9: 1$' slices)" "$(grep -c '^    9: 2$' slices)" &&
		holds "$(grep -c '^    9: 1$' slices) >= $calls" &&
		holds "$(grep -c '^    9: 1$' slices) <= $calls * 1.01"
}

is_cut_down() {
	flow export plain --format perfetto -o short.perfetto "$@" &&
		holds "$(protoc --decode_raw <short.perfetto | grep -c '^    9: 1$') > 1" &&
		holds "$(stat -c %s short.perfetto) * 10 < $(stat -c %s plain.perfetto)"
}

is_optimized_by_bolt() {
	flow export optimized --dsos optimized --format bolt -o fdata &&
		llvm-bolt-19 optimized -o bolted -data fdata -reorder-blocks=ext-tsp \
			-reorder-functions=hfsort -split-functions -dyno-stats >bolt.log 2>&1 &&
		! grep stale bolt.log && grep -E ': taken branches \(-[1-9][0-9]' bolt.log &&
		{ ./bolted "${arguments[@]}" || true; } | cmp - optimized.out
}

is_used_by_clang() {
	flow export profiled --dsos profiled --format llvm -o profile.txt &&
		llvm-profdata merge --sample -o profile profile.txt &&
		prints 'Applied [1-9][0-9]{3,} samples.*inlined into' "${for_llvm[@]}" -o guided \
			-fprofile-sample-use=profile -Rpass-analysis=sample-profile -Rpass=sample-profile &&
		{ ./guided "${arguments[@]}" || true; } | cmp - profiled.out
}

valgrind -q --tool=callgrind --callgrind-out-file=valgrind.out --skip-plt=no \
	./plain "${arguments[@]}" >/dev/null
./counting "${arguments[@]}" >/dev/null

check "callgrind counts the same instructions" agrees_with 3 annotated_counts valgrind.out
check "gcov counts the same calls" agrees_with 2 gcov_calls
check "callgrind_annotate reads ours" agrees_with 3 annotated_counts plain.callgrind
check "pprof reads ours" agrees_with 3 pprof_counts
check "the folded stacks have all instructions" \
	equal "$(awk '{ n += $NF } END { print n }' plain.folded)" "$total"
check "genhtml reads the coverage" prints 'branches\.+: [1-9]' \
	genhtml --branch-coverage -o html plain.lcov
check "its lines have gcov's counts" has_gcov_lines
check "the timeline has a slice for each call" has_a_slice_for_each_call
check "--min-duration cuts it down" is_cut_down --min-duration 10us
check "and so does --call" is_cut_down --call parseline
check "llvm-bolt takes every function's profile, and its binary runs" is_optimized_by_bolt
check "clang applies the profile, and its binary runs" is_used_by_clang
finish
