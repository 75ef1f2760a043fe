// SPDX-License-Identifier: GPL-2.0
#include "stats.h"

static u32 if_present(const struct ibs_record *record, enum ibs_field field, enum ibs_class class)
{
	return ibs_record__has(record, field) ? BIT(class) : 0;
}

static u32 if_set(const struct ibs_record *record, enum ibs_field field, enum ibs_class class)
{
	return ibs_record__is(record, field) ? BIT(class) : 0;
}

static enum ibs_class load_class(const struct ibs_record *record)
{
	enum ibs_source source = record->value[IBS_F_SOURCE];

	if (source == IBS_FROM_L1)
		return IBS_C_L1;
	if (source == IBS_FROM_L2)
		return IBS_C_L2;
	if (source == IBS_FROM_L3 || source == IBS_FROM_PEER_CACHE)
		return IBS_C_L3;
	if (source == IBS_FROM_DRAM)
		return IBS_C_DRAM;
	if (source == IBS_FROM_REMOTE_CACHE || ibs_record__is(record, IBS_F_REMOTE_NODE))
		return IBS_C_REMOTE;
	return IBS_C_OTHER_SOURCE;
}

static u32 tlb_classes(const struct ibs_record *record)
{
	if (!ibs_record__is(record, IBS_F_L1_TLB_MISS))
		return if_present(record, IBS_F_L1_TLB_MISS, IBS_C_TRANSLATED);
	return BIT(IBS_C_TRANSLATED) | BIT(IBS_C_TLB_MISS) |
	       if_set(record, IBS_F_L2_TLB_MISS, IBS_C_TLB_WALK);
}

static u32 op_classes(const struct ibs_record *record)
{
	u32 classes = if_present(record, IBS_F_TAG_TO_RETIRE, IBS_C_RETIRED) |
		      if_set(record, IBS_F_BRANCH, IBS_C_BRANCH) |
		      if_set(record, IBS_F_MISPREDICTED, IBS_C_MISPREDICTED) |
		      if_present(record, IBS_F_LATENCY, IBS_C_TIMED);
	bool load = ibs_record__is(record, IBS_F_LOAD);

	/* A prefetch is meant to miss and nothing waits for it, so it does not count as a load. */
	if (ibs_record__is(record, IBS_F_PREFETCH))
		return classes;
	if (load)
		classes |= BIT(IBS_C_LOAD) | BIT(load_class(record));
	if (load || ibs_record__is(record, IBS_F_STORE))
		classes |= tlb_classes(record);
	return classes;
}

static u32 fetch_classes(const struct ibs_record *record, bool attempted)
{
	/* On Zen 6 even a fetch that completed may have no latency and no source. */
	u32 classes = ibs_record__is(record, IBS_F_COMPLETED) ?
		      if_present(record, IBS_F_LATENCY, IBS_C_TIMED) : BIT(IBS_C_DROPPED);

	/* A fetch that was killed has neither hit nor missed anything. */
	if (!attempted)
		return classes;

	return classes | tlb_classes(record) |
	       if_present(record, IBS_F_IC_MISS, IBS_C_IC_KNOWN) |
	       if_set(record, IBS_F_IC_MISS, IBS_C_IC_MISS) |
	       if_present(record, IBS_F_OC_MISS, IBS_C_OC_KNOWN) |
	       if_set(record, IBS_F_OC_MISS, IBS_C_OC_MISS) |
	       if_set(record, IBS_F_L3_MISS, IBS_C_L3_MISS) |
	       if_present(record, IBS_F_L2_MISS, IBS_C_L2_KNOWN) |
	       if_set(record, IBS_F_L2_MISS, IBS_C_L2_MISS);
}

struct ibs_sample_counts ibs_record__classify(const struct ibs_record *record, u64 period,
					      bool attempted)
{
	struct ibs_sample_counts counts = { .classes = BIT(IBS_C_ALL), .weight = period ?: 1 };

	counts.classes |= record->regs.unit == IBS_UNIT_OP ? op_classes(record) :
							   fetch_classes(record, attempted);
	if (counts.classes & BIT(IBS_C_TIMED))
		counts.latency = record->value[IBS_F_LATENCY];
	if (counts.classes & BIT(IBS_C_RETIRED))
		counts.tag_to_retire = record->value[IBS_F_TAG_TO_RETIRE];
	return counts;
}

int ibs_stats__add(struct ibs_stats *stats, const struct ibs_sample_counts *counts)
{
	for (u32 left = counts->classes; left; left &= left - 1) {
		unsigned int class = __builtin_ctz(left);

		stats->weight[class] += counts->weight;
		if (class < IBS_NR_BASES)
			stats->samples[class]++;
	}
	stats->weight[IBS_C_TAG_TO_RETIRE] += counts->weight * counts->tag_to_retire;
	if (!(counts->classes & BIT(IBS_C_TIMED)))
		return 0;

	stats->weight[IBS_C_LATENCY] += counts->weight * counts->latency;
	return ibs_latencies__add(&stats->latencies, counts->latency, counts->weight);
}

int ibs_stats__merge(struct ibs_stats *stats, const struct ibs_stats *other)
{
	for (int base = 0; base < IBS_NR_BASES; base++)
		stats->samples[base] += other->samples[base];
	for (int class = 0; class < IBS_NR_CLASSES; class++)
		stats->weight[class] += other->weight[class];
	return ibs_latencies__merge(&stats->latencies, &other->latencies);
}

void ibs_stats__exit(struct ibs_stats *stats)
{
	ibs_latencies__exit(&stats->latencies);
}
