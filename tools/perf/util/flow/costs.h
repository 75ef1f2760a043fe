/* SPDX-License-Identifier: GPL-2.0 */
/* What running code costs: instructions, nanoseconds, and the events that the trace samples. */
#ifndef __PERF_FLOW_COSTS_H
#define __PERF_FLOW_COSTS_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>

#define FLOW_MAX_EVENTS	6

enum flow_cost {
	FLOW_INSNS,
	FLOW_TIME,
	FLOW_FIRST_EVENT,
	FLOW_MAX_COSTS = FLOW_FIRST_EVENT + FLOW_MAX_EVENTS
};

struct flow_costs {
	u64	of[FLOW_MAX_COSTS];
};

static inline void flow_costs__add(struct flow_costs *sum, const struct flow_costs *costs)
{
	for (int i = 0; i < FLOW_MAX_COSTS; i++)
		sum->of[i] += costs->of[i];
}

/* Adds what a running count has grown by, from @start to @now. */
static inline void flow_costs__add_since(struct flow_costs *__restrict sum,
					 const struct flow_costs *start,
					 const struct flow_costs *now)
{
	for (int i = 0; i < FLOW_MAX_COSTS; i++)
		sum->of[i] += now->of[i] - start->of[i];
}

static inline bool flow_costs__are_zero(const struct flow_costs *costs)
{
	u64 any = 0;

	for (int i = 0; i < FLOW_MAX_COSTS; i++)
		any |= costs->of[i];
	return !any;
}

/* The sums of a function. Its total includes its callees, and counts a recursive call once. */
struct flow_sums {
	u64			nr_calls;
	struct flow_costs	own, total;
};

#endif /* __PERF_FLOW_COSTS_H */
