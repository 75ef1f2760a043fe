/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the counts of a trace's taken branches, which are the edges between its blocks. */
#ifndef __PERF_FLOW_EDGE_TABLE_H
#define __PERF_FLOW_EDGE_TABLE_H

#include "util/export/writer.h"

struct itrace_edges;

/* Prints a row for each edge, the most frequent first. Returns 0 or -ENOMEM. */
int edge_table__print(const struct itrace_edges *edges, enum ibs_format format, FILE *fp);

/* Prints only the totals, for which no symbols are needed. */
void edge_table__print_summary(const struct itrace_edges *edges, enum ibs_format format, FILE *fp);

#endif /* __PERF_FLOW_EDGE_TABLE_H */
