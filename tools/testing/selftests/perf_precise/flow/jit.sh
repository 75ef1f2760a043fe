#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: jit.sh --cpu NAME [VM_OPTION...]
# The code that Node.js compiles, from its jitdump, which is on CLOCK_MONOTONIC.
# shellcheck disable=SC2317 # check calls the functions

# shellcheck source=tools/testing/selftests/perf_precise/flow/common.sh
. "$(dirname "$0")/common.sh"

cat >sum.js <<'END'
function inner(n) {
  let s = 0;
  for (let i = 0; i < n; i++)
    s = (s * 31 + i) % 1000003;
  return s;
}
let t = 0;
for (let k = 0; k < 300; k++)
  t += inner(1000);
console.log(t);
END
plan node -e intel_pt//u -m ,128M node --perf-prof --no-concurrent-recompilation sum.js
boot

# The lines of inner(), in whichever files have its code.
lines_of_inner() {
	local file

	for file in $(flow report jitted --csv | awk -F , '/^"?JS:.?inner / { print $(NF - 1) }'); do
		readelf -W --debug-dump=decodedline "$file" | awk '$3 ~ /^0x/ && $2 != "-" { print $1, $2 }'
	done | sort -u
}

has_its_lines() {
	lines_of_inner >lines && holds "$(wc -l <lines) >= 2" && ! grep -vx "$PWD/sum.js [1-6]" lines
}

check "without the dump, the summary has gaps" prints 'with [0-9]+ gaps' flow report node --summary
check "stock refuses the dump" refuses 'must be sampled with perf record -k 1' \
	stock-perf inject --jit -i node.data -o stock.data
check "perf inject takes it" perf inject --jit -i node.data -o jitted.data
check "the loop has run in the compiled function" \
	holds "$(flow report jitted --csv | awk -F , '/^"?JS:.?inner / { n += $(NF - 5) } END { print n + 0 }') > 1e6"
check "its lines are the script's" has_its_lines
finish
