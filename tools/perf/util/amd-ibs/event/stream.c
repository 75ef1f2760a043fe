// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <linux/zalloc.h>

#include "hw-filter.h"
#include "stream.h"
#include "util/bpf-filter.h"
#include "util/debug.h"
#include "util/evlist.h"

#define CONFIG1_EVENTS	GENMASK_ULL(63, IBS_CONFIG1_EVENTS_SHIFT)
#define CONFIG2_EVENTS	GENMASK_ULL(63, IBS_CONFIG2_EVENTS_SHIFT)

static bool is_filtered(const struct evsel *evsel)
{
	return ibs_has_filter(evsel->core.attr.config1, evsel->core.attr.config2);
}

static bool need_same_unit(const struct evsel *a, const struct evsel *b)
{
	return a->cgrp == b->cgrp &&
	       amd_ibs__pmu_for(&a->core.attr, NULL) == amd_ibs__pmu_for(&b->core.attr, NULL);
}

/* Events share a stream only if one has a filter. Otherwise the kernel multiplexes them. */
static bool unit_has_filter(struct evlist *evlist, const struct evsel *evsel)
{
	struct evsel *other;

	evlist__for_each_entry(evlist, other) {
		if (need_same_unit(evsel, other) && is_filtered(other))
			return true;
	}
	return false;
}

static bool same_bpf_filters(const struct list_head *first, const struct list_head *second)
{
	struct perf_bpf_filter_expr *a, *b = list_first_entry(second, typeof(*b), list);

	list_for_each_entry(a, first, list) {
		if (&b->list == second || a->term != b->term || a->part != b->part ||
		    a->op != b->op || a->val != b->val || !same_bpf_filters(&a->groups, &b->groups))
			return false;
		b = list_next_entry(b, list);
	}
	return &b->list == second;
}

/* A later kernel may have terms that we do not know, and so cannot apply to just one member. */
static bool unknown_terms_differ(const struct ibs_ruleset *ruleset, const struct perf_event_attr *a,
				 const struct perf_event_attr *b)
{
	return (a->config1 ^ b->config1) & ~(ruleset->config1 | CONFIG1_EVENTS) ||
	       (a->config2 ^ b->config2) & ~(ruleset->config2 | CONFIG2_EVENTS) ||
	       a->config3 != b->config3;
}

/* Why one stream cannot serve both, or NULL. */
static const char *why_incompatible(const struct evsel *first, const struct evsel *second)
{
	const struct perf_event_attr *a = &first->core.attr, *b = &second->core.attr;
	__u64 config_a, config_b;

	amd_ibs__pmu_for(a, &config_a);
	amd_ibs__pmu_for(b, &config_b);

	if (a->freq != b->freq || a->sample_period != b->sample_period)
		return "their periods differ";
	if ((config_a ^ config_b) & AMD_IBS_COUNT_OPS)
		return "one counts ops (cnt_ctl=1) and the other cycles";
	if ((config_a ^ config_b) & ~AMD_IBS_RANDOMIZE ||
	    unknown_terms_differ(&first->ibs_stream->ibs->ruleset, a, b))
		return "their terms differ";
	if (a->exclude_user != b->exclude_user || a->exclude_kernel != b->exclude_kernel ||
	    a->precise_ip != b->precise_ip || a->pinned != b->pinned ||
	    a->exclusive != b->exclusive)
		return "their modifiers differ";
	if (a->sample_type != b->sample_type || a->sample_stack_user != b->sample_stack_user ||
	    a->sample_regs_user != b->sample_regs_user ||
	    a->sample_max_stack != b->sample_max_stack)
		return "they sample different fields";
	if (a->write_backward != b->write_backward || a->inherit != b->inherit)
		return "their overwrite or inherit terms differ";
	if (a->sample_type & PERF_SAMPLE_READ)
		return "their samples read counts (:S), which are not kept apart";
	if (!same_bpf_filters(&first->bpf_filters, &second->bpf_filters))
		return "their --filter options differ";
	return NULL;
}

static bool can_share(const struct amd_ibs_stream *stream, struct evsel *evsel)
{
	const char *why = why_incompatible(stream->members[0], evsel);

	if (why) {
		ui__error("%s and %s must share the one %s unit, but %s.\n"
			  "Make them alike, or record them one after the other.\n",
			  evsel__name(stream->members[0]), evsel__name(evsel),
			  amd_ibs__unit_name(stream->ibs->unit), why);
	}
	return !why;
}

static struct amd_ibs_stream *find_stream(struct evlist *evlist, const struct evsel *evsel)
{
	struct evsel *other;

	evlist__for_each_entry(evlist, other) {
		if (other->ibs_stream && need_same_unit(other, evsel))
			return other->ibs_stream;
	}
	return NULL;
}

int amd_ibs_stream__plan(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const struct amd_ibs_pmu *ibs = amd_ibs__pmu_for(&evsel->core.attr, NULL);
		struct amd_ibs_stream *stream;

		if (!ibs)
			continue;

		stream = unit_has_filter(evlist, evsel) ? find_stream(evlist, evsel) : NULL;
		if (stream && !can_share(stream, evsel))
			return -EINVAL;
		if (!stream) {
			stream = zalloc(sizeof(*stream) + evlist->core.nr_entries * sizeof(evsel));
			if (!stream)
				return -ENOMEM;
			stream->ibs = ibs;
		}
		stream->members[stream->nr_members++] = evsel;
		evsel->ibs_stream = stream;
	}
	return 0;
}

void amd_ibs_stream__leave(struct evsel *evsel)
{
	if (evsel->ibs_stream && !--evsel->ibs_stream->nr_members)
		free(evsel->ibs_stream);
	evsel->ibs_stream = NULL;
}

/* The narrowest terms, as bits of config1, that pass all that @a or @b does. */
static u64 union_of_terms(u64 a, u64 b)
{
	return min(a & IBS_CONFIG1_LATENCY, b & IBS_CONFIG1_LATENCY) | (a & b & IBS_CONFIG1_STRMST);
}

/* The narrowest filter that passes the samples of every member. */
static void add_union(const struct amd_ibs_stream *stream, struct perf_event_attr *attr)
{
	u64 events1 = 0, events2 = 0, terms = IBS_CONFIG1_TERMS;
	bool all_name_events = true;

	for (unsigned int i = 0; i < stream->nr_members; i++) {
		const struct perf_event_attr *member = &stream->members[i]->core.attr;

		events1 |= member->config1 & CONFIG1_EVENTS;
		events2 |= member->config2 & CONFIG2_EVENTS;
		all_name_events &=
			ibs_has_filter(member->config1 & CONFIG1_EVENTS, member->config2);
		terms = union_of_terms(terms, member->config1);
	}
	attr->config1 |= terms | (all_name_events ? events1 : 0);
	attr->config2 |= all_name_events ? events2 : 0;
}

/*
 * Let the hardware drop what no member wants. It then tags over and over at the distance
 * that the driver last loaded, and after a context switch that is only the rest of a period.
 * A task's event with a fixed period would so get too many samples, and is left to perf.
 * With a frequency, each sample gets the period that the hardware really used.
 */
static void add_hardware_filter(const struct amd_ibs_stream *stream, struct perf_event_attr *attr,
				bool cpu_wide)
{
	u64 terms = IBS_CONFIG1_TERMS;

	if (!attr->freq && !cpu_wide)
		return;

	for (unsigned int i = 0; i < stream->nr_members; i++) {
		const struct perf_event_attr *member = &stream->members[i]->core.attr;

		terms = union_of_terms(terms, amd_ibs_hw_filter__covering(stream->ibs, member));
	}
	attr->config1 |= terms;
}

static bool must_classify(const struct amd_ibs_stream *stream)
{
	return stream->nr_members > 1 ||
	       (is_filtered(stream->members[0]) && !stream->ibs->kernel_filters);
}

static bool must_exclude(const struct amd_ibs_stream *stream)
{
	const struct perf_event_attr *attr = &stream->members[0]->core.attr;

	return (attr->exclude_user || attr->exclude_kernel) && !stream->ibs->kernel_excludes;
}

static void make_dummy(struct perf_event_attr *attr)
{
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_DUMMY;
	attr->config1 = 0;
	attr->config2 = 0;
	attr->precise_ip = 0;
	attr->freq = 0;
	attr->sample_period = 1;
}

void amd_ibs_stream__prepare(struct amd_ibs_stream *stream, struct evsel *evsel,
			     struct perf_event_attr *attr, bool cpu_wide)
{
	if (evsel != stream->members[0]) {
		make_dummy(attr);
		return;
	}

	/* Randomize if any member asks for it, as that does the others no harm. */
	for (unsigned int i = 1; i < stream->nr_members; i++)
		attr->config |= stream->members[i]->core.attr.config & AMD_IBS_RANDOMIZE;

	if (must_classify(stream)) {
		attr->sample_type |= PERF_SAMPLE_RAW;
		attr->config1 &= ~(stream->ibs->ruleset.config1 | CONFIG1_EVENTS);
		attr->config2 &= ~CONFIG2_EVENTS;
		if (stream->ibs->kernel_filters)
			add_union(stream, attr);
		else
			add_hardware_filter(stream, attr, cpu_wide);
	}
	if (must_exclude(stream)) {
		attr->exclude_user = 0;
		attr->exclude_kernel = 0;
	}
}

void amd_ibs_stream__opened(struct amd_ibs_stream *stream, struct evsel *evsel,
			    const struct perf_event_attr *attr)
{
	const struct amd_ibs_pmu *ibs = stream->ibs;
	bool hardware_filters = attr->config1 & ibs->hardware_terms;
	static bool warned;

	if (evsel != stream->members[0])
		return;

	stream->classify = must_classify(stream);
	stream->exclude = must_exclude(stream);
	stream->drop_inexact = attr->precise_ip > 1 && !ibs->kernel_drops_invalid_rip;
	stream->period_from_ctl = hardware_filters && attr->freq;
	if (attr->sample_type & PERF_SAMPLE_PERIOD)
		stream->period_excess = amd_ibs__period_shortfall(attr);
	stream->parser = *evsel;
	stream->parser.core.attr.sample_type = attr->sample_type;

	if (!warned && (stream->exclude || stream->drop_inexact ||
			(stream->classify && !ibs->kernel_filters && !hardware_filters))) {
		pr_warning("This kernel does not filter IBS samples, so perf does, at a higher cost.\n");
		warned = true;
	}
}

u64 amd_ibs_stream__lost(const struct evsel *evsel, u64 lost)
{
	const struct amd_ibs_stream *stream = evsel->ibs_stream;

	if (!stream || !stream->nr_seen || evsel != stream->members[0])
		return lost;
	return ceil((double)lost * stream->nr_kept / stream->nr_seen);
}
