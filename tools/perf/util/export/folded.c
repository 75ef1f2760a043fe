// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "util/alloc/array.h"
#include "util/text/escape.h"
#include "stacks.h"

/* The format has no quoting, and a Rust array such as [u8; 4] has its separator. */
static void write_name(FILE *fp, const char *name)
{
	char *copy = strchr(name, ';') ? must_alloc(strdup(name)) : NULL;

	for (char *c = copy; c && *c; c++)
		*c = *c == ';' ? ':' : *c;
	escape__text(fp, copy ?: name);
	free(copy);
}

void folded__write(FILE *fp, const struct export_stack *stack, int nr)
{
	if (!stack->values[nr])
		return;

	write_name(fp, stack->comm);
	for (size_t i = 0; i < stack->depth; i++) {
		fputc(';', fp);
		write_name(fp, stack->frames[i].name);
	}
	fprintf(fp, " %" PRIu64 "\n", stack->values[nr]);
}
