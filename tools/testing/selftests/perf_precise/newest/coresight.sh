#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: coresight.sh --cpu NAME
# On Debian's newest kernel, our perf and Debian's newest one record a task that moves over
# four CPUs. Our perf must decode the branches of the truth log from the files of both.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$selftests/coresight/common.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/truth.sh
. "$selftests/coresight/truth.sh"

ours=(plain two-cpus pipe zstd thread snapshots overwrite files)
theirs=(plain two-cpus)

# The newer perf loses the branches in the last frame of some buffers, as 6.12's does.
read_alike() {
	perf=newest-perf decoded "$1.data" | by_cpu >by-theirs && decoded "$1.data" | by_cpu >by-ours &&
		holds "$(wc -l <by-theirs) > 0.99 * $(wc -l <by-ours)" &&
		equal "$(diff --minimal by-theirs by-ours | grep '^<')" ''
}

fetch-backport perf && fetch-backport arm-perf && mkdir ours theirs || exit
# shellcheck disable=SC2016 # for the guest's shell
check 'both perfs record' vm "$@" --smp 4 --stock-kernel=newest --truth truth -- sh -ec '
	(cd ours && "$0" $1) && cd theirs && PERF=newest-perf "$0" $2' \
	"$selftests/coresight/record_modes.sh" "${ours[*]}" "${theirs[*]}"

cd ours && ln -s ../truth . && split_truth || exit
for name in "${ours[@]}"; do
	check "$name: the branches are true" is_true "$name"
done

cd ../theirs && ln -s ../truth . && split_truth || exit
for name in "${theirs[@]}"; do
	check "$name, from the newer perf: the branches are true" is_true "$name"
	check 'and both perfs read the same' read_alike "$name"
done
finish
