#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each check of ibs_privilege fails if the kernel loses the guard that it is for.
#
# One kernel serves for all: a copy in which each guard is switched off by its
# name in the kernel parameter "mutant=".

# shellcheck source=tools/testing/selftests/perf_precise/lib/tap.sh disable=SC2154
. "$selftests/lib/tap.sh"

# mutate FILE: by the sed script on the standard input, of which every line must apply.
mutate() {
	local file=linux/$1 command

	while read -r command; do
		sed -E "$command" "$file" >mutated
		cmp -s mutated "$file" && { echo "no longer applies: $command"; return 1; }
		mv mutated "$file"
	done
	sed -i '1a #define off(guard) strstr(saved_command_line, "mutant=" guard " ")' "$file"
}

make_mutant() {
	scratch_linux "$build/linux" || return

	mutate arch/x86/events/amd/ibs_privilege.c <<-'END' || return
		s/(: event->attr.exclude_kernel)\)/\1 \&\& !off("ip") \&\& !off("fetch-ip"))/
		s/if \((attr->exclude_kernel)\)$/if (\1 \&\& !off("callchain"))/
		s/if \((data3 & IBS_DATA3_LIN_VALID &&)/if (!off("data-address") \&\& \1/
		s/return (caps & IBS_CAPS_BRNTRGT &&)/return !off("branch-target") \&\& \1/
		s/^\t(clear_stale_registers)/\tif (!off("stale-registers")) \1/
		s/return (is_user_op|is_user_fetch)/return off("ip") || off("fetch-ip") || off("unknown-op") || \1/
		s/return (regs->flags & PERF_EFLAGS_EXACT)/return (off("unknown-op") || \1)/
		s/^\t(clear_interval.*OP_CTL)/\tif (!off("op-interval")) \1/
		s/^\t(clear_interval.*FETCH_CTL)/\tif (!off("fetch-interval")) \1/
		s/(PERF_X86_EVENT_UNPRIVILEGED)\)$/\1 \&\& !off("op-physical"))/
		s/\((event->hw.flags & PERF_X86_EVENT_UNPRIVILEGED) \|\|/((\1 \&\& !off("fetch-physical")) ||/
		s/(\|= )(event->parent->hw.flags)/\1off("child-physical") ? 0 : \2/
	END
	mutate arch/x86/events/amd/ibs_regs.c <<-'END' || return
		s/if \((user_mode\(iregs\))\)/if (\1 || off("user-regs"))/
		s/if \((attr->exclude_kernel)\)/if (\1 \&\& !off("intr-regs"))/
	END
	# Later releases of 6.12 guard the callchain in the core as well.
	if grep -q '!attr.exclude_callchain_kernel' linux/kernel/events/core.c; then
		mutate kernel/events/core.c <<<'s/!attr.exclude_callchain_kernel/& \&\& !off("callchain")/' || return
	fi
	with_recipes build_kernel "$PWD" kernel
}

# results GUARD: the test's output on the kernel without it.
results() {
	privilege.sh --kernel obj/kernel/vmlinux --append "mutant=$1 end"
}

is_caught() {
	refuses "not ok [0-9]+ $1: [1-9][0-9]* leaks" results "$1"
}

# shellcheck source=tools/testing/selftests/perf_precise/lib/builds.sh
. "$selftests/lib/builds.sh"

check 'the kernel with switches builds' make_mutant
check 'with all guards on, it leaks nothing' results none
for guard in ip callchain user-regs intr-regs data-address branch-target stale-registers \
	unknown-op op-interval op-physical child-physical fetch-ip fetch-physical fetch-interval; do
	check "without the guard for $guard, its check fails" is_caught $guard
done
rm -rf linux obj
finish
