/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The values that something had over time, such as the task on a CPU. Changes
 * are added in the order of their times, and looked up by any time.
 */
#ifndef __PERF_AUXTRACE_HISTORY_H
#define __PERF_AUXTRACE_HISTORY_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct hashmap;

#define ITRACE_END_OF_TIME	(~0ULL)

struct itrace_change {
	u64	time;
	union {
		const void	*value;
		struct {
			pid_t	task;
			bool	is_switch_out;
		};
	};
};

/* A zeroed structure is an empty history. */
struct itrace_history {
	struct itrace_change	*changes;
	size_t			nr, allocated;
};

/* The change replaces the last one if it is not later. Returns 0 or -ENOMEM. */
int itrace_history__add(struct itrace_history *history, struct itrace_change change);

/*
 * Returns the last change up to and including @time, or NULL. If the next one is
 * before *@until, that is lowered to its time. @history may be NULL.
 */
const struct itrace_change *itrace_history__at(const struct itrace_history *history, u64 time,
					       u64 *until);

/* Returns the first change after @time, or NULL. */
const struct itrace_change *itrace_history__after(const struct itrace_history *history, u64 time);

/* These keep a history for each key of a ptr_hashmap__new(). */
int itrace_histories__add(struct hashmap *histories, long key, struct itrace_change change);
const struct itrace_history *itrace_histories__find(const struct hashmap *histories, long key);
void itrace_histories__delete(struct hashmap *histories);

#endif /* __PERF_AUXTRACE_HISTORY_H */
