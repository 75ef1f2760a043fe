# SPDX-License-Identifier: GPL-2.0
# Usage: awk -f hunks.awk [without='ID...'|list=1] PATCH
# Print the patch's diff without those hunks, or list the IDs of its hunks. An ID is a
# checksum of the lines that a hunk adds and removes, so it outlives a change of context.

function end_hunk(	id) {
	if (hunk == "")
		return
	id = sprintf("%06x", sum)
	if (list) {
		print id, file, title
	} else if (!index(" " without " ", " " id " ")) {
		printf "%s%s", header, hunk
		header = ""
	}
	hunk = ""
}

BEGIN {
	for (i = 1; i < 256; i++)
		code[sprintf("%c", i)] = i
}

/^--- a\// {
	end_hunk()
	file = substr($2, 3)
	header = $0 "\n"
	getline
	header = header $0 "\n"
	next
}

file == "" { next }

/^@@ / {
	end_hunk()
	title = $0
	sum = 0
}

/^[-+]/ {
	for (i = 1; i <= length($0); i++)
		sum = (sum * 257 + code[substr($0, i, 1)]) % 16777213
}

{ hunk = hunk $0 "\n" }

END { end_hunk() }
