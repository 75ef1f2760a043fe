#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: matrix.sh own|shared [OPTION...]
# Run matrix.py with those options, on recordings that are made here or on the shared ones.
# shellcheck disable=SC2154 # scripts/lib/testing.sh sets top

here=$(dirname "$0")
# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$here/../lib/tap.sh"

# In the home that tests share, stock's inject files this machine's kernel under a guest's ID.
export HOME=$PWD

if [ "$1" = own ]; then
	mkdir own && (cd own && "$here/record.sh" timer dwarf stat sched kmem kwork timechart syscalls \
		ibs ibs-mem pebs pt lbr pebs-via-pt coresight spe twins group kvm lock idle empty \
		simpleperf-{1,2,3}) || exit
	recordings=(own/*.data)
elif [ -d "$top/../shared/recordings" ]; then
	recordings=("$top"/../shared/{recordings/*/*,cases/*.data})
else
	skip "shared recordings" "there is no $top/../shared/recordings"
	finish
fi

# Have malloc() overwrite freed memory, so that a use after free shows.
export GLIBC_TUNABLES=glibc.malloc.perturb=165
exec "$here/matrix.py" "${@:2}" "${recordings[@]}"
