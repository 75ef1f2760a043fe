#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154
# libipt's .ptt tests through perf's decoder. Each has code, a trace of it, and the
# packets and instructions that Intel's own decoder must find.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$selftests/lib/tap.sh"
# shellcheck source=scripts/lib/apt.sh
. "$top/scripts/lib/apt.sh"

# Debian 13 has libipt 2.1, which adds the tests of event trace.
release=trixie
libipt=$build/libipt

fetch_libipt() {
	open_private_apt "$PWD/apt" deb-src "$release" &&
		private_apt source --download-only intel-processor-trace &&
		rm -rf "$libipt" && dpkg-source --no-copy -x "$apt_state"/*.dsc "$libipt" &&
		cmake -S "$libipt" -B "$libipt/obj" -DPTTC=ON -DBUILD_SHARED_LIBS=OFF &&
		make -C "$libipt/obj" pttc
}

# The row on stock may run beside this one, and shares the tree.
has_pttc() {
	flock 8 && { [ -x "$libipt/obj/bin/pttc" ] || fetch_libipt; }
} 8>"$libipt.lock"

# directive REGEX: what follows it in the first such line of the test.
directive() {
	sed -nE "/^$1/ { s///p; q }" "$ptt"
}

# Leaves perf.data, and what the test expects in $name-TOOL*.exp.
assemble() {
	local cpu origin first last filter='' code

	cpu=$(directive '; *cpu +')
	"$libipt/obj/bin/pttc" ${cpu:+--cpu "$cpu"} "$ptt" >/dev/null || return
	origin=$(directive 'org +')
	read -r first _ last < <(directive '; *opt:ptxed .*--filter:addr0_a +')
	[ -z "$first" ] ||
		printf -v filter 'filter %#x/%#x@%s' $((first - origin)) $((last - first + 1)) \
			"$(pwd -P)/$name.bin"
	[ ! -s "$name.bin" ] || code=("$name.bin" "$origin")
	pt_wrap_trace "$name.pt" "$filter" "${code[@]}" >perf.data
}

has_packets() {
	perf script -i perf.data -D >packets &&
		ptt_diff.py packets "$name"-ptdump*.exp packets
}

# decode OUTPUT ITRACE FIELDS
decode() {
	perf script -i perf.data -v --itrace="$2" -F "$3" >"$1" 2>"$1.err" || { cat "$1.err"; false; }
}

has_flow() {
	decode flow i1iepw event,ip,synth && ptt_diff.py flow "$name"-ptxed*.exp flow
}

fast_path_agrees() {
	PERF_CONFIG=slow.config decode slow i1iepw event,ip,synth && diff flow slow &&
		decode fast be flags,ip,addr && PERF_CONFIG=slow.config decode slow be flags,ip,addr &&
		diff fast slow && cat fast.err >>fast-path.log
}

# The fast path takes only TNT and TIP packets, which most of these short traces lack.
fast_path_ran() {
	holds "$(grep -c '^fast path: intel_pt: [1-9]' fast-path.log) >= 15"
}

# check_part PART: packets or flow, as ptt.list says.
check_part() {
	local kind text

	read -r _ _ kind text < <(grep -P "^\Q$name\E\t+$1\t" "$selftests/pt_model/ptt.list")
	case $kind in
	fixed) check_fix "$name: $1" stock="$text" "has_$1" ;;
	differs) check "$name: $1 differs: $text" refuses ': expected' "has_$1" ;;
	*) check "$name: $1" "has_$1" ;;
	esac
}

printf '[itrace]\nfast-path = false\n' >slow.config
check "libipt's assembler is built" has_pttc
[ -x "$libipt/obj/bin/pttc" ] || finish

for ptt in "$libipt"/test/src/*.ptt; do
	name=${ptt##*/} name=${name%.ptt}
	[ -z "${STOCK:-}" ] || grep -qP "^\Q$name\E\t+\w+\tfixed" "$selftests/pt_model/ptt.list" ||
		continue
	assemble || { check "$name: it is assembled" false; continue; }
	! compgen -G "$name-ptdump*.exp" >/dev/null || check_part packets
	compgen -G "$name-ptxed*.exp" >/dev/null || continue
	check_part flow
	[ -n "${STOCK:-}" ] || check "$name: the fast path changes nothing" fast_path_agrees
done
[ -n "${STOCK:-}" ] || check "the fast path took part" fast_path_ran
finish
