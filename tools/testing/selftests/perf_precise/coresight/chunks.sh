#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Samples and edges are the same for any threads and chunks, from a pipe, and with OpenCSD.
# $PERF, if set, is the perf to test.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$(dirname "$0")/common.sh"

: "${PERF:=perf}"
samples=(script --itrace=bi50igl4 --ns -F '+flags,+addr,+brstack')
edges=(flow edges)

# result SETTINGS COMMAND...: print a checksum of its output and of its summary.
result() {
	with_setting "$1" "$PERF" "${@:2}" -i it.data --vmlinux vmlinux 2>messages >output &&
		! grep 'runtime error' messages >&2 &&
		holds "$(wc -l <output) > 100" >&2 &&
		sed -En '/Decoded|^ +[0-9]+ |damaged/p' messages | cat output - | cksum
}

is_invariant() {
	local expected setting

	expected=$(result threads=1 "$@") || return
	for setting in 'threads=2 chunk-size=7000' 'threads=3 chunk-size=1001' \
		'threads=16 chunk-size=4096'; do
		equal "$(result "$setting" "$@")" "$expected" || { echo "with $setting"; return 1; }
	done
}

# Each instruction of the edge counts has a sample.
counts_instructions() {
	prints "Instructions: +$(perf script -i it.data --vmlinux vmlinux --itrace=i1i -F ip | wc -l)"$'\n' \
		with_setting "$1" "$PERF" flow edges --summary -i it.data --vmlinux vmlinux
}

seed=0
for kind in kernel 'trbe rough' 'per-thread rough kernel' 'rough unusual'; do
	# shellcheck disable=SC2086 # the options are words
	walk it $((++seed)) 12000 $kind
	check "$kind: the samples are the same in all chunks" is_invariant "${samples[@]}"
	check "$kind: so are the edges" is_invariant "${edges[@]}"
	check "$kind: which have all instructions" counts_instructions threads=2
	check "$kind: also with OpenCSD" counts_instructions fast-path=false
done

same_from_pipe() {
	local expected

	walk it 9 12000 rough "$1" && expected=$(result threads=1 "${@:2}") &&
		walk it 9 12000 rough "$1" pipe && equal "$(result threads=1 "${@:2}")" "$expected"
}
check "a pipe gives the samples of a file" same_from_pipe trbe script --itrace=b -F +flags
check "and its edges" same_from_pipe kernel "${edges[@]}"

# The first pass over the code opens the files, and until then a worker cannot get far.
joins_chunks() {
	walk it 1 300000 trbe alone &&
		prints 'workers: ([0-9]+) of ([0-9]+) chunks' with_setting 'threads=2 chunk-size=16384' \
			"$PERF" script -v -i it.data --itrace=i100i -F ip &&
		holds "${BASH_REMATCH[1]} > 0"
}
check "workers take over within a fragment" joins_chunks
finish
