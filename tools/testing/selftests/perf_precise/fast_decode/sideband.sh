#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A record that changes the kernel invalidates the cache entries that it affects, and no others.

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/testing/selftests/perf_precise/fast_decode/outputs.sh
. "$(dirname "$0")/outputs.sh"

printf '[itrace]\nfast-path = false\n' >slow.config
# Two threads may both decode a block.
printf '[itrace]\nthreads = 1\n' >one-thread.config

record() {
	pt_random 3 "$@" branches=20000 functions=16 cpus=1 threads=1 timeless=0 per_thread=0 exec=0 \
		remap=0 pokes=0 damage=0 overflow=0 >settings
}

# counts COMMAND: print how many samples missed the cache, and how many blocks were decoded.
counts() {
	PERF_CONFIG=one-thread.config perf "$1" -v --itrace=b --vmlinux vmlinux 2>verbose.err >/dev/null &&
		holds "$(all_count "$1" verbose.err) >= 20000" >&2 &&
		echo "$(($(all_count "$1" verbose.err) - $(fast_count "$1" verbose.err)))" \
			"$(sed -n 's/^intel_pt: decoded \([0-9]*\) .*/\1/p' verbose.err)"
}

has_records() {
	holds "$(perf report --stats --no-itrace | awk -v type="$1" '$1 == type { print $3 }') >= $2"
}

same_as_stock() {
	stock-perf script --vmlinux vmlinux "$@" >theirs 2>/dev/null &&
		perf script --vmlinux vmlinux "$@" >ours 2>/dev/null &&
		holds "$(wc -l <ours) > 1000" && cmp theirs ours
}

# drops_nothing COMMAND SETTING...
drops_nothing() {
	local without

	record "${@:2}" && without=$(counts "$1") && record "${@:2}" ksymbols=20 &&
		has_records KSYMBOL 1000 && equal "$(counts "$1")" "$without" &&
		holds "${without% *} < 2000 && ${without#* } > 0" && same_as_stock --itrace=b
}

# The records change the symbols at the start of the kernel's text.
drops_only_kernel_samples() {
	local in_kernel before after

	record kernel=1 && before=$(counts script) &&
		record kernel=1 ksymbols=200 ksymbols_in_text=1 && after=$(counts script) &&
		same_as_stock --itrace=b && grep -q bpf_prog ours || return
	in_kernel=$(grep -c ' ffffffff' ours)
	holds "${after% *} <= ${before% *} + $in_kernel && $in_kernel < 15000" &&
		equal "${after#* }" "${before#* }"
}

pokes_keep_the_cache() {
	local found

	record kernel=1 pokes=1 interrupts=200 && has_records TEXT_POKE 50 && found=$(counts script) &&
		same_as_stock --itrace=bi9i -F +insn && same_as_stock --itrace=b || return
	holds "${found% *} < 2 * $(cut -d : -f 3- ours | sort -u | wc -l)"
}

if [ -z "${STOCK:-}" ]; then
	for command in script report; do
		for kernel in 0 1; do
			check "$command, kernel=$kernel: a new BPF symbol drops nothing" \
				drops_nothing $command kernel=$kernel
		done
	done
	check "one inside the kernel's map drops no user's line, and no block" drops_only_kernel_samples
	check "text pokes drop no line" pokes_keep_the_cache
fi

branches() {
	PERF_CONFIG=slow.config "${STOCK:+stock-}perf" script --vmlinux vmlinux --itrace="$1" \
		-F event,ip,addr 2>/dev/null | head -n 300000 | awk '/branches/ { print $2, $4 }'
}

# sees_new_code SEED: the branches are the same with a sample for each instruction. In that
# mode the decoder takes no block of more than one instruction from its cache.
sees_new_code() {
	pt_random "$1" branches=10000 interrupts=200 buffer=512 cpus=1 timeless=0 kernel=1 pokes=1 \
		damage=1 corrupt=1 loop=0 >settings && branches b >cached && branches i1ib >uncached &&
		holds "$(wc -l <cached) > 1000" && cmp cached uncached
}
check_fix "the ordinary decoder sees a poke after damaged trace" stock='cached uncached differ' \
	sees_new_code 5
check_fix "and code that is mapped over a part of a block" stock='cached uncached differ' \
	sees_new_code 29

injects_what_script_prints() {
	pt_random 3 branches=20000 functions=16 timeless=0 per_thread=0 kernel=1 pokes=1 damage=0 \
		overflow=0 >settings || return
	PERF_CONFIG=slow.config "${STOCK:+stock-}perf" inject --itrace=b --vmlinux vmlinux \
		-i perf.data -o injected &&
		cmp <(stock-perf script --vmlinux vmlinux --itrace=b -F hw:tid,ip,addr | sort) \
			<(stock-perf script --vmlinux vmlinux -i injected -F hw:tid,ip,addr | sort)
}
check_fix 'perf inject follows text pokes' stock=differ injects_what_script_prints
finish
