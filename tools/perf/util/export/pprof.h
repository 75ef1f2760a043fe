/* SPDX-License-Identifier: GPL-2.0 */
/* Writes stacks for pprof, and for the many viewers that read its format. */
#ifndef __PERF_EXPORT_PPROF_H
#define __PERF_EXPORT_PPROF_H

#include <stdbool.h>

#include "util/alloc/array.h"
#include "stacks.h"

struct pprof_writer {
	FILE		*fp;
	size_t		nr_values;
	s64		nr_strings, comm_key, comm_value;
	const char	*comm;
	DECLARE_ARRAY(bool, is_described);	/* by the ID of a frame */
	DECLARE_ARRAY(u64, locations);
};

void pprof_writer__init(struct pprof_writer *writer, FILE *fp);
void pprof_writer__exit(struct pprof_writer *writer);

/* Name each of a stack's values, in their order, before the first stack. */
void pprof_writer__value(struct pprof_writer *writer, const char *name, const char *unit,
			 bool is_default);
void pprof_writer__stack(struct pprof_writer *writer, const struct export_stack *stack);

#endif /* __PERF_EXPORT_PPROF_H */
