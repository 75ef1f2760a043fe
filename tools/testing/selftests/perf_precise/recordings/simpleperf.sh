#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf reads what each generation of Android's simpleperf writes.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/recordings/common.sh
. "$(dirname "$0")/common.sh"

kernel='in_kernel in_module [unknown]'

# has_symbols FILE
has_symbols() {
	capped script -F ip,sym -i "$1" >actual || return
	equal "$(awk '{ print $2 }' actual | paste -s -d ' ')" \
		"program a.Class.method compiled recompiled listed $kernel program" &&
		! grep -E 'Skipped|No kallsyms' messages && ! grep -E '/bin/sh|/app|/jit' binaries
}

# has_tracepoint FILE TEXT
has_tracepoint() {
	capped script -i "$1" >actual || return
	grep "app .*test:tick: $2" actual
}

# injected FILE TEXT OPTION...
injected() {
	capped inject -i "$1" -o it.data "${@:3}" || return
	has_symbols it.data && has_tracepoint it.data "$2"
}

# converted FILE TEXT: stock perf reads what perf inject writes into a pipe.
converted() {
	capped inject --drop-unknown -i "$1" >it.data && perf=stock-perf has_tracepoint it.data "$2"
}

refused='incompatible file format'
for generation in 1 2 3; do
	file=$generation.data fields=level=5
	((generation < 3)) || fields=
	write_simpleperf.py $generation $file

	check_fix "generation $generation: symbols" stock="$refused" has_symbols $file
	check_fix "generation $generation: a tracepoint" stock="$refused" has_tracepoint $file "$fields"
	check_fix "generation $generation: perf inject" stock="$refused" injected $file "$fields"
	check_fix "generation $generation: with -b" stock="$refused" injected $file "$fields" -b
done
[ -n "${STOCK:-}" ] || check "perf inject converts it for stock perf" converted 1.data level=5

# Leave out the tracepoint, which stock perf refuses. Loading kernel symbols moves their map.
other_kallsyms() {
	cp 1.data it.data && poke it.data 32 8 128 &&
		poke it.data "$(peek it.data 40)" 4 68 &&
		echo 'ffffff9000080000 T named_by_user' >kallsyms &&
		capped script -F ip,sym --kallsyms kallsyms -i it.data >actual && grep named_by_user actual
}

check_fix "a kernel whose map moves past its modules" stock='exit status 139' other_kallsyms
finish
