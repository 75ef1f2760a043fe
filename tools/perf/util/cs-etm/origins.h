/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds out which CPUs the trace in a buffer came from.
 *
 * A trace ID is unique only within its sink, and a buffer does not name its
 * sink. But the AUX record names the CPU that emptied the sink, which is called
 * the buffer's origin here, and that CPU's ID record names the sink. Each trace
 * ID in the buffers of an origin is a source. A source is decoded once its CPU
 * is known.
 */
#ifndef __PERF_CS_ETM_ORIGINS_H
#define __PERF_CS_ETM_ORIGINS_H

#include <linux/list.h>

#include "ids.h"

/* The trace that has one trace ID, in the buffers of one origin. */
struct cs_etm_source {
	const struct cs_etm_cpu	*unit;		/* for the decoder's setup; NULL if unknown */
	int			cpu;		/* for the samples */
	u64			bytes;

	u64			instructions;
	u64			skipped;	/* the bytes for which there was no code */
};

struct cs_etm_origin {
	struct list_head	node;
	int			cpu;		/* -1 if no record says */
	bool			raw;		/* one CPU's trace, without frames or IDs */
	u8			raw_id;
	unsigned int		nr_known;	/* sources with a unit */
	unsigned int		nr_unknown;	/* sources with bytes and no unit */
	unsigned int		nr_given_up;	/* those of them that settling has left */
	struct cs_etm_source	sources[CS_ETM_NR_IDS];
};

struct cs_etm_origins {
	struct list_head	list;
	struct cs_etm_ids	*ids;
	bool			one_sink;	/* the event names the sink for all CPUs */
};

void cs_etm_origins__init(struct cs_etm_origins *origins, struct cs_etm_ids *ids, bool one_sink);
void cs_etm_origins__exit(struct cs_etm_origins *origins);

/* Adds a fragment's @bytes of each ID, which is 0 if @raw. Returns NULL if out of memory. */
struct cs_etm_origin *cs_etm_origins__add(struct cs_etm_origins *origins, int cpu, bool raw,
					  const u64 bytes[CS_ETM_NR_IDS]);

/*
 * Finds the CPUs of sources from the ID records so far. Returns true if all have
 * one, but for those that cs_etm_origins__settle() has given up on.
 */
bool cs_etm_origins__resolve(struct cs_etm_origins *origins);

/* Returns true if no ID record has come, and the header has all IDs, as with an old kernel. */
bool cs_etm_origins__fit_header(const struct cs_etm_origins *origins);

/*
 * Call this when no more records can be waited for. It finds the CPUs of the remaining
 * sources from the header, or from the sink that their IDs fit, where it can.
 */
void cs_etm_origins__settle(struct cs_etm_origins *origins);

#endif /* __PERF_CS_ETM_ORIGINS_H */
