#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The memory that decoding takes does not grow with a recording of 2 GB, or with SHORT=1 of
# 200 MB. The peak includes the pages of the file that are mapped at the time.

# shellcheck source=tools/testing/selftests/perf_precise/lib/bench.sh disable=SC2154
. "$selftests/lib/bench.sh"

commands=('script --itrace=e' 'flow edges --summary')
branches=700000000
[ -z "${SHORT:-}" ] || branches=$((branches / 10))
trap 'rm -f perf.data' EXIT

# peaks BRANCHES: print the size of such a recording in MB, and each command's peak in KiB.
peaks() {
	local command

	pt_random 3 "branches=$1" timeless=0 per_thread=0 cpus=2 kernel=0 damage=0 overflow=0 \
		truncate=0 exec=0 remap=0 jit=0 retcomp=0 cyc=1 pad=1 pipe=0 buffer=4194304 >settings
	echo $(($(stat -c %s perf.data) / 1000000))
	for command in "${commands[@]}"; do
		# shellcheck disable=SC2086 # the command is words
		/usr/bin/time -o peak -f %M perf $command -i perf.data >/dev/null
		cat peak
	done
}

peaks $((branches / 10)) >small
peaks $branches >large
mapfile -t small <small
mapfile -t large <large

printf '%-46s %12s %12s %8s  %s\n' 'Peak KiB' "${large[0]} MB" "${small[0]} MB" ratio target
for nr in "${!commands[@]}"; do
	compare "perf ${commands[nr]}" "${large[nr + 1]}" "${small[nr + 1]}" 'ratio <= 2'
done
finish
