#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: checkers.sh VM-OPTION...
# The debug kernel's checkers are on, and a report of any one of them fails the
# run. LKDTM, the kernel's own test module, commits a fault for each to find.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"

vm_options=("$@")

cat >guest.sh <<'END'
mount -t debugfs debugfs /sys/kernel/debug
uname -v
[ -z "${1:-}" ] || echo "$1" >/sys/kernel/debug/provoke-crash/DIRECT
dmesg >"dmesg.${1:-}"
END

boot() {
	vm --debug-kernel --smp 1 "${vm_options[@]}" -- bash guest.sh "$@"
}

# fails_run FAULT REPORT: the kernel survives the fault, so only the report can fail the run.
fails_run() {
	refuses 'vm: the kernel complained' boot "$1" && grep -E "$2" "dmesg.$1"
}

check 'with no fault the run succeeds, on a preemptible kernel' prints ' PREEMPT ' boot
check 'KASAN fails the run' fails_run READ_AFTER_FREE 'BUG: KASAN: slab-use-after-free'
check 'UBSAN fails the run' fails_run ARRAY_BOUNDS 'UBSAN: array-index-out-of-bounds'

# A task that keeps a spin lock can hang the guest, so the first report that taints it ends it.
vm_options+=(--append panic_on_taint=0x200)
boot SPINLOCKUP >console 2>&1
check 'lockdep reports a lock that is kept' grep 'WARNING: lock held when returning to user' console
check 'and a sleep with that lock held is reported' \
	grep 'BUG: sleeping function called from invalid context' console
finish
