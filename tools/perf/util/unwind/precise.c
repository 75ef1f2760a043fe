// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/bits.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "util/env.h"
#include "util/machine.h"
#include "util/perf_regs.h"
#include "util/sample.h"
#include "precise.h"
#include "util/binaries/x86-insn-at.h"

/* The kernel sets this bit of EFLAGS when it has replaced the IP. On the CPU it is always 0. */
#define EFLAGS_EXACT	BIT_ULL(3)

/* A copy of a sample, adjusted so that its registers and its stack are from one moment. */
struct adjusted {
	struct perf_sample	sample;
	struct regs_dump	*regs;
	u64			values[PERF_SAMPLE_REGS_CACHE_SIZE];
	u64			first_ip;	/* where the unwinder starts */
	unwind_entry_cb_t	cb;
	void			*arg;
};

static bool has_mixed_regs(struct thread *thread, struct perf_sample *sample)
{
	struct machine *machine = maps__machine(thread__maps(thread));
	struct regs_dump *regs = perf_sample__user_regs(sample);
	u64 flags, ip, sp;

	return !perf_reg_value(&flags, regs, PERF_REG_X86_FLAGS) &&
	       flags & EFLAGS_EXACT &&
	       !perf_reg_value(&sp, regs, PERF_REG_X86_SP) &&
	       !perf_reg_value(&ip, regs, PERF_REG_X86_IP) && ip == sample->ip &&
	       !strcmp(perf_env__arch(machine->env), "x86");
}

static u64 *reg_in(struct adjusted *adjusted, int reg)
{
	return &adjusted->values[hweight64(adjusted->regs->mask & (BIT_ULL(reg) - 1))];
}

/*
 * The sampled instruction is a call, and the IP after it is not known. So go
 * back to the moment before it, by popping the return address that it has
 * pushed.
 */
static void undo_call(struct adjusted *adjusted, u64 return_address)
{
	size_t word = adjusted->regs->abi == PERF_SAMPLE_REGS_ABI_32 ? sizeof(u32) : sizeof(u64);
	struct stack_dump *stack = &adjusted->sample.user_stack;

	if (stack->size <= word || memcmp(stack->data, &return_address, word) != 0)
		return;

	stack->data += word;
	stack->size -= word;
	*reg_in(adjusted, PERF_REG_X86_SP) += word;
}

/* The call chain must begin at the sample's own IP, and not at the adjusted one. */
static int report_entry(struct unwind_entry *entry, void *data)
{
	struct adjusted *adjusted = data;

	if (entry->ip == adjusted->first_ip)
		entry->ip = adjusted->sample.ip;
	return adjusted->cb(entry, adjusted->arg);
}

int unwind_precise__get_entries(unwind_entry_cb_t cb, void *arg, struct thread *thread,
				struct perf_sample *sample, int max_stack)
{
	const struct regs_dump *regs = perf_sample__user_regs(sample);
	struct intel_pt_insn insn;
	struct adjusted adjusted;
	int err;

	if (!has_mixed_regs(thread, sample) || !x86_insn_at(thread, sample->ip, &insn))
		return unwind__get_entries(cb, arg, thread, sample, max_stack, false);

	adjusted = (struct adjusted){
		.sample = *sample,
		.first_ip = sample->ip,
		.cb = cb,
		.arg = arg,
	};
	/* The copy gets registers of its own. */
	perf_sample__init(&adjusted.sample, /*all=*/false);
	adjusted.regs = perf_sample__user_regs(&adjusted.sample);
	if (!adjusted.regs)
		return -ENOMEM;
	*adjusted.regs = (struct regs_dump){
		.abi = regs->abi, .mask = regs->mask, .regs = adjusted.values
	};
	memcpy(adjusted.values, regs->regs, hweight64(regs->mask) * sizeof(u64));

	/*
	 * For most instructions, advance the IP to match the other registers. A
	 * jump changes no register that unwinding needs. A return cannot be
	 * undone, as the address that it popped is below the stack dump.
	 */
	if (insn.op == INTEL_PT_OP_CALL)
		undo_call(&adjusted, sample->ip + insn.length);
	else if (insn.branch == INTEL_PT_BR_NO_BRANCH)
		adjusted.first_ip += insn.length;
	*reg_in(&adjusted, PERF_REG_X86_IP) = adjusted.first_ip;

	err = unwind__get_entries(report_entry, &adjusted, thread, &adjusted.sample, max_stack,
				  false);
	perf_sample__exit(&adjusted.sample);
	return err;
}
