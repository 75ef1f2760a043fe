#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tracepoints and hardware trace show the same through a pipe as they do from a file.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/recordings/common.sh
. "$(dirname "$0")/common.sh"

cat >guest.sh <<'END'
set -e
events='sched:sched_switch,sched:sched_waking,sched:sched_stat_runtime,sched:sched_process_fork'
events+=,kmem:kmalloc,kmem:kfree,irq:softirq_raise,irq:softirq_entry,irq:softirq_exit
events+=,raw_syscalls:sys_enter,raw_syscalls:sys_exit,lock:contention_begin,lock:contention_end
record="stock-perf record -q -N -a -R -c 1 -e $events"
$record -o file.data -- sh -c '/bin/true; /bin/true'
$record -o - -- sh -c '/bin/true; /bin/true' >pipe.data

# The ring can hold every sample, so none is lost. Waking perf for each one makes many rounds.
record='stock-perf record -q -N -m 128 --no-buffering --aux-sample=4096'
record+=' -e {intel_pt//u,branches/period=1500/u}'
$record -o aux.data -- work 3000 branches
$record -o aux-zstd.data -z -- work 3000 branches
$record -o - -- work 3000 branches >aux-pipe.data

# Each of these recordings has all of its trace in one buffer.
record='stock-perf record -q -N --per-thread -e intel_pt//u'
$record -o trace.data -- work 3000 branches
$record -o - -- work 3000 branches >trace-pipe.data
END
# The recordings have no copy of the vDSO, which glibc 2.41 calls in every program.
check "the guest records" vm --cpu icelake --append vdso=0 -- bash guest.sh

# Stock perf does not look up the kernel's addresses in the fields of a pipe.
fields() {
	stock-perf script -i "$1" 2>/dev/null | sed 's/call_site=[^ ]*//'
}

# copied INPUT OUTPUT OPTION...: stock perf finds the same fields in the copy.
copied() {
	fields "$1" | sort >expected && grep -q 'sched_switch: .*==>' expected || return
	if [ "$2" = pipe ]; then
		capped inject -i "$1" "${@:3}" >it.data
	else
		capped inject -i "$1" "${@:3}" -o it.data
	fi && fields it.data | sort | diff -q expected -
}

from_standard_input() {
	capped inject -b < <(cat pipe.data) | fields - | sort | diff -q <(fields pipe.data | sort) -
}

differ='Files .* differ' misread='failed to process type'
check_fix "perf inject, from a pipe to a file" stock="$misread" copied pipe.data file
check_fix "with -b" stock="$differ" copied pipe.data file -b
check_fix "from a pipe to a pipe" stock="$misread" copied pipe.data pipe
check_fix "from a file to a pipe" stock="$differ" copied file.data pipe
check_fix "between two live pipes" stock="$differ" from_standard_input

# run INPUT ARGUMENT...: run perf with INPUT in place of the argument @.
run() {
	local arguments=("${@:2}")

	capped "${arguments[@]/#@/$1}" && cat messages
}

# as_from_file REGEX ARGUMENT...: the pipes of perf inject and perf record show what a file does.
as_from_file() {
	run file.data "${@:2}" >expected && grep -Eq "$1" expected || return
	run - "${@:2}" < <("$perf" inject -i file.data 2>/dev/null) >actual &&
		diff -q expected actual &&
		run - "${@:2}" < <(cat pipe.data) >actual && grep -Eq "$1" actual
}

# reads SYMPTOM REGEX ARGUMENT...
reads() {
	check_fix "perf ${*:3}" stock="$1" as_from_file "${@:2}"
}

reads 'No sched_switch' ' true\[[0-9]+\] ' sched -i @ timehist
reads "$differ" ' true[:(]' sched -i @ latency
reads "$differ" '=> sh:' sched -i @ map
reads 'No slab' 'Total bytes requested: [1-9]' kmem -i @ --slab stat
reads "$misread" '\(s\)[A-Z]+:' kwork -k softirq report -i @
reads "$misread" 'contended' lock -i @ contention
reads 'Segmentation fault' ' true/[0-9]+ .*\(' trace -i @
reads "$differ" 'sched:sched_switch' evlist -i @
reads "$misread" 'kmalloc: call_site=' script -i @

PYTHONPATH=$(dirname "$0")/../readers python3 -B - <<'END'
from pathlib import Path
from perf_data import Recording, kind_of, pack, record

LOST, EXIT = 2, 4
recording = Recording.parse(Path('file.data').read_bytes())
at = [kind_of(data) for data in recording.records].index(EXIT)
sample_id = recording.records[at][32:]
recording.records.insert(at, record(LOST, recording.events[0][1][:8] + pack('Q', 50) + sample_id))
for form in 'file', 'pipe', 'zstd':
    Path(f'lost-{form}.data').write_bytes(getattr(recording, f'as_{form}')())
END

# lost_share FORM ARGUMENT...
lost_share() {
	run "lost-$1.data" "${@:2}" | grep -E 'INFO: .* lost events \(50 out of '
}

# same_share ARGUMENT...: each form has the share that stock gives for the file.
same_share() {
	local form

	perf=stock-perf lost_share file "$@" >expected || return
	for form in file zstd pipe; do
		lost_share "$form" "$@" >actual && diff -q expected actual || return
	done
}

check_fix "the share of lost events in perf sched" stock="$differ" same_share sched -i @ latency
check_fix "and in perf kwork" stock="$differ" same_share kwork -k softirq report -i @

counts() {
	capped report --stats -i pipe.data >actual || return
	grep -E "SAMPLE events: +$(stock-perf script -F tid -i pipe.data | wc -l) " actual ||
		{ echo "no count of the samples"; false; }
}

check_fix "perf report --stats" stock='no count' counts

charts() {
	capped timechart -i - -o it.svg < <(cat pipe.data) && grep -q '>true' it.svg
}

differs() {
	capped diff pipe.data pipe.data >actual && grep -q "Event 'sched:sched_switch'" actual
}

check_fix "perf timechart" stock='No trace sample' charts
check_fix "perf diff" stock="$misread" differs

# branches PERF INPUT [FIELDS]
branches() {
	"$1" script --itrace=b -F "tid,ip${3:-}" -i "$2" 2>/dev/null
}

# Stock perf decodes AUX samples only if a file has them, and not compressed.
aux_through_pipe() {
	branches stock-perf aux.data ,addr >expected && holds "$(wc -l <expected) > 1000" &&
		capped inject -i aux.data | branches "$perf" - ,addr | diff -q expected -
}

# decodes_aux INPUT
decodes_aux() {
	capped inject --buildid-all -i "$1" -o it.data && branches stock-perf it.data >expected &&
		holds "$(wc -l <expected) > 1000" && branches "$perf" "$1" | diff -q expected - &&
		capped inject --itrace=b -i "$1" -o it.data &&
		branches "$perf" it.data | diff -q expected -
}

check_fix "AUX samples, from perf inject's pipe" stock="$differ" aux_through_pipe
check_fix "AUX samples, from perf record's pipe" stock="$differ" decodes_aux aux-pipe.data
check_fix "compressed AUX samples" stock='false: [0-9]+ > 1000' decodes_aux aux-zstd.data

after_exit() {
	branches stock-perf trace.data >expected && holds "$(wc -l <expected) > 1000" &&
		capped inject -i trace.data | branches "$perf" - | diff -q expected -
}

check_fix "a thread's trace that follows its exit in a pipe" stock="$differ" after_exit

# cut_in_packet INPUT: print a place in the second half of the trace, and late in a TIP packet.
# It is a multiple of 8 bytes into the trace, as perf keeps no less.
cut_in_packet() {
	perf report -D -i "$1" 2>/dev/null | python3 -c '
import re, struct, sys
data = open(sys.argv[1], "rb").read()
start = data.index(struct.pack("IHH", 71, 0, 48))
size = struct.unpack_from("Q", data, start + 8)[0]
tips = re.findall(r"^\.  (\w+):  (?:\w\w ){5} +TIP ", sys.stdin.read(), re.M)
ends = [int(offset, 16) + 4 for offset in tips]
print(start + 48 + next(end for end in ends if end > size // 2 and end % 8 == 0))' "$1"
}

# decodes_start INPUT: the file is cut inside a packet, whose bytes must not become branches.
decodes_start() {
	local end lines

	end=$(cut_in_packet "$1") && head -c "$end" "$1" >cut.data &&
		branches "$perf" "$1" >expected || return
	branches "$perf" cut.data >actual
	lines=$(wc -l <actual)
	holds "$lines > $(wc -l <expected) / 4" &&
		diff -q <(head -n $((lines - 1)) expected) <(head -n -1 actual) &&
		capped inject -i cut.data -o it.data && branches perf it.data | diff -q actual - &&
		branches stock-perf it.data >by-stock &&
		diff -q <(head -n $((lines - 1)) by-stock) <(head -n -1 actual)
}

check_fix "a file that is cut inside its only AUX buffer" stock='false: 0 >' decodes_start trace.data
check_fix "a pipe that is" stock='false: 0 >' decodes_start trace-pipe.data
finish
