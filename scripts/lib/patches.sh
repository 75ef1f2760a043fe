# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# A patch series and the three trees of its source, linux, mainline or qemu:
#   build/stock/SOURCE   the source as it came
#   build/stage/SOURCE   only the files that patches touch
#   build/SOURCE         what we build: stock, the staged files, and links to ours
# Linux has two series that apply independently: "perf" for tools/, and "linux" for the rest.
# So has the newest release: "mainline-perf" and "mainline".
#
# A series is written for the first release in its "tested-version". A folder such as
# 6.12.117/ beside the patches adapts it to that release and to older ones, and one such as
# 6.12.123+/ to that release and to newer ones. A patch in there is applied after the
# series' patch of the same name, or else at its number's place. Its "Replaces:" line names
# the hunks that it stands in for.

select_series() {
	case ${1:-} in
	linux) patches=$top/patches/linux-6.12 ;;
	perf | mainline | mainline-perf | qemu) patches=$top/patches/$1 ;;
	*) die "name a series: linux, perf, mainline, mainline-perf or qemu" ;;
	esac
	name=$1
	stock=$build/stock/${name/#perf/linux}
	stock=${stock%-perf}
	stage=$build/stage/${stock##*/}
	tree=$build/${stock##*/}
	mapfile -t adaptations < <(adaptations_for "$(source_release)")
}

# The version of the stock source, such as 6.12.122, or nothing if there is none yet.
source_release() {
	if [ "$name" = qemu ]; then
		cat "$stock/VERSION"
	else
		release_of "$stock"
	fi 2>/dev/null || true
}

# release_of TREE: of Linux.
release_of() {
	sed -nE '1,5s/^(VERSION|PATCHLEVEL|SUBLEVEL) = //p' "$1/Makefile" | paste -sd.
}

# adaptations_for RELEASE: the folders that it needs, the nearest to the series first.
adaptations_for() {
	local folder

	[ -n "$1" ] || return 0
	find "$patches" -mindepth 1 -type d -name '[0-9]*[0-9]' | sort -rV | while read -r folder; do
		! printf '%s\n' "$1" "${folder##*/}" | sort -CV || echo "$folder"
	done
	find "$patches" -mindepth 1 -type d -name '[0-9]*+' | sort -V | while read -r folder; do
		! printf '%s\n' "$(basename "$folder" +)" "$1" | sort -CV || echo "$folder"
	done
}

# in_series [-v]: of the paths on the standard input, those that this series may change,
# or with -v the others.
in_series() {
	local -A paths=([linux]='^(?!tools/)' [perf]=^tools/ [qemu]=^
		[mainline]='^(?!tools/)' [mainline-perf]=^tools/)

	grep -P "$@" "${paths[$name]}" || true
}

list_patches() {
	if ((${#adaptations[@]})); then
		find "${adaptations[@]}" -name '*.patch' -printf '%f\n' | LC_ALL=C sort -u - "$patches/series"
	else
		cat "$patches/series"
	fi | sed '/^#/d; /^$/d'
}

# parts_of PATCH...: their files, in the series and in its adaptations.
parts_of() {
	local patch folder

	for patch; do
		for folder in "$patches" "${adaptations[@]}"; do
			[ ! -e "$folder/$patch" ] || echo "$folder/$patch"
		done
	done
}

# removed_files PATCH...: the stock files that they delete, whatever a release has in them.
removed_files() {
	sed -s -n '1,/^---$/s/^Removes: //p' "$@"
}

# patched_files PATCH...: the stock files that they change or delete.
patched_files() {
	sed -n 's|^--- a/\([^[:space:]]*\).*|\1|p' "$@"
	removed_files "$@"
}

# added_files PATCH...: the files of ours that they bring, and the Build files of our
# folders above those.
added_files() {
	local file

	sed -s -n '1,/^---$/s/^Adds: //p' "$@" | while read -r file; do
		echo "$file"
		# Mainline's perf takes a few files out of a folder, and names each object itself.
		[[ $file == *.c && $name != mainline-perf ]] || continue
		while [[ $file == */* ]]; do
			file=${file%/*}
			[ ! -e "$top/$file/Build" ] || echo "$file/Build"
		done
	done
}

# for_all_patches FUNCTION: its output for every patch, without repeats.
for_all_patches() {
	local names parts

	mapfile -t names < <(list_patches)
	mapfile -t parts < <(parts_of "${names[@]}")
	"$1" /dev/null "${parts[@]}" | sort -u
}

# Where the checkout keeps the added file $1. tools/arch/ holds copies of the
# kernel's headers.
source_of() {
	local file=$top/${1/#tools\/arch\//arch/}

	[ -e "$file" ] || die "a patch adds $1, but there is no $file"
	echo "$file"
}

# hunks [VARIABLE=VALUE...] FILE: see hunks.awk.
hunks() {
	LC_ALL=C awk -f "$top/scripts/lib/hunks.awk" "$@"
}

# diff_of PATCH: what it changes in this release.
diff_of() {
	local parts part file

	mapfile -t parts < <(parts_of "$1")
	for file in $(removed_files "${parts[0]}"); do
		diff -u --label "a/$file" --label /dev/null "$stock/$file" /dev/null || true
	done
	while ((${#parts[@]} > 1)); do
		part=${parts[0]} parts=("${parts[@]:1}")
		hunks without="$(sed -n 's/^Replaces: //p' "${parts[@]}" | paste -sd' ')" "$part"
	done
	sed -n '/^--- a\//,$p' "${parts[0]}"
}

# apply_diff DIRECTORY DIFF [OPTION...]
# quilt starts dozens of processes for each patch, which every build would wait for.
apply_diff() {
	# A patch may be only a message, with the files that it brings.
	[ -z "$2" ] || patch -d "$1" -p1 -f -E -r - --fuzz=0 --no-backup-if-mismatch "${@:3}" <<<"$2"
}

# apply_patch DIRECTORY PATCH [OPTION...]
apply_patch() {
	apply_diff "$1" "$(diff_of "$2")" "${@:3}"
}

# apply_or_skip DIRECTORY PATCH: unless the source has that change already.
apply_or_skip() {
	local diff output

	diff=$(diff_of "$2")
	if ! apply_diff "$1" "$diff" --dry-run &>/dev/null &&
		apply_diff "$1" "$diff" --dry-run --reverse &>/dev/null; then
		say "skipping $2, which ${stock##*/} $(source_release) already has"
	elif ! output=$(apply_diff "$1" "$diff" 2>&1); then
		say "$output"
		die "${patches#"$top/"}/$2 does not apply to the file named above." \
			"It was tested on ${stock##*/} $(paste -sd' ' "$patches/tested-version")."
	fi
}

# copy_stock_files DIRECTORY: those named on the standard input, unless there.
copy_stock_files() {
	local file

	mkdir -p "$1"
	while read -r file; do
		[[ ! -e $stock/$file || -e $1/$file ]] || echo "$file"
	done | (cd "$stock" && xargs -r cp --parents -t "$1")
}

# Make the directory $1 a staging tree, with no patch applied yet.
new_stage() {
	rm -rf "$1"
	for_all_patches patched_files | copy_stock_files "$1"
}

# expected_file STAGE FILE: the path of what FILE holds once STAGE is applied.
# A file that a patch removes is empty there.
expected_file() {
	if [ -e "$1/$2" ]; then echo "$1/$2"; else echo "$stock/$2"; fi
}

# The stock files of build/SOURCE that differ from what the patches make of them.
unsaved_files() {
	local file expected

	[ -e "$tree.copied" ] || return 0
	find "$tree" -type f -newer "$tree.copied" -printf '%P\n' | while read -r file; do
		expected=$(expected_file "$stage" "$file")
		[ ! -e "$expected" ] || cmp -s "$tree/$file" "$expected" || echo "$file"
	done
}
