/* SPDX-License-Identifier: GPL-2.0 */
/* A profile as a list of whole stacks, which is what a flame graph is made from. */
#ifndef __PERF_EXPORT_STACKS_H
#define __PERF_EXPORT_STACKS_H

#include <stddef.h>
#include <stdio.h>
#include <linux/types.h>

struct export_frame {
	u32		id;		/* small, and the same for each frame of a function */
	const char	*name, *file;
};

struct export_stack {
	const char			*comm;
	const struct export_frame	*frames;	/* the outermost first */
	size_t				depth;
	const u64			*values;	/* of the last frame by itself */
};

/* Writes a line for flamegraph.pl, with value number @nr. The command is its first frame. */
void folded__write(FILE *fp, const struct export_stack *stack, int nr);

#endif /* __PERF_EXPORT_STACKS_H */
