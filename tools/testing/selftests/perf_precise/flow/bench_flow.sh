#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf flow on Intel PT recordings of real programs. speed.sh has the variables that make the run
# smaller.

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/speed.sh
. "$(dirname "$0")/../fast_decode/speed.sh"

# timed PERF ARGUMENT...: prints the seconds.
timed() {
	measure /dev/null "$@" "${input[@]}"
	echo "$seconds"
}

peak_megabytes() {
	measure /dev/null perf "$@" "${input[@]}"
	echo "$peak"
}

# BOLT's profile is of the kernel, as the distribution's programs are stripped.
for name in $(chosen compressor interpreter compiler threads); do
	use "$MILLIONS" "$name"
	printf '\n%-46s %12s %12s %8s  %s\n' "$name, wall seconds" other flow ratio target
	report=$(timed perf flow report --stdio)
	compare "report, against our script --itrace=e" "$(timed perf script --itrace=e)" "$report" \
		'ratio >= 1'
	compare "report, against stock's script --itrace=cr" "$(timed stock-perf script --itrace=cr)" \
		"$report" 'ratio >= 20'
	compare "export --format bolt, against edges --summary" "$(timed perf flow edges --summary)" \
		"$(timed perf flow export --format bolt --dsos '[kernel.kallsyms]')" 'ours <= 1.2 * stock'
done

printf '\n%-46s %12s %12s %8s  %s\n' 'The compressor, peak MB' whole 'a tenth' ratio target
for command in 'report --stdio' 'export --format folded' 'edges --summary'; do
	use "$MILLIONS" compressor
	# shellcheck disable=SC2086 # the command is words
	large=$(peak_megabytes flow $command)
	use "$(awk "BEGIN { print $MILLIONS / 10 }")" compressor
	# shellcheck disable=SC2086
	compare "perf flow $command" "$large" "$(peak_megabytes flow $command)" 'ratio <= 1.25'
done
finish
