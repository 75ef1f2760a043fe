#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How the functions of C++ and Rust are shown and selected.

# shellcheck source=tools/testing/selftests/perf_precise/symbols/common.sh disable=SC2154
. "$selftests/symbols/common.sh"

# shown NAME [PERF_SCRIPT_OPTION...]: how many frames have that name.
shown() {
	perf script -F ip,sym --inline "${@:2}" 2>messages | sed 's/^\s*\S* //' | grep -cxF "$1"
}

# selected PERF_REPORT_OPTION...: the samples and the name of each row.
selected() {
	perf report --stdio --no-children -g none -F sample,sym "$@" 2>messages |
		sed -nE 's/^ +([0-9]+) .*\[\.\] (.*\S) *$/\1 \2/p' | sort | paste -sd';'
}

# annotated NAME: how many functions perf annotate lists.
annotated() {
	perf annotate --stdio "$1" 2>messages | grep -c 'Source code & Disassembly'
}

gcc -O1 -g -o mangled "$programs/mangled.c" && record --call-graph dwarf,1024 ./mangled || exit
none='stock=got: +0'
no_row=$'stock=got: +\n'

check_fix 'a C++ name has no parameters' "$none" equal "$(shown shop::total)" 100
check_fix 'nor a return type' "$none" equal "$(shown 'shop::sum<long, int>')" 50
check_fix 'nor has an inlined one' "$none" equal "$(shown 'shop::Cart::add (inlined)')" 50
check '-v shows them' equal "$(shown 'long shop::sum<long, int>(long, int)' -v)" 50
check_fix "Rust's legacy mangling" "$none" equal "$(shown 'bank::main::{{closure}}')" 50
check_fix "Rust's v0 mangling" "$none" equal "$(shown '<shop::Cart<u32>>::fill')" 50
check_fix 'also in an inlined frame' "$none" equal "$(shown 'shop::touch (inlined)')" 50
check '--no-demangle' equal "$(shown _ZN4shop5totalEi --no-demangle)" 50

overloads='50 shop::total;50 shop::total'
check_fix '-S selects each overload' "$no_row" equal "$(selected -S shop::total)" "$overloads"
check_fix 'also with -v' "$no_row" equal "$(selected -v -S shop::total)" "$overloads"
check '-S with parameters selects one' equal "$(selected -S 'shop::total(long)')" '50 shop::total(long)'
check_fix '-S with names of both languages' "$no_row" \
	equal "$(selected -S 'shop::sum<long, int>,<shop::Cart<u32>>::fill')" \
	'50 <shop::Cart<u32>>::fill;50 shop::sum<long, int>'
check_fix 'perf annotate takes a short name' "$none" equal "$(annotated shop::total)" 2
check 'and one with parameters' equal "$(annotated 'shop::total(int)')" 1
finish
