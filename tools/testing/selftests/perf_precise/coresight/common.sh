# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers that make small synthetic CoreSight recordings and check what they decode to. With
# STOCK=1, stock perf decodes them.

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/outputs.sh
. "$(dirname "${BASH_SOURCE[0]}")/../fast_decode/outputs.sh"

perf=${STOCK:+stock-}perf
# shellcheck disable=SC2034 # a symptom for check_fix: type 70 is AUXTRACE_INFO
refuses_header='failed to process type: 70'

# record NAME OPTIONS STEPS...: as for cs_builder, with ";" between steps too.
record() {
	# shellcheck disable=SC2086 # the options are words
	printf '%s\n' "${@:3}" | sed 's/; */\n/g' | cs_builder "$1" $2
}

by_cpu() {
	sort -s -n -k 1,1
}

# Turns the output of "perf script -F cpu,ip,addr" into lines of "CPU FROM TO", and drops the
# samples for the start and the end of tracing.
in_order() {
	tr -d '[]' | awk '$3 == "=>" && $2 != "0" && $4 != "0" { print $1 + 0, $2, $4 }'
}

as_branches() {
	in_order | by_cpu
}

# branches NAME [OPTION...]: print the decoded branches, and leave perf's messages in
# NAME.messages. Those about symbols are dropped, as cs_builder's program has none.
branches() {
	"$perf" script -i "$1.data" --itrace=b -F hw:cpu,ip,addr "${@:2}" 2>"$1.messages" |
		as_branches && drop_summaries "$1.messages"
}

# has_expected NAME [OPTION...]: NAME.data has the branches of NAME.expected, and no others.
has_expected() {
	branches "$@" >"$1.actual" || { cat "$1.messages"; return 1; }
	[ -s "$1.expected" ] && by_cpu <"$1.expected" | diff - "$1.actual"
}

# decodes OPTIONS STEPS...
decodes() {
	record it "$@" && has_expected it
}

# said REGEX: the messages of the last "decodes" match REGEX.
said() {
	[[ $(<it.messages) =~ $1 ]] || { echo "no '$1' in: $(<it.messages)"; false; }
}

# decodes_silently OPTIONS STEPS...
decodes_silently() {
	decodes "$@" && equal "$(<it.messages)" ''
}

# decodes_saying REGEX OPTIONS STEPS...
decodes_saying() {
	decodes "${@:2}" && said "$1"
}

# walk NAME SEED BRANCHES [OPTION...]: make a recording of random programs with cs_walker, whose
# options and cs_builder's these are.
# Another seed overwrites the programs, after which earlier recordings no longer decode.
walk() {
	local option walker=() builder=()

	for option in "${@:4}"; do
		case $option in
		trbe | per-thread) walker+=("$option") builder+=("$option") ;;
		el2) walker+=(el2) builder+=(config=0x8080) ;;
		pipe | other-clock | *=*) builder+=("$option") ;;
		*) walker+=("$option") ;;
		esac
	done
	cs_walker "$2" "$3" "${walker[@]}" | cs_builder "$1" "${builder[@]}"
}

# records FILE: print its records without the header, which has perf's command line.
records() {
	local offset size

	read -r offset size < <(od -A n -t u8 -j 40 -N 16 "$1")
	head -c $((offset + size)) "$1" | tail -c "$size"
}

# with_setting 'NAME=VALUE...' COMMAND...: run it with those settings of the section "itrace".
with_setting() {
	printf '[itrace]\n%s\n' "${1// /$'\n'}" >settings.config &&
		PERF_CONFIG=$PWD/settings.config "${@:2}"
}
