# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Record in one guest, then decode here, where that is a hundred times faster.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$selftests/lib/tap.sh"

perf_options=() libipt_options=()
: >recordings
head -c 4000 "$top/COPYING" >input

# in_guest COMMAND...: for boot to run.
in_guest() {
	echo "${@@Q}" >>recordings
}

# plan NAME RECORD_ARGUMENT...
plan() {
	in_guest record "$@"
}

# boot VM_OPTION...: leaves NAME.data, and its part of the truth log in NAME.truth.
boot() {
	local span start end

	# The recordings have no copy of the 64-bit vDSO, which glibc 2.41 calls in every program.
	vm "$@" --append vdso=0 --truth truth --model log-trace=on -- record.sh || exit
	for span in *.span; do
		read -r start end <"$span"
		head -c "$end" truth | tail -c "+$((start + 1))" >"${span%.span}.truth"
	done
}

# The three sources of instructions. Each prints "CPU ADDRESS" lines for NAME.
truth_insns() {
	pt_truth_insns <"$1.truth"
}

libipt_insns() {
	pt_libipt_insns "$1.data" "${libipt_options[@]}"
}

# An overflow or a full buffer is no error in the trace. A thread's trace has no CPU.
perf_insns() {
	local fields=cpu,ip

	! is_per_thread "$1" || fields=ip
	stock-perf script -i "$1.data" "${perf_options[@]}" --itrace=i1ie-o-l -F "$fields" |
		awk '/error/ { print; next } { print (NF == 1 ? -1 : substr($1, 2) + 0), $NF }'
}

is_per_thread() {
	grep -q "^'record' '$1' .*'--per-thread'" recordings
}

# insns SOURCE NAME: leaves them in NAME.SOURCE-insns, in order within each trace.
insns() {
	if is_per_thread "$2"; then
		"$1_insns" "$2" | cut -d ' ' -f 2-
	else
		"$1_insns" "$2" | sort -s -k 1,1
	fi >"$2.$1-insns"
}

# finds_all DECODER NAME MINIMUM
finds_all() {
	insns truth "$2" && insns "$1" "$2" && cmp "$2.truth-insns" "$2.$1-insns" &&
		holds "$(wc -l <"$2.truth-insns") >= $3"
}

# check_decoders TITLE FUNCTION ARGUMENT...
check_decoders() {
	check "libipt: $1" "$2" libipt "${@:3}"
	check "perf: $1" "$2" perf "${@:3}"
}

# packets NAME: the kinds of packet in its trace, on one line.
packets() {
	stock-perf script -D -i "$1.data" |
		sed -nE 's/^\.  [0-9a-f]{8}:  ([0-9a-f]{2} )+ *([A-Z][A-Za-z.]+).*/\2/p' |
		grep -vx PAD | sort -u | paste -sd ' '
}

# has_packets NAME KINDS
has_packets() {
	equal "$(packets "$1")" "$2"
}

# count NAME REGEX: of lines of the truth log.
count() {
	grep -cE "$2" "$1.truth"
}
