// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/cs-etm.h"
#include "util/debug.h"
#include "info.h"

/* Returns the size in words of one CPU's @block, or 0 if it exceeds the @left words. */
static u64 block_size(u64 version, const __u64 *block, u64 left)
{
	u64 common = CS_ETM_COMMON_BLK_MAX_V1, parameters;

	if (left < common)
		return 0;

	if (version) {
		parameters = block[CS_ETM_NR_TRC_PARAMS];
	} else {
		/* Version 0 has no count of parameters. */
		common--;
		parameters = block[CS_ETM_MAGIC] == __perf_cs_etmv3_magic ?
			     CS_ETM_NR_TRC_PARAMS_V0 : CS_ETMV4_NR_TRC_PARAMS_V0;
	}
	return parameters <= left - common ? common + parameters : 0;
}

static const char *find_error(const struct perf_record_auxtrace_info *info)
{
	u64 at = CS_HEADER_VERSION_MAX, words, size;
	u32 nr_cpus;

	if (info->header.size < sizeof(*info) + CS_ETM_HEADER_SIZE)
		return "is too short";

	/* The caller has its own message for a version that it does not know. */
	if (info->priv[CS_HEADER_VERSION] > CS_HEADER_CURRENT_VERSION)
		return NULL;

	nr_cpus = info->priv[CS_PMU_TYPE_CPUS];
	if (!nr_cpus)
		return "lists no CPU";

	words = (info->header.size - sizeof(*info)) / sizeof(u64);
	for (; nr_cpus; nr_cpus--, at += size) {
		size = block_size(info->priv[CS_HEADER_VERSION], info->priv + at, words - at);
		if (!size)
			return "ends before its last CPU";
	}
	if (sizeof(*info) + at * sizeof(u64) != info->header.size)
		return "goes on after its last CPU";
	return NULL;
}

int cs_etm_info__check(const struct perf_record_auxtrace_info *info)
{
	const char *error = find_error(info);

	if (!error)
		return 0;
	pr_err("CS ETM Trace: The description of the trace units (PERF_RECORD_AUXTRACE_INFO) %s.\n",
	       error);
	return -EINVAL;
}

static bool is_known(u64 magic)
{
	return magic == __perf_cs_etmv3_magic || magic == __perf_cs_etmv4_magic ||
	       magic == __perf_cs_ete_magic;
}

int cs_etm_info__read(struct cs_etm_info *info, const struct perf_record_auxtrace_info *record)
{
	u64 version = record->priv[CS_HEADER_VERSION], common = CS_ETM_COMMON_BLK_MAX_V1 - !version;
	const __u64 *block = record->priv + CS_HEADER_VERSION_MAX;
	int nr_cpus = (u32)record->priv[CS_PMU_TYPE_CPUS];

	*info = (struct cs_etm_info){
		.pmu_type = record->priv[CS_PMU_TYPE_CPUS] >> 32,
		.snapshots = record->priv[CS_ETM_SNAPSHOT],
		.metadata = calloc(nr_cpus, sizeof(*info->metadata)),
	};
	if (!info->metadata)
		return -ENOMEM;

	while (info->nr_cpus < nr_cpus) {
		u64 size = block_size(version, block, -1ULL), *copy;

		if (!is_known(block[CS_ETM_MAGIC])) {
			ui__error("CS ETM Trace: Unrecognised magic number %#" PRIx64
				  ". A newer perf may have written the file.\n",
				  (u64)block[CS_ETM_MAGIC]);
			return -EINVAL;
		}

		copy = calloc(CS_ETE_PRIV_MAX, sizeof(*copy));
		if (!copy)
			return -ENOMEM;
		copy[CS_ETM_MAGIC] = block[CS_ETM_MAGIC];
		copy[CS_ETM_CPU] = block[CS_ETM_CPU];
		copy[CS_ETM_NR_TRC_PARAMS] = min_t(u64, size - common,
						   CS_ETE_PRIV_MAX - CS_ETM_COMMON_BLK_MAX_V1);
		memcpy(copy + CS_ETM_COMMON_BLK_MAX_V1, block + common,
		       copy[CS_ETM_NR_TRC_PARAMS] * sizeof(*copy));
		info->metadata[info->nr_cpus++] = copy;
		block += size;
	}
	return 0;
}

void cs_etm_info__exit(struct cs_etm_info *info)
{
	for (int i = 0; i < info->nr_cpus; i++)
		free(info->metadata[i]);
	free(info->metadata);
}
