/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Maps a CoreSight sink and trace ID to a CPU.
 *
 * The kernel reports each CPU's ID in a PERF_RECORD_AUX_OUTPUT_HW_ID, and keeps
 * that ID for the whole recording. So it does not matter when a record arrives,
 * or how often. The header has the IDs that perf record expected. They are used
 * for CPUs without a record, unless some record contradicts the header.
 */
#ifndef __PERF_CS_ETM_IDS_H
#define __PERF_CS_ETM_IDS_H

#include <stdbool.h>
#include <linux/types.h>

#define CS_ETM_NR_IDS	128

enum cs_etm_cpu_use {
	CS_ETM_CPU_UNUSED,
	CS_ETM_CPU_VISITED,	/* a task ran there, perhaps with the trace off */
	CS_ETM_CPU_TRACED,
};

struct cs_etm_cpu {
	int			cpu;
	u64			*metadata;
	enum cs_etm_cpu_use	use;
	u8			header_id;	/* the ID that perf record expected */
	u8			id;		/* the ID that the kernel reported, or 0 */
	bool			has_sink;	/* version 0 records name no sink */
	u32			sink;
};

struct cs_etm_ids {
	struct cs_etm_cpu	*cpus;	/* in ascending order */
	int			nr_cpus;
	int			nr_hw_ids;
	bool			header_is_wrong;
};

static inline bool cs_etm_cpu__may_share_sink(const struct cs_etm_cpu *a,
					      const struct cs_etm_cpu *b)
{
	return !a->has_sink || !b->has_sink || a->sink == b->sink;
}

static inline struct cs_etm_cpu *cs_etm_ids__end(const struct cs_etm_ids *ids)
{
	return ids->cpus + ids->nr_cpus;
}

int cs_etm_ids__init(struct cs_etm_ids *ids, u64 **metadata, int nr_cpus);
void cs_etm_ids__exit(struct cs_etm_ids *ids);

/* Returns NULL if the header does not list @cpu. */
struct cs_etm_cpu *cs_etm_ids__cpu(const struct cs_etm_ids *ids, int cpu);

/*
 * Takes the payload of a PERF_RECORD_AUX_OUTPUT_HW_ID. A record that cannot be
 * right is reported and ignored. This fails only for an unknown major version.
 */
int cs_etm_ids__add_hw_id(struct cs_etm_ids *ids, int cpu, u64 payload);

/*
 * Returns the CPU whose record has @id and the same sink as @sink_peer. If
 * @sink_peer is NULL or its sink is unknown, any sink matches. Returns NULL
 * unless exactly one CPU matches.
 */
struct cs_etm_cpu *cs_etm_ids__find(const struct cs_etm_ids *ids,
				    const struct cs_etm_cpu *sink_peer, u8 id);

/*
 * Returns a CPU that has no ID record, and has @id in the header. Returns NULL
 * if there is none, or if the header has proved to be wrong.
 */
struct cs_etm_cpu *cs_etm_ids__find_in_header(const struct cs_etm_ids *ids, u8 id);

#endif /* __PERF_CS_ETM_IDS_H */
