/* SPDX-License-Identifier: GPL-2.0 */
/* Converts between the instructions of perf's x86 decoder and those of the engine's blocks. */
#ifndef __PERF_INTEL_PT_FAST_X86_H
#define __PERF_INTEL_PT_FAST_X86_H

#include "util/auxtrace/blocks.h"

struct intel_pt_insn;

struct itrace_insn pt_x86__decode(const u8 *bytes, size_t size, const struct itrace_file *file,
				  void *data);

/* Fills in @insn for instruction @nr of @block, which starts @at bytes into it. */
void pt_x86__get_insn(const struct itrace_block *block, unsigned int nr, unsigned int at,
		      struct intel_pt_insn *insn);

#endif /* __PERF_INTEL_PT_FAST_X86_H */
