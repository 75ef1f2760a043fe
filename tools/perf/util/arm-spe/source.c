// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>

#include "util/arm-spe-decoder/arm-spe-decoder.h"
#include "info.h"
#include "source.h"

#define LEVEL(bit, number)	(PERF_MEM_S(LVL, bit) | PERF_MEM_S(LVLNUM, number))
#define HIT(bit, number)	(LEVEL(bit, number) | PERF_MEM_S(LVL, HIT))
#define SNOOP(result)		PERF_MEM_S(SNOOP, result)
#define PEER			PERF_MEM_S(SNOOPX, PEER)
#define REMOTE			PERF_MEM_S(REMOTE, REMOTE)

/* The meanings of the Data Source packet of a load. They are those that Linux 7.3 gives it. */
#define NR_SOURCES	19

static const u64 arm_sources[NR_SOURCES] = {
	[0]  = HIT(L1, L1) | SNOOP(NONE),
	[8]  = HIT(L2, L2) | SNOOP(NONE),
	[9]  = HIT(L2, L2) | PEER,			/* another core */
	[10] = HIT(L3, L3) | PEER,			/* this cluster */
	[11] = HIT(L3, L3) | SNOOP(HIT),		/* the system cache */
	[12] = HIT(L3, L3) | PEER,			/* another cluster */
	[13] = LEVEL(NA, NA) | PEER | REMOTE,		/* another socket */
	[14] = HIT(LOC_RAM, RAM) | SNOOP(NONE),
};

static const u64 ampere_sources[NR_SOURCES] = {
	[0] = HIT(L2, L2) | PEER,			/* a cache or device on this chip */
	[3] = HIT(L3, L3) | SNOOP(HIT),			/* the system cache */
	[5] = LEVEL(NA, NA) | PEER | REMOTE,		/* a cache on another chip */
	[7] = HIT(LOC_RAM, RAM) | SNOOP(NONE),
	[8] = HIT(L1, L1) | SNOOP(NONE),
	[9] = HIT(L2, L2) | SNOOP(NONE),
};

static const u64 hisilicon_sources[NR_SOURCES] = {
	[0]  = HIT(L2, L2) | PEER,
	[1]  = HIT(L2, L2) | PEER | SNOOP(HITM),
	[2]  = HIT(L3, L3) | SNOOP(HIT),
	[3]  = HIT(L3, L3) | SNOOP(HITM),
	[4]  = HIT(REM_CCE1, L3) | PEER,		/* another cluster */
	[5]  = HIT(REM_CCE1, L3) | PEER | SNOOP(HITM),
	[6]  = LEVEL(REM_CCE2, ANY_CACHE) | PEER | REMOTE,
	[7]  = LEVEL(REM_CCE2, ANY_CACHE) | PEER | REMOTE | SNOOP(HITM),
	[8]  = HIT(LOC_RAM, RAM) | SNOOP(NONE),
	[9]  = HIT(REM_RAM1, RAM) | REMOTE,
	[13] = HIT(IO, IO) | SNOOP(NONE),
	[16] = HIT(L2, L2) | SNOOP(NONE),
	[17] = HIT(L2, L2) | SNOOP(HITM),
	[18] = HIT(L1, L1) | SNOOP(NONE),
};

/* The implementer and the part number in a MIDR. */
#define MIDR_DESIGN	(GENMASK_ULL(31, 24) | GENMASK_ULL(15, 4))

static const struct {
	u32		midr;
	const u64	*sources;
} designs[] = {
	{ 0x4100d0c0, arm_sources },		/* Neoverse N1 */
	{ 0x4100d490, arm_sources },		/* Neoverse N2 */
	{ 0x4100d400, arm_sources },		/* Neoverse V1 */
	{ 0x4100d4f0, arm_sources },		/* Neoverse V2 */
	{ 0x4100d840, arm_sources },		/* Neoverse V3 */
	{ 0x4100d4b0, arm_sources },		/* Cortex-A78C */
	{ 0x4100d4d0, arm_sources },		/* Cortex-A715 */
	{ 0x4100d810, arm_sources },		/* Cortex-A720 */
	{ 0x4100d890, arm_sources },		/* Cortex-A720AE */
	{ 0x4100d870, arm_sources },		/* Cortex-A725 */
	{ 0x4100d440, arm_sources },		/* Cortex-X1 */
	{ 0x4100d4c0, arm_sources },		/* Cortex-X1C */
	{ 0x4100d4e0, arm_sources },		/* Cortex-X3 */
	{ 0x4100d820, arm_sources },		/* Cortex-X4 */
	{ 0x4100d850, arm_sources },		/* Cortex-X925 */
	{ 0x4e000100, arm_sources },		/* NVIDIA Olympus */
	{ 0xc000ac40, ampere_sources },		/* AmpereOne AC04 */
	{ 0x4800d060, hisilicon_sources },	/* HiSilicon HIP12 */
};

/* From the innermost cache to the outermost. */
static const struct cache {
	u64	access, miss;
	u64	level;
} caches[] = {
	{ BIT(EV_L1D_ACCESS), BIT(EV_L1D_REFILL), LEVEL(L1, L1) },
	{ BIT(EV_RECENTLY_FETCHED), 0, LEVEL(LFB, LFB) },
	{ BIT(EV_L2D_ACCESS), BIT(EV_L2D_MISS), LEVEL(L2, L2) },
	{ BIT(EV_LLC_ACCESS), BIT(EV_LLC_MISS), LEVEL(L3, L3) },
};

static u64 decode_packet(u64 midr, const struct arm_spe_record *record)
{
	for (size_t i = 0; i < ARRAY_SIZE(designs); i++) {
		if ((midr & MIDR_DESIGN) != designs[i].midr)
			continue;

		/* These designs do not tell where a store went. */
		if (record->op & ARM_SPE_OP_ST)
			return LEVEL(NA, NA) | SNOOP(NA);
		return record->source < NR_SOURCES ? designs[i].sources[record->source] : 0;
	}
	return 0;
}

/* A load ends at its first hit. Otherwise the outermost cache that was reached counts. */
static u64 decode_level(const struct arm_spe_record *record)
{
	bool is_load = record->op & ARM_SPE_OP_LD;
	u64 result = LEVEL(NA, NA);

	for (const struct cache *cache = caches; cache < caches + ARRAY_SIZE(caches); cache++) {
		if (record->events & cache->miss) {
			result = cache->level | PERF_MEM_S(LVL, MISS);
		} else if ((record->events & cache->access) && (is_load || cache->miss)) {
			result = cache->level | PERF_MEM_S(LVL, HIT);
			if (is_load)
				break;
		}
	}
	return result;
}

static u64 decode_snoop(const struct arm_spe_cpu *cpu, u64 events)
{
	if (events & BIT(EV_DATA_SNOOPED))
		return events & BIT(EV_DATA_MODIFIED) ? SNOOP(HITM) : SNOOP(HIT);

	/* The bit's absence means something only on a CPU that could have set it. */
	return cpu->event_filter & BIT(EV_DATA_SNOOPED) ? SNOOP(NONE) : SNOOP(NA);
}

u64 arm_spe_source__decode(const struct arm_spe_cpu *cpu, const struct arm_spe_record *record,
			   u64 data_src)
{
	union perf_mem_data_src given = { .val = data_src }, result;

	if (!cpu || !(record->op & ARM_SPE_OP_LDST))
		return data_src;

	result.val = decode_packet(cpu->midr, record);
	if (!result.mem_lvl)
		result.val |= decode_level(record);
	if (!result.mem_snoop)
		result.val |= decode_snoop(cpu, record->events);
	if (record->events & BIT(EV_REMOTE_ACCESS))
		result.val |= REMOTE;

	result.mem_op = given.mem_op;
	result.mem_dtlb = given.mem_dtlb;
	return result.val;
}
