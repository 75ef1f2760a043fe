#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: record_in_guest.sh MILLIONS KERNEL_TEXT_START KERNEL_TEXT_SIZE NAME...
# The part of record.sh that runs in the guest. Stock perf records NAME.new, with its
# defaults. A name can end in -8, for a copy of the program on each of 8 CPUs, and then in
# -cyc, for CYC packets.
# shellcheck disable=SC2154 # scripts/lib/testing.sh sets build

set -eu

millions=$1 text_start=$2 text_size=$3
sources=$build/stock/linux
export PERL_HASH_SEED=1

# scaled N: N is what makes a million branches.
scaled() {
	awk "BEGIN { printf \"%d\", $1 * $millions / $copies + 1 }"
}

# text BYTES: prose and tables, none of it twice.
text() {
	cat "$sources"/Documentation/{admin-guide,networking,filesystems}/*.rst | head -c "$1" >"$input"
}

# functions N: C with loops, switches and calls, each function a little different.
functions() {
	awk -v n="$1" 'BEGIN {
		print "int f0(const int *p, int n);"
		for (i = 1; i <= n; i++) {
			print "int f" i "(const int *p, int n) { int sum = " i ";"
			if (i % 2)
				print "for (int i = 0; i < n; i += " 1 + i % 3 ")"
			if (i % 3)
				print "if (p[sum & 7] > " i * 37 % 101 ") sum ^= n << " i % 7 "; else"
			if (i % 5 == 0)
				print "switch (*p++) { case 1: n--; break; case 4: sum *= 3; } if (n)"
			print "sum += f" int(i / 2) "(p + 1, n / " 2 + i % 9 "); return sum; }"
		}
	}' >"$input"
}

# shellcheck disable=SC2016 # for perl
count_words='
	while (<>) {
		$count{lc $_}++ for /[a-z]+/gi;
		$widths[length() % 80]++;
	}
	printf "%6d %s\n", $count{$_}, $_ for sort { $count{$b} <=> $count{$a} or $a cmp $b } keys %count'

# record NAME RECORD_ARGUMENT...
# Record into memory, or the guest would fill its buffers while perf waits for a busy host.
record() {
	stock-perf record -o /dev/shm/data "${@:2}" >/dev/null 2>"$1.log" || { cat "$1.log"; exit 1; }
	cp /dev/shm/data "$1.new"
	rm /dev/shm/data
}

# A first run brings the files in, which would otherwise be most of a small trace.
warm() {
	"$@" </dev/null >/dev/null
}

echo 400000 >/proc/sys/kernel/perf_event_max_sample_rate
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
input=/dev/shm/input

# trace COMMAND...
trace() {
	local event=intel_pt//

	[[ $name != *-cyc ]] || event=intel_pt/cyc/
	# shellcheck disable=SC2016 # for the inner shell
	((copies == 1)) || set -- bash -c 'for cpu in {0..7}; do taskset -c $cpu "$@" & done; wait' - "$@"
	record "$name" -e $event -m ,16M "$@"
}

for name in "${@:4}"; do
	copies=1
	[[ $name != *-8* ]] || copies=8
	case ${name%%-*} in
	compressor)
		text "$(scaled 60000)"
		warm gzip -c
		trace gzip -c $input ;;
	interpreter)
		text "$(scaled 12500)"
		warm perl -e "$count_words"
		trace perl -e "$count_words" $input ;;
	compiler)
		functions "$(scaled 0.65)"
		compiler=("$(gcc -print-prog-name=cc1)" -quiet -O1 -o /dev/null)
		warm "${compiler[@]}"
		trace "${compiler[@]}" $input ;;
	threads)
		text "$(scaled 26000)"
		warm xz -1 -T4 -c
		trace xz -1 -T4 --block-size="$(scaled 3250)" -c $input ;;
	timeless)
		text "$(scaled 80000)"
		warm compress /dev/null
		record "$name" --per-thread -e intel_pt/tsc=0,mtc=0/u compress $input ;;
	pebs)
		text "$(scaled 12500)"
		warm perl -e "$count_words"
		events=cpu/event=0xc4,aux-output,period=53,name=branches/upp
		events+=,cpu/event=0xc0,aux-output,period=211,name=instructions/upp
		record "$name" -e "{intel_pt/branch=0/u,$events}" perl -e "$count_words" $input ;;
	*)
		echo "there is no recording '$name'" >&2
		exit 2 ;;
	esac

	# The other part patches the kernel differently, and its recording has none of it.
	[[ $name == pebs || -e code ]] || {
		dd if=/dev/mem of=code.part bs=1M iflag=skip_bytes,count_bytes status=none \
			skip="$text_start" count="$text_size"
		mv code.part code
	}
done
