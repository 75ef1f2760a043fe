#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# scripts/vm behaves like a local command.
# shellcheck disable=SC2016 # the guest's shell expands these

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"

mkdir 'odd, name'
cd 'odd, name' || exit

printf 'in\0put' | WORD='a b' vm --cpu zen2 --smp 3 -- sh -c '
	cat >copy; echo "$WORD|$1|$(nproc)|$PWD"; echo first >&2; echo second >/dev/stderr
	ls /sys/class/net >interfaces; touch "$2/leak" 2>/dev/null; exit 7' - '"it"s' "$top" >out 2>err
check 'the exit status comes back' equal $? 7
check 'arguments, environment and directory are kept' equal "$(<out)" "a b|\"it\"s|3|$(pwd -P)"
check 'stderr comes back apart' equal "$(<err)" $'first\nsecond'
check 'stdin goes in, and the directory is writable' cmp copy <(printf 'in\0put')
check 'there is no network' equal "$(<interfaces)" lo
if [[ $top != /tmp/* ]]; then
	check 'other directories are read-only' test ! -e "$top/leak"
fi

check '--user is unprivileged, and can write the directory' prints '^1000 2 0{16}$' vm --cpu zen2 --user -- sh -c '
	touch mine && echo $(id -u) $(cat /proc/sys/kernel/perf_event_paranoid) $(sed -n "s/^CapEff://p" /proc/self/status)'
check 'what it writes belongs to the caller' test -O mine

# virtual_seconds OPTION...: of a fixed amount of work. The host's speed plays no part.
virtual_seconds() {
	vm --cpu zen2 --smp 1 "$@" -- bash -c 'TIMEFORMAT=%3U; time for ((i = 0; i < 20000; i++)); do :; done' 2>&1
}

ratio="$(virtual_seconds --slow 4) / $(virtual_seconds)"
check '--slow 4 makes each instruction take four times as long' holds "$ratio > 3.5 && $ratio < 4.5"
check 'and --slow 3 is refused' refuses '--slow must be 1, 2, 4, 8 or 16' vm --cpu zen2 --slow 3 -- true

check 'a missing command is named' refuses 'no-such-command: No such file' vm --cpu zen2 -- no-such-command
check 'a kernel warning fails and shows the log' refuses 'WARNING: on purpose.*the kernel complained' \
	vm --cpu zen2 -- sh -c 'echo "<4>WARNING: on purpose" >/dev/kmsg'
check 'a time-out fails' refuses 'did not finish in 1 s' vm --cpu zen2 --timeout 1 -- sleep 100
check 'an unknown CPU is refused' refuses '--cpu must be one of: .*zen4' vm --cpu zen9 -- true
check 'and an unknown option of the model' refuses "skidd' not found" vm --cpu zen4 --model skidd=1 -- true
finish
