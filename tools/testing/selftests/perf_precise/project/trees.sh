#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The scripts that set up and patch a tree, in a checkout of their own with a tiny Linux.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"

core=kernel/events/core.c
mkdir -p user/{kernel/events,tools} checkout/{patches/{linux-6.12,perf},kernel/events}
seq 100 >user/$core
seq 100 >user/other.c
seq 100 >user/tools/tool.c
cp -a user user.before
cp -r "$top/scripts" checkout/
unset LINUX
cd checkout || exit
git init -q . && git config user.name Maintainer && git config user.email maintainer@example.org
touch patches/{linux-6.12,perf}/series
echo 6.12.1 | tee patches/perf/tested-version >patches/linux-6.12/tested-version
echo ours >kernel/events/ours.c
unset PERF_PRECISE_LOCKED

set_up() {
	scripts/fetch-source linux && scripts/apply-patches linux
}

edit() {
	sleep 0.01
	sed -i "$1" "build/linux/$2"
}

check 'LINUX= must name a tree' refuses 'is not a linux source tree' env LINUX=/nonexistent scripts/fetch-source linux
LINUX=../user check 'a tree of the user is copied' set_up

edit 's/^50$/fifty/' $core
check 'an edit becomes a new patch' scripts/save-patch linux 0020-second
edit 's/^10$/ten/' $core
check 'or one before it' scripts/save-patch linux 0010-first
edit 's/^ten$/TEN/' $core
check 'or goes into an earlier one' scripts/save-patch linux 0010-first
check 'each patch holds its own change' \
	equal "$(cd patches/linux-6.12 && xargs grep -h '^+[^+]' <series | paste -sd' ')" '+TEN +fifty'

cp -r patches patches.before
edit 's/^fifty$/FIFTY/' $core
check "an edit of a later patch's line is refused" refuses 'overlap a patch after' scripts/save-patch linux 0010-first
check 'and changes no patch' diff -r patches patches.before

sed -i 's/^+fifty/+cinquante/' patches/linux-6.12/0020-second.patch
check 'a changed patch does not overwrite an unsaved edit' refuses 'edits that no patch holds' set_up
check 'which is still there' grep -qx FIFTY build/linux/$core
edit 's/^FIFTY$/fifty/' $core
check 'without that edit, it applies' set_up

touch -d yesterday build/linux/$core
sed -i 's|^Signed-off-by|Adds: kernel/events/ours.c\n&|' patches/linux-6.12/0010-first.patch
set_up
check 'only the files that Adds: names enter the tree' equal "$(cat build/linux/kernel/events/ours.c)" ours
check 'a file whose content stays is not touched' test build/linux/$core -ot kernel/events/ours.c

cp patches/linux-6.12/series series.before
printf '%s\n' 'Subject: Remove it' '' 'Removes: other.c' --- >patches/linux-6.12/0030-remove.patch
echo 0030-remove.patch >>patches/linux-6.12/series
set_up
check 'a patch can remove a stock file' test ! -e build/linux/other.c
cp series.before patches/linux-6.12/series
set_up
check 'which comes back without it' cmp build/linux/other.c ../user/other.c

edit 's/^7$/seven/' tools/tool.c
check "the tool's files are not for the kernel's series" \
	refuses "perf series'.*tools/tool.c" scripts/save-patch linux 0040-tool tools/tool.c
check "they have their own" scripts/save-patch perf 0100-tool
check "which leaves the kernel's patches applied" grep -qx cinquante build/linux/$core
check "the user's tree is as it was" diff -r ../user ../user.before

sed -i 's/^50$/changed upstream/' ../user/$core
check 'a patch that no longer applies is named, with the file and the version' \
	refuses "$core.*0020-second.patch does not apply.*6\.12\.1" set_up
check "the tool's series applies all the same" scripts/apply-patches perf
check 'and is in the new tree' grep -qx seven build/linux/tools/tool.c

# A second Linux, whose release and whose line 50 the checks choose.
cp -a ../user.before ../release
release() {
	printf 'VERSION = 6\nPATCHLEVEL = 12\nSUBLEVEL = %s\n' "$1" >../release/Makefile
	sed "$2" "../user.before/$core" >"../release/$core"
	LINUX=../release set_up
}

check 'a hunk does not apply by fuzz' refuses '0020-second.patch does not apply' release 2 's/^48$/moved/'
check 'a fix that the release has is skipped, and the build says so' \
	prints 'skipping 0020-second.patch, which linux 6.12.3 already has' release 3 's/^50$/cinquante/'
check 'and the others are applied' equal "$(grep -x '[a-zA-Z]*' build/linux/$core | paste -sd' ')" 'TEN cinquante'

older=patches/linux-6.12/6.12.10
mkdir $older
{
	echo "Replaces: $(awk -f scripts/lib/hunks.awk list=1 patches/linux-6.12/0020-second.patch | cut -d' ' -f1)"
	printf '%s\n' --- "--- a/$core" "+++ b/$core" '@@ -49,3 +49,3 @@' ' 49' -L +cinquante ' 51'
} >$older/0020-second.patch
diff -u --label a/other.c --label b/other.c ../user/other.c <(seq 101) >$older/0015-only-here.patch
check "an older release's folder stands in for a hunk" release 9 's/^50$/L/'
check 'and adds a patch' equal "$(sed -n 50p build/linux/$core) $(tail -n 1 build/linux/other.c)" 'cinquante 101'
check 'the series is not edited on that release' refuses 'change .*6.12.10/ by hand' scripts/save-patch linux 0010-first
check 'a newer release does not take the folder' release 11 ''
check 'nor its patch' cmp build/linux/other.c ../user/other.c

mv $older patches/linux-6.12/6.12.12+
check 'a folder with a plus is for its release' release 12 's/^50$/L/'
check 'and for newer ones' release 100 's/^50$/L/'
check 'which get its patch' equal "$(tail -n 1 build/linux/other.c)" 101
check 'but not for an older one' refuses '0020-second.patch does not apply' release 11 's/^50$/L/'

# The IDs in the real series' "Replaces:" lines that name no hunk.
stale_replacements() {
	local patch

	for patch in "$top"/patches/*/[0-9]*/*.patch; do
		sed -n 's/^Replaces: //p' "$patch" | tr ' ' '\n' | grep -vxFf <(
			find "${patch%/*/*}" -name "${patch##*/}" ! -path "$patch" -exec \
				awk -f scripts/lib/hunks.awk list=1 {} + | cut -d' ' -f1) | sed "s|^|$patch: |"
	done
}
check 'each hunk that our own folders replace is in its patch' equal "$(stale_replacements)" ''

mkdir fake
printf '#!/bin/sh\necho 1000\n' >fake/id
printf '#!/bin/sh\nexit 1\n' >fake/sudo
chmod +x fake/*
printf 'build\tno-such-package\n' >scripts/packages.list
check 'without root or sudo, the missing packages are listed' \
	refuses 'needs root or sudo.*no-such-package' env PACKAGES= PATH="$PWD/fake:$PATH" scripts/install-packages build
finish
