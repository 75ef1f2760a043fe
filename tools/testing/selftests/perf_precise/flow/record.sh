#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest: make the recordings that common.sh has listed, and note which bytes of the
# truth log belong to each.

set -eu

truth_size() {
	stat -c %s "${PMU_TRUTH_LOG:-/dev/null}"
}

record() {
	local start

	start=$(truth_size)
	# Into memory: while perf waits for a busy host, the guest would fill its buffers.
	perf flow record -o /dev/shm/data "${@:2}" >"$1.log" 2>&1 || { cat "$1.log"; exit 1; }
	cp /dev/shm/data "$1.data"
	rm /dev/shm/data
	echo "$1 $start $(truth_size)" >>ranges
}

# shellcheck source=/dev/null
. ./recordings
