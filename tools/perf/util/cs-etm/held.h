/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holds the session's records back until the samples before them have been made.
 * The trace of a record's time comes later in a recording, as it stays in the sink
 * until its CPU stops tracing. Records are numbered from 0, and keep their order.
 */
#ifndef __PERF_CS_ETM_HELD_H
#define __PERF_CS_ETM_HELD_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct perf_session;
union perf_event;

struct cs_etm_held {
	struct perf_session	*session;
	struct cs_etm_held_record {
		union perf_event	*event;
		u64			time;
		bool			is_copy;
	}			*records;
	u64			first;		/* the number of records[0] */
	u64			nr_delivered, nr;
	size_t			allocated;
	u64			size;		/* of those that are still held */
};

int cs_etm_held__add(struct cs_etm_held *held, union perf_event *event, u64 time);
void cs_etm_held__exit(struct cs_etm_held *held);

/* Gives the tool the records before number @nr, up to the first that is later than @time. */
int cs_etm_held__deliver(struct cs_etm_held *held, u64 nr, u64 time);

/* Returns the time of the next record if it is before number @nr, or else -1. */
u64 cs_etm_held__next_time(const struct cs_etm_held *held, u64 nr);

#endif /* __PERF_CS_ETM_HELD_H */
