/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the counts of a trace's taken branches, which are the edges between its blocks. */
#ifndef __PERF_FLOW_VIEW_EDGES_H
#define __PERF_FLOW_VIEW_EDGES_H

#include "util/export/writer.h"
#include "util/flow/functions.h"

struct itrace_edges;

/* Prints a row for each edge, the most frequent first. */
void flow_edges__print(const struct itrace_edges *edges, struct flow_functions *functions,
		       struct table_writer *writer);

/* Prints only the totals, for which no symbols are needed. */
void flow_edges__print_summary(const struct itrace_edges *edges, struct flow_functions *functions,
			       struct table_writer *writer);

#endif /* __PERF_FLOW_VIEW_EDGES_H */
