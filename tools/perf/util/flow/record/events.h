/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses the trace event and its buffer, as options for perf record. */
#ifndef __PERF_FLOW_RECORD_EVENTS_H
#define __PERF_FLOW_RECORD_EVENTS_H

#include <stdbool.h>

#include "util/text/arguments.h"

struct flow_record_options {
	struct arguments	events;		/* the values of -e */
	struct arguments	passed;		/* the options that are perf record's own */
	bool			with_kernel;
	const char		*trigger;	/* the function for a snapshot, or NULL */
	const char		*output, *pids;
};

/* Adds the options, without the output and the target. Returns an error that it has reported. */
int flow_record__add_options(struct arguments *args, const struct flow_record_options *options);

#endif /* __PERF_FLOW_RECORD_EVENTS_H */
