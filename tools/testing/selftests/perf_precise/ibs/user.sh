#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf for an unprivileged user, with perf_event_paranoid=2.

# shellcheck source=tools/testing/selftests/perf_precise/lib/guest.sh disable=SC2154
. "$selftests/lib/guest.sh"

# Without a valid address, the driver cannot know that an op touched the kernel's memory.
user_op='/^op/ && / user / && !/target=0xffff/ && (!/addr=0xffff/ || /invalid_linear/)'

# samples CONDITION COMMAND...
samples() {
	with_truth perf "${@:2}" work 600000 branches chase && samples_are "$1"
}

check_fix 'perf record samples through IBS' stock='Captured and wrote.*truth log has no sample' \
	samples "$user_op" record
check_fix 'cycles:pp' stock='system wide with' samples "$user_op" record -e cycles:pp
check_fix 'cycles:upp' stock='system wide with' samples "$user_op" record -e cycles:upp
check_fix 'with call graphs' stock='Disallow kernel profiling' \
	samples "$user_op" record -e cycles:pp --call-graph dwarf,256

# has_callers EVENT
has_callers() {
	perf record -e "$1" -F 20000 -g work 20000 calls &&
		prints 'middle_function.*outer_function' perf script -F ip,sym
}
for event in cpu-clock cycles:u; do
	check_fix "-g with $event, which is not IBS" stock='Disallow kernel profiling' has_callers $event
done
check_fix 'perf mem record' stock='system wide with' samples "$user_op" mem record
check_fix 'with swfilt' stock='unknown term' samples "$user_op" record -e ibs_op/swfilt/u
# At the default frequency there would be only about three loads.
check_fix 'a pseudo event' stock='event syntax error' \
	samples "$user_op && / load /" record -e ibs_op:LOAD -c 20000
check_fix 'whose name then says that it is the user only' stock='got: +[[:cntrl:]]expected' \
	equal "$(perf evlist | head -n 1)" ibs_op:LOAD:u
check_fix 'several of them' stock='event syntax error' \
	perf record -e ibs_op:LOAD,ibs_op:STORE -c 4096 work 1000 calls
check_fix ':k is refused with the remedy' stock='Disallow kernel profiling' \
	refuses 'Profiling the kernel needs root' perf record -e cycles:kpp true
finish
