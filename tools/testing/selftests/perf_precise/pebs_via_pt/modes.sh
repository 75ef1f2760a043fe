#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: modes.sh [--stock-kernel[=VERSION]] MODE...
# Record three events, one on a fixed counter, while pinned events move them between counters.
# Then compare each sample with the truth log. All modes share one guest.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

perf=${STOCK:+stock-}perf
pebs='instructions/aux-output,period=2003/upp,branches/aux-output,period=401/upp'
pebs+=',cpu/config=0x81d0,name=loads,aux-output,period=211/upp'

# record TRACE-TERMS OPTION... COMMAND...
record() {
	"$perf" record -q --no-buildid -e "{intel_pt/$1/u,$pebs}${modifier:-}" "${@:2}"
}

record_mode() {
	case $1 in
	task) record branch=0 move_counters 12 ;;
	branches) record '' move_counters 12 ;;
	no-mtc) record branch=0,mtc=0 move_counters 12 ;;
	addresses) record branch=0 -d move_counters 12 ;;
	callchains) record '' -g move_counters 8 ;;
	all-cpus) record branch=0 -a move_counters 12 ;;
	per-thread) record branch=0 --per-thread move_counters 12 ;;
	timeless) record branch=0 --per-thread --no-timestamp move_counters 12 ;;
	fork) record branch=0 move_counters 12 fork ;;
	snapshot) record branch=0 -Se move_counters 12 ;;
	overwrite) record branch=0 --overwrite move_counters 12 ;;
	overwrite-wraps)
		record branch=0 --overwrite -Se -m 1,128 move_counters 12 alone flood ;;
	overwrite-moves) record branch=0 --overwrite -m 2,128 move_counters 12 flood ;;
	overwrite-dumps) record branch=0 --overwrite --switch-output move_counters 12 signal ;;
	switch) record branch=0 --switch-output move_counters 12 signal ;;
	switch-steady) record '' --switch-output -z move_counters 12 signal alone ;;
	switch-all-cpus) record branch=0 --switch-output -a move_counters 12 signal ;;
	switch-timeless)
		record branch=0 --switch-output --per-thread --no-timestamp move_counters 12 signal ;;
	switch-by-stock) perf=stock-perf record branch=0 --switch-output move_counters 12 signal alone ;;
	pinned-by-stock) perf=stock-perf modifier=:D record branch=0 --per-thread move_counters 12 ;;
	zstd) record branch=0 -z move_counters 12 ;;
	pipe) record branch=0 -o - move_counters 12 | cat >perf.data ;;
	full-ring) record branch=0 -m 1,128 move_counters 15 stall ;;
	full-pipe) record branch=0 -m 1,128 -o - move_counters 15 stall | cat >perf.data ;;
	*) echo "there is no mode $1"; return 1 ;;
	esac
}

if [ "$1" = --in-guest ]; then
	for mode in "${@:2}"; do
		mkdir "$mode" && cd "$mode" || exit
		start=$(stat -c %s "$PMU_TRUTH_LOG")
		record_mode "$mode" >record.log 2>&1 && touch recorded
		echo "$start $(stat -c %s "$PMU_TRUTH_LOG")" >truth.range
		cd ..
	done
	exit 0
fi

# true_samples MODE: "EVENT IP", or for a load with its data address before the IP.
true_samples() {
	local start end

	read -r start end <"$1/truth.range"
	head -c "$end" truth | tail -c "+$((start + 1))" | awk -v mode="$1" '
		function value(key) {
			return match($0, " " key "=[^ ]*") ? \
			       substr($0, RSTART + length(key) + 2, RLENGTH - length(key) - 2) : ""
		}
		/ pebs / {
			print value("events"), value("counters") >(mode "/counters")
			for (i = split(value("events"), events, ","); i; i--) {
				data = mode == "addresses" && events[i] == "loads"
				address = data ? substr(value("addr"), 3) " " : ""
				print events[i], address substr(value("pc"), 3)
			}
		}' | sort
}

# samples MODE [PERF]: the same, from each file alone.
samples() {
	local file fields=event,ip

	[ "$1" != addresses ] || fields+=,addr
	for file in "$1"/perf.data*; do
		"${2:-$perf}" script -i "$file" --itrace=o -G -F "$fields" 2>>"$1/messages" ||
			echo failed
	done | awk '{
		sub("[/:].*", "", $1)
		print $1, (NF > 2 && $1 == "loads" ? $2 " " : "") $NF
	}' | sort
}

compare() {
	[ -e "$1/recorded" ] || { cat "$1/record.log"; return 1; }
	true_samples "$1" >"$1/expected"
	samples "$@" >"$1/actual"
	holds "$(wc -l <"$1/expected") > 300" &&
		equal "$(cut -d ' ' -f 1 "$1/actual" | uniq | xargs)" 'branches instructions loads'
}

all_right() {
	compare "$@" && diff "$1/expected" "$1/actual" && ! grep 'Intel PT:' "$1/messages"
}

none_wrong() {
	local all found

	compare "$1" && equal "$(comm -13 "$1/expected" "$1/actual")" '' || return
	all=$(wc -l <"$1/expected") found=$(wc -l <"$1/actual")
	equal "$(awk '/^Intel PT: left out/ { sum += $5 } END { print sum }' "$1/messages")" \
		$((all - found))
}

# The test is worth something only if one counter has served two events.
counters_moved() {
	true_samples "$1" >/dev/null
	grep -qx 'instructions 0x100000000' "$1/counters" &&
		grep -v , "$1/counters" | sort -u | cut -d ' ' -f 2 | sort | uniq -d | grep .
}

has_several_files() {
	local files=("$1"/perf.data.*)

	holds "${#files[@]} >= 3"
}

stock_reads() {
	local file

	for file in "$1"/perf.data*; do
		stock-perf script -i "$file" --itrace=o >/dev/null || return
	done
}

injects() {
	mkdir "$1.injected" && cp "$1"/{recorded,truth.range} "$1.injected" &&
		"$perf" inject -i "$1/perf.data" --itrace="$2" -o "$1.injected/perf.data" &&
		all_right "$1.injected" stock-perf
}

kernel=()
[[ $1 != --stock-kernel* ]] || { kernel=("$1"); shift; }
vm --cpu tremont "${kernel[@]}" --truth truth -- "$0" --in-guest "$@" || exit

for mode; do
	case $mode in
	# A later file does not decode, or has samples that are wrong or missing in silence.
	switch-*) symptom=$'got: .* failed|got: +\nexpected: [1-9]|\nexpected: \nexit status' ;;
	overwrite*) symptom=$crashes ;;
	full-ring) symptom=$'\nexpected: \nexit status' ;;
	*) symptom=$misses_lines ;;
	esac
	case $mode${kernel[*]:+-stock} in
	pinned-by-stock* | full-pipe-stock)
		check "$mode: a sample is right, or counted as unknown" none_wrong "$mode" ;;
	full-ring-stock | overwrite-moves* | switch-by-stock*)
		check_fix "$mode: a sample is right, or counted as unknown" stock="$symptom" \
			none_wrong "$mode" ;;
	*)
		check_fix "$mode: each sample is the truth log's" stock="$symptom" \
			all_right "$mode" ;;
	esac
	[[ -z ${STOCK:-} && $mode != *by-stock ]] || continue

	[[ $mode =~ wraps|steady ]] || check "$mode: counters changed hands" counters_moved "$mode"
	check "$mode: stock perf reads it" stock_reads "$mode"
	case $mode in
	switch* | *dumps) check "$mode: there are several files" has_several_files "$mode" ;;
	full-ring)
		check "$mode: it overflowed" prints 'LOST events' \
			perf report --stats -i "$mode/perf.data" ;;
	task) check "$mode: inject keeps each sample" injects "$mode" o ;;
	callchains) check "$mode: inject keeps each sample" injects "$mode" og ;;
	esac
done
finish
