# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Paths and helpers for every script.

set -euo pipefail

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
build=$top/build

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

# The system's tools only, so that a private Python or compiler changes nothing.
# With relative paths in its keys, ccache serves the stock trees and other
# checkouts too. Its depend mode spares a cold build a second preprocessing.
use_build_environment() {
	export PATH=/usr/lib/ccache:/usr/bin:/bin:/usr/sbin:/sbin LC_ALL=C
	export CCACHE_BASEDIR=$top CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 PYTHONDONTWRITEBYTECODE=1
	# LC_ALL overrides LANG, but ccache has both in its keys.
	export LANG=C.UTF-8
	# perf's build names each object by its absolute path, which ccache does not see.
	export CCACHE_IGNOREOPTIONS='-Wp,-MT,*'
	# git must not take the checkout for the repository of a tree in build/.
	export GIT_CEILING_DIRECTORIES=$top
	# The code is kept free of GCC 12's warnings. Those of another must not stop a build.
	[ "$(/usr/bin/gcc -dumpversion 2>/dev/null)" = 12 ] || export WERROR=0
	unset MAKEFLAGS MFLAGS MAKELEVEL
	jobs=${JOBS:-$(nproc)}
}

# Wait until no other command of this checkout is changing build/.
lock_build() {
	[ -z "${PERF_PRECISE_LOCKED:-}" ] || return 0
	mkdir -p "$build"
	exec 9>"$build/lock"
	flock -n 9 || { say "waiting for another build in $build"; flock 9; }
	export PERF_PRECISE_LOCKED=1
}

# logged NAME COMMAND...
# Run COMMAND into build/log/NAME.log. Show progress if it takes long, and the
# end of the log if it fails.
logged() {
	local name=$1 log=$build/log/$1.log start=$SECONDS pid
	shift

	mkdir -p "$build/log"
	"$@" >"$log" 2>&1 &
	pid=$!
	until timeout --foreground 20 tail -f -s 0.05 --pid="$pid" /dev/null; do
		say "  $name: $((SECONDS - start)) s, $(wc -l <"$log") steps"
	done
	if ! wait "$pid"; then
		# Parallel jobs may have pushed the first error out of the end.
		head -n -30 "$log" | grep -m 3 -A 4 ' error: ' >&2 || true
		tail -n 30 "$log" >&2
		die "$name failed; the whole log is $log"
	fi
	((SECONDS - start < 5)) || say "  $name: done in $((SECONDS - start)) s"
}
