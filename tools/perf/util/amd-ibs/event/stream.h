/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stream is one kernel event on an IBS unit, and the events of the user that
 * are fed from it. perf has work to do on its samples if several share it, or
 * if the kernel cannot do all that was asked.
 *
 * The first member is opened with the union of all filters. The others are
 * opened as dummy events, which gives them ids and descriptors like any event,
 * and no samples of their own.
 */
#ifndef __PERF_AMD_IBS_EVENT_STREAM_H
#define __PERF_AMD_IBS_EVENT_STREAM_H

#include "hidden-phys.h"
#include "pmu.h"
#include "util/evsel.h"

struct amd_ibs_stream {
	const struct amd_ibs_pmu *ibs;

	/*
	 * What perf has to do with each sample. This is known only once the first member
	 * is open, as fallbacks may change its attribute until then.
	 */
	bool classify;		/* test the raw data against each member's filter */
	bool exclude;		/* drop the samples of an excluded privilege level */
	bool drop_inexact;	/* drop those with an invalid RIP */
	bool period_from_ctl;	/* take the period from the control register */
	u64 period_excess;	/* take this off the period */
	struct evsel parser;	/* the first member, with the kernel's sample format */

	/* The samples from the kernel, and those that matched a member. Updated atomically. */
	u64 nr_seen, nr_kept;
	struct amd_ibs_phys_watch phys_watch;

	unsigned int nr_members;
	struct evsel *members[];
};

static inline bool amd_ibs_stream__has_work(const struct amd_ibs_stream *stream)
{
	return stream->classify || stream->exclude || stream->drop_inexact ||
	       stream->period_excess;
}

/* The event for which the kernel takes the samples of @evsel, which may be any event. */
static inline struct evsel *amd_ibs_stream__source(struct evsel *evsel)
{
	return evsel->ibs_stream ? evsel->ibs_stream->members[0] : evsel;
}

/*
 * Assign a stream to each IBS event of @evlist, which must be configured and not yet
 * open. The caller must read the ring buffers through split.h. An error is printed.
 */
int amd_ibs_stream__plan(struct evlist *evlist);

/* Called when @evsel is deleted. The stream is freed with its last member. */
void amd_ibs_stream__leave(struct evsel *evsel);

/*
 * Turn @attr, a copy of the member @evsel's, into what the kernel is asked for. @cpu_wide
 * says that the event is for no task or cgroup.
 */
void amd_ibs_stream__prepare(struct amd_ibs_stream *stream, struct evsel *evsel,
			     struct perf_event_attr *attr, bool cpu_wide);

/* Called once the kernel has opened the member @evsel with @attr. */
void amd_ibs_stream__opened(struct amd_ibs_stream *stream, struct evsel *evsel,
			    const struct perf_event_attr *attr);

/*
 * Scale the @lost samples of @evsel by the share of its stream's samples that were kept.
 * For an event without a stream, return @lost.
 */
u64 amd_ibs_stream__lost(const struct evsel *evsel, u64 lost);

#endif /* __PERF_AMD_IBS_EVENT_STREAM_H */
