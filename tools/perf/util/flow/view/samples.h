/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the samples that are in a trace, or shows the calls and branches that led to one. */
#ifndef __PERF_FLOW_VIEW_SAMPLES_H
#define __PERF_FLOW_VIEW_SAMPLES_H

#include "util/export/writer.h"
#include "util/flow/input.h"

struct flow_samples {
	struct flow_sink	sink;
	struct flow_input	*input;
	struct table_writer	*writer;
	u64			shown;		/* its number from 1, or 0 for the list */
	u64			nr;
};

/* The sink prints as the trace is followed. */
void flow_samples__init(struct flow_samples *samples, struct flow_input *input, u64 shown,
			struct table_writer *writer);

/* Says why and returns -ENODATA if there was nothing to print. */
int flow_samples__finish(struct flow_samples *samples);

#endif /* __PERF_FLOW_VIEW_SAMPLES_H */
