/* SPDX-License-Identifier: GPL-2.0 */
/* Opens a recording, and either counts the edges of its trace or follows its stacks. */
#ifndef __PERF_FLOW_INPUT_H
#define __PERF_FLOW_INPUT_H

#include "util/auxtrace.h"
#include "util/data.h"
#include "util/tool.h"
#include "player.h"

struct itrace_edges;

struct flow_input_options {
	const char	*path;
	const char	*cpus, *times;	/* as the user has typed them, or NULL */
};

struct flow_input {
	struct perf_tool		tool;
	struct perf_data		data;
	struct itrace_synth_opts	opts;
	struct perf_session		*session;
	struct itrace_consumer		consumer;

	/* The caller may change these two before the trace is read. */
	struct flow_filter		filter;
	const char			*needs_times;	/* what cannot do without them */

	struct flow_functions		functions;
	struct flow_tasks		tasks;
	struct flow_player		player;
	struct flow_sink		no_sink;
	/* The costs that the recording has, by names that are safe in any format. */
	int				nr_costs;
	char				cost_names[FLOW_MAX_COSTS][64];
};

/*
 * These three return 0, or an error that they have reported. Call flow_input__close()
 * in any case, but only when the results are no longer needed, as they refer to the
 * session. The trace can be read once.
 */
int flow_input__open(struct flow_input *input, const struct flow_input_options *options);
int flow_input__count(struct flow_input *input, struct itrace_edges *edges);
/* @sink may be NULL, if the sums of the functions are enough. */
int flow_input__follow(struct flow_input *input, struct flow_sink *sink);

void flow_input__close(struct flow_input *input);

static inline bool flow_input__has_times(const struct flow_input *input)
{
	return input->consumer.trace.clock;
}

static inline bool flow_input__has_cost(const struct flow_input *input, int cost)
{
	return cost < input->nr_costs && (cost != FLOW_TIME || flow_input__has_times(input));
}

#endif /* __PERF_FLOW_INPUT_H */
