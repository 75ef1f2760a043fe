#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An Intel PT trace that leads into zeros, of which /proc/kcore has gigabytes.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

perf=${STOCK:+stock-}perf

# Prints how many instructions ran in the first page of the library's code, at 0x1000.
in_first_page() {
	"$perf" script --itrace=i1i -F ip,dso,dsoff 2>/dev/null | grep -cE '/library\+0x1[0-9a-f]{3}\)'
}

pt_random 1 damage=0 overflow=0 kernel=0 remap=0 exec=0 pipe=0 branches=2000 >settings || exit
check "the trace runs through the library's first page" holds "$(in_first_page) > 0"

dd if=/dev/zero of=library bs=4096 seek=1 count=2 conv=notrunc status=none
check_fix "pages of zeros in its place are no instructions" stock='got: +[1-9]' \
	equal "$(in_first_page)" 0
check_fix "and the decoder says so" stock="no '" \
	prints 'ip 0x[0-9a-f]+ code 5: Failed to get instruction' "$perf" script --itrace=e
finish
