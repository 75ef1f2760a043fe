# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# For shell tests of perf in a guest. With STOCK=1, "perf" is stock's.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$selftests/lib/tap.sh"

if [ -n "${STOCK:-}" ]; then
	perf() { stock-perf "$@"; }
fi

# Short periods would be throttled, and perf would lower the limit further.
if [ "$(id -u)" = 0 ]; then
	echo 400000 >/proc/sys/kernel/perf_event_max_sample_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
fi

# with_truth COMMAND...: leave in "truth.part" what the model logged meanwhile.
with_truth() {
	local start

	start=$(stat -c %s "$PMU_TRUTH_LOG")
	"$@" || return
	tail -c "+$((start + 1))" "$PMU_TRUTH_LOG" >truth.part
}

# truth_addresses CONDITION: of the samples in truth.part for which that awk
# condition holds, sorted.
truth_addresses() {
	awk "/ seen\$/ && ($1) { print substr(\$3, 6) }" truth.part | sort
}

# sample_addresses [EVENT]: of perf.data as stock perf reads it, sorted. It needs no
# symbols, and those of a distribution's kernel take a guest seconds to load.
sample_addresses() {
	stock-perf script -i "${data:-perf.data}" --kallsyms /dev/null -G -F event,ip |
		awk -v event="${1:-}" 'event == "" || $1 == event ":" { print $2 }' | sort
}

# samples_are CONDITION [EVENT]: there are some, and exactly those of the truth log.
samples_are() {
	truth_addresses "$1" >expected
	sample_addresses "${2:-}" >actual
	[ -s expected ] || { echo "the truth log has no sample with $1"; return 1; }
	diff expected actual
}

# share SYMBOL OTHER: the first's percentage of the samples in those two.
share() {
	perf script -F ip,sym | awk -v a="$1" -v b="$2" '
		$2 == a { first++ }
		$2 == b { second++ }
		END { print (first + second >= 50 ? 100 * first / (first + second) : -1) }'
}
