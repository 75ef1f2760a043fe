#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A long decode of CoreSight or Intel PT into a file shows a bar on the terminal.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$(dirname "$0")/common.sh"

walk timed 1 20000
# The bar advances by windows of 16 KiB, and this trace needs several.
walk thread 1 60000 per-thread
# For Intel PT it advances by streams of decoded items, which hold many samples each.
for ((i = 0; i < 20000; i++)); do
	printf 'pebs 0 1 %x\nstop 0\nsideband 0\ntrace 0\nround 0\n' $((0x400000 + i))
done | cat <(echo 'id 0 0 0') - | pebs_pt_builder | stock-perf inject -i - -o pt.data

# This makes the run a long one on any machine.
cat >slow.py <<'END'
import time
pauses = [0, 0, 0.6]

def process_event(event):
    if pauses:
        time.sleep(pauses.pop(0))
    print("sample")
END

# on_terminal COMMAND: leaves all that it wrote there in "screen".
on_terminal() {
	SHELL=/bin/bash script -qec "$1" /dev/null </dev/null >screen
}

# The bar advances, and its line is cleared at the end.
shows_bar() {
	on_terminal "$1" &&
		holds "$(grep -aoE 'Decoding the trace \[#+ *\] +[0-9]+%' screen | uniq | wc -l) > 3" &&
		equal "$(tail -c 4 screen)" $'\r\e[K'
}

shows_nothing() {
	on_terminal "$1" && grep -q sample screen out && ! grep -a Decoding screen
}

slowly='perf --no-pager script -s slow.py'
check "CoreSight" shows_bar "$slowly -i timed.data --itrace=b >out"
check "of threads" shows_bar "$slowly -i thread.data --itrace=b >out"
check "Intel PT" shows_bar "$slowly -i pt.data --itrace=o >out"
check "the file has none of it" equal "$(sort -u out)" sample

check "not if the samples go to the terminal" shows_nothing "$slowly -i timed.data --itrace=b"
check "or into a pipe" shows_nothing "$slowly -i timed.data --itrace=b | cat >out"
check "or if stderr is a file" shows_nothing \
	"$slowly -i timed.data --itrace=b >out 2>messages; cat messages"
check "or in the background" shows_nothing "set -m; $slowly -i timed.data --itrace=b >out & wait"

# This would write tens of gigabytes. Ctrl-C is typed when the bar is there.
# shellcheck disable=SC2094 # the typist watches the screen
interrupts_inject() {
	walk long 1 1000000 && : >screen || return
	{
		for ((tries = 0; tries < 600; tries++)); do
			! grep -aq Decoding screen || break
			sleep 0.1
		done
		printf '\003'
	} | SHELL=/bin/bash timeout 90 script -qec \
		'exec perf inject -i long.data --itrace=i1il1024 -o - >/dev/null' /dev/null >>screen
	grep -aq Decoding screen && ! grep -a '100%' screen && grep -aqF $'\r\e[KInterrupted' screen
}
check "perf inject has it too, and Ctrl-C leaves a clean line" interrupts_inject
finish
