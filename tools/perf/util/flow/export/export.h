/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of perf flow export. Each reads the trace in the way that suits it. */
#ifndef __PERF_FLOW_EXPORT_EXPORT_H
#define __PERF_FLOW_EXPORT_EXPORT_H

#include <stdio.h>

#include "util/flow/input.h"

struct flow_export {
	struct flow_input	*input;		/* open, but not read yet */
	FILE			*fp;
	const char		*weight;	/* the name of a cost, or NULL */
	u64			min_duration;
};

/* Each returns 0, or an error that it has reported. */
int flow_export__folded(const struct flow_export *export);
int flow_export__callgrind(const struct flow_export *export);
int flow_export__bolt(const struct flow_export *export);

#ifdef HAVE_LIBPROTOBUF_C_SUPPORT
int flow_export__perfetto(const struct flow_export *export);
int flow_export__pprof(const struct flow_export *export);
#else
#define flow_export__perfetto	NULL
#define flow_export__pprof	NULL
#endif

#ifdef HAVE_DWARF_SUPPORT
int flow_export__lcov(const struct flow_export *export);
int flow_export__llvm(const struct flow_export *export);
#else
#define flow_export__lcov	NULL
#define flow_export__llvm	NULL
#endif

#endif /* __PERF_FLOW_EXPORT_EXPORT_H */
