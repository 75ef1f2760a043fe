#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: fresh.sh TARGET REGEX [SUITE]
# That target works as the first command on a Debian that has nothing but make, and its
# output matches. The machine is a chroot of that suite, by default of Debian 12, and
# shares this one's ccache. As it is on the same network, it also trusts the certificate
# authorities that were added to this one.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"
# shellcheck source=scripts/lib/apt.sh
. "$top/scripts/lib/apt.sh"

suite=${3:-bookworm}

if [ "$(id -u)" != 0 ]; then
	skip "make $1 on a fresh machine" 'a chroot needs root'
	finish
fi

bootstrap() {
	debian_sources deb "$suite"{,-updates,-security} >sources.list &&
		mmdebstrap --quiet --variant=minbase --include=make "$suite" root sources.list &&
		mkdir -p root/{perf-precise,ccache} &&
		cp -rL --parents /usr/local/share/ca-certificates root &&
		tar -c -C "$top" --exclude=./build --exclude=./.git . | tar -x -C root/perf-precise
}

# The mounts end with their namespace, so that removing the chroot cannot reach through them.
# perf looks for a recorded task's files in the namespace of the process with that ID, so
# this machine's processes are hidden.
there() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount --pid --fork sh -ec 'mount --bind root root
		for directory in dev sys; do mount --rbind /$directory root/$directory; done
		mount -t proc proc root/proc
		mount --bind "$CCACHE_DIR" root/ccache
		cd root && pivot_root . mnt && umount -l /mnt
		exec env -i PATH=/usr/bin:/usr/sbin HOME=/root CCACHE_DIR=/ccache DEBUGINFOD_URLS= \
			DEBIAN_FRONTEND=noninteractive "$@"' - "$@" 2>&1 | tee -a output
}

took_only_the_tool() {
	equal "$(cd root && ls -d perf-precise/build/{stock/,}{qemu,linux/mm} usr/bin/{meson,aarch64-*} \
		usr/share/qemu 2>/dev/null)" ''
}

# On a second machine, which has none of the build's libraries.
package_installs() {
	mv root/perf-precise/build/deb/perf-precise_*.deb package.deb &&
		rm -rf --one-file-system root && bootstrap && mv package.deb root &&
		there apt-get update && there apt-get install -y --no-install-recommends /package.deb
}

# options PERF on|OFF
options() {
	there "$1" version --build-options | sed -nE "s/.*\[ $2 +\] +# (\w+).*/\1/p" | sort -u
}

lacks_nothing_of_debians() {
	there apt-get install -y --no-install-recommends linux-perf && options perf on >debian &&
		holds "$(wc -l <debian) > 10" && equal "$(options perf-precise OFF | comm -12 - debian)" ''
}

check "a minimal $suite is set up" bootstrap
check 'it has no compiler' test ! -e root/usr/bin/gcc
check "make $1 works first" prints "$2" there make -C /perf-precise "$1"
case $1 in
perf)
	check 'it took nothing for QEMU, the kernel or Arm' took_only_the_tool ;;
deb)
	check 'the package installs' package_installs
	check 'and its tool runs' prints 'libopencsd: \[ on' there perf-precise version --build-options
	check "with each option that Debian's perf has" lacks_nothing_of_debians ;;
esac
rm -rf --one-file-system root
finish
