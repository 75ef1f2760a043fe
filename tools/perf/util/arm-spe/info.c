// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include <perf/event.h>

#include "util/arm-spe.h"
#include "util/debug.h"
#include "info.h"

/* The words of the header from version 2 on. A block for each CPU follows it. */
enum { HEADER_VERSION, HEADER_WORDS, HEADER_PMU_TYPE, HEADER_NR_CPUS, MIN_HEADER_WORDS };

/* The words of such a block. Those after the MIDR are optional, and more may follow. */
enum {
	CPU_MAGIC,
	CPU_NUMBER,
	CPU_NR_PARAMS,
	CPU_MIDR,
	CPU_PMU_TYPE,
	CPU_MIN_INTERVAL,
	CPU_EVENT_FILTER,
};

static int compare_cpus(const void *a, const void *b)
{
	const struct arm_spe_cpu *left = a, *right = b;

	return (left->number > right->number) - (left->number < right->number);
}

static void parse_cpus(struct arm_spe_info *info, const __u64 *block, size_t block_words)
{
	for (size_t i = 0; i < info->nr_cpus; i++, block += block_words) {
		struct arm_spe_cpu *cpu = &info->cpus[i];

		cpu->number = block[CPU_NUMBER];
		cpu->midr = block[CPU_MIDR];
		if (block_words > CPU_EVENT_FILTER)
			cpu->event_filter = block[CPU_EVENT_FILTER];

		if (!i)
			info->any = *cpu;
		else if (cpu->midr != info->any.midr)
			info->any = (struct arm_spe_cpu){};
	}
	qsort(info->cpus, info->nr_cpus, sizeof(*info->cpus), compare_cpus);
}

static bool cpus_fit(const __u64 *words, size_t nr_words)
{
	return nr_words >= MIN_HEADER_WORDS && words[HEADER_VERSION] >= 2 &&
	       words[HEADER_WORDS] >= MIN_HEADER_WORDS && words[HEADER_WORDS] <= nr_words &&
	       words[HEADER_NR_CPUS] <= (nr_words - words[HEADER_WORDS]) / (CPU_MIDR + 1);
}

struct arm_spe_info *arm_spe_info__new(const struct perf_record_auxtrace_info *record)
{
	size_t nr_words = (record->header.size - sizeof(*record)) / sizeof(u64);
	/* Only its size tells the first version from the others. */
	bool has_version = nr_words != ARM_SPE_AUXTRACE_PRIV_MAX;
	const __u64 *words = record->priv;
	struct arm_spe_info *info;
	size_t nr_cpus;

	if (has_version && !cpus_fit(words, nr_words)) {
		pr_err("The Arm SPE header is damaged: %s in its %zu words.\n",
		       "a version, its size and its CPUs are not all", nr_words);
		return NULL;
	}

	nr_cpus = has_version ? words[HEADER_NR_CPUS] : 0;
	info = zalloc(sizeof(*info) + nr_cpus * sizeof(*info->cpus));
	if (!info) {
		pr_err("There is no memory for the Arm SPE header.\n");
		return NULL;
	}

	info->version = has_version ? words[HEADER_VERSION] : 1;
	info->pmu_type = has_version ? words[HEADER_PMU_TYPE] : words[ARM_SPE_PMU_TYPE];
	info->nr_cpus = nr_cpus;
	if (nr_cpus)
		parse_cpus(info, words + words[HEADER_WORDS],
			   (nr_words - words[HEADER_WORDS]) / nr_cpus);
	return info;
}

const struct arm_spe_cpu *arm_spe_info__cpu(const struct arm_spe_info *info, int cpu)
{
	const struct arm_spe_cpu key = { .number = cpu }, *found;

	if (info->version == 1)
		return NULL;

	found = bsearch(&key, info->cpus, info->nr_cpus, sizeof(key), compare_cpus);
	return found ?: &info->any;
}

void arm_spe_info__dump(const struct arm_spe_info *info)
{
	dump_printf("  PMU Type           %u\n", info->pmu_type);
	if (info->version == 1)
		return;

	dump_printf("  Header version     %" PRIu64 "\n", info->version);
	for (size_t i = 0; i < info->nr_cpus; i++)
		dump_printf("  CPU %-14" PRIu64 " MIDR %#" PRIx64 ", event filter %#" PRIx64 "\n",
			    info->cpus[i].number, info->cpus[i].midr, info->cpus[i].event_filter);
}
