#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: record.sh MILLIONS [NAME...]
# Record real programs on the model, each with at least so many million branches,
# unless that has been done. Prints the directory of the files NAME.data. To decode
# one, make that directory HOME, for its build-id cache, and pass its vmlinux.
# record_in_guest.sh has the names, but for arm-etr and arm-trbe, which are of CoreSight.
# shellcheck disable=SC2154 # scripts/lib/testing.sh sets top and build

set -eu -o pipefail

here=$(cd "$(dirname "$0")" && pwd)
kernel=$build/obj/kernel/vmlinux

[[ ${1:-} =~ ^[0-9]+(\.[0-9]+)?$ ]] || { echo "usage: record.sh MILLIONS [NAME...]" >&2; exit 2; }
millions=$1
shift
(($#)) || set -- compressor interpreter compiler threads timeless pebs

directory=$build/recordings/$millions
mkdir -p "$directory"
cd "$directory"
export HOME=$directory
exec 9>lock
flock 9

# All recordings of a directory share one kernel.
origin=$(cat "$kernel" "$here"/record_in_*guest.sh | cksum)
if [ "$origin" != "$(cat origin 2>/dev/null)" ]; then
	find . -mindepth 1 ! -name lock -delete
	echo "$origin" >origin
fi

# in_guest CPU SIZE NAME...
in_guest() {
	echo "recording ${*:3}" >&2
	vm --cpu "$1" --smp "$([[ $3 == *-8* ]] && echo 8 || echo 2)" --timeout 3600 -- \
		"$here/record_in_guest.sh" "$2" "$((0x$physical))" \
		"$((0x$size))" "${@:3}" </dev/null >&2

	# The kernel has patched its code, and stock perf cannot copy kcore without /proc/modules.
	cp "$kernel" vmlinux.new
	[ ! -e code ] ||
		dd if=code of=vmlinux.new bs=1M oflag=seek_bytes conv=notrunc status=none \
			seek=$((0x$offset))
	mv vmlinux.new vmlinux
}

# in_arm_guest SIZE NAME
# A sink is emptied only when its task sleeps, which this one does for each small file.
in_arm_guest() {
	echo "recording $2" >&2
	rm -rf pieces && mkdir pieces
	head -c "$(awk "BEGIN { printf \"%d\", 108000 * $1 + 1 }")" \
		<(cat "$build"/stock/linux/Documentation/{admin-guide,networking,filesystems}/*.rst) |
		split -b 30000 - pieces/
	vm --cpu "$2" --timeout 3600 -- "$here/record_in_arm_guest.sh" "$2" pieces/* </dev/null >&2
}

# keep NAME: another version of a program may need more input for as many branches.
keep() {
	local scale=$millions branches symbols=()

	[[ $1 == arm-* ]] || symbols=(--vmlinux vmlinux)
	for _ in 1 2 3; do
		branches=$(perf script -i "$1.new" "${symbols[@]}" --itrace=b -F ip | wc -l)
		if awk "BEGIN { exit $branches < $millions * 1e6 }"; then
			mv "$1.new" "$1.data"
			return
		fi
		((branches)) || break
		scale=$(awk "BEGIN { print $scale * 1.05 * $millions * 1e6 / $branches }")
		if [[ $1 == arm-* ]]; then in_arm_guest "$scale" "$1"; else in_guest icelake "$scale" "$1"; fi
	done
	echo "record.sh: $1 has only $branches branches" >&2
	exit 1
}

read -r _ _ size _ physical offset _ < <(objdump -h "$kernel" | grep ' \.text ')
missing=()
for name; do
	if [[ $name == pebs && ! -e pebs.data ]]; then
		in_guest tremont "$millions" pebs
		mv pebs.new pebs.data
	elif [[ $name == arm-* && ! -e $name.data ]]; then
		in_arm_guest "$millions" "$name"
		keep "$name"
	fi
	[ -e "$name.data" ] || missing+=("$name")
done
for name in "${missing[@]}"; do
	in_guest icelake "$millions" "$name"
	keep "$name"
done
echo "$directory"
