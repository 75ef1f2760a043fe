// SPDX-License-Identifier: GPL-2.0
/* Choose an event's attributes at random. */
#include "stress.h"

/* ring.c relies on every record having these. */
#define COMMON_FIELDS	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
			 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

#define LEAST_OP_PERIOD		0x90
#define LEAST_FETCH_PERIOD	0x10
#define SOME_REGISTERS		0x1c3	/* AX, BX, BP, SP and IP */

const struct stress_filter stress_filters[STRESS_NR_FILTERS] = {
	{ STRESS_IBS_OP, "LOAD,MISPREDICTED_BRANCH", "load|prefetch|mispredicted" },
	{ STRESS_IBS_OP, "STORE", "store" },
	{ STRESS_IBS_OP, "BRANCH_RETIRED", "branch" },
	{ STRESS_IBS_FETCH, "COMPLETED", "completed" },
};

const struct stress_pebs_event stress_pebs_events[STRESS_NR_PEBS_EVENTS] = {
	{ "instructions", 0x00c0 }, { "cycles", 0x003c }, { "branches", 0x00c4 },
	{ "loads", 0x81d0 }, { "stores", 0x82d0 },
};

/* Read from sysfs once, as that is slow on the debug kernel. */
static struct perf_event_attr plain[STRESS_TRACE + 1], filtered[STRESS_NR_FILTERS];
static struct perf_event_attr precise_cycles;

static bool has_pmu(const char *pmu)
{
	return pmu_file(pmu, ".", "type");
}

static unsigned int find_ibs(void)
{
	plain[STRESS_IBS_OP] = event_attr("ibs_op", "cnt_ctl=1", 0, 0);
	plain[STRESS_IBS_FETCH] = event_attr("ibs_fetch", "rand_en=1", 0, 0);
	for (unsigned int i = 0; i < STRESS_NR_FILTERS; i++) {
		bool is_op = stress_filters[i].source == STRESS_IBS_OP;

		filtered[i] = event_attr(is_op ? "ibs_op" : "ibs_fetch", stress_filters[i].terms,
					 0, 0);
	}

	/* This counts cycles, so it must take turns with the events that count ops. */
	precise_cycles = event_attr("cpu", "event=0x76", 0, 0);
	precise_cycles.precise_ip = 2;
	return 1 << STRESS_IBS_OP | 1 << STRESS_IBS_FETCH;
}

static unsigned int find_pebs(void)
{
	plain[STRESS_PEBS] = event_attr("cpu", "", 0, 0);
	plain[STRESS_PEBS].precise_ip = 2;
	if (!pmu_file("cpu", "caps", "lossless_hw_id"))
		return 1 << STRESS_PEBS;

	plain[STRESS_PEBS_VIA_PT] = plain[STRESS_PEBS];
	plain[STRESS_PEBS_VIA_PT].aux_output = 1;
	plain[STRESS_TRACE] = event_attr("intel_pt", "pt=1,branch=0", 0, 0);
	return 1 << STRESS_PEBS | 1 << STRESS_PEBS_VIA_PT | 1 << STRESS_TRACE;
}

unsigned int stress_find_sources(void)
{
	if (has_pmu("cs_etm")) {
		plain[STRESS_TRACE] = event_attr("cs_etm", "", 0, 0);
		return STRESS_CORESIGHT;
	}
	return has_pmu("ibs_op") ? find_ibs() : find_pebs();
}

static bool is_large_pebs(const struct perf_event_attr *attr)
{
	return !attr->freq && !attr->wakeup_events &&
	       !(attr->sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW));
}

uint64_t stress_random_period(const struct perf_event_attr *attr, enum stress_source source)
{
	bool is_ibs = source <= STRESS_IBS_FETCH, throttles = stress_log->round.throttles;
	/* An NMI of the debug kernel takes tens of thousands of instructions. */
	uint64_t least = source == STRESS_IBS_FETCH ? 4000 : 16000;

	/* Each PEBS event has its own NMIs, and together they must leave time for the task. */
	if (attr->freq)
		return throttles ? 1000 : (2000 + stress_below(8000)) / (is_ibs ? 1 : 4);
	/* Reading a sample takes some hundred instructions, and must not cause several more. */
	if (!is_ibs && is_large_pebs(attr))
		least = attr->exclude_kernel ? 500 : 4000;
	else if (throttles && stress_one_in(2))
		return source == STRESS_IBS_FETCH ? LEAST_FETCH_PERIOD : LEAST_OP_PERIOD;
	else if (!is_ibs && attr->exclude_kernel)
		least = 2000;
	return least + stress_below(3 * least);
}

static void choose_fields(struct perf_event_attr *attr)
{
	static const uint64_t fields[] = {
		PERF_SAMPLE_PERIOD, PERF_SAMPLE_ADDR, PERF_SAMPLE_WEIGHT, PERF_SAMPLE_DATA_SRC,
		PERF_SAMPLE_REGS_INTR, PERF_SAMPLE_CALLCHAIN, PERF_SAMPLE_RAW,
	};

	for (size_t i = 0; i < COUNT_OF(fields); i++)
		attr->sample_type |= stress_one_in(4) ? fields[i] : 0;
	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		attr->sample_regs_intr = SOME_REGISTERS;
	attr->wakeup_events = stress_one_in(8);
	attr->freq = !attr->aux_output && stress_one_in(8);
}

/* The checker has to know why a record that no event received may have been rejected. */
static struct perf_event_attr choose_ibs(const struct stress_event *event, unsigned int filter)
{
	unsigned int rejects = event->user_only ? STRESS_USER_ONLY : 0;
	struct perf_event_attr attr = plain[event->source];

	if (!stress_log->round.unfiltered && stress_filters[filter].source == event->source &&
	    stress_one_in(2)) {
		attr = filtered[filter];
		rejects |= STRESS_FILTER(filter);
	} else if (event->source == STRESS_IBS_OP && stress_one_in(5)) {
		attr = precise_cycles;
		rejects |= STRESS_EXACT_ONLY;
	}

	if (event->target < 0)
		stress_log->cpu_rejects[event->source] |= rejects;
	else
		stress_log->task_rejects[event->worker][event->source] |= rejects;
	return attr;
}

static void set_common(struct perf_event_attr *attr)
{
	attr->size = sizeof(*attr);
	attr->disabled = 1;
	attr->sample_type |= COMMON_FIELDS;
	attr->sample_id_all = 1;
	attr->read_format = PERF_FORMAT_LOST;
}

struct perf_event_attr stress_random_attr(struct stress_event *event, unsigned int filter)
{
	struct perf_event_attr attr = plain[event->source];

	if (event->source <= STRESS_IBS_FETCH) {
		attr = choose_ibs(event, filter);
	} else if (event->source != STRESS_TRACE) {
		event->pebs_event = stress_below(STRESS_NR_PEBS_EVENTS);
		attr.config = stress_pebs_events[event->pebs_event].config;
	}

	set_common(&attr);
	attr.exclude_kernel = event->user_only;
	attr.exclude_callchain_kernel = event->user_only;
	attr.inherit = event->inherit;
	attr.remove_on_exec = event->target > 0 && stress_one_in(4);
	if (event->source != STRESS_TRACE) {
		choose_fields(&attr);
		attr.sample_period = stress_random_period(&attr, event->source);
	}
	return attr;
}

struct perf_event_attr stress_dummy_attr(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
	};

	set_common(&attr);
	return attr;
}
