#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Decoding of Intel PT and PEBS-via-PT, on recordings of real programs. speed.sh has the
# variables that make the run smaller; "growth" counts as a row.
# shellcheck disable=SC2154 # scripts/lib/testing.sh sets build

# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/speed.sh
. "$(dirname "$0")/speed.sh"

# With 8 CPUs or CYC packets, a row has half of its target, and some are left out.
rows() {
	local fields=pid,tid,time,flags,ip,sym,symoff,addr

	if [ "$program" = pebs ]; then
		echo 'pebs 12 script hash script --itrace=o'
		return
	fi
	[ "$program" != timeless ] || fields=${fields/time,/}
	awk -v halve="$([[ $program != *-* ]] || echo 1)" 'halve { $2 /= 2 } 1' <<-END
		decode 25 intel_pt file script --itrace=e
		edges 40 intel_pt totals flow edges --summary
		branches 30 intel_pt,script hash script --itrace=b
		instructions 30 intel_pt,script beside script --itrace=i1i
		report 15 intel_pt file report --stdio
		report-i1000ig 10 intel_pt file report --stdio --itrace=i1000ig
	END
	[[ $program == *-* ]] || cat <<-END
		dlfilter 10 intel_pt,script hash script --itrace=b --ns -F $fields --dlfilter $build/tests/dlfilter-calls.so
		fields 10 intel_pt,script hash script --itrace=b -F $fields
		call-trace 5 intel_pt,script hash script --call-trace
		report-b 5 intel_pt,report file report --stdio --itrace=b
		inject-i1000il 5 intel_pt file inject --itrace=i1000il -o injected
		inject-b 5 intel_pt file inject --itrace=b -o injected
	END
}

# Stock's way to use all cores. It runs whatever "perf" is, and keeps each job's output.
parallel_perf() {
	mkdir -p parallel
	cat >parallel/perf <<-'END'
		#!/bin/sh
		case "$*" in *--header-only* | *--itrace=qqi*) ;; *) exec >/dev/null ;; esac
		exec stock-perf "$@"
	END
	chmod +x parallel/perf
	# shellcheck disable=SC2016 # for the inner shell
	PATH=$PWD/parallel:$PATH measure /dev/null sh -c 'rm -rf parallel/out && exec "$@"' - python3 \
		"$build/stock/linux/tools/perf/scripts/python/parallel-perf.py" -q -o parallel/out \
		-- perf "$@"
	print_row '  parallel-perf.py' "$seconds" "$peak"
}

libipt() {
	local ours=$seconds address vdso found errors all

	read -r _ _ _ address _ < <(objdump -h "$HOME/vmlinux" | grep ' \.text ')
	vdso=$(find "$HOME/.debug" -name vdso -print -quit)
	measure out pt_libipt_blocks "$data" "$HOME/code" "$address" ${vdso:+"$vdso"}
	print_row "  libipt's blocks" "$seconds" "$peak"

	read -r found _ errors _ <out
	all=$(all_count intel_pt verbose)
	awk "BEGIN { printf \"  ours is %.1fx as fast as that, with a target of 4x\n\", $seconds / $ours }"
	is "$seconds / $ours >= 4" || fail "the ratio to libipt"
	is "$found >= 0.98 * $all" ||
		fail "libipt found only $found of $all instructions, with $errors errors"
}

# The main thread does all that is not in chunks: it reads the side-band and the symbols, joins
# the chunks and adds up the counts. Its CPU time for those is the serial share.
scaling() {
	local serial all

	read -r serial all < <(awk '/^engine: serial/ { print $3, $5 }' verbose)
	awk -v share="$(awk "BEGIN { print $serial / $all }")" 'BEGIN {
		printf "  %.1f%% of the CPU time is serial, which predicts %.1fx for 16 cores and %.1fx for 64\n",
		       100 * share, 1 / (share + (1 - share) / 16), 1 / (share + (1 - share) / 64)
	}'
	[[ $program != *-* ]] || return 0
	is "$stock_seconds / $single >= 25" || fail "25x on one thread"
	is "$single / $seconds >= 1.7" || fail "1.7x for two threads against one"
	is "$serial / $all < 0.03" || fail "a serial share below 3%"
}

after_row() {
	[ "$1" != edges ] || scaling
	[[ $program != *-* ]] || return 0
	[[ -n $SHORT || $1 != branches || $program == timeless ]] || parallel_perf "${@:2}"
	[ "$1" != decode ] || libipt
}

# The short trace is decoded ten times, so that both are as exposed to other work. The
# two recordings are not exactly ten to one, so its time is scaled to a tenth.
growth() {
	local tenth command large large_count

	tenth=$(awk "BEGIN { print $MILLIONS / 10 }")
	printf '\n%-46s %12s %12s %8s  %s\n' 'Growth on the compressor, wall seconds' whole 'a tenth' \
		ratio target
	for command in 'script --itrace=b' 'script --itrace=e' 'report --stdio --itrace=b' \
		'inject --itrace=i1000il -o injected'; do
		use "$MILLIONS" compressor
		count_samples b
		# shellcheck disable=SC2086 # the command is words
		measure /dev/null perf $command "${input[@]}"
		large=$seconds large_count=$count

		use "$tenth" compressor
		count_samples b
		# shellcheck disable=SC2016,SC2086 # for the inner shell
		measure /dev/null sh -ec 'for _ in 0 1 2 3 4 5 6 7 8 9; do rm -f injected; "$@"; done' - \
			perf $command "${input[@]}"
		compare "perf ${command% -o*}" "$large" \
			"$(awk "BEGIN { printf \"%.4f\", $seconds / 100 * $large_count / $count }")" \
			'ratio <= 11'
	done
}

variants=({compressor,interpreter,compiler,threads}{,-cyc,-8,-8-cyc})
if [ -n "$SHORT" ]; then
	# One program, and less of it where stock is slow. That leaves more of the time to starting.
	: "${PROGRAMS:=${variants[*]:0:4} pebs}"
	MILLIONS=20 ROWS='^(decode|edges|report|report-i1000ig)$' compare_speed "${variants[@]}"
	MILLIONS=4 ROWS='^(branches|dlfilter|pebs)$' compare_speed "${variants[@]}" pebs
	MILLIONS=1 ROWS='^instructions$' compare_speed "${variants[@]}"
	finish
fi

: "${PROGRAMS:=${variants[*]} pebs}"
compare_speed "${variants[@]}" timeless pebs
[[ ! growth =~ $ROWS ]] || growth
finish
