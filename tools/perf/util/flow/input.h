/* SPDX-License-Identifier: GPL-2.0 */
/* Opens a recording, and has the decoding engine give all of its trace to a counter. */
#ifndef __PERF_FLOW_INPUT_H
#define __PERF_FLOW_INPUT_H

#include "util/auxtrace.h"
#include "util/data.h"
#include "util/tool.h"

struct itrace_counter;

struct flow_input {
	struct perf_tool		tool;
	struct perf_data		data;
	struct itrace_synth_opts	opts;
	struct perf_session		*session;
};

/*
 * Returns 0, or an error that it has reported. Either way, call flow_input__close(),
 * but only when the counts are no longer needed, as they refer to the session's code.
 */
int flow_input__count(struct flow_input *input, const char *path, struct itrace_counter *counter);
void flow_input__close(struct flow_input *input);

#endif /* __PERF_FLOW_INPUT_H */
