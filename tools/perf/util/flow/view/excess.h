/* SPDX-License-Identifier: GPL-2.0 */
/* Shows where a slow call has spent what a typical one does not. */
#ifndef __PERF_FLOW_VIEW_EXCESS_H
#define __PERF_FLOW_VIEW_EXCESS_H

#include <stdio.h>

#include "util/flow/calls.h"
#include "util/text/quantity.h"

/* Without @typical, this shows all that the call has spent. */
void flow_excess__print(const struct flow_calls *calls, const struct flow_spending *slow,
			const struct flow_spending *typical, FILE *fp);

static inline struct quantity flow_cost__text(enum flow_cost cost, u64 value)
{
	return cost == FLOW_TIME ? quantity__time(value) : quantity__count(value);
}

#endif /* __PERF_FLOW_VIEW_EXCESS_H */
