/* SPDX-License-Identifier: GPL-2.0 */
/* Turn the items of a PEBS block into a sample, and that into a PERF_RECORD_SAMPLE. */
#ifndef __PERF_INTEL_PT_PEBS_FIELDS_H
#define __PERF_INTEL_PT_PEBS_FIELDS_H

#include "util/branch.h"
#include "util/intel-pt-decoder/intel-pt-decoder.h"
#include "util/sample.h"
#include "memory.h"

#define PEBS_LBR_ITEMS		3	/* from, to, info */
#define PEBS_MAX_LBRS		(3 * (INTEL_PT_BLK_ITEM_ID_CNT / PEBS_LBR_ITEMS + 1))

struct evsel;
union perf_event;

/* A sample and all that it points to. Do not call perf_sample__exit() on it. */
struct pebs_fields {
	struct perf_sample		sample;
	struct regs_dump		user_regs, intr_regs;
	u64				user_values[PERF_SAMPLE_REGS_CACHE_SIZE];
	u64				intr_values[PERF_SAMPLE_REGS_CACHE_SIZE];
	struct sample_read_value	count;
	u64				branches[2 + PEBS_MAX_LBRS * 3];	/* a branch_stack */
};

/*
 * Add what @attr asks for to @fields->sample, which has what the trace around
 * the block tells: the task, IP, mode and time, and perhaps stacks.
 */
void pebs_fields__fill(struct pebs_fields *fields, const struct perf_event_attr *attr,
		       const struct intel_pt_blk_items *items, enum pebs_core core);

/*
 * Write the body and the size of the PERF_RECORD_SAMPLE that @evsel would have
 * got from the kernel. @event has room for PERF_SAMPLE_MAX_SIZE bytes.
 */
int pebs_fields__write(const struct pebs_fields *fields, struct evsel *evsel,
		       union perf_event *event);

/* Nothing says what period the kernel chose for a frequency, so let each sample count alike. */
static inline u64 pebs_fields__period(const struct perf_event_attr *attr)
{
	return attr->freq ? 1 : attr->sample_period;
}

#endif /* __PERF_INTEL_PT_PEBS_FIELDS_H */
