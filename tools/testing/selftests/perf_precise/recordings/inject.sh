#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject loses nothing of its input, whether that is a file, a directory or a pipe.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/recordings/common.sh
. "$(dirname "$0")/common.sh"

# record NAME OPTION...: record the page faults of programs that run on all CPUs.
record() {
	stock-perf record -q -N -e page-faults:u -c 1 -o "$1" "${@:2}" -- \
		sh -c 'seq 1000 | gzip | wc -c' >/dev/null 2>&1
}

# Stock perf has the vDSO's symbols only if another test has put it in the build-ID cache.
samples() {
	"$1" script -F tid,time,ip,sym --ns -i "$2" 2>/dev/null | sed 's/__vdso_.*/[unknown]/' | sort
}

# copies INPUT OPTION...: both perfs find every sample in the copy, as a file and as a pipe.
copies() {
	samples stock-perf "$1" >expected && [ -s expected ] && rm -rf it.data* || return
	capped inject -i "$@" -o it.data && equal "$(stat -c %F it.data)" 'regular file' &&
		samples "$perf" it.data | diff -q expected - &&
		samples stock-perf it.data | diff -q expected - &&
		capped inject -i "$@" | samples stock-perf - | diff -q expected -
}

repairs_threads() {
	rm -rf killed it.data* && cp -r threads killed && as_if_killed threads/data killed/data &&
		capped inject -i killed -o it.data &&
		samples stock-perf it.data | diff -q <(samples stock-perf threads) -
}

# finds_build_id INPUT
finds_build_id() {
	capped inject -b -i "$1" -o ids.data && stock-perf buildid-list -i ids.data >actual || return
	grep -E '^[0-9a-f]{40} .*/gzip$' actual || { echo "no build ID"; false; }
}

record threads --threads
record threads-z --threads -z
record zstd.data -z -B
record plain.data
check_fix "--threads" stock='got: +directory' copies threads
check_fix "--threads, with -b" stock='got: +directory' copies threads -b
check_fix "--threads -z" stock='got: +directory' copies threads-z
check_fix "--threads, killed" stock='data size field is 0' repairs_threads
check "-z" copies zstd.data
check_fix "-b looks into compressed records" stock='no build ID' finds_build_id zstd.data

keeps_build_ids() {
	stock-perf buildid-list -i plain.data >expected && grep -q '/gzip$' expected &&
		capped inject -i plain.data -o ids.data &&
		stock-perf buildid-list -i ids.data | diff expected - &&
		capped inject -i plain.data | capped inject -o ids.data &&
		stock-perf buildid-list -i ids.data | diff expected -
}

check_fix "a copy keeps the build IDs" stock='< [0-9a-f]+ .*/gzip' keeps_build_ids

machine() {
	stock-perf report --header-only -I -i "$1" |
		grep -E '^# (hostname|arch|nrcpus|cpuid|pmu map|event|sibling|node|cpu_core)' | sort
}

# describes INPUT OUTPUT: the copy describes the machine of write_recording.py, not this one.
describes() {
	machine file.data >expected && grep -q 'hostname : host$' expected || return
	if [ "$2" = pipe ]; then
		capped inject -i "$1" >machine.data
	else
		capped inject -i "$1" -o machine.data
	fi && machine machine.data | diff expected -
}

write_recording.py file
write_recording.py pipe --pipe
check_fix "a pipe made of a file describes its machine" stock='< # hostname' describes file.data pipe
check_fix "a file made of a pipe does" stock='< # hostname' describes pipe.data file
check "a pipe made of a pipe does" describes pipe.data pipe

# keeps_unknown OUTPUT INJECT-OPTIONS OPTION...
keeps_unknown() {
	write_recording.py new --unknown "${@:3}" || return
	if [ "$1" = pipe ]; then
		capped inject ${2:+"$2"} -i new.data >it.data
	else
		capped inject ${2:+"$2"} -i new.data -o it.data
	fi && ! grep Skipped messages && has_samples 20 &&
		said '4 records of type [0-9, ]+ from offset [0-9]+; 2 features with number 60, 200,'
}

# stays_in_turn: inject -b sorts by time, and the record of type 40 has the time of sample 1.
stays_in_turn() {
	write_recording.py new --unknown && capped inject -b -i new.data -o it.data &&
		python3 - <<'END'
import struct
data = open('it.data', 'rb').read()
offset, size = struct.unpack_from('QQ', data, 40)
end, types = offset + size, []
while offset < end:
    kind, _, size = struct.unpack_from('IHH', data, offset)
    types += [kind] if kind in (9, 40, 63) else []
    offset += size
assert types[:5] == [9, 40, 9, 63, 9], types
END
}

# The remaining checks use input that stock perf cannot read.
[ -z "${STOCK:-}" ] || finish

rm -rf it.data*
for output in file pipe; do
	check "unknown records, from a file to a $output" keeps_unknown $output ''
	check "unknown records, from a pipe to a $output" keeps_unknown $output '' --pipe
	check "unknown records in zstd, with -b to a $output" keeps_unknown $output -b --zstd 83
done
check "unknown records keep their place in time" stays_in_turn

refuses_other_order() {
	write_recording.py big --big-endian && ! capped inject -i big.data -o little.data &&
		said 'other byte order' && [ ! -e little.data ]
}

check "the other byte order is refused, not garbled" refuses_other_order
finish
