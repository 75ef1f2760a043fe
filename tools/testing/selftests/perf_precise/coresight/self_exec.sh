#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: self_exec.sh VM-OPTION...
# BusyBox runs one of its commands by executing itself as "exe", and then takes the command's
# name. Its code is the same before and after, so only the names can go wrong.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$selftests/coresight/common.sh"

cat >guest.sh <<'END'
set -e
record='perf record -q -B -N --no-bpf-event'
$record -e cs_etm//u --per-thread -o thread.data taskset 1 touch /dev/shm/file
$record -e cs_etm/timestamp=0/u -o untimed.data taskset 1 touch /dev/shm/file
$record -e cs_etm//u -o timed.data taskset 1 touch /dev/shm/file
END
check "the guest records" vm "$@" --smp 1 -- sh guest.sh

entry=$(readelf -h "$build/stock/arm64/bin/busybox" | sed -n 's/.*Entry point address: *0x//p')

# has_names FILE: the three come in turn, and the first two start at the entry point.
has_names() {
	perf script -i "$1" --itrace=i1i -F comm,ip >samples 2>/dev/null &&
		equal "$(awk '$1 != name { print name = $1, $1 == "touch" ? "" : $2 }' samples | xargs)" \
			"taskset $entry exe $entry touch"
}

for name in thread untimed timed; do
	check "$name: each part has its name" has_names $name.data
	check "$name: also with OpenCSD" with_setting fast-path=false has_names $name.data
	check "$name: and in small chunks" with_setting 'threads=3 chunk-size=500' has_names $name.data
done
finish
