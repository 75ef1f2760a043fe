# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # scripts/lib/testing.sh sets selftests
# Record in one guest, then decode here. A script's arguments are those of vm, from --cpu on.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$selftests/lib/tap.sh"

here=$selftests/flow vm_options=("$@")
: >recordings
# The guest can write its build-id cache only here, and its vDSO is nowhere else.
export HOME=$PWD

is_arm() {
	[[ ${vm_options[1]} == arm-* ]]
}

# compile NAME: builds NAME.cpp for the guest.
compile() {
	local compiler=(g++)

	! is_arm || compiler=(aarch64-linux-gnu-g++ -static)
	"${compiler[@]}" -O2 -g -pthread -o "$1" "$here/$1.cpp" || exit
}

# in_guest COMMAND...: for boot to run.
in_guest() {
	echo "${@@Q}" >>recordings
}

# plan NAME ARGUMENT...: boot leaves NAME.data, from perf flow record with those arguments.
plan() {
	in_guest record "$@"
}

boot() {
	vm "${vm_options[@]}" -- "$here/record.sh" || exit
}

# flow VIEW NAME ARGUMENT...
flow() {
	perf flow "$1" -i "$2.data" "${@:3}"
}

# cell NAME FUNCTION COLUMN [ARGUMENT...]: one figure of perf flow report.
cell() {
	flow report "$1" --csv "${@:4}" | awk -F , -v symbol="$2" -v name="$3" '
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
		$1 == symbol { print $column[name] }'
}
