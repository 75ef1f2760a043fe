#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: hidden_phys.sh VERSION hides|keeps
# A normal user's TLB and page size events on Zen 5, with a kernel from Debian's backports
# that hides the valid bit of the physical address, or keeps it.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"

if ! fetch-backport "linux-$1" 2>fetch.log; then
	grep 'does not offer' fetch.log || { cat fetch.log; exit 1; }
	skip "Linux $1" 'Debian no longer offers it'
	finish
fi

cat >guest.sh <<'END'
perf ibs record -B -N -c 8192 -e LOAD,L1_L2_DTLB_MISS -o ops.data misses 300 2>ops.log &&
	perf ibs record -B -N -c 4096 -e COMPLETED,4K_PAGE -o fetches.data misses 50 2>fetches.log
END
vm --cpu zen5 --stock-kernel="$1" --user --append sysctl.kernel.perf_cpu_time_max_percent=0 \
	-- sh guest.sh || { cat ./*.log; exit 1; }

samples() {
	perf script -f -i "$1.data" -F event | grep -c "$2"
}

# named NAME: the results that the messages say are not true.
named() {
	sed -n 's/^No true result for \(.*\): the samples lack.*/\1/p' "$1.log"
}

perf ibs report -f -i ops.data --summary >/dev/null 2>report.log
check 'events that do not need the bit have samples' \
	holds "$(samples ops LOAD) > 30 && $(samples fetches COMPLETED) > 30"
if [ "$2" = keeps ]; then
	check 'so have the others' holds "$(samples ops DTLB) > 30 && $(samples fetches 4K_PAGE) > 30"
	check 'and perf has nothing to say' equal "$(named ops)$(named fetches)$(named report)" ''
else
	check 'the others have none' equal "$(samples ops DTLB) $(samples fetches 4K_PAGE)" '0 0'
	check 'perf record names just those' \
		equal "$(named ops) $(named fetches)" 'ibs_op:L1_L2_DTLB_MISS:u ibs_fetch:4K_PAGE:u'
	check 'and the remedy' grep -q 'Update the kernel' ops.log
	check 'perf ibs report says what it lacks' equal "$(named report)" 'the dTLB and the page size'
fi
finish
