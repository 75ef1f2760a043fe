/* SPDX-License-Identifier: GPL-2.0 */
/* What one call, or several, have spent in each node of a call tree. */
#ifndef __PERF_FLOW_SPENDING_H
#define __PERF_FLOW_SPENDING_H

#include "tree.h"

struct flow_expense {
	struct flow_node	*node;
	u64			nr_calls;
	struct flow_costs	own;
};

struct flow_spending {
	DECLARE_ARRAY(struct flow_expense, expenses);
	u64				nr_calls;	/* whose sum it is */
};

/*
 * Finds a node's expense without a search, by remembering where it was last. That can be
 * in another list, and so a list can get several expenses of a node until it is merged.
 */
struct flow_spending_index {
	DECLARE_ARRAY(size_t, by_node);
};

/* These two only use the expenses from number @first on, and leave those before alone. */
struct flow_expense *flow_spending__of(struct flow_spending *spending, size_t first,
				       struct flow_spending_index *index, struct flow_node *node);
void flow_spending__merge(struct flow_spending *spending, size_t first,
			  struct flow_spending_index *index);

/* Adds one call to @sum, whose expenses are those of @call from number @first on. */
void flow_spending__add(struct flow_spending *sum, const struct flow_spending *call, size_t first,
			struct flow_spending_index *index);

#endif /* __PERF_FLOW_SPENDING_H */
