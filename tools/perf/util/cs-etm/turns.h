/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows when each CPU starts and stops tracing, and so gives each AUX record the
 * bounds of its trace. The kernel writes an ITRACE_START or a SWITCH record at the
 * start of each turn of a thread, and an AUX record when it empties the sink.
 *
 * Records without times are in order only within a thread's ring. Those of two
 * threads can be a round apart in either direction, so then each thread is followed.
 */
#ifndef __PERF_CS_ETM_TURNS_H
#define __PERF_CS_ETM_TURNS_H

#include "changes.h"
#include "ids.h"
#include "stream.h"

struct cs_etm_turns {
	struct cs_etm_changes	*changes;
	const struct cs_etm_ids	*ids;
	bool			has_times, has_begun;
	u32			floor;		/* the changes before tracing began */
	u32			rounds[2];	/* those before the last round and this one */
	struct hashmap		*owners;	/* by CPU, or else by thread */
	struct arena		arena;
};

int cs_etm_turns__init(struct cs_etm_turns *turns, struct cs_etm_changes *changes,
		       const struct cs_etm_ids *ids, bool has_times);
void cs_etm_turns__exit(struct cs_etm_turns *turns);

/* Takes any record, after @changes has had it. It fills in @bounds for an AUX record. */
int cs_etm_turns__add(struct cs_etm_turns *turns, const union perf_event *event,
		      const struct perf_sample *sample, int cpu, u64 nr,
		      struct cs_etm_bounds *bounds);

void cs_etm_turns__end_round(struct cs_etm_turns *turns);

/* Returns the number of the first record whose trace has no AUX record yet, or -1. */
u64 cs_etm_turns__open_since(const struct cs_etm_turns *turns);

/* Stops waiting for those AUX records, as they may be lost. */
void cs_etm_turns__give_up(struct cs_etm_turns *turns);

#endif /* __PERF_CS_ETM_TURNS_H */
