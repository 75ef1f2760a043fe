#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: reload.sh VM-OPTION...
# A program loads three libraries at one address, renames itself, and executes another at its
# own address. Its samples and its edge counts equal the truth log's. With STOCK=1, stock perf
# decodes the recordings.
# shellcheck disable=SC2317 # check calls the functions

names=(plain untimed thread pipe)

if [ "$1" = --in-guest ]; then
	set -eu
	workload=(./reload "$PWD"/{first,second,twin}.so -- tour 1 0)
	record=(taskset 1 perf record -q -B -N --no-bpf-event)

	# With its files in the page cache, the program does not sleep, and one buffer spans all.
	"${workload[@]}" 2>/dev/null
	for name in "${names[@]}"; do
		start=$(stat -c %s "$PMU_TRUTH_LOG")
		case $name in
		plain) "${record[@]}" -e cs_etm//u -o plain.data "${workload[@]}" ;;
		untimed) "${record[@]}" -e cs_etm/timestamp=0/u -o untimed.data "${workload[@]}" ;;
		thread) "${record[@]}" -e cs_etm//u --per-thread -o thread.data "${workload[@]}" ;;
		pipe) "${record[@]}" -e cs_etm//u -o - "${workload[@]}" | cat >pipe.data ;;
		esac 2>"$name.addresses"
		echo "$name $start $(stat -c %s "$PMU_TRUTH_LOG")" >>ranges
	done
	exit
fi

here=$(dirname "$0")
# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$here/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/common.sh
. "$here/common.sh"
# shellcheck source=tools/testing/selftests/perf_precise/coresight/truth.sh
. "$here/truth.sh"

# The last two libraries have the same code, so only the system calls tell them apart.
build_programs() {
	local cc=(aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2) library

	for library in first:1 second:3 twin:3; do
		"${cc[@]}" -shared -fPIC -nostdlib -DNAME="in_${library%:*}" -DSHAPE="${library#*:}" \
			-o "${library%:*}.so" "$here/reload/plugin.c" || return
	done
	"${cc[@]}" -static -o reload "$here/reload/reload.c"
}
check "the programs build" build_programs
check "the guest records" vm "$@" --smp 2 --truth truth -- "$0" --in-guest
split_truth

# is_true NAME: without timestamps, the order is only that of each CPU.
is_true() {
	local order=cat

	[ "$1" != untimed ] || order=by_cpu
	equal "$(uniq -c "$1.addresses" | awk '{ print $1 }')" 3 &&
		true_branches "$1" | $order >"$1.expected" &&
		"$perf" script -i "$1.data" --itrace=b -F cpu,ip,addr | in_order | $order >"$1.actual" &&
		holds "$(wc -l <"$1.expected") > 5000" && diff "$1.expected" "$1.actual"
}

# has_names FILE [OPTION...]: which command ran which file, and which library how often.
has_names() {
	"$perf" script -i "$@" -F comm,ip,sym,symoff,dso >names &&
		equal "$(awk '$2 != "0" { sub(/.*\//, "", $NF); print $1 ":" $NF }' names |
			tr -d ')' | uniq | xargs)" \
			"$(printf 'reload:reload reload:%s.so ' first second twin)reload:reload renamed:reload tour:tour" &&
		equal "$(grep -oE 'in_(first|second|twin)\+0x0 ' names | uniq -c | xargs)" \
			'100 in_first+0x0 100 in_second+0x0 100 in_twin+0x0'
}

injects_names() {
	perf inject -i "$1.data" -o injected --itrace=i1i && has_names injected
}

# An exception is an edge to 0, from a system call or from the instruction that it came before.
has_true_edges() {
	perf flow edges -i "$1.data" --csv >edges.csv && python3 - "$1" <<'END'
import collections, csv, sys

library = int(open(sys.argv[1] + ".addresses").readline(), 16)
true, found = collections.Counter(), collections.Counter()
for line in open(sys.argv[1] + ".truth"):
    kind, *words = line.split()
    fields = dict(word.split("=") for word in words if "=" in word)
    if kind == "branch":
        true[int(fields["pc"], 16), int(fields["target"], 16)] += 1
    elif kind == "exception":
        true[int(fields["pc"], 16) - 4 * (fields["type"] == "call"), 0] += 1


def address(row, end):
    dso = row[end + "_dso"]
    base = 0 if dso == "[unknown]" else library if dso.endswith(".so") else 0x400000
    return base + int(row[end + "_offset"], 16)


calls = collections.Counter()
for row in csv.DictReader(open("edges.csv")):
    found[address(row, "from"), address(row, "to")] += int(row["count"])
    if row["from_symbol"] == "work" and row["to_symbol"].startswith("in_"):
        calls[row["to_symbol"]] += int(row["count"])
assert len(true) > 500 and true == found, (true - found, found - true)
assert calls == {"in_first": 100, "in_second": 100, "in_twin": 100}, calls
END
}

# The libraries run below main, in frames that began many system calls earlier.
has_callers() {
	perf script -i "$1.data" --itrace=i7ig -F ip,sym | grep -A 2 --no-group-separator ' in_' |
		awk '{ print $2 }' | paste - - - | uniq >callers &&
		equal "$(xargs <callers)" 'in_first work main in_second work main in_twin work main'
}

for name in "${names[@]}"; do
	[[ -z ${STOCK:-} || $name != pipe ]] || continue
	check_fix "$name: the branches are true" stock="$misses_lines" is_true "$name"
	check_fix "$name: so are the commands and symbols" stock='^got: ' \
		has_names "$name.data" --itrace=i1i
	[ -z "${STOCK:-}" ] || continue

	check "$name: also with OpenCSD" with_setting fast-path=false has_names "$name.data" --itrace=i1i
	check "$name: the edge counts are true" has_true_edges "$name"
	check "$name: also in small chunks" with_setting 'threads=3 chunk-size=2000' has_true_edges "$name"
	check "$name: the call stacks are true" has_callers "$name"
done
for name in plain thread; do
	[ -n "${STOCK:-}" ] || check "$name: the names are the same after inject" injects_names $name
done
finish
