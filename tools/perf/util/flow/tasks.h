/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The threads of a recording, and what its records say about them that the trace
 * does not: when they were off the CPU, forked, ran a new program or lost trace.
 *
 * The session delivers all records before the trace is read. So each becomes a
 * mark of its thread, and takes effect when that thread's time passes it.
 */
#ifndef __PERF_FLOW_TASKS_H
#define __PERF_FLOW_TASKS_H

#include "filter.h"
#include "stack.h"

struct perf_sample;
union perf_event;

struct flow_task {
	struct flow_stack		stack;
	u64				next_change;	/* the time of a mark or of the filter */

	struct flow_tasks		*tasks;
	int				cpu;
	DECLARE_ARRAY(struct flow_mark, marks);
	size_t				next_mark;
	const char			*last_comm;
	struct flow_task		*parent;	/* until the fork has been passed */
};

struct flow_tasks {
	struct flow_functions		*functions;
	struct flow_sink		*sink;
	const struct flow_filter	*filter;
	bool				has_times;

	DECLARE_ARRAY(struct flow_task *, all);
	struct hashmap			*by_tid;
	struct arena			names;
};

/* Set the first four members before this. */
void flow_tasks__init(struct flow_tasks *tasks);
void flow_tasks__exit(struct flow_tasks *tasks);

/* Takes a record of any type. */
void flow_tasks__add_record(struct flow_tasks *tasks, const union perf_event *event,
			    const struct perf_sample *sample);

/* Returns the task that the trace says is now on @cpu, which is -1 if that is unknown. */
struct flow_task *flow_tasks__switch_to(struct flow_tasks *tasks, pid_t pid, pid_t tid, int cpu);

/* Ends the stacks, after which the functions have their sums. */
void flow_tasks__finish(struct flow_tasks *tasks);

void __flow_task__advance(struct flow_task *task, u64 time);

static inline void flow_task__advance(struct flow_task *task, u64 time)
{
	if (likely(time < task->next_change))
		flow_thread__pass_time(&task->stack.thread, time);
	else
		__flow_task__advance(task, time);
}

#endif /* __PERF_FLOW_TASKS_H */
