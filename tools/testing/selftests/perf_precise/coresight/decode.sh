#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Synthetic recordings of every kind decode to exactly the branches that were taken.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$(dirname "$0")/common.sh"

# Three CPUs on sink 7, with IDs that are not the header's.
ids='id 0 7 3; id 1 7 5; id 3 7 0x6f'
shared='start 0; start 1; start 3
	run 0 7 3 20; run 1 7 5 31; run 3 7 0x6f 17; run 0 7 3 9; stop 1 7
	run 3 7 0x6f 12; run 1 7 5 40; stop 1 7; read 1; round
	run 1 7 5 8; run 0 7 3 50; stop 0 7; read 0'
shared=${shared//$'\n\t'/; }
# Stock loses what is in a buffer's last frame, so fill that frame with padding.
shared=${shared//stop/noise 7 0 0 1; stop}
# The same, with the IDs of the header.
legacy=${shared//7 3 /7 0x10 } legacy=${legacy//7 5 /7 0x12 } legacy=${legacy//0x6f/0x16}
# Two sinks that use the same two IDs. In each, a CPU's trace is in the other's buffer.
two_ids='id 0 1 3; id 1 1 5; id 2 2 3; id 3 2 5'
two='run 0 1 3 20; run 1 1 5 30; run 2 2 3 25; run 3 2 5 35'
two+='; noise 1 0 0 1; noise 2 0 0 1; stop 0 1; stop 3 2; read 0; read 3'
trbe_ids='id 0 10 1; id 2 12 1'
trbe='run 0 10 1 20; stop 0 10; run 2 12 1 30; stop 2 12; run 0 10 1 13; stop 0 10; read 0; read 2'
# Each buffer ends in padding, at the offsets where the next one starts.
padded=$(printf 'run 0 10 1 %d; stop 0 10; read 0; round; ' 5 20 31 44)'round'
# A thread that moves. Its exit comes before its trace, as from perf record.
moves='run 0 1 3 20; stop 0 1; run 2 2 3 30; stop 2 2'
moves+='; run 1 1 5 10; stop 1 1; run 0 1 3 7; stop 0 1'
stays='run 0 7 3 20; stop 0 7; run 1 7 5 30; stop 1 7'

# has_times BITS: with that timestamp option, the branches have the times that bit 28 gives them.
has_times() {
	local show=("$perf" script --itrace=b --ns -F 'hw:cpu,time,ip,addr' -i)

	record old '' "$ids" "$shared" && record new timestamp="$1" "$ids" "$shared" &&
		"${show[@]}" old.data >old.times && grep -q '\.0*[1-9]' old.times &&
		"${show[@]}" new.data | diff old.times -
}

for bits in 0x10 0x80; do
	check_fix "the timestamp interval of newer kernels, $bits" stock="$misses_lines" has_times $bits
done
check "a shared sink" decodes_silently '' "$ids" "$shared"
check "two sinks with equal IDs" decodes_silently '' "$two_ids" "$two"
check "TRBE" decodes_silently trbe "$trbe_ids" "$trbe"
check "payload version 0" decodes_silently '' 'id 0 0 3 0; id 1 0 5 0; id 3 0 0x6f 0' "$shared"
check "a later minor version" decodes_silently '' 'id 0 7 3 2; id 1 7 5 2; id 3 7 0x6f 2' "$shared"
for version in 0 1 2; do
	check "IDs only in a header of version $version" decodes header=$version "$legacy"
done
check_fix "and in that of a large machine" stock='map mismatch' decodes_silently cpus=96 "$legacy"
check "records that come last, and repeat" decodes_silently '' "$shared" round round "$ids" "$ids"
check "an AUX record a round after its trace" decodes_silently '' "$ids" \
	'run 0 7 3 20; stop-late 0 7; read 0; round; late; run 1 7 5 9; stop 1 7; read 1'
check_fix "a file without an index" stock="$crashes" decodes_silently no-index "$ids" "$shared"
check_fix "the branches in a buffer's last frame" stock="$misses_lines" \
	decodes_silently '' "$ids" "${shared//noise 7 0 0 1; /}"

for kind in pipe zstd 'pipe zstd'; do
	check_fix "$kind: a shared sink" stock="$refuses_header|$crashes" \
		decodes_silently "$kind" "$ids" "$shared"
	check_fix "$kind: two sinks, and late records" stock="$refuses_header|$crashes" \
		decodes_silently "$kind" "$two" round round "$two_ids"
	check_fix "$kind: TRBE" stock="$refuses_header|$crashes" \
		decodes_silently "trbe $kind" "$trbe_ids" "$trbe"
done
from_a_real_pipe() {
	record it pipe "$ids" "$shared" exit round round &&
		"$perf" script -i - --itrace=b -F cpu,ip,addr < <(cat it.data) | as_branches |
		diff <(by_cpu <it.expected) -
}
check_fix "a pipe in which the task exits" stock="$refuses_header" from_a_real_pipe

check "a thread on a shared sink" decodes_silently per-thread "$ids" "$stays" exit 'read 0'
check_fix "a thread on two sinks with equal IDs" stock='overlapping Trace IDs' \
	decodes_silently per-thread "$two_ids" "$moves" exit 'read 0'
check_fix "a thread on TRBE" stock='overlapping Trace IDs' \
	decodes_silently 'per-thread trbe' "$two_ids" "$moves" exit 'read 0'
check_fix "a thread in a pipe" stock="$refuses_header" \
	decodes_silently 'per-thread pipe' "$ids" "$stays" exit 'read 0'
check "an ID after the thread's exit" \
	decodes_silently per-thread "$stays" exit 'read 0' round "$ids"
threads=$(for i in $(seq 0 40); do echo "thread $i; $stays; exit; read 0"; done)
check_fix "more threads than CPUs" stock="$refuses_header" \
	decodes_silently per-thread "$ids" "$threads"

check "snapshots" decodes_silently snapshot "$ids" "$shared"
# The snapshot takes the last 10 frames: the end of one run, and all of another.
check "a snapshot that begins inside a record" decodes_silently snapshot "$ids" \
	'run 0 7 3 -300; run 1 7 5 20; stop 1 7; read 1 160'
check_fix "or inside a frame" stock="Couldn't find auxtrace buffer" \
	decodes_silently snapshot "$ids" \
	'run 0 7 3 -300; run 1 7 5 20; stop 1 7; read 1 163'
check "snapshots that overlap" decodes_silently snapshot "$ids" \
	'run 1 7 5 20; noise 7 0 0 1; stop 1 7; read 1' \
	'run 1 7 5 20; noise 7 0 0 1; stop 1 7; read 1 208'

lost='No AUX record describes'
check_fix "trace whose AUX record is lost" stock="$misses_lines" decodes_saying "$lost" '' "$ids" \
	'run 0 7 3 20; stop 0 7; run 1 7 5 20; stop-lost 0 7; run 0 7 3 20; stop 0 7; read 0'
check_fix "with TRBE" stock="$misses_lines" \
	decodes_saying "$lost" trbe "$trbe_ids" "${trbe/stop 0/stop-lost 0}"
check_fix "when all of them are" stock="$crashes" \
	decodes_saying "$lost" '' "$ids" "${shared//stop/stop-lost}"
check_fix "and with TRBE" stock="$crashes" \
	decodes_saying "$lost" trbe "$trbe_ids" "${trbe//stop/stop-lost}"
newest_first() {
	decodes_silently per-thread "$ids" \
		'run 0 7 3 20; stop-late 0 7; run 0 7 3 30; stop 0 7; late; read 0'
}
check_fix "AUX records newest first, as with --overwrite" stock="$misses_lines" newest_first

one_cpu() {
	record it '' "$ids" "$shared" && sed -i '/^3 /!d' it.expected && has_expected it --cpu 3
}
check_fix "--cpu finds a CPU's trace in the buffers of others" stock="$misses_lines" one_cpu

# same_as_stock OPTIONS STEPS -- ARGUMENT...
same_as_stock() {
	record it "$1" "$2" && stock-perf "${@:4}" -i it.data >stock.txt 2>/dev/null &&
		[ "$(wc -l <stock.txt)" -gt 5 ] && perf "${@:4}" -i it.data | diff stock.txt -
}
# injects_as_stock OPTIONS STEPS
injects_as_stock() {
	record it "$1" "$2" && stock-perf inject -i it.data -o stock.data --itrace=i10il &&
		perf inject -i it.data -o ours.data --itrace=i10il &&
		stock-perf script -i stock.data -F ip,dso,brstack >stock.txt &&
		grep -q 'loop.*/P/' stock.txt &&
		stock-perf script -i ours.data -F ip,dso,brstack | diff stock.txt -
}
for kind in "shared||$ids; $shared" "two sinks||$two_ids; $two" "TRBE|trbe|$trbe_ids; $trbe" \
	"padded buffers|trbe unaligned|$trbe_ids; $padded" \
	"thread|per-thread|$ids; $stays; exit; read 0; round"; do
	IFS='|' read -r name options steps <<<"$kind"
	for command in 'script --itrace=b --show-task-events' \
		'script --itrace=i3il -F +brstack,+flags' \
		'script --itrace=Zb' 'report -D' 'report --stats'; do
		# shellcheck disable=SC2086 # the command is words
		check "$name: $command is as in stock" same_as_stock "$options" "$steps" -- $command
	done
	check "$name: so are inject's branch stacks" injects_as_stock "$options" "$steps"
done

dumps_packets() {
	record it '' "$ids" "$shared" && stock-perf report -D -i it.data | grep Idx: |
		sort >stock.txt &&
		record it "$1" "$ids" "$shared" &&
		"$perf" report -D -i it.data | grep Idx: | sort | diff stock.txt -
}
check_fix "report -D has the packets of a pipe" stock="$misses_lines" dumps_packets pipe
check_fix "and of -z" stock="$misses_lines" dumps_packets zstd

# survives_inject OPTIONS STEPS [OPTION...]
survives_inject() {
	record it "$1" "$2" || return
	if [[ $1 == *pipe* ]]; then
		"$perf" inject -i - -o out.data "${@:3}" < <(cat it.data)
	else
		"$perf" inject -i it.data -o out.data "${@:3}"
	fi || return
	cp it.expected out.expected && has_expected out
}
consumes_ids() {
	survives_inject "$1" "$2" --itrace=b && perf=stock-perf has_expected out &&
		lacks 'AUX|HW_ID' stock-perf report --stats -i out.data
}
check "inject keeps the records" survives_inject '' "$two_ids; $two"
check_fix "also from a pipe" stock="$crashes" survives_inject pipe "$two_ids; $two"
check "inject --itrace consumes them" consumes_ids '' "$two_ids; $two"
check_fix "also from a pipe" stock="$refuses_header" consumes_ids pipe "$two_ids; $two"
check_fix "from -z" stock="$crashes" consumes_ids zstd "$two_ids; $two"
check_fix "and from both" stock="$refuses_header" consumes_ids 'pipe zstd' "$two_ids; $two"

# random_steps SEED: CPUs on random sinks with random IDs, whose records come at any time.
random_steps() {
	awk -v seed="$1" 'function below(n) { return int(rand() * n) }
	BEGIN {
		srand(seed)
		sinks = 1 + below(3)
		for (cpu = 0; cpu < 8; cpu++) {
			sink[cpu] = below(sinks)
			id[cpu] = next_id[sink[cpu]] += 1 + below(2)
		}
		for (i = 0; i < 60; i++) {
			cpu = below(8)
			print "run", cpu, sink[cpu], id[cpu], 2 + below(40)
			if (!below(3))
				print below(5) ? "stop" : "stop-lost", cpu, sink[cpu]
			if (!below(4))
				print "read", below(8) "\nround"
			if (!below(9))
				print "id", cpu, sink[cpu], id[cpu]
		}
		for (cpu = 0; cpu < 8; cpu++) {
			print "run", cpu, sink[cpu], id[cpu], 2
			print "stop", cpu, sink[cpu] "\nread", cpu
			print "id", cpu, sink[cpu], id[cpu]
		}
	}'
}
random_recordings() {
	local kinds=('' pipe zstd snapshot) seed

	for seed in $(seq 24); do
		decodes "cpus=8 ${kinds[seed % 4]}" "$(random_steps "$seed")" ||
			{ echo "seed $seed"; return 1; }
	done
}
check_fix "random recordings" stock="$refuses_header" random_recordings
finish
