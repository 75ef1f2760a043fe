/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Repairs the source lines that V8, and so Node.js, writes into a jitdump.
 *
 * V8 adds 64 to each address, for the ELF header that perf once needed it to skip. And in
 * place of a script's name, some versions write as many bytes of other memory, with
 * NULs among them. A reader then loses its place, and takes the rest for lines too.
 */
#ifndef __PERF_JIT_V8_LINES_H
#define __PERF_JIT_V8_LINES_H

#include <stddef.h>
#include <linux/types.h>

/* What V8 puts into the reserved field of a dump's header. */
#define V8_JITDUMP_MARK	0xdeadbeef

struct v8_code {
	u64		addr, size;
	const char	*name;
};

/* Rewrites the @size bytes of struct debug_entry in place, and returns how many are left. */
size_t v8_lines__repair(void *entries, size_t size, const struct v8_code *code);

#endif /* __PERF_JIT_V8_LINES_H */
