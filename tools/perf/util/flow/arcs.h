/* SPDX-License-Identifier: GPL-2.0 */
/* Sums the calls that each function has made of each other one. */
#ifndef __PERF_FLOW_ARCS_H
#define __PERF_FLOW_ARCS_H

#include "frames.h"

struct flow_arc {
	struct flow_function	*caller, *callee;
	u64			site;		/* see struct flow_thread; 0 without @by_site */
	u64			nr_calls;
	/* A call that is within another of the same callee is already in the total of that. */
	struct flow_costs	total;
};

struct flow_arcs {
	struct flow_sink		sink;
	bool				by_site;
	DECLARE_ARRAY(struct flow_arc *, all);
	struct hashmap			*by_ends;
	struct arena			arena;
};

void flow_arcs__init(struct flow_arcs *arcs, bool by_site);
void flow_arcs__exit(struct flow_arcs *arcs);

#endif /* __PERF_FLOW_ARCS_H */
