#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whatever stock perf writes must pass our checks, and show what it shows to stock.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/recordings/common.sh
. "$(dirname "$0")/common.sh"

cat >guest.sh <<'END'
set -e
work='work 20000 branches'
record() {
	stock-perf record -q -N -o "$1.file" "${@:2}" -- $work
	stock-perf record -q -o - "${@:2}" -- $work >"$1.pipe"
}

record plain -e task-clock -c 20000
record chains -e cycles -c 50000 --call-graph dwarf,512 -I -d --phys-data --data-page-size
record group -e '{cycles,instructions}:S' -c 50000 -s -k mono --buildid-mmap
record sideband -e cycles -c 50000 -a --switch-events --namespaces --all-cgroups -z
record tracepoints -e 'sched:*'
stock-perf record -q -N -o tail.file -e cycles -c 50000 --tail-synthesize --overwrite -- $work
stock-perf stat record -o counts.stat -a -e cycles,task-clock -- $work
stock-perf stat record -e '{cycles,instructions}' -- $work | cat >piped-counts.stat
END
check "the guest records" vm --cpu zen4 -- bash guest.sh

# Stock takes this machine's vDSO for the guest's, so its names and callers there are wrong.
without_vdso() {
	awk '!/^\t/ { is_in_vdso = 0 }
		sub(/[^ ]+ \(\[vdso\]\)$/, "([vdso])") { is_in_vdso = 1 }
		!(is_in_vdso && /^\t/)' "$1" | sort
}

# as_stock FILE COMMAND...: both perfs print the same.
as_stock() {
	stock-perf "${@:2}" -i "$1" >expected 2>&1 && [ -s expected ] || return
	capped "${@:2}" -i "$1" >actual || return
	cat messages >>actual
	# Our call chains may go on where stock's end, and a frame's line starts with a tab.
	# Stock ends some chains with the address -1, which is no frame.
	diff <(without_vdso expected) <(without_vdso actual | grep -v '^Lost the feature BUILD_ID') \
		>differences
	equal "$(grep '^[<>]' differences | grep -vE $'^> \t|^< \tf{16} ')" ''
}

# injected_as_stock FILE OPTION...: so they do after stock's inject, into a file and a pipe.
injected_as_stock() {
	stock-perf inject -i "$@" -o it.data && as_stock it.data script || return
	stock-perf inject -i "$@" -o - >it.data && as_stock it.data script
}

# keeps_build_ids PIPE
keeps_build_ids() {
	"$perf" inject -b -i "$1" -o it.data && prints $'/work(\n|$)' stock-perf buildid-list -i it.data
}

# names_the_loss PIPE
names_the_loss() {
	stock-perf inject -b -i "$1" -o it.data && as_stock it.data script &&
		said 'Lost the feature BUILD_ID at offset [0-9]+ of it.data: perf inject wrote'
}

for file in *.file *.pipe; do
	check "$file" as_stock "$file" script
done
for file in {plain,chains,group}.{file,pipe}; do
	for option in -b -B --buildid-all --mmap2-buildid-all; do
		check "$file after inject $option" injected_as_stock "$file" "$option"
	done
done
for file in *.stat; do
	check "$file" as_stock "$file" stat report
done
check_fix "perf inject keeps the build IDs of a pipe" stock="^no '/work" \
	keeps_build_ids plain.pipe
check_fix "their loss in a file from stock is named" stock="no 'Lost the feature" \
	names_the_loss plain.pipe
finish
