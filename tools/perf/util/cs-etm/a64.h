/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Classifies A64 instructions for the engine's blocks. A block ends at each
 * instruction that the trace has an atom for, and at a system call.
 *
 * The result must be what OpenCSD would find. An instruction on which its
 * versions differ is marked as unknown, and the walker leaves that to OpenCSD.
 */
#ifndef __PERF_CS_ETM_A64_H
#define __PERF_CS_ETM_A64_H

#include "util/auxtrace/blocks.h"

#define A64_INSN_SIZE	4

/* Features of the trace units that change which instructions have an atom. */
enum {
	A64_POINTER_AUTH	= 1,	/* all of them have it */
	A64_WAITS_ARE_TRACED	= 2,	/* any of them does that */
};

/* The op of an instruction. All but the first end their block with ITRACE_END_SPECIAL. */
enum a64_op {
	A64_OP_PLAIN,
	A64_OP_SVC,		/* it has no atom, but an exception */
	A64_OP_ERET,
	A64_OP_WAIT,		/* it has an atom if its unit traces waits */
	A64_OP_UNKNOWN,
};

struct itrace_insn a64_insn__classify(u32 opcode, unsigned int features);

/* An itrace_decode_insn_t, whose @data points to the features. */
struct itrace_insn a64_insn__decode(const u8 *bytes, size_t size, const struct itrace_file *file,
				    void *data);

/* Returns the number of the system call that ends @size bytes of code, or -1 if they lack it. */
int a64_code__syscall_number(const u8 *bytes, size_t size);

#endif /* __PERF_CS_ETM_A64_H */
