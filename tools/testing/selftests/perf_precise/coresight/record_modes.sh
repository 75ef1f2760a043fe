#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The guest's half of modes.sh: leave NAME.data for each NAME that is asked for, and list in
# "ranges" where its part of the truth log starts and ends.

set -eu

perf=${PERF:-${STOCK:+stock-}perf}
twice=(0 1 2 3 0 1 2 3)
in_parts=(0 1 2 3 signal 0 1 2 3 signal 3 2 1 0)
# The ID record of CPU 0 is written while there is room, and the task returns to that CPU when
# perf resumes. It never returns to the others.
crowded=(stop 1 flood 2 flood 3 flood 0 enable 0 flood 1 2 3 0 resume 0)

# record OPTION... -- STEP...: stock perf crashes in some of the modes.
record() {
	local options=()

	for ((; $#; )); do
		[ "$1" != -- ] || break
		options+=("$1")
		shift
	done
	taskset 1 "$perf" record -q -B -N --no-bpf-event -e cs_etm//u -o "$name.data" \
		"${options[@]}" tour "${@:2}" || [ -n "${STOCK:-}" ]
}

for name; do
	start=$(stat -c %s "$PMU_TRUTH_LOG")
	case $name in
	plain) record -- "${twice[@]}" "${twice[@]}" ;;
	two-cpus) record -- 0 2 0 2 ;;
	pipe) record -o - -- "${twice[@]}" | cat >pipe.data ;;
	zstd) record -z -- "${twice[@]}" ;;
	thread) record --per-thread -- "${twice[@]}" ;;
	snapshots) record -Se -- "${in_parts[@]}" ;;
	wrapped) record -Se --per-thread -m ,4 -- 1:3000 2:3000 1:3000 2:1000 ;;
	overwrite) record --overwrite -- "${twice[@]}" ;;
	overwritten)
		record --switch-output --overwrite -m 1 -- \
			1 flood 2 flood 3 flood 0 flood 1 signal ;;
	thread-overwrite) record --overwrite --per-thread -- "${twice[@]}" ;;
	files) record --switch-output -- "${in_parts[@]}" ;;
	dumps) record --switch-output --overwrite -- "${in_parts[@]}" signal ;;
	full) record -D -1 -m 1 -- "${crowded[@]}" ;;
	thread-full) record --per-thread -m 1 -- 0 stop flood 1 2 3 0 resume 0 ;;
	*) echo "there is no recording '$name'" >&2 && false ;;
	esac
	echo "$name $start $(stat -c %s "$PMU_TRUTH_LOG")" >>ranges
done
