#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: compare.sh [--perf NAME] [--only REGEX] [--except REGEX] [--must-pass REGEX] [VM-OPTION...]
# Run stock's own "perf test" with our perf or the one named, here or in a guest. What does
# not pass is run again with stock perf of that version, on the stock kernel, and must do no
# better there. Such a case has shown nothing, and counts as skipped.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/lib/kept.sh
. "$selftests/lib/kept.sh"

perf=perf only='' except='^$' must_pass='^$'
for ((; $# > 1; )); do
	case $1 in
	--perf) perf=$2 ;;
	--only) only=$2 ;;
	--except) except=$2 ;;
	--must-pass) must_pass=$2 ;;
	*) break ;;
	esac
	shift 2
done
guest=("$@")
stock_perf=stock-${perf#stock-} source=$build/stock/linux/tools/perf
[[ $perf != *mainline* ]] || source=$build/stock/mainline/tools/perf

# launch [VM-OPTION...] -- COMMAND...
launch() {
	if ((${#guest[@]})); then
		vm --timeout 7200 "${guest[@]}" "$@"
	else
		while [ "$1" != -- ]; do shift; done
		"${@:2}"
	fi </dev/null 2>&1
}

# CoreSight's tests skip unless their programs lie beside them.
build_arm_workloads() {
	local file flags

	for file in tests/shell/coresight/*/*.[cS]; do
		[[ $file == *.c ]] && flags=-pthread || flags=-nostdlib
		aarch64-linux-gnu-gcc -static "$flags" -o "${file%.*}" "$file" || return
	done
}

# name_jit_code SCRIPT: its program omits the name, which stock's own reader demands.
name_jit_code() {
	grep -qF '= sizeof(rec) + sz,' "$1" || return 0
	sed -i -e 's/= sizeof(rec) + sz,/= sizeof(rec) + sizeof("jit") + sz,/' \
		-e 's/if (fwrite(&rec,sizeof(rec),1,f) != 1 ||$/& fwrite("jit", sizeof("jit"), 1, f) != 1 ||/' "$1"
}

# run_in DIRECTORY PERF [VM-OPTION...]: the suites that stdin names.
run_in() (
	mkdir "$1" && cd "$1" && cat >suites && ln -s ../tests tests &&
		launch "${@:3}" -- bash "$selftests/stock_suite/run_suites.sh" "$2" ${guest:+guest} >log
)

# results_of DIRECTORY SUITE
results_of() {
	awk -F '\t' -v suite="$2" '$1 == suite { print $2 ": " $3 }' "$1/results"
}

passes() {
	results_of ours "$1" | grep . >cases && ! grep -v ': Ok$' cases
}

# check_cases SUITE: one by one.
check_cases() {
	local result

	results_of stock "$1" >stock-cases
	results_of ours "$1" >cases
	while read -r result; do
		if [[ $result != *': Ok' ]] && grep -qxF -- "$result" stock-cases; then
			skip "$1: ${result%: *}" "stock's result is ${result##*: } too"
		else
			check "$1: ${result%: *}" equal "${result##*: }" Ok
		fi
	done <cases
}

run_doubtful_on_stock() {
	local name=${PWD##*/}-stock key

	key=$(stock_key stock_suite "$perf" "${guest[@]}" "$(<doubtful)")
	if recall "$name" "$key" kept; then
		mkdir stock && mv kept stock/results
	else
		run_in stock "$stock_perf" --stock-kernel <doubtful && keep "$name" "$key" stock/results
	fi
}

cp -r "$source/tests" tests
# Intel PT's suite builds a program with util/jitdump.h, or skips that case.
ln -s "$source/util" util
name_jit_code tests/shell/test_intel_pt.sh
# Our series changes what two cases expect. The samples of a group also have the running
# time, and perf report names the binaries that it could not use.
for file in attr/test-record-group2 shell/base_report/stderr-whitelist.txt; do
	[[ $perf == *mainline* ]] || cp "$build/linux/tools/perf/tests/$file" "tests/$file"
done
# On the slow core, and beside four busy threads, mainline's perf needs over 5 s to start.
sed -i 's/tm_out=50$/tm_out=200/' tests/shell/lib/waiting.sh
# That case wants a count of 0 in two runs, but either of them can be preempted.
sed -i '/^test_hide_zero_events_stat()/,/^}/s/context-switches/alignment-faults/g' tests/shell/stat.sh
if [[ $* == *arm-* ]]; then
	# BusyBox wants six Xs in a template, and the tests give fewer.
	sed -i -E '/mktemp/s/X{3,}/XXXXXX/' tests/shell/*.sh
	# On the slow core either perf needs over a second to start.
	sed -i 's/^\tsleep 1$/\tsleep 2/' tests/shell/test_arm_coresight.sh
	check "CoreSight's workloads build" build_arm_workloads
fi
launch -- "$stock_perf" test list | sed -n 's/^ *[0-9]*: //p' |
	grep -E "$only" | grep -vE "$except" >suites
check "$perf runs the suites" run_in ours "$perf" <suites

awk -F '\t' '$3 != "Ok" { print $1 }' ours/results | uniq >doubtful
[ ! -s doubtful ] || check "stock runs those that did not pass" run_doubtful_on_stock

while read -r suite; do
	if [[ $suite =~ $must_pass ]] || ! grep -qxF "$suite" doubtful; then
		check "$suite" passes "$suite"
	else
		check_cases "$suite"
	fi
done <suites
finish
