# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Helpers that read the Arm model's truth log.

# Cuts the log "truth" into a file NAME.truth for each line "NAME START END" of "ranges".
split_truth() {
	local name start end

	while read -r name start end; do
		dd if=truth of="$name.truth" iflag=skip_bytes,count_bytes skip="$start" \
			count=$((end - start)) bs=1M status=none
	done <ranges
}

# Prints the branches of NAME.truth as "CPU FROM TO". A branch whose target is interrupted
# before it runs is left out, as tracing stops there.
true_branches() {
	awk 'function value(field) { sub(/.*=(0x)?/, "", field); return field }
	$1 == "branch" || $1 == "exception" {
		if (last != "" && !($1 == "exception" && value($3) == target))
			print last
		target = value($6)
		last = $1 == "branch" ? value($2) " " value($3) " " target : ""
	}' "$1.truth"
}

# Prints the decoded branches of FILE in the same form, in perf's order.
decoded() {
	"$perf" script -i "$1" --itrace=b -F cpu,ip,addr 2>>"${1%%.*}.messages" | in_order
}

# is_true NAME [FILTER]: the files of NAME, each decoded alone, have all branches and no others.
is_true() {
	local file

	true_branches "$1" | ${2:-cat} >"$1.expected"
	for file in "$1".data*; do
		decoded "$file" || { cat "$1.messages" >&2; return 1; }
	done | ${2:-cat} >"$1.actual" || return
	holds "$(wc -l <"$1.expected") > 1000" && diff "$1.expected" "$1.actual"
}
