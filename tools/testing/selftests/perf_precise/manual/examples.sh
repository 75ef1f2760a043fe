#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: examples.sh PAGE VM-OPTION...
# Run the commands that a page of the manual shows, in their order, as a reader without the
# hardware would: those that record in that guest, and the others here. Those that build or
# install the project are left to the tests in packaging/.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/manual/reader.sh
. "$selftests/manual/reader.sh"

page=$1
# These pages draw the cache misses among the samples of a default rate, and so need some.
case $page in
*/perf-ibs.txt) requests=6000 ;;
*/perf-ops.txt) requests=20000 ;;
esac
become_reader "${@:2}"

# Prints each command, a tab, and the first line of its output if the page shows that.
examples() {
	awk '
		function add(text) { flush(); command = text }
		function flush() { if (command != "") print command "\t" output; command = output = "" }
		/^```/ { fenced = !fenced; flush(); next }
		fenced && sub(/^\$ /, "") { add($0); next }
		fenced && output == "" { output = $0 }
		!fenced && FILENAME ~ /md$/ && sub(/^    /, "") { add($0) }
		FILENAME ~ /txt$/ && /^\t(\$ )?perf / && previous !~ /^\t[^$p]/ { sub(/^\t(\$ )?/, ""); add($0) }
		{ previous = $0 }
		END { flush() }' "$top/$page" | sed -E 's,<(command|workload)>,./prog,' |
		grep -vE '^(make|sudo|mkdir|xz|scripts/build) '
}

run() {
	bash -o pipefail -c "$1" </dev/null
}

kill_a_recording() {
	perf record -o recorded.data -- ./prog && head -c "$(($(stat -c %s recorded.data) / 2))" \
		recorded.data >killed.data
}

# Some pages start from a recording that the reader has already.
case $page in
*/rescue.md) check 'a recording is cut' kill_a_recording ;;
*/writing.md) check 'a run is recorded' perf record ./prog ;;
*/fast-decoding.md) check 'a trace is recorded' perf record -e intel_pt//u ./prog ;;
*/perf-ibs.txt)
	check 'two runs are recorded' run 'perf ibs record -o before.data -- ./prog &&
		perf ibs record -o after.data -- ./prog' ;;
esac

mapfile -t lines < <(examples)
check 'the page has examples' test ${#lines[@]} -gt 0
for line in "${lines[@]}"; do
	command=${line%%$'\t'*} output=${line#*$'\t'}
	name=${command%% #*}
	case $output in
	Cannot\ *) check "$name" refuses "$output" run "$command" ;;
	This\ *) check "$name" prints "$output" run "$command" ;;
	*) check "$name" run "$command" ;;
	esac
done

# What the pages conclude from their examples.
case $page in
*/cache-misses.md)
	check 'the sharing is false' prints 'False sharing.*statistics.deposits' perf ops sharing ;;
*/slow-requests.md)
	check 'the snapshot has the cause' prints 'Cause: .* store > rehash' \
		perf flow calls handle_request --slowest 1 ;;
*/rescue.md)
	check 'stock perf reads the copy' prints prog stock-perf script -i whole.data ;;
esac
finish
