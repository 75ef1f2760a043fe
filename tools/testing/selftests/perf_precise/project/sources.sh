#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Which Linux is taken from Debian's archive, and how much of it is unpacked. The archive
# is a stand-in for apt, with a tiny Linux.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"

mkdir -p archive checkout/patches/{linux-6.12,perf}
cat >archive/apt-get <<'END'
#!/bin/bash
set -e
case $* in
indextargets*Debian-Security) ;;
indextargets*) echo "$MIRROR" ;;
*update) cp sources.list "${0%/*}" ;;
*download*)
	version=${!##*=}
	echo "$version" >>"${0%/*}/downloads"
	release=${version%%-*}
	mkdir -p package/{DEBIAN,usr/src} linux-source-6.12/{tools,scripts,arch/arm64/tools,kernel/bpf,mm}
	(cd linux-source-6.12 && touch tools/tool.c scripts/{Kbuild.include,Makefile.lib,bpf_doc.py} \
		arch/arm64/Makefile kernel/bpf/disasm.{c,h} mm/memory.c &&
		printf 'VERSION = 6\nPATCHLEVEL = 12\nSUBLEVEL = %s\n' "${release##*.}" >Makefile)
	tar -c linux-source-6.12 | xz -0 >package/usr/src/linux-source-6.12.tar.xz
	printf 'Package: linux\nVersion: 1\nArchitecture: all\n' >package/DEBIAN/control
	dpkg-deb --nocheck -Znone -b package linux.deb ;;
esac
END
cat >archive/apt-cache <<'END'
#!/bin/bash
for version in $OFFERED; do echo "linux-source-6.12 | $version | archive"; done
END
chmod +x archive/apt-*
cp -r "$top/scripts" checkout/
export PATH=$PWD/archive:$PATH MIRROR='' OFFERED='6.12.12-1 6.12.10-1 6.12.10-1~deb12u1 6.12.9-1'
unset LINUX
cd checkout || exit
touch patches/{linux-6.12,perf}/series

tested_on() {
	printf '%s\n' "$@" | tee patches/perf/tested-version >patches/linux-6.12/tested-version
}

# downloads VERSIONS SERIES: setting that series up downloads exactly those.
downloads() {
	: >../archive/downloads
	scripts/fetch-source "$2" && scripts/apply-patches "$2" && equal "$(cat ../archive/downloads)" "$1"
}

tested_on 6.12.10 6.12.9
check 'a tested release comes before a stable update' downloads 6.12.10-1~deb12u1 perf
check "off Debian it comes from Debian's address, and must be signed" \
	equal "$(grep -cvE '^deb \[signed-by=\S+debian-archive-keyring.gpg\] http://deb.debian.org/' ../archive/sources.list)" 0
check 'the tool needs only its part' test -e build/linux/tools/tool.c -a ! -e build/stock/linux/mm
check "which the kernel's series refuses" refuses "only the tool's part" scripts/apply-patches linux

echo edit >build/linux/tools/tool.c
check 'the rest needs no second download' downloads '' linux
check 'and is then in both trees' test -e build/linux/mm/memory.c -a -e build/stock/linux/mm/memory.c
check 'an edit of the tool is still there' grep -qx edit build/linux/tools/tool.c
: >build/linux/tools/tool.c

printf 'debian\n1 1\n' >build/stock/linux.origin
check "the tested release stays, whichever of Debian's packages it came from" downloads '' linux
tested_on 6.12.11 6.12.9
MIRROR=http://mirror.invalid/debian check 'if the first tested release is gone, the next is taken' \
	downloads 6.12.9-1 linux
check "from the machine's own mirror" grep -q ' http://mirror.invalid/debian trixie main' ../archive/sources.list
check 'once' downloads '' linux
tested_on 6.12.8
check 'if all are gone, the newest is, and the build says so' \
	prints 'This is Linux 6.12.12, and the series was tested on 6.12.8' downloads 6.12.12-1 linux

LINUX=6.12.9 check 'LINUX= chooses a release' downloads 6.12.9-1 linux
check 'which holds' downloads '' linux
LINUX=6.12.7 check 'one that is not offered is refused' \
	refuses 'does not offer Linux 6.12.7, only 6.12.12 6.12.10 6.12.9' scripts/fetch-source linux
LINUX=debian OFFERED='' check 'and so is an archive that has none' \
	refuses 'gave no linux-source-6.12; name a tree with LINUX=' scripts/fetch-source linux
check 'neither loses the tree' grep -qx 'SUBLEVEL = 9' build/stock/linux/Makefile
finish
