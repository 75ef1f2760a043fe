// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/zalloc.h>

#include "util/auxtrace/traced-sample.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"
#include "fields.h"
#include "owners.h"
#include "pebs.h"

struct intel_pt_pebs {
	struct intel_pt_pebs_params	params;
	struct pebs_owners		*owners;
	struct evsel			*only_event;	/* needs no ID; NULL if there are several */
	enum pebs_core			core;
	unsigned long long		nr_samples, nr_unknown;

	struct pebs_fields		fields;
	u64				record[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
};

/* With PERF_SAMPLE_READ, perf takes the period from the growth of the count. */
static void fill_count(struct pebs_fields *fields, struct evsel *evsel, struct perf_sample_id *sid)
{
	struct perf_sample *sample = &fields->sample;

	fields->count = (struct sample_read_value){
		.value = sid->period + sample->period,
		.id = sample->id,
	};
	if (evsel->core.attr.read_format & PERF_FORMAT_GROUP) {
		sample->read.group.nr = 1;
		sample->read.group.values = &fields->count;
	} else {
		sample->read.one = fields->count;
	}
}

/*
 * One struct perf_sample is reused, and only these members are set. Clearing and
 * copying the whole of it would take a tenth of the decoding time.
 */
static void start_sample(struct perf_sample *sample, const struct perf_sample *context)
{
	sample->ip = context->ip;
	sample->pid = context->pid;
	sample->tid = context->tid;
	sample->time = context->time;
	sample->cpu = context->cpu;
	sample->machine_pid = context->machine_pid;
	sample->vcpu = context->vcpu;
	sample->cpumode = context->cpumode;
	sample->insn_len = context->insn_len;
	memcpy(sample->insn, context->insn, sizeof(sample->insn));
	sample->callchain = context->callchain;
	sample->branch_stack = context->branch_stack;
	sample->read = (struct sample_read){};
}

/* Fills in the events that a record with those applicable @counters is for, and counts them. */
static int find_events(struct intel_pt_pebs *pebs, unsigned int queue, u64 counters, u64 time,
		       u64 offset, struct perf_sample_id **sids)
{
	int nr = 0;

	/* A single event has a single counter, so it gets one sample whatever bits are set. */
	if (pebs->only_event)
		counters &= -counters;

	do {
		u64 id = counters ? pebs_owners__find(pebs->owners, queue,
						      __builtin_ctzll(counters), time, offset) : 0;

		if (!id && pebs->only_event)
			id = pebs->only_event->core.id[0];
		sids[nr] = id ? evlist__id2sid(pebs->params.session->evlist, id) : NULL;
		pebs->nr_samples++;
		pebs->nr_unknown += !sids[nr];
		nr += !!sids[nr];
		counters &= counters - 1;
	} while (counters);
	return nr;
}

static int synth_one(struct intel_pt_pebs *pebs, struct perf_sample_id *sid,
		     const struct intel_pt_blk_items *items, const struct perf_sample *context)
{
	struct evsel *evsel = container_of(sid->evsel, struct evsel, core);
	union perf_event *event = (union perf_event *)pebs->record;
	struct pebs_fields *fields = &pebs->fields;

	start_sample(&fields->sample, context);
	fields->sample.id = sid->id;
	fields->sample.stream_id = sid->id;
	/* Only the basic group has the instruction that caused the event. */
	fields->sample.misc = context->cpumode | (items->has_ip ? PERF_RECORD_MISC_EXACT_IP : 0);
	if (!evsel__has_callchain(evsel))
		fields->sample.callchain = NULL;
	if (!evsel__has_br_stack(evsel))
		fields->sample.branch_stack = NULL;
	pebs_fields__fill(fields, &evsel->core.attr, items, pebs->core);
	if (evsel->core.attr.sample_type & PERF_SAMPLE_READ)
		fill_count(fields, evsel, sid);

	event->header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE,
		.misc = fields->sample.misc,
		.size = sizeof(event->header),
	};
	if (pebs->params.inject) {
		int err = pebs_fields__write(fields, evsel, event);

		if (err)
			return err;
	}
	return pebs->params.deliver(pebs->params.data, event, &fields->sample);
}

int intel_pt_pebs__synth(struct intel_pt_pebs *pebs, unsigned int queue,
			 const struct intel_pt_blk_items *items, const struct perf_sample *context)
{
	u64 counters = items->has_applicable_counters ? items->applicable_counters : 0;
	struct perf_sample_id *sids[ITRACE_MAX_SAMPLES];
	int nr = find_events(pebs, queue, counters, context->time, items->offset, sids), err = 0;

	for (int i = 0; i < nr && !err; i++)
		err = synth_one(pebs, sids[i], items, context);
	return err;
}

int intel_pt_pebs__identify(struct intel_pt_pebs *pebs, unsigned int queue, u64 counters, u64 time,
			    u64 offset, struct itrace_sample *samples)
{
	struct perf_sample_id *sids[ITRACE_MAX_SAMPLES];
	int nr = find_events(pebs, queue, counters, time, offset, sids);

	for (int i = 0; i < nr; i++) {
		samples[i].evsel = container_of(sids[i]->evsel, struct evsel, core);
		samples[i].period = pebs_fields__period(&sids[i]->evsel->attr);
	}
	return nr;
}

int intel_pt_pebs__peek(struct intel_pt_pebs *pebs, union perf_event *event)
{
	return pebs_owners__peek(pebs->owners, event);
}

int intel_pt_pebs__end(struct intel_pt_pebs *pebs)
{
	return pebs_owners__end(pebs->owners);
}

bool intel_pt_pebs__must_wait(struct intel_pt_pebs *pebs, unsigned int queue,
			      const struct intel_pt_blk_items *items, u64 time)
{
	return !pebs->only_event &&
	       !pebs_owners__is_final(pebs->owners, queue, time, items->offset);
}

void intel_pt_pebs__warn(struct intel_pt_pebs *pebs)
{
	pebs_owners__warn(pebs->owners);
	if (pebs->nr_unknown)
		pr_warning("Intel PT: left out %llu of %llu PEBS samples of unknown event: %s.\n",
			   pebs->nr_unknown, pebs->nr_samples,
			   pebs_owners__why_unknown(pebs->owners));
}

struct intel_pt_pebs *intel_pt_pebs__new(const struct intel_pt_pebs_params *params)
{
	struct perf_session *session = params->session;
	struct evsel *evsel, *first = NULL;
	struct intel_pt_pebs *pebs;
	int nr_events = 0;

	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel->core.attr.aux_output && evsel->core.ids && !nr_events++)
			first = evsel;
	}
	if (!first)
		return NULL;

	pebs = zalloc(sizeof(*pebs));
	if (!pebs)
		return ERR_PTR(-ENOMEM);

	pebs->params = *params;
	pebs->only_event = nr_events == 1 ? first : NULL;
	pebs->core = pebs_core__from_cpuid(session->header.env.cpuid);
	pebs->owners = pebs_owners__new(session, first, params->have_clock, params->snapshots);
	if (!pebs->owners) {
		free(pebs);
		return ERR_PTR(-ENOMEM);
	}
	return pebs;
}

void intel_pt_pebs__delete(struct intel_pt_pebs *pebs)
{
	if (pebs)
		pebs_owners__delete(pebs->owners);
	free(pebs);
}
