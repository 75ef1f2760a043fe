// SPDX-License-Identifier: GPL-2.0
#include "spending.h"

struct flow_expense *flow_spending__of(struct flow_spending *spending, size_t first,
				       struct flow_spending_index *index, struct flow_node *node)
{
	size_t *nr;

	while (index->by_node.nr <= node->id)
		*array__add(&index->by_node) = 0;

	nr = &index->by_node.items[node->id];
	if (*nr < first || *nr >= spending->expenses.nr ||
	    spending->expenses.items[*nr].node != node) {
		*nr = spending->expenses.nr;
		*array__add(&spending->expenses) = (struct flow_expense){ .node = node };
	}
	return &spending->expenses.items[*nr];
}

static void add_expense(struct flow_spending *spending, size_t first,
			struct flow_spending_index *index, struct flow_expense expense)
{
	struct flow_expense *sum = flow_spending__of(spending, first, index, expense.node);

	sum->nr_calls += expense.nr_calls;
	flow_costs__add(&sum->own, &expense.own);
}

void flow_spending__merge(struct flow_spending *spending, size_t first,
			  struct flow_spending_index *index)
{
	size_t end = spending->expenses.nr;

	/* The list is rebuilt in place, and never grows past the expense that is being read. */
	spending->expenses.nr = first;
	for (size_t i = first; i < end; i++)
		add_expense(spending, first, index, spending->expenses.items[i]);
}

void flow_spending__add(struct flow_spending *sum, const struct flow_spending *call, size_t first,
			struct flow_spending_index *index)
{
	for (size_t i = first; i < call->expenses.nr; i++)
		*array__add(&sum->expenses) = call->expenses.items[i];
	flow_spending__merge(sum, 0, index);
	sum->nr_calls++;
}
