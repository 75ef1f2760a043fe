// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/bitfield.h>
#include <linux/coresight-pmu.h>
#include <linux/zalloc.h>

#include "util/cs-etm.h"
#include "util/debug.h"
#include "ids.h"

static int compare_cpus(const void *a, const void *b)
{
	const struct cs_etm_cpu *left = a, *right = b;

	return (left->cpu > right->cpu) - (left->cpu < right->cpu);
}

static u8 id_in_header(const u64 *metadata)
{
	bool etmv3 = metadata[CS_ETM_MAGIC] == __perf_cs_etmv3_magic;

	return metadata[etmv3 ? CS_ETM_ETMTRACEIDR : CS_ETMV4_TRCTRACEIDR] &
	       CORESIGHT_TRACE_ID_VAL_MASK;
}

int cs_etm_ids__init(struct cs_etm_ids *ids, u64 **metadata, int nr_cpus)
{
	*ids = (struct cs_etm_ids){ .cpus = calloc(nr_cpus, sizeof(*ids->cpus)) };
	if (!ids->cpus)
		return -ENOMEM;

	ids->nr_cpus = nr_cpus;
	for (int i = 0; i < nr_cpus; i++) {
		ids->cpus[i].cpu = metadata[i][CS_ETM_CPU];
		ids->cpus[i].metadata = metadata[i];
		ids->cpus[i].header_id = id_in_header(metadata[i]);
	}
	qsort(ids->cpus, nr_cpus, sizeof(*ids->cpus), compare_cpus);
	return 0;
}

void cs_etm_ids__exit(struct cs_etm_ids *ids)
{
	zfree(&ids->cpus);
	ids->nr_cpus = 0;
}

struct cs_etm_cpu *cs_etm_ids__cpu(const struct cs_etm_ids *ids, int cpu)
{
	struct cs_etm_cpu key = { .cpu = cpu };

	return bsearch(&key, ids->cpus, ids->nr_cpus, sizeof(key), compare_cpus);
}

struct cs_etm_cpu *cs_etm_ids__find(const struct cs_etm_ids *ids,
				    const struct cs_etm_cpu *sink_peer, u8 id)
{
	struct cs_etm_cpu *found = NULL;

	for (struct cs_etm_cpu *c = ids->cpus; c < cs_etm_ids__end(ids); c++) {
		if (c->id != id || (sink_peer && !cs_etm_cpu__may_share_sink(c, sink_peer)))
			continue;
		if (found)
			return NULL;
		found = c;
	}
	return found;
}

struct cs_etm_cpu *cs_etm_ids__find_in_header(const struct cs_etm_ids *ids, u8 id)
{
	struct cs_etm_cpu *found = NULL;

	if (ids->header_is_wrong)
		return NULL;

	/*
	 * The IDs in the header repeat every 48 CPUs. Prefer a CPU that was
	 * used, and among those the first, which is the one that the kernel
	 * gives the ID to.
	 */
	for (struct cs_etm_cpu *c = ids->cpus; c < cs_etm_ids__end(ids); c++) {
		if (!c->id && c->header_id == id && (!found || c->use > found->use))
			found = c;
	}
	return found;
}

/* Returns why @unit cannot have the ID and the sink of @claim, or NULL if it can. */
static const char *reject_reason(const struct cs_etm_ids *ids, const struct cs_etm_cpu *unit,
				 const struct cs_etm_cpu *claim)
{
	if (!unit)
		return "the header has no such CPU";
	if (!CS_IS_VALID_TRACE_ID(claim->id))
		return "that ID is reserved";
	if (unit->id && (unit->id != claim->id || !cs_etm_cpu__may_share_sink(unit, claim)))
		return "the CPU already has another ID or sink";
	if (!unit->id && cs_etm_ids__find(ids, claim, claim->id))
		return "another CPU has that ID on the same sink";
	return NULL;
}

int cs_etm_ids__add_hw_id(struct cs_etm_ids *ids, int cpu, u64 payload)
{
	unsigned int major = FIELD_GET(CS_AUX_HW_ID_MAJOR_VERSION_MASK, payload);
	unsigned int minor = FIELD_GET(CS_AUX_HW_ID_MINOR_VERSION_MASK, payload);
	struct cs_etm_cpu *unit = cs_etm_ids__cpu(ids, cpu);
	struct cs_etm_cpu claim = {
		.id = FIELD_GET(CS_AUX_HW_ID_TRACE_ID_MASK, payload),
		.sink = FIELD_GET(CS_AUX_HW_ID_SINK_ID_MASK, payload),
		.has_sink = minor > 0,
	};
	const char *reason;

	if (major > CS_AUX_HW_ID_MAJOR_VERSION) {
		pr_err("CS ETM Trace: PERF_RECORD_AUX_OUTPUT_HW_ID version %u.%u is not supported, only %u.x. Please update perf.\n",
		       major, minor, CS_AUX_HW_ID_MAJOR_VERSION);
		return -EOPNOTSUPP;
	}

	reason = reject_reason(ids, unit, &claim);
	if (reason) {
		pr_warning("CS ETM Trace: Ignoring trace ID %#x for CPU %d: %s.\n",
			   claim.id, cpu, reason);
		return 0;
	}
	if (unit->id)
		return 0;

	unit->id = claim.id;
	unit->sink = claim.sink;
	unit->has_sink = claim.has_sink;
	ids->nr_hw_ids++;
	ids->header_is_wrong |= unit->id != unit->header_id;
	return 0;
}
