// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>

#include "util/intel-pt-decoder/intel-pt-insn-decoder.h"
#include "x86.h"

/* An emulated PTWRITE is a jump over these bytes. perf-intel-pt.txt describes it. */
static const char ptwrite_mark[] = "\x0f\x0bperf,ptwrite  ";
#define PTWRITE_MARK_SIZE	(sizeof(ptwrite_mark) - 1)

static enum itrace_block_end classify(const struct intel_pt_insn *insn, const u8 *after,
				      size_t size)
{
	bool is_call = insn->op == INTEL_PT_OP_CALL;

	switch (insn->branch) {
	case INTEL_PT_BR_CONDITIONAL:
		return ITRACE_END_CONDITIONAL;
	case INTEL_PT_BR_UNCONDITIONAL:
		if (insn->rel == PTWRITE_MARK_SIZE && size >= PTWRITE_MARK_SIZE &&
		    !memcmp(after, ptwrite_mark, PTWRITE_MARK_SIZE))
			return ITRACE_END_SPECIAL;
		/* The CPU does not expect a call of the next instruction to return. */
		return is_call && insn->rel ? ITRACE_END_CALL : ITRACE_END_JUMP;
	case INTEL_PT_BR_INDIRECT:
		if (insn->op == INTEL_PT_OP_RET)
			return ITRACE_END_RETURN;
		return is_call ? ITRACE_END_INDIRECT_CALL : ITRACE_END_INDIRECT_JUMP;
	case INTEL_PT_BR_NO_BRANCH:
	default:
		return ITRACE_END_NONE;
	}
}

struct itrace_insn pt_x86__decode(const u8 *bytes, size_t size, const struct itrace_file *file,
				  void *data __maybe_unused)
{
	struct intel_pt_insn insn = {};

	if (intel_pt_get_insn(bytes, min_t(size_t, size, INTEL_PT_INSN_BUF_SZ), file->is_64_bit,
			      &insn))
		return (struct itrace_insn){ .end = ITRACE_END_BAD };

	return (struct itrace_insn){
		.end = classify(&insn, bytes + insn.length, size - insn.length),
		.length = insn.length,
		.displacement = insn.rel,
		.flags = intel_pt_insn_type(insn.op),
		.op = insn.op,
	};
}

void pt_x86__get_insn(const struct itrace_block *block, unsigned int nr, unsigned int at,
		      struct intel_pt_insn *insn)
{
	static const enum intel_pt_insn_branch branches[] = {
		[ITRACE_END_NONE]		= INTEL_PT_BR_NO_BRANCH,
		[ITRACE_END_CONDITIONAL]	= INTEL_PT_BR_CONDITIONAL,
		[ITRACE_END_JUMP]		= INTEL_PT_BR_UNCONDITIONAL,
		[ITRACE_END_CALL]		= INTEL_PT_BR_UNCONDITIONAL,
		[ITRACE_END_RETURN]		= INTEL_PT_BR_INDIRECT,
		[ITRACE_END_INDIRECT_JUMP]	= INTEL_PT_BR_INDIRECT,
		[ITRACE_END_INDIRECT_CALL]	= INTEL_PT_BR_INDIRECT,
		[ITRACE_END_SPECIAL]		= INTEL_PT_BR_UNCONDITIONAL,
		[ITRACE_END_BAD]		= INTEL_PT_BR_NO_BRANCH,
	};

	*insn = (struct intel_pt_insn){ .length = itrace_block__lengths(block)[nr] };
	memcpy(insn->buf, block->bytes + at, INTEL_PT_INSN_BUF_SZ);
	if (nr + 1 < block->nr_insns)
		return;

	insn->op = block->op;
	insn->rel = block->displacement;
	insn->branch = branches[block->end];
	insn->emulated_ptwrite = block->end == ITRACE_END_SPECIAL;
}
