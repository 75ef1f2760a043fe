#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --call-graph dwarf, over the ordinary options of compilers and linkers.
# Usage: unwind.sh [all]

# shellcheck source=tools/testing/selftests/perf_precise/symbols/common.sh disable=SC2154
. "$selftests/symbols/common.sh"

no_tables='-fno-asynchronous-unwind-tables -fno-unwind-tables'
cut_short='stock=got: +0|false: 0 >= 50'

build() {
	rm -rf prog prog.debug .debug
	"$@" -o prog "$programs/calls.c"
}

# split_debug STRIP_OPTION [OBJCOPY_OPTION]
split_debug() {
	objcopy --only-keep-debug "${@:2}" prog prog.debug &&
		objcopy "$1" --add-gnu-debuglink=prog.debug prog
}

# all_through PATTERN...: each sample in leaf has that stack. It touches 50 pages, but now and
# then has another page fault.
all_through() {
	local all

	all=$(samples_in leaf)
	holds "$all >= 50" && equal "$(stacks_through "$@")" "$all"
}

reaches_main() {
	record --call-graph dwarf,1024 ./prog && all_through leaf middle outer main
}

# unwinds COMPILER OPTION...
unwinds() {
	build "$@" && reaches_main
}

# unwinds_split 'STRIP_OPTION [OBJCOPY_OPTION]' COMPILER OPTION...
unwinds_split() {
	# shellcheck disable=SC2086
	build "${@:2}" && split_debug $1 && reaches_main
}

# crosses_libc MODE COMPILER OPTION...
crosses_libc() {
	build "${@:2}" && record -m 512 --call-graph dwarf,16384 ./prog "$1" &&
		all_through leaf middle outer '.*' main
}

# from_every_instruction COMPILER OPTION...
from_every_instruction() {
	local all

	build "$@" && perf record -q -e cpu-clock:u -c 100000 --call-graph dwarf,512 ./prog spin || return
	all=$(stacks_through '(leaf|middle|outer)')
	holds "$all >= 50" && equal "$(stacks_through '(leaf )?(middle )?outer' main)" "$all"
}

marks_short_copy() {
	build gcc -O0 && record --call-graph dwarf,64 ./prog &&
		all_through 'leaf.* .unknown.$' &&
		reaches_main && all_through 'leaf .* _start$'
}

# stops_in_changed_binary: the frames of another build would be wrong ones.
stops_in_changed_binary() {
	build gcc -O1 -g && record --call-graph dwarf,1024 ./prog && build gcc -O0 -g -DREBUILT &&
		perf script -F ip,dso --no-inline 2>/dev/null >stacks || return
	equal "$(awk -v RS= '$2 ~ /prog\)$/ && NF > 2' stacks)" '' && holds "$(grep -c 'prog)$' stacks) >= 50"
}

# shellcheck disable=SC2086
{
	check_fix 'gcc -O1 -g -static' "$cut_short" unwinds gcc -O1 -g -static
	check 'gcc -O2 -g' unwinds gcc -O2 -g
	check_fix 'no .eh_frame_hdr' "$cut_short" unwinds gcc -O2 -Wl,--no-eh-frame-hdr
	check_fix 'only .debug_frame' "$cut_short" unwinds gcc -O2 -g $no_tables
	check_fix 'only .debug_frame, compressed, in a separate file' "$cut_short" \
		unwinds_split '--strip-debug --compress-debug-sections' gcc -O2 -g $no_tables
	check_fix 'static and stripped, with a separate file' "$cut_short" \
		unwinds_split --strip-all gcc -O2 -g -static
	check 'frame pointers and no tables' unwinds gcc -O0 $no_tables
	check_fix 'neither frame pointers nor tables' "$cut_short" unwinds gcc -O2 $no_tables
	check_fix '32 bits' "$cut_short" unwinds gcc -O2 -m32
	check_fix 'through a signal handler' "$cut_short" crosses_libc signal gcc -O2 -static
	check 'through a callback' crosses_libc callback gcc -O2
	check_fix 'from prologues and epilogues' 'stock=got: +[1-9]' from_every_instruction gcc -O2
	check_fix 'from prologues and epilogues without tables' 'stock=got: +[0-9]' \
		from_every_instruction gcc -O2 $no_tables
	check 'a chain that outgrows the copy of the stack is marked' marks_short_copy
	check 'no rules are taken from a rebuilt program' stops_in_changed_binary
}
[ "${1:-}" = all ] || finish

for compiler in gcc clang; do
	for linker in bfd gold lld; do
		for options in '-O2 -pie' '-O2 -no-pie' '-O1 -g -static' '-O2 -static-pie' '-O0 -m32 -static' \
			"-O2 -g $no_tables" "-Os -g -gz -no-pie $no_tables" "-O1 $no_tables" \
			'-O2 -flto -ffunction-sections -Wl,--gc-sections,--build-id=none' \
			'-O3 -Wl,-z,max-page-size=0x200000,--build-id=md5'; do
			# gold makes no static PIE, and lld cannot read gcc's intermediate code.
			[[ $linker$options != gold*static-pie && $compiler$linker$options != gcclld*lto* ]] ||
				continue
			# The other linkers need a plug-in for clang's.
			[[ $compiler$options != clang*lto* || $linker = lld ]] || continue
			# shellcheck disable=SC2086
			check "$compiler -fuse-ld=$linker $options" unwinds $compiler -fuse-ld=$linker $options
		done
		# shellcheck disable=SC2086
		check "$compiler -fuse-ld=$linker, stripped, with .debug_frame in a separate file" \
			unwinds_split --strip-all $compiler -fuse-ld=$linker -O2 -g $no_tables
	done
	# shellcheck disable=SC2086
	check "$compiler: every instruction, with frame pointers and no tables" \
		from_every_instruction $compiler -O2 -fno-omit-frame-pointer $no_tables
done
finish
