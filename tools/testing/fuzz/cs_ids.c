// SPDX-License-Identifier: GPL-2.0
/* CoreSight's description of the CPUs, its ID records, and the IDs in a formatter's frames. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "util/cs-etm.h"
#include "util/cs-etm/frames.h"
#include "util/cs-etm/ids.h"
#include "util/cs-etm/info.h"

#define MAX_CPUS	8

static void check_info(struct input input)
{
	u16 size = sizeof(struct perf_record_auxtrace_info) + input.size % 4096;
	struct perf_record_auxtrace_info *info = calloc(1, size);

	require(info);
	info->header.size = size;
	memcpy(info->priv, input.data, size - sizeof(*info));
	if (!cs_etm_info__check(info) && info->priv[CS_HEADER_VERSION] <= CS_HEADER_CURRENT_VERSION)
		require((u32)info->priv[CS_PMU_TYPE_CPUS] < size / sizeof(u64));
	free(info);
}

static void add_hw_ids(struct input input)
{
	u64 blocks[MAX_CPUS][CS_ETMV4_PRIV_MAX] = {}, *metadata[MAX_CPUS];
	int nr_cpus = 1 + take(&input, 1) % MAX_CPUS;
	struct cs_etm_ids ids;

	for (int i = 0; i < nr_cpus; i++) {
		blocks[i][CS_ETM_CPU] = take(&input, 1);
		blocks[i][CS_ETMV4_TRCTRACEIDR] = take(&input, 1);
		metadata[i] = blocks[i];
	}
	require(!cs_etm_ids__init(&ids, metadata, nr_cpus));

	while (input.size) {
		int cpu = take(&input, 1);
		const struct cs_etm_cpu *unit = cs_etm_ids__cpu(&ids, cpu);
		u8 before = unit ? unit->id : 0;

		cs_etm_ids__add_hw_id(&ids, cpu, take(&input, sizeof(u64)));
		require(!before || unit->id == before);
	}

	/* Trace must never be given to another CPU than the one whose record had its ID. */
	for (const struct cs_etm_cpu *unit = ids.cpus; unit < cs_etm_ids__end(&ids); unit++) {
		const struct cs_etm_cpu *found = cs_etm_ids__find(&ids, unit, unit->id);

		require(unit->id < CS_ETM_NR_IDS && (!unit->id || !found || found == unit));
		found = cs_etm_ids__find_in_header(&ids, unit->header_id);
		require(!found || !found->id);
	}
	cs_etm_ids__exit(&ids);
}

static void count_frames(struct input input)
{
	u64 bytes[CS_ETM_NR_IDS] = {}, total = 0;

	cs_etm_frames__count(input.data, input.size, 0, bytes);
	for (int id = 0; id < CS_ETM_NR_IDS; id++)
		total += bytes[id];
	require(total <= input.size / CS_ETM_FRAME_SIZE * (CS_ETM_FRAME_SIZE - 1));
}

void fuzz(struct input input)
{
	check_info(input);
	add_hw_ids(input);
	count_frames(input);
}
