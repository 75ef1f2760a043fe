/* SPDX-License-Identifier: GPL-2.0 */
/* The callers and the callees of the functions in a report. */
#ifndef __PERF_FLOW_VIEW_GRAPH_H
#define __PERF_FLOW_VIEW_GRAPH_H

#include "util/flow/arcs.h"
#include "report.h"

struct flow_neighbour {
	struct flow_function	*function;
	struct flow_sums	sums;
	u64			key;	/* to sort by */
};

struct flow_arc_end {
	u64			id;
	const struct flow_arc	*arc;
};

enum { FLOW_CALLER, FLOW_CALLEE };

/* The arcs, by the IDs of their callers and of their callees. */
struct flow_graph {
	const struct flow_report	*report;
	DECLARE_ARRAY(struct flow_arc_end, by[2]);

	/* The callers of one function, then itself, then its callees. */
	DECLARE_ARRAY(struct flow_neighbour, rows);
	size_t				self;
};

void flow_graph__init(struct flow_graph *graph, const struct flow_report *report,
		      const struct flow_arcs *arcs);
void flow_graph__exit(struct flow_graph *graph);

/* Fills in the rows for @function. */
void flow_graph__focus(struct flow_graph *graph, struct flow_function *function);
void flow_graph__fprintf_row(const struct flow_graph *graph, size_t nr, FILE *fp);

/* Prints those rows for each function of the report, or else writes each arc that it has. */
void flow_graph__print(struct flow_graph *graph, struct table_writer *writer);

#endif /* __PERF_FLOW_VIEW_GRAPH_H */
