#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The commands that are scripts, and perf's other files, work where perf was built.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"

export HOME=$PWD

# The only perf on this PATH is another one, and fails.
built_perf() {
	PATH=$PWD/other:/usr/bin:/bin "$build/bin/perf" "$@"
}

archives() {
	built_perf archive && prints "/true/[0-9a-f]+/elf" tar tf perf.data.tar.bz2
}

mkdir other && ln -s /bin/false other/perf && perf record -q -e page-faults:u -c 1 true >/dev/null || exit
check 'perf archive' archives
# Few machines have the PMUs that it needs. Either way, the answer is perf stat's.
check 'perf iostat' prints 'uncore_iio|Unsupported uncore pmu|Usage: perf stat' \
	eval 'built_perf iostat list; true'
check 'the scripts of perf script' prints 'stackcollapse' built_perf script -l
check 'its filters' prints 'dlfilter-show-cycles.so' built_perf script --list-dlfilters
finish
