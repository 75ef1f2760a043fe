/* SPDX-License-Identifier: GPL-2.0 */
/* How much of a trace could be followed, and how far its times can be trusted. */
#ifndef __PERF_FLOW_SUMMARY_H
#define __PERF_FLOW_SUMMARY_H

#include "util/export/writer.h"
#include "input.h"

struct flow_summary {
	const struct flow_input	*input;
	/* These are of what the filters select. */
	struct flow_costs	costs;
	u64			nr_threads;
	/* And these of the whole trace. */
	u64			nr_gaps;
	u64			time_step;	/* the mean, in nanoseconds; 0 if it is unknown */
};

struct flow_summary flow_summary__of(const struct flow_input *input);

/* Prints a few sentences, with @prefix before each. */
void flow_summary__fprintf(const struct flow_summary *summary, const char *prefix, FILE *fp);
void flow_summary__write(const struct flow_summary *summary, struct table_writer *writer);

/* For an output that has no room for those: prints only what is missing, to stderr. */
void flow_summary__warn(const struct flow_summary *summary, bool wants_times);

#endif /* __PERF_FLOW_SUMMARY_H */
