// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "util/event.h"
#include "a64.h"

#define ENDS(end_, flags_)	.end = ITRACE_END_##end_, .flags = PERF_IP_FLAG_BRANCH | (flags_)
#define CONDITIONAL(bits_)	ENDS(CONDITIONAL, PERF_IP_FLAG_CONDITIONAL), \
				.shift = 5, .bits = (bits_)
/* perf has always shown BR as a return. */
#define INDIRECT_JUMP		ENDS(INDIRECT_JUMP, PERF_IP_FLAG_RETURN)
#define INDIRECT_CALL		ENDS(INDIRECT_CALL, PERF_IP_FLAG_CALL)
#define RETURN			ENDS(RETURN, PERF_IP_FLAG_RETURN)
#define ERET			ENDS(SPECIAL, PERF_IP_FLAG_RETURN | PERF_IP_FLAG_INTERRUPT), \
				.op = A64_OP_ERET
#define SPECIAL(op_)		.end = ITRACE_END_SPECIAL, .op = A64_OP_##op_

#define SYSCALL_REGISTER	8

/*
 * The encodings of A64's group of branches, exception-generating and system
 * instructions. The first entry that matches is used.
 */
static const struct encoding {
	u32	mask, value;
	u16	flags;
	u8	end, op;
	u8	shift, bits;	/* position and width of the displacement */
	u8	needs;
} encodings[] = {
	/* B.cond; CBZ and CBNZ; TBZ and TBNZ; B; BL */
	{ 0xff000010, 0x54000000, CONDITIONAL(19) },
	{ 0x7e000000, 0x34000000, CONDITIONAL(19) },
	{ 0x7e000000, 0x36000000, CONDITIONAL(14) },
	{ 0xfc000000, 0x14000000, ENDS(JUMP, 0), .bits = 26 },
	{ 0xfc000000, 0x94000000, ENDS(CALL, PERF_IP_FLAG_CALL), .bits = 26 },
	/* BR, BLR, RET, ERET */
	{ 0xfffffc1f, 0xd61f0000, INDIRECT_JUMP },
	{ 0xfffffc1f, 0xd63f0000, INDIRECT_CALL },
	{ 0xfffffc1f, 0xd65f0000, RETURN },
	{ 0xffffffff, 0xd69f03e0, ERET },
	/* BRAAZ, BRAA, BLRAAZ, BLRAA, RETAA, ERETAA, and the same with key B */
	{ 0xfffff81f, 0xd61f081f, INDIRECT_JUMP, .needs = A64_POINTER_AUTH },
	{ 0xfffff800, 0xd71f0800, INDIRECT_JUMP, .needs = A64_POINTER_AUTH },
	{ 0xfffff81f, 0xd63f081f, INDIRECT_CALL, .needs = A64_POINTER_AUTH },
	{ 0xfffff800, 0xd73f0800, INDIRECT_CALL, .needs = A64_POINTER_AUTH },
	{ 0xfffffbff, 0xd65f0bff, RETURN, .needs = A64_POINTER_AUTH },
	{ 0xfffffbff, 0xd69f0bff, ERET, .needs = A64_POINTER_AUTH },
	/* ISB has an atom, but is no branch and so has no flags. */
	{ 0xfffff0ff, 0xd50330df, .end = ITRACE_END_CONDITIONAL },
	/* SVC; WFE and WFI; WFET and WFIT; TSTART */
	{ 0xffe0001f, 0xd4000001, ENDS(SPECIAL, PERF_IP_FLAG_CALL | PERF_IP_FLAG_SYSCALLRET),
	  .op = A64_OP_SVC },
	{ 0xffffffdf, 0xd503205f, SPECIAL(WAIT), .needs = A64_WAITS_ARE_TRACED },
	{ 0xffffffc0, 0xd5031000, SPECIAL(UNKNOWN), .needs = A64_WAITS_ARE_TRACED },
	{ 0xffffffe0, 0xd5233060, SPECIAL(UNKNOWN) },
	/* All other exceptions and system instructions */
	{ 0xfe000000, 0xd4000000, .end = ITRACE_END_NONE },
	{ 0, 0, SPECIAL(UNKNOWN) },
};

static bool is_in_branch_group(u32 opcode)
{
	return (opcode & 0x1c000000) == 0x14000000;
}

struct itrace_insn a64_insn__classify(u32 opcode, unsigned int features)
{
	struct itrace_insn insn = { .length = A64_INSN_SIZE };
	const struct encoding *encoding = encodings;

	/* This is UDF, which never completes. cs_etm_memory__read() decides if it is code. */
	if (!opcode)
		return (struct itrace_insn){ .length = A64_INSN_SIZE, SPECIAL(UNKNOWN) };
	if (!is_in_branch_group(opcode))
		return insn;

	while ((opcode & encoding->mask) != encoding->value || encoding->needs & ~features)
		encoding++;

	insn.end = encoding->end;
	insn.flags = encoding->flags;
	insn.op = encoding->op;
	if (encoding->bits)
		insn.displacement =
			(sign_extend64(opcode >> encoding->shift, encoding->bits - 1) - 1) *
			A64_INSN_SIZE;
	return insn;
}

struct itrace_insn a64_insn__decode(const u8 *bytes, size_t size,
				    const struct itrace_file *file __maybe_unused, void *data)
{
	if (size < A64_INSN_SIZE)
		return (struct itrace_insn){ .end = ITRACE_END_BAD };
	return a64_insn__classify(get_unaligned_le32(bytes), *(unsigned int *)data);
}

/* C libraries load the number with a MOVZ, a few instructions before the SVC. */
int a64_code__syscall_number(const u8 *bytes, size_t size)
{
	for (; size >= 2 * A64_INSN_SIZE; size -= A64_INSN_SIZE) {
		u32 opcode = get_unaligned_le32(bytes + size - 2 * A64_INSN_SIZE);

		if ((opcode & 0x7fe0001f) == (0x52800000 | SYSCALL_REGISTER))
			return opcode >> 5 & 0xffff;
		if (a64_insn__classify(opcode, 0).flags || (opcode & 0x1f) == SYSCALL_REGISTER)
			break;
	}
	return -1;
}
