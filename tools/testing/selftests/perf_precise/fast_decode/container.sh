#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The traced process still runs, and its binaries exist only in its own mount namespace.
# perf has to enter that namespace after it has started its threads.

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/common.sh
. "$(dirname "$0")/common.sh"

# In a PID namespace of its own, the test can give a process the PID that the recording has.
last_pid=/proc/sys/kernel/ns_last_pid
if ((BASHPID != 1)); then
	isolated=(unshare --user --map-root-user --pid --fork --mount-proc)
	! "${isolated[@]}" sh -c "echo 9 >$last_pid" 2>/dev/null || exec "${isolated[@]}" "$0"
	skip 'a trace of a container' 'this user cannot make namespaces'
	finish
fi

rm -rf hidden binaries ready && mkdir hidden && mkfifo ready || exit
(cd hidden && pt_random 1 branches=3000 cpus=1 threads=1 kernel=0 remap=1 jit=0 timeless=0 \
	damage=0 overflow=0 pipe=0 >settings) || exit
mv hidden binaries && mkdir hidden
input=(-i binaries/perf.data)

pid=$(stock-perf script "${input[@]}" --itrace=b -F pid 2>/dev/null | awk 'END { print $1 }')
echo $((pid - 1)) >$last_pid
unshare --mount sh -c 'mount --bind binaries hidden; echo >ready; exec sleep 1000' &
container=$!
read -r <ready
check "the container has the recording's PID" equal "$container" "$pid"

decodes_all() {
	as_stock script --itrace=be && holds "$(grep -c 'branches.*/hidden/' ours.out) >= 3000"
}
check 'perf script finds its binaries' decodes_all
check 'and so does perf inject' as_stock inject --itrace=b
check 'and perf report' as_stock report --stdio --itrace=b

kill "$container"
finish
