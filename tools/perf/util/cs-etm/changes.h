/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbers the records that change a task or its code, in the session's order, and
 * adds them to a timeline. The timeline's time is that number, as many recordings
 * have no times, or none that their trace shares. So "at 5" means after five changes.
 *
 * Most changes only add something, and do no harm to earlier trace. A barrier is one
 * that replaces something. Earlier trace must not be decoded against it, and its
 * samples must reach the tool before it.
 */
#ifndef __PERF_CS_ETM_CHANGES_H
#define __PERF_CS_ETM_CHANGES_H

#include "util/auxtrace/timeline.h"

struct cs_etm_change {
	u64	time;		/* perf's, or 0 */
	u64	nr_records;	/* it is in force once the session has had that many */
};

enum cs_etm_barrier_type {
	CS_ETM_BARRIER_MMAP,	/* over other code */
	CS_ETM_BARRIER_EXEC,
	CS_ETM_BARRIER_NAME,
	CS_ETM_BARRIER_FORK,	/* of a thread whose ID has been used before */
};

struct cs_etm_barrier {
	u32				nr;	/* of its change, from 1 */
	enum cs_etm_barrier_type	type;
	pid_t				pid, tid;
	int				cpu;
	/* The old code cannot run from this change on, which is @nr or an exec before it. */
	u32				dead_from;
	u64				start, size;
};

struct cs_etm_changes {
	struct itrace_timeline	timeline;
	struct cs_etm_change	*items;		/* change N is at index N - 1 */
	u32			nr;
	struct cs_etm_barrier	*barriers;
	size_t			nr_barriers;

	struct hashmap		*processes, *names;
	struct arena		arena;
};

/* This takes over what the session has mapped already. Call the second in any case. */
int cs_etm_changes__init(struct cs_etm_changes *changes, struct perf_session *session);
void cs_etm_changes__exit(struct cs_etm_changes *changes);

/* Returns true for the records of the kernel's code, which the session must get at once. */
bool cs_etm_changes__is_of_kernel(const union perf_event *event);

/* Takes any record, which is the session's @nr_records'th. No worker may be decoding. */
int cs_etm_changes__add(struct cs_etm_changes *changes, union perf_event *event,
			const struct perf_sample *sample, int cpu, u64 nr_records);

/* Returns how many changes had been made by @time. */
u32 cs_etm_changes__at(const struct cs_etm_changes *changes, u64 time);

/* Returns the first barrier after change @nr. It may be cs_etm_changes__end(). */
const struct cs_etm_barrier *cs_etm_changes__barrier_after(const struct cs_etm_changes *changes,
							   u32 nr);

static inline const struct cs_etm_barrier *cs_etm_changes__end(const struct cs_etm_changes *changes)
{
	return changes->barriers + changes->nr_barriers;
}

#endif /* __PERF_CS_ETM_CHANGES_H */
