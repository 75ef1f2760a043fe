#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: releases.sh [--build]
# Both series apply to each Linux 6.12.y that Debian offers. With --build, the kernel and
# the tool of each are built, and pass tests of the code that differs between releases.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/lib/builds.sh
. "$selftests/lib/builds.sh"
# shellcheck source=scripts/lib/apt.sh
. "$top/scripts/lib/apt.sh"

rows='coresight-(decode|explain|fast|hazards)|fast_decode-(plain|periods)|pebs-(samples|unwind)'
rows+='|pebs_via_pt-(decode|hw-id|stacks)|symbols-unwind|project-demo'

list_releases() {
	open_linux_archive "$PWD/apt"
	offered_linux | cut -d ' ' -f 1 >releases
	[ -s releases ]
}

# there COMMAND...: in a checkout of its own.
there() {
	(cd checkout && flock "$build/run/build.lock" \
		env -u PERF_PRECISE_BUILT -u PERF_PRECISE_LOCKED LINUX="$release" "$@")
}

applies() {
	there scripts/build linux-tree &&
		equal "$(make -s -C checkout/build/linux kernelversion)" "$release"
}

coresight_compiles() {
	local linux=$PWD/checkout/build/linux

	export ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-
	rm -rf obj
	with_recipes configure_kernel "$linux" "$PWD/obj" "$top/scripts/config/arm64.config" &&
		with_recipes make -s -C "$linux" O="$PWD/obj" -j2 KCFLAGS=-Werror drivers/hwtracing/coresight/
}

# The stock perf of an older release gets some of these results wrong, so the reference is
# this checkout's.
passes_tests() {
	there scripts/build qemu vm-init demo tests &&
		ln -sf "$build/bin/stock-perf" checkout/build/bin/ &&
		there env PERF_PRECISE_BUILT=1 scripts/run-tests "^($rows)\$"
}

mkdir checkout
tar -c -C "$top" --exclude=./build --exclude=./.git . | tar -x -C checkout
check 'Debian offers Linux 6.12' list_releases
mapfile -t releases <releases
for release in "${releases[@]}"; do
	check "$release: the series apply" applies
	check "$release: they are exported" there scripts/export-series
	(($#)) || continue
	check "$release: the kernel and the tool build" there scripts/build kernel perf
	check "$release: so do the CoreSight drivers" coresight_compiles
	check "$release: they pass their tests" passes_tests
done
rm -rf apt checkout obj
finish
