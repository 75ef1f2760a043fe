#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: with_debug_kernel.sh TOPIC/TEST [ARGUMENT...]
# Run a shell test that boots its own guests, and give them the debug kernel.
# shellcheck disable=SC2154,SC2317 # scripts/lib/testing.sh sets the variables; the test calls vm

vm() {
	"$top/scripts/vm" --debug-kernel "$@"
}
export -f vm

PATH=$selftests/${1%/*}:$PATH exec "$selftests/$1" "${@:2}"
