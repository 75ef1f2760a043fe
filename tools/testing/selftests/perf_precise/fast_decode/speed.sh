# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # scripts/lib/testing.sh sets build and selftests
# Compares the speed of our perf with stock's on the recordings of record.sh, for the benchmarks.
#
#   MILLIONS=N         of branches in each recording; the targets are for 20
#   PROGRAMS='NAME...' of record.sh
#   ROWS=REGEX         chooses among the rows
#   SHORT=1            times stock only once
#
# The caller defines "rows", which prints a line for each: its name, the least ratio,
# the parts that must be fast, how outputs are compared, and a command. They are compared as
#   file    what the timed runs have left
#   hash    of runs of their own, so that text is timed into /dev/null
#   beside  the same, but stock takes so long that its two runs share the machine
#   totals  not at all, as stock has no such command; its time is that of --itrace=e
# "after_row NAME ARGUMENT..." may then time others.

# shellcheck source=tools/testing/selftests/perf_precise/lib/bench.sh
. "$selftests/lib/bench.sh"
# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/outputs.sh
. "$selftests/fast_decode/outputs.sh"

: "${MILLIONS:=20}" "${ROWS:=.}" "${SHORT:=}"

fail() {
	echo "  MISSED: $*"
	missed=1
}

# is CONDITION: in awk's arithmetic.
is() {
	awk "BEGIN { exit !($1) }"
}

# measure OUTPUT COMMAND...: sets "seconds" to the least wall time of five runs, or of
# as many as begin within eight seconds, and "peak" to the most MB.
measure() {
	local began=$SECONDS start

	: >runs
	for _ in 1 2 3 4 5; do
		rm -f injected
		start=$EPOCHREALTIME
		/usr/bin/time -o peak -f %M "${@:2}" >"$1" 2>stderr || { cat stderr; exit 1; }
		echo "$start $EPOCHREALTIME $(<peak)" >>runs
		((SECONDS - began < 8)) || break
		[[ -z $SHORT || $2 != stock-perf ]] || break
	done
	read -r seconds peak < <(awk '
		NR == 1 || $2 - $1 < least { least = $2 - $1 }
		$3 > most { most = $3 }
		END { printf "%.3f %.0f\n", least, most * 1024 / 1e6 }' runs)
}

# Prints a checksum of what the last timed run wrote.
written() {
	if [ -e injected ]; then injected_contents injected; else drop_tip out && cat out; fi | cksum
}

# use MILLIONS PROGRAM
use() {
	program=$2
	HOME=$("$selftests/fast_decode/record.sh" "$@")
	data=$HOME/$program.data
	megabytes=$(awk "BEGIN { printf \"%.2f\", $(stat -c %s "$data") / 1e6 }")
	input=(-i "$data")
	[[ $program == arm-* ]] || input+=(--vmlinux "$HOME/vmlinux")

	# Stock loses the last branches of some buffers, gives the compiler's C++ functions their long
	# names, keeps the frames of perl's longjmp() and of taskset's exec on eight CPUs, and loses
	# those of a thread that migrates. Our perf without its fast path does not.
	reference=(stock-perf)
	[[ ! $program =~ ^(arm-|compiler|interpreter|threads)|-8 ]] ||
		reference=(env PERF_CONFIG=no-fast-path.config perf)
}

# right_hash ARGUMENT...: print a checksum of the reference's output. That takes minutes, so
# the result is kept with the recording.
right_hash() {
	local file

	file=$HOME/hash-$({ echo "$*"; cat "$build/bin/${reference[-1]}" "$data"; } | cksum | tr ' ' -)
	if [ ! -e "$file" ]; then
		"${reference[@]}" "$@" 2>/dev/null | cksum >"$file.new"
		mv "$file.new" "$file"
	fi
	cat "$file"
}

# Sets "share" to the least percentage that any of the parts $1 did on its fast path.
check_fast_path() {
	local part all percent

	share=100
	for part in ${1//,/ }; do
		all=$(all_count "$part" verbose)
		percent=$((all ? 100 * $(fast_count "$part" verbose) / all : 0))
		share=$((percent < share ? percent : share))
	done
	((share >= 50)) || fail "the fast path did not run: $(grep '^fast path' verbose)"
}

# Compares with stock_seconds, and prints the columns of the heading.
print_row() {
	awk -v name="$1" -v stock="$stock_seconds" -v stock_peak="$stock_peak" -v mb="$megabytes" \
		-v seconds="$2" -v peak="$3" -v target="${4:-}" -v single="${5:-}" -v share="${6:-}" '
	BEGIN {
		printf "%-20s %8.2f %8.3f %6.1fx %6s %8s %6.2f %6.1f %6d %6d %5s\n", name, stock,
		       seconds, stock / seconds, target, single ? sprintf("%.1fx", stock / single) : "",
		       mb / stock, mb / seconds, stock_peak, peak, share
	}'
}

# run_row NAME TARGET PARTS file|hash|beside|totals COMMAND ARGUMENT...
run_row() {
	local name=$1 target=$2 parts=$3 how=$4 output=/dev/null single job=''
	shift 4
	set -- "$@" "${input[@]}"

	[ "$how" != file ] || output=out
	[[ $how == file || $how == totals ]] || { right_hash "$@" >right.hash & job=$!; }
	rm -f injected
	# With -v, C++ functions have their parameters, so that output cannot be compared.
	perf "$@" -v 2>verbose >/dev/null
	rm -f injected
	perf "$@" 2>/dev/null | cksum >ours.hash
	[ "$how" != hash ] || wait "$job"

	if [ "$how" = totals ]; then
		measure $output stock-perf script --itrace=e "${input[@]}"
		PERF_CONFIG=one-thread.config perf "$@" 2>/dev/null | cksum >right.hash
	else
		measure $output stock-perf "$@"
	fi
	stock_seconds=$seconds stock_peak=$peak
	[ "$how" != beside ] || wait "$job"
	if [ "$how" = file ]; then
		[ "${reference[0]}" = stock-perf ] || measure $output "${reference[@]}" "$@"
		written >right.hash
	fi

	PERF_CONFIG=one-thread.config measure $output perf "$@"
	single=$seconds
	measure $output perf "$@"
	[ "$how" != file ] || written >ours.hash
	rm -f injected

	check_fast_path "$parts"
	print_row "$name" "$seconds" "$peak" "${target}x" "$single" "$share%"
	is "$stock_seconds / $seconds >= $target" || fail "the ratio"
	is "$peak - $megabytes <= $stock_peak + 256" || fail "the bound on memory"
	cmp -s right.hash ours.hash || fail "the output differs from that of ${reference[*]} $*"
	after_row "$name" "$@"
}

# Sets "count" to the number of samples that those --itrace options give.
count_samples() {
	perf script "${input[@]}" --itrace="$1" -F ip -v >/dev/null 2>verbose
	count=$(all_count script verbose)
}

compare_speed_on() {
	local row

	use "$MILLIONS" "$1"
	if [ "$program" = pebs ]; then
		count_samples o
		printf '\n%s: %s MB, %s samples\n' "$program" "$megabytes" "$count"
	else
		count_samples b
		printf '\n%s: %s MB, %s branches\n' "$program" "$megabytes" "$count"
		is "$count >= $MILLIONS * 1e6" || fail "that is fewer than $MILLIONS million"
	fi
	printf '%-20s %17s %23s %13s %13s\n' '' 'wall seconds' ratio 'MB/s' 'peak MB'
	printf '%-20s %8s %8s %7s %6s %8s %6s %6s %6s %6s %5s\n' '' stock ours ours target \
		'1 thread' stock ours stock ours fast
	while read -ra row -u 3; do
		[[ ! ${row[0]} =~ $ROWS ]] || run_row "${row[@]}"
	done 3< <(rows)
}

# chosen NAME...: prints those that PROGRAMS names, or all if it is not set.
chosen() {
	local name

	for name; do
		[[ " ${PROGRAMS:-$*} " != *" $name "* ]] || echo "$name"
	done
}

# compare_speed NAME...: run the rows on the chosen ones of those recordings.
compare_speed() {
	local name names

	mapfile -t names < <(chosen "$@")
	((${#names[@]})) || return 0

	"$selftests/fast_decode/record.sh" "$MILLIONS" "${names[@]}" >/dev/null
	echo "$(nproc) cores of$(grep -m 1 '^model name' /proc/cpuinfo | cut -d : -f 2)"
	for name in "${names[@]}"; do
		compare_speed_on "$name"
	done
}

trap 'rm -f injected' EXIT
printf '[itrace]\nthreads = 1\n' >one-thread.config
printf '[itrace]\nfast-path = false\n' >no-fast-path.config
