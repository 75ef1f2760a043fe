/* SPDX-License-Identifier: GPL-2.0 */
/* Hardware breakpoints at a function of running processes, which need no privilege. */
#ifndef __PERF_FLOW_RECORD_TRIGGER_H
#define __PERF_FLOW_RECORD_TRIGGER_H

#include <stdbool.h>
#include <sys/types.h>

#include "util/alloc/array.h"

struct flow_trigger_site {
	pid_t	pid;
	u64	addr;
};

/* Set @name, and zero the rest. */
struct flow_trigger {
	const char	*name;
	DECLARE_ARRAY(struct flow_trigger_site, sites);
	DECLARE_ARRAY(int, fds);
};

/* Adds the functions of that name that @pid has mapped, and returns how many. */
int flow_trigger__find(struct flow_trigger *trigger, pid_t pid);

/* The first call then sends @signal to @owner. Returns an error that it has reported. */
int flow_trigger__arm(struct flow_trigger *trigger, pid_t owner, int signal);
bool flow_trigger__has_fired(const struct flow_trigger *trigger);

/* Also removes the breakpoints. It may be called twice. */
void flow_trigger__exit(struct flow_trigger *trigger);

#endif /* __PERF_FLOW_RECORD_TRIGGER_H */
