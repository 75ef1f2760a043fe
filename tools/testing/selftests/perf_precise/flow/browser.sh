#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: browser.sh --cpu NAME [VM_OPTION...]
# The browser of perf flow report.

# shellcheck source=tools/testing/selftests/perf_precise/flow/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=tools/testing/selftests/perf_precise/lib/terminal.sh
. "$selftests/lib/terminal.sh"

plan perf server 400 300 rehash
boot

terminal new-session -d -x 120 -y 30 sh
check "it opens with the summary" \
	after 'perf flow report -d server; echo status $?' Enter 'Decoded 100.*\*Own time.*reply'
check "it sorts by the next column" after Right '\*Total time +Function.[^(]*_start'
check "/ asks for a name" after / "function's name"
check "Enter shows callers and callees" \
	after handle_req Enter Enter 'Callers and callees.* main.* handle_request.* parse'
check "and goes on to a callee" after Down Enter 'handle_request.* parse.*snprintf'
check "Left goes back" after Left ' main.* handle_request.* store'
check "q leaves the graph" after q 'Decoded 100'
check "and then quits" after q 'status 0'
finish
