/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Plays the streams of all queues to the stacks of their threads.
 *
 * Only the order within a thread matters. So a queue goes on until a thread starts a
 * turn in it, and yields there if another queue has a turn that starts earlier.
 */
#ifndef __PERF_FLOW_PLAYER_H
#define __PERF_FLOW_PLAYER_H

#include "tasks.h"

struct perf_session;

struct flow_player {
	/* The caller sets these, and zeroes the rest. */
	struct perf_session		*session;
	const struct itrace_trace	*trace;
	struct flow_tasks		*tasks;
	struct evsel			*events[FLOW_MAX_EVENTS];

	/* How often the time has moved while a thread ran, and by how many nanoseconds in all. */
	u64				nr_time_steps, running_time;

	struct flow_legs		legs;
};

/* Returns 0, -EINTR or -ENOMEM. */
int flow_player__play(struct flow_player *player);

#endif /* __PERF_FLOW_PLAYER_H */
