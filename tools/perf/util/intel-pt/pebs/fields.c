// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "../../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/synthetic-events.h"
#include "fields.h"

#define LBR_MISPREDICTED	BIT_ULL(63)
#define LBR_IN_TRANSACTION	BIT_ULL(62)
#define LBR_ABORT		BIT_ULL(61)

#define RTM_EXPLICIT_ABORT	BIT_ULL(0)	/* in RAX, with the code in bits 31:24 */

/* The fields of a sample that precede its branch stack */
#define BEFORE_BRANCHES		(PERF_SAMPLE_IDENTIFIER | (PERF_SAMPLE_BRANCH_STACK - 1))

/* The registers in the order of their item IDs in the block */
static const u8 general_regs[] = {
	PERF_REG_X86_FLAGS, PERF_REG_X86_IP, PERF_REG_X86_AX, PERF_REG_X86_CX, PERF_REG_X86_DX,
	PERF_REG_X86_BX, PERF_REG_X86_SP, PERF_REG_X86_BP, PERF_REG_X86_SI, PERF_REG_X86_DI,
	PERF_REG_X86_R8, PERF_REG_X86_R9, PERF_REG_X86_R10, PERF_REG_X86_R11, PERF_REG_X86_R12,
	PERF_REG_X86_R13, PERF_REG_X86_R14, PERF_REG_X86_R15,
};

static u64 item(const struct intel_pt_blk_items *items, int block, unsigned int id)
{
	return items->mask[block] & 1U << id ? items->val[block][id] : 0;
}

static u64 reg_value(const struct intel_pt_blk_items *items, unsigned int reg)
{
	const u8 *general = memchr(general_regs, reg, sizeof(general_regs));

	if (reg >= PERF_REG_X86_XMM0)
		return item(items, INTEL_PT_XMM_POS, reg - PERF_REG_X86_XMM0);
	return general ? item(items, INTEL_PT_GP_REGS_POS, general - general_regs) : 0;
}

/* Readers index by the event's mask, so a register that the record lacks, such as CS, is a 0. */
static struct regs_dump *fill_regs(struct regs_dump *regs, u64 *values, u64 mask,
				   const struct intel_pt_blk_items *items)
{
	if (!items->mask[INTEL_PT_GP_REGS_POS] && !items->mask[INTEL_PT_XMM_POS])
		return NULL;

	regs->abi = items->is_32_bit ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64;
	regs->mask = mask;
	regs->regs = values;
	regs->cache_mask = 0;
	for (; mask; mask &= mask - 1)
		*values++ = reg_value(items, __builtin_ctzll(mask));
	return regs;
}

/* Up to Linux 6.12.117 a sample holds its registers, and later it points to them. */
#ifdef PERF_SAMPLE_HOLDS_REGS
static void set_regs(struct regs_dump *field, struct regs_dump *regs)
{
	*field = regs ? *regs : (struct regs_dump){};
}
#else
static void set_regs(struct regs_dump **field, struct regs_dump *regs)
{
	*field = regs;
}
#endif

static void fill_branches(struct branch_stack *stack, const struct intel_pt_blk_items *items)
{
	const u32 whole = (1U << PEBS_LBR_ITEMS) - 1;

	stack->nr = 0;
	stack->hw_idx = -1ULL;
	for (int block = INTEL_PT_LBR_0_POS; block <= INTEL_PT_LBR_2_POS; block++) {
		for (int id = 0; id + PEBS_LBR_ITEMS <= INTEL_PT_BLK_ITEM_ID_CNT;
		     id += PEBS_LBR_ITEMS) {
			const uint64_t *lbr = &items->val[block][id];

			/* An LBR that is unused, as most are in call-stack mode, reads 0. */
			if ((items->mask[block] >> id & whole) != whole || !lbr[0])
				continue;

			stack->entries[stack->nr++] = (struct branch_entry){
				.from = lbr[0],
				.to = lbr[1],
				.flags.mispred = !!(lbr[2] & LBR_MISPREDICTED),
				.flags.predicted = !(lbr[2] & LBR_MISPREDICTED),
				.flags.in_tx = !!(lbr[2] & LBR_IN_TRANSACTION),
				.flags.abort = !!(lbr[2] & LBR_ABORT),
				.flags.cycles = (u16)lbr[2],
			};
		}
	}
}

static u64 transaction_of(const struct intel_pt_blk_items *items)
{
	u64 flags = (u8)(items->tsx_aux_info >> 32), ax = reg_value(items, PERF_REG_X86_AX);

	if (flags & PERF_TXN_TRANSACTION && ax & RTM_EXPLICIT_ABORT)
		flags |= (u64)(u8)(ax >> 24) << PERF_TXN_ABORT_SHIFT;
	return flags;
}

static void fill_memory(struct perf_sample *sample, const struct perf_event_attr *attr,
			const struct intel_pt_blk_items *items, enum pebs_core core)
{
	const uint64_t *aux_info = items->has_mem_aux_info ? &items->mem_aux_info : NULL;
	u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_ADDR && items->has_mem_access_address)
		sample->addr = items->mem_access_address;

	if (type & PERF_SAMPLE_WEIGHT_TYPE && items->has_mem_access_latency)
		pebs_memory__latency(core, items->mem_access_latency, sample);
	/* The cycles of an aborted transaction */
	if (type & PERF_SAMPLE_WEIGHT_TYPE && items->has_tsx_aux_info && !sample->weight)
		sample->weight = (u32)items->tsx_aux_info;

	if (type & PERF_SAMPLE_DATA_SRC)
		sample->data_src = pebs_memory__data_src(core, attr, aux_info);

	if (type & PERF_SAMPLE_TRANSACTION && items->has_tsx_aux_info)
		sample->transaction = transaction_of(items);
}

void pebs_fields__fill(struct pebs_fields *fields, const struct perf_event_attr *attr,
		       const struct intel_pt_blk_items *items, enum pebs_core core)
{
	struct branch_stack *branches = (struct branch_stack *)fields->branches;
	struct perf_sample *sample = &fields->sample;
	u64 type = attr->sample_type;

	sample->period = pebs_fields__period(attr);

	/* The structure is reused, so these may be left over from the previous sample. */
	sample->addr = 0;
	sample->weight = 0;
	sample->ins_lat = 0;
	sample->data_src = 0;
	sample->transaction = 0;
	set_regs(&sample->intr_regs, NULL);
	set_regs(&sample->user_regs, NULL);

	if (!(type & PERF_SAMPLE_TIME))
		sample->time = 0;

	if (type & PERF_SAMPLE_BRANCH_STACK) {
		fill_branches(branches, items);
		if (branches->nr || !sample->branch_stack)
			sample->branch_stack = branches;
	}

	if (type & PERF_SAMPLE_REGS_INTR)
		set_regs(&sample->intr_regs, fill_regs(&fields->intr_regs, fields->intr_values,
						       attr->sample_regs_intr, items));
	if (type & PERF_SAMPLE_REGS_USER && sample->cpumode == PERF_RECORD_MISC_USER)
		set_regs(&sample->user_regs, fill_regs(&fields->user_regs, fields->user_values,
						       attr->sample_regs_user, items));

	fill_memory(sample, attr, items, core);
}

/* Replace the @old_size bytes at @offset of @event by @new_size zeros. */
static void resize_field(union perf_event *event, size_t offset, size_t old_size, size_t new_size)
{
	void *field = (void *)event + offset;

	memmove(field + new_size, field + old_size, event->header.size - offset - old_size);
	memset(field, 0, new_size);
	event->header.size += new_size - old_size;
}

/* perf_event__synthesize_sample() always writes a hardware index, and never counters. */
static void fit_branch_stack(union perf_event *event, struct evsel *evsel,
			     const struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	size_t start = perf_event__sample_event_size(sample, attr->sample_type & BEFORE_BRANCHES,
						     attr->read_format);
	u64 nr = sample->branch_stack->nr;

	if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS)
		resize_field(event, start + sizeof(struct branch_stack) +
			     nr * sizeof(struct branch_entry), 0, nr * sizeof(u64));
	if (!evsel__has_branch_hw_idx(evsel))
		resize_field(event, start + offsetof(struct branch_stack, hw_idx), sizeof(u64), 0);
}

int pebs_fields__write(const struct pebs_fields *fields, struct evsel *evsel,
		       union perf_event *event)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct perf_sample sample = fields->sample;
	u64 context = sample.cpumode == PERF_RECORD_MISC_KERNEL ? PERF_CONTEXT_KERNEL :
								  PERF_CONTEXT_USER;
	u64 only_ip[] = { 2, context, sample.ip };
	u32 raw_padding = 0;
	size_t size;
	int err;

	/* A record must have each field that its event names. */
	if (!sample.callchain)
		sample.callchain = (struct ip_callchain *)only_ip;
	sample.raw_data = &raw_padding;
	sample.raw_size = sizeof(raw_padding);

	size = perf_event__sample_event_size(&sample, attr->sample_type, attr->read_format);
	if (size + (sample.branch_stack ? sample.branch_stack->nr * sizeof(u64) : 0) >=
	    PERF_SAMPLE_MAX_SIZE)
		return -E2BIG;

	event->header.size = size;
	err = perf_event__synthesize_sample(event, attr->sample_type, attr->read_format, &sample);
	if (!err && attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		fit_branch_stack(event, evsel, &sample);
	return err;
}
