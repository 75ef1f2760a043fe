#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make install" and "make deb" in a clone of the last commit, which is gone by the
# time that the tool runs. The package is unpacked, and never installed.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"

if [ ! -e "$top/.git" ]; then
	skip 'installing from a clone' 'this is no git checkout'
	finish
fi

# Under /tmp, where a guest can write too.
away=$(mktemp -d /tmp/perf-precise-clone.XXXXXX)
trap 'rm -rf "$away"' EXIT
prefix=$away/prefix staged="$away/staged files" unpacked=$away/unpacked

in_clone() {
	LINUX=$(head -n 1 "$build/stock/linux.origin") flock "$build/run/build.lock" \
		make -s -C "$away/clone" "$@"
}

stages_only() {
	in_clone install PREFIX="$prefix" DESTDIR="$staged" && [ ! -e "$prefix" ] &&
		equal "$(find "$staged" ! -type d ! -path "$staged$prefix/*")" ''
}

check 'the checkout is cloned' git clone -q "file://$top" "$away/clone"
check 'a relative PREFIX is refused' refuses 'must be an absolute path' in_clone install PREFIX=usr
check 'and a place that cannot be written' refuses 'cannot write to' \
	in_clone install DESTDIR="$away/clone/Makefile"
check 'make install writes only under DESTDIR and PREFIX' stages_only
check 'make deb' in_clone deb
mv "$staged$prefix" "$prefix"
mv "$away"/clone/build/deb/perf-precise_*.deb package.deb
rm -rf "$away/clone" "$staged"

# Whatever other perf there is, it then shares no file with ours.
all_files_are_ours() {
	dpkg-deb -x package.deb "$unpacked" &&
		equal "$(cd "$unpacked" && find . ! -type d ! -path '*/perf-precise*' -o -xtype l)" ''
}

check 'each file of the package has our name in its path' all_files_are_ours
check 'it depends on its libraries' \
	prints 'libcapstone.*libdebuginfod.*libopencsd.*libperl.*libpfm' dpkg-deb -f package.deb Depends
check 'dpkg would install it' dpkg --dry-run --force-not-root --log=/dev/null -i package.deb
check 'its tool looks for scripts where the package has them' \
	test -f "$unpacked$("$unpacked/usr/bin/perf-precise" --exec-path)/scripts/perl/ibs.pl"

# completes PREFIX WORD...: what bash offers for the last word.
completes() {
	# shellcheck disable=SC2016 # for the inner shell
	PATH=$1/bin:/usr/bin:/bin bash -c '. "$0/share/bash-completion/completions/perf-precise"
		! complete -p perf 2>/dev/null || exit
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		$(complete -p perf-precise | sed "s/.* -F \([^ ]*\).*/\1/")
		echo "${COMPREPLY[@]}"' "$1" perf-precise "${@:2}"
}

# in_guest PREFIX COMMAND: the first "perf" on its PATH is not ours, and fails.
in_guest() {
	mkdir -p other && ln -sf /bin/false other/perf &&
		vm --cpu zen4 -- env PATH="$PWD/other:$1/bin:/usr/bin:/bin" sh -ec "$2"
}

for place in "$prefix" "$unpacked/usr"; do
	name=${place#"$away/"}
	check "$name: the manual has our pages, under our name" \
		prints 'perf-precise-ibs - .*perf-precise-record\(1\)' man -M "$place/share/man" perf-precise-ibs
	check "$name: bash completes a command" prints '^ibs ?$' completes "$place" ib

	# The package is not at the place that it was built for.
	[ "$place" = "$prefix" ] || export PERF_EXEC_PATH=$place/lib/perf-precise/libexec/perf-core
	check "$name: it records a pseudo event and an event of the JSON tables, reports, and runs ibs.pl" \
		prints "MISPREDICTED_BRANCH[^%]*% +unpredictable_branches.*'ex_ret_brn_misp'[^%]*% +unpredictable_branches.*IbsOpRip +[0-9a-f]{16}" \
		in_guest "$place" "
			perf-precise record -N -c 20000 -e ibs_op:MISPREDICTED_BRANCH,ex_ret_brn_misp \
				'$build/tests/work' 500000 branches
			perf-precise report --stdio -s sym | sed -n '/^# Samples/p; s/\[\.\]//p'
			perf-precise script ibs '$build/tests/work' 100000 branches"
done
unset PERF_EXEC_PATH

check 'help shows our page' prints 'perf-precise-record - ' "$prefix/bin/perf-precise" help record
check 'and so does --help' prints 'perf-precise - ' "$prefix/bin/perf-precise" --help
check 'the JSON tables leave the naming of IBS events as it is' \
	vm --cpu zen3 -- env PATH="$prefix/lib/perf-precise/bin:$PATH" "$selftests/ibs/parse.sh"
finish
