/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which threads, CPUs and times count. The stacks are followed through the whole
 * trace all the same. The lists of threads and commands are those of symbol_conf.
 */
#ifndef __PERF_FLOW_FILTER_H
#define __PERF_FLOW_FILTER_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct perf_time_interval;

/* A zeroed structure selects all. */
struct flow_filter {
	unsigned long			*cpus;		/* a bitmap of MAX_NR_CPUS */
	struct perf_time_interval	*times;		/* in rising order */
	int				nr_times;
	pid_t				tid;		/* on top of --tid */
};

/* Returns true if anything is left out. */
bool flow_filter__is_set(const struct flow_filter *filter);

bool flow_filter__has_thread(const struct flow_filter *filter, pid_t pid, pid_t tid,
			     const char *comm, int cpu);

/* Sets *@until to the first later time for which the answer is another. */
bool flow_filter__has_time(const struct flow_filter *filter, u64 time, u64 *until);

#endif /* __PERF_FLOW_FILTER_H */
