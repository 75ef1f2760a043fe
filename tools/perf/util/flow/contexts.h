/* SPDX-License-Identifier: GPL-2.0 */
/* Sums the costs of each whole stack, by command, as a flame graph needs them. */
#ifndef __PERF_FLOW_CONTEXTS_H
#define __PERF_FLOW_CONTEXTS_H

#include "frames.h"
#include "tree.h"

/* Deeper frames count as this one. Else a recursion's output would grow with its square. */
#define FLOW_CONTEXT_DEPTH	1024

struct flow_command {
	const char		*comm;
	struct flow_node	*root;
};

struct flow_contexts {
	struct flow_sink	sink;
	struct flow_tree	tree;
	DECLARE_ARRAY(struct flow_command, commands);
};

void flow_contexts__init(struct flow_contexts *contexts);
void flow_contexts__exit(struct flow_contexts *contexts);

#endif /* __PERF_FLOW_CONTEXTS_H */
