# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A private apt state on Debian's archive, which works on any system that has apt. It needs
# no root, changes nothing outside its directory, and takes only what Debian has signed.

debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# debian_mirror SUITE: the one that this machine uses, or else Debian's own address.
debian_mirror() {
	local label=Debian archive=debian mirror

	[[ $1 != *-security ]] || label=Debian-Security archive=debian-security
	# shellcheck disable=SC2016 # apt expands this
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Created-By: Packages' \
		'Origin: Debian' "Label: $label" | sed -n '/^cdrom:/d; p' | sort | sed -n 1p)
	echo "${mirror:-http://deb.debian.org/$archive}"
}

# debian_sources deb|deb-src SUITE...: their lines for a sources.list.
debian_sources() {
	local suite

	for suite in "${@:2}"; do
		echo "$1 [signed-by=$debian_keyring] $(debian_mirror "$suite") $suite main"
	done
}

# open_private_apt DIRECTORY deb|deb-src 'SUITE...' [APT OPTION...]
# Fetch the indexes of those suites. No package counts as installed.
open_private_apt() {
	apt_state=$1

	rm -rf "$apt_state"
	mkdir -p "$apt_state"/{lists/partial,cache,parts}
	# shellcheck disable=SC2086 # the suites are words
	debian_sources "$2" $3 >"$apt_state/sources.list"
	apt_options=(-o "Dir::Etc::SourceList=$apt_state/sources.list"
		-o "Dir::Etc::SourceParts=$apt_state/parts" -o "Dir::State::Lists=$apt_state/lists"
		-o "Dir::Cache=$apt_state/cache" -o Dir::State::status=/dev/null
		-o Dir::Etc::Preferences=/dev/null -o "Dir::Etc::PreferencesParts=$apt_state/parts"
		-o APT::Default-Release= -o Acquire::Languages=none "${@:4}")
	private_apt update
}

# private_apt ARGUMENT...: apt-get, which downloads into that directory.
private_apt() {
	(cd "$apt_state" && apt-get "${apt_options[@]}" "$@")
}

# open_linux_archive DIRECTORY: the suites that have Linux 6.12. A mirror may lack some.
open_linux_archive() {
	open_private_apt "$1" deb 'bookworm-security trixie trixie-updates trixie-security' || true
}

# Print "RELEASE VERSION" for each 6.12.y in there, newest first. Of several packages of one
# release it takes the lowest version, so that a later upload does not change the tree.
offered_linux() {
	apt-cache "${apt_options[@]}" madison linux-source-6.12 | awk '{ print $3 }' | sort -V |
		awk -F- '!seen[$1]++ { print $1, $0 }' | tac
}
