# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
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
