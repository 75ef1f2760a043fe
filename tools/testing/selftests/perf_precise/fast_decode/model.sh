#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: model.sh STEP NAME...
# One mode in STEP on those recordings of record.sh.
# shellcheck disable=SC2154 # scripts/lib/testing.sh sets build

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/common.sh
. "$(dirname "$0")/common.sh"

HOME=$("$(dirname "$0")/record.sh" 0.1 "${@:2}") || exit
trap 'rm -f ./*.out injected samples' EXIT

check_pebs() {
	check 'pebs: default fields' fast_and_as_stock s script --itrace=o
	check 'pebs: few fields' fast_and_as_stock s script --itrace=oe --ns -F tid,time,event,ip,sym
	# Stock loses the samples near its ends.
	stock_is_wrong=--time check 'pebs: a range of time' fast_and_as_stock s script --itrace=o --time "$early,$late"
	# Not the one that prints all: ours marks these samples as exact, and stock does not.
	check 'pebs: a dlfilter' fast_and_as_stock - script --itrace=o \
		--dlfilter "$build/tests/dlfilter-show-cycles.so"
}

first=0
for name in "${@:2}"; do
	use -i "$HOME/$name.data" --vmlinux "$HOME/vmlinux"
	made_by="HOME=$HOME "
	# perl ends with a longjmp(), whose dead frames stock keeps. And stock loses the frames of a
	# thread that migrates.
	[[ $name != interpreter && $name != threads ]] || stacks_differ=1
	if [ "$name" = pebs ]; then check_pebs; else check_modes "$name" "$1" $((first++)); fi
done
finish
