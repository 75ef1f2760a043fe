# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The builds that "make demo" makes do with on a fresh clone; see recipes.sh. They run for
# half a minute, so it is the time to compile them that counts.

build_demo_kernel() {
	local objects=$build/obj/demo-kernel omitted

	mkdir -p "$objects"
	omitted=$(grep ^CONFIG_ "$configs/demo.omit" | paste -sd'|')
	sed -E "s/^($omitted)=.*/# \\1 is not set/" "$configs/x86_64.config" >"$objects/demo.config"
	configure_kernel "$build/linux" "$objects" "$objects/demo.config"
	make -C "$build/linux" O="$objects" -j"$jobs" vmlinux
}

# It has the browser and DWARF, for a closer look at the demo's recording.
demo_perf_flags=(
	DEBUG=1 'EXTRA_CFLAGS=-O0 -g0' WERROR=0 CORESIGHT= NO_AUXTRACE=1 NO_LIBTRACEEVENT=1
	NO_LIBPERL=1 NO_LIBPYTHON=1 NO_LIBNUMA=1 NO_LIBPROTOBUF_C=1
)

build_demo_perf() {
	local objects=$build/obj/demo-perf

	mkdir -p "$objects" "$build/bin"
	make -C "$build/linux/tools/perf" -f Makefile.perf -j"$jobs" O="$objects" prefix="$build" \
		fixdep="$objects/fixdep" "${perf_flags[@]}" "${demo_perf_flags[@]}" "$objects/perf"
	ln -sfnr "$objects/perf" "$build/bin/demo-perf"
}

build_demo_qemu() {
	qemu_options+=("--cc=$top/scripts/lib/demo-cc")
	rm -rf "$build/obj/demo-qemu/precompiled"
	build_qemu demo-qemu x86_64 qemu-devices.mak
}
