#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The browser and the progress bar, on the terminal of a private tmux.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/ibs_report/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=tools/testing/selftests/perf_precise/lib/terminal.sh
. "$(dirname "$0")/../lib/terminal.sh"

program=$(command -v grid)
{
	map_code "$program"
	ops 40 "$(address_of "$program" fill)" 30000a0002
	ops 60 "$(address_of "$program" sum_by_columns)" a0002 3 fa00100081
	ops 1 1 a0002
} | ibs_builder perf.data $zen4 ibs_op

terminal new-session -d -x 120 -y 30 sh
check "it opens with the summary and the histogram" \
	after 'perf ibs report; echo status $?' Enter '101 samples.*DRAM .*Share<.*sum_by_columns.*fill'
check "it sorts by the next column" after Right Right 'Misp<.*fill.*sum_by_columns'
check "Enter annotates" after Enter 'ibs_op: fill.* 40 +100 .*grid\.c:[0-9]+.* 40 +100 .* 0: '
check "q goes back" after q 'Misp<'
check "a menu has all columns" after s 'latency_share'
check "and sorts" after Home Enter 'Share<.*sum_by_columns.*fill'
check "what has no symbol is refused" after End Enter 'have no symbol'
check "? explains" after x '?' 'served by the L2'
terminal resize-window -x 60 -y 8
check "a small screen keeps the rows, also if it shrank under a dialog" after x Home 'Share<.*59.41'
check "q quits" after q 'status 0'

# A reader that pauses after the header makes the run a long one, however late perf starts.
{ map_code "$program"; echo "random 20000 bff"; } | ibs_builder long.data $zen4 ibs_op
terminal resize-window -x 120 -y 30
terminal pipe-pane "cat >$PWD/raw"
check "a long run ends with a clean line" after \
	'perf ibs report -i long.data --samples --csv | (read -r header; sleep 2; wc -l)' Enter $'\n20000\n'
check "after it has shown its progress" grep -qE 'Processing events.*\[#+ +\] +[0-9]+%' raw
finish
