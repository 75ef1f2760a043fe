#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf reads what a newer perf writes, and skips text in a captured pipe.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/recordings/common.sh
. "$(dirname "$0")/common.sh"

# reads NOTICE OPTION...: perf shows every sample and the event's name, and says only NOTICE.
reads() {
	write_recording.py it --samples 100 "${@:2}" && has_samples 100 || return
	if [ "$1" ]; then
		said "^Skipped .*$1" && equal "$(wc -l <messages)" 1 || return
	else
		said_nothing || return
	fi
	capped report --stdio -i it.data | grep "Samples: 100 .*ticks"
}

drop=--drop-unknown
[ -z "${STOCK:-}" ] || drop=

# converts OPTION...: perf inject turns the recording into one that stock perf reads.
converts() {
	write_recording.py new "$@" && capped inject ${drop:+"$drop"} -i new.data -o it.data &&
		perf=stock-perf has_samples 20 && said_nothing
}

# converts_unasked OUTPUT OPTION...: with no option of its own, perf inject does so too.
converts_unasked() {
	write_recording.py new "${@:2}" || return
	if [ "$1" = pipe ]; then
		capped inject -i new.data >it.data
	else
		capped inject -i new.data -o it.data
	fi && said_nothing && perf=stock-perf has_samples 20 && said_nothing
}

# has_frames OPTION...: each sample has the two user frames of its own deferred record.
has_frames() {
	write_recording.py it --deferred "$@" && capped script -F ip -i it.data >frames &&
		seq 20 | awk '{ printf "%x\n%x\n", 4096 + $1, 6144 + $1 }' |
		diff - <(awk 'NF { print $1 }' frames) && said_nothing
}

for form in file pipe; do
	pipe=()
	[ $form = file ] || pipe=(--pipe)

	check "$form: plain" reads '' "${pipe[@]}"
	check "$form: zstd" reads '' --zstd 81 "${pipe[@]}"
	check_fix "$form: zstd of type 83" stock='failed to process type: 83' \
		reads '' --zstd 83 "${pipe[@]}"
	check_fix "$form: a longer attribute with new fields" stock="$refuses_attr|$says_nothing" \
		reads '1 attribute in part, of size 256' \
		--attr-size 256 --new-fields "${pipe[@]}"
	check_fix "$form: unknown records and features" stock='failed to process type: 99' \
		reads '4 records of type 40, 63, 99, 1000, from offset [0-9]+; 2 features' \
		--unknown "${pipe[@]}"
	check_fix "$form: all at once" stock="$refuses_attr|type: 83" \
		reads 'records.*features.*attribute' \
		--unknown --zstd 83 --attr-size 184 --new-fields "${pipe[@]}"
	check_fix "$form: perf inject converts it" stock="$refuses_attr|failed to process" \
		converts --unknown --attr-size 144 "${pipe[@]}"
	check_fix "$form: what Linux 7.3 adds and no result needs" stock="$refuses_attr|type: 8[04]" \
		reads '' --unused --attr-size 144 --new-fields "${pipe[@]}"
	check_fix "$form: deferred call chains in zstd" stock='type: 83' \
		has_frames --zstd 83 "${pipe[@]}"
	for output in file pipe; do
		check_fix "$form: stock perf reads the $output that perf inject makes of all that" \
			stock="$refuses_attr|type: 8[034]|$crashes" converts_unasked $output \
			--unused --deferred --zstd 83 --attr-size 144 "${pipe[@]}"
	done
done
check_fix "a longer attribute whose new fields are unused" stock="$refuses_attr" \
	reads '' --attr-size 144
check "unknown features alone need no notice" reads '' --unknown-features
check_fix "deferred call chains in the other byte order" stock='unknown events' \
	has_frames --big-endian
check "the other byte order" reads '' --big-endian
check_fix "that with all that is new" stock="$refuses_attr" \
	reads 'records.*features.*attribute' --big-endian --unknown \
	--zstd 83 --attr-size 184 --new-fields
check "a shorter attribute" reads '' --attr-size 96

write_recording.py pipe --pipe

# ignores OFFSET TEXT: perf skips TEXT, both in a saved pipe and in a real one.
ignores() {
	{ head -c "$1" pipe.data && printf '%s' "$2" && tail -c "+$(($1 + 1))" pipe.data; } >it.data
	has_samples 20 && said "Ignored ${#2} bytes of text in it.data, from offset $1\\." &&
		has_samples 20 - < <(cat it.data) && said "Ignored ${#2} bytes"
}

size=$(stat -c %s pipe.data)
message=$'[ perf record: Woken up 1 times to write data ]\n'
check_fix "text at the end of a pipe" stock='unexpected end of event stream' \
	ignores "$size" "$message"
check_fix "text that is shorter than a header" stock="$says_nothing" ignores "$size" $'ok\n'
check_fix "more text than a record holds" stock='failed to process type' \
	ignores "$size" "$(seq 20000)"
# The type of a sample is a tab, that of an MMAP2 a newline, and that of a COMM neither.
for record in 4 6 12; do
	check_fix "text after record $record" stock='[0-9] samples, not the first 20' \
		ignores "$(awk "NR == $record { print \$2 }" pipe.map)" \
		"$message"
done
finish
