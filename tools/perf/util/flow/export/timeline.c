// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the calls as a timeline, while the trace is followed. Whether a call is long enough
 * shows only at its end. It is written then, after the starts of those callers that lack one.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/export/perfetto.h"
#include "util/flow/summary.h"
#include "util/session.h"
#include "util/text/quantity.h"
#include "util/time-utils.h"
#include "export.h"

/* Perfetto's page has 2 GB of memory, and gets slow well before that is full. */
#define MAX_SLICES	2000000

struct timeline {
	struct flow_sink		sink;
	const struct flow_export	*export;
	struct perfetto_writer		writer;
	u64				first, last;	/* the times that are shown */
	u64				nr_tracks, nr_slices;
	u64				nr_by_length[65];	/* by fls64() of the duration */
};

struct track {
	u64	nr;
	size_t	nr_decided;	/* frames from the bottom, which have a slice if they have data */
	size_t	nr_open;	/* slices */
	u64	nr_outer;
};

static struct timeline *timeline_of(struct flow_sink *sink)
{
	return container_of(sink, struct timeline, sink);
}

static void name_track(struct timeline *timeline, const struct flow_thread *thread)
{
	perfetto_writer__thread(&timeline->writer, ((struct track *)thread->data)->nr, thread->pid,
				thread->tid, thread->comm);
}

static struct track *track_of(struct timeline *timeline, struct flow_thread *thread)
{
	if (!thread->data) {
		thread->data = must_alloc(zalloc(sizeof(struct track)));
		((struct track *)thread->data)->nr = ++timeline->nr_tracks;
		name_track(timeline, thread);
	}
	return thread->data;
}

/* The IDs of the events come before those of the functions. */
static void begin_slice(struct timeline *timeline, struct track *track, struct flow_frame *frame)
{
	const struct flow_function *function = frame->function;
	u64 time = max(frame->start_time, timeline->first);

	if (track->nr_open == PERFETTO_MAX_DEPTH ||
	    !(flow_function__is_selected(function) || function->kind == FLOW_GAP))
		return;

	/* Its callees have been written, and it must come before them. */
	if (frame->flags & FLOW_FRAME_OUTER)
		time -= ++track->nr_outer;
	perfetto_writer__begin(&timeline->writer, track->nr, time, FLOW_MAX_COSTS + function->id,
			       function->name);
	frame->data = track;
	track->nr_open++;
}

static void enter(struct flow_sink *sink __maybe_unused, struct flow_thread *thread __maybe_unused,
		  struct flow_frame *frame)
{
	frame->data = NULL;
}

static bool is_shown(const struct timeline *timeline, const struct flow_thread *thread,
		     const struct flow_frame *frame)
{
	if (!(frame->flags & FLOW_FRAME_COUNTED) &&
	    !memcmp(&frame->start, &thread->costs, sizeof(thread->costs)))
		return false;
	return frame->function->kind == FLOW_GAP ||
	       (thread->time - frame->start_time >= timeline->export->min_duration &&
		flow_function__is_selected(frame->function));
}

static void leave(struct flow_sink *sink, struct flow_thread *thread, struct flow_frame *frame)
{
	struct timeline *timeline = timeline_of(sink);
	size_t depth = flow_thread__depth(thread);
	struct track *track = thread->data;

	if (is_shown(timeline, thread, frame)) {
		track = track_of(timeline, thread);
		while (track->nr_decided < depth)
			begin_slice(timeline, track, &thread->frames[++track->nr_decided]);
	}
	if (track)
		track->nr_decided = min(track->nr_decided, depth - 1);
	if (!track || !frame->data)
		return;

	perfetto_writer__end(&timeline->writer, track->nr,
			     max(min(thread->time, timeline->last), timeline->first));
	track->nr_open--;
	timeline->nr_slices++;
	timeline->nr_by_length[fls64(thread->time - frame->start_time)]++;
	/* The caller reports the failed write. */
	if (ferror_unlocked(timeline->writer.fp))
		session_done = 1;
}

static void add_sample(struct flow_sink *sink, struct flow_thread *thread, enum flow_cost event,
		       const struct itrace_sample *sample __maybe_unused)
{
	struct timeline *timeline = timeline_of(sink);

	/* A sample takes no time, and so is as short as a call can be. */
	if (timeline->export->min_duration)
		return;

	perfetto_writer__instant(&timeline->writer, track_of(timeline, thread)->nr, thread->time,
				 event, timeline->export->input->cost_names[event]);
	timeline->nr_slices++;
}

static void end(struct flow_sink *sink, struct flow_thread *thread)
{
	if (thread->data)
		name_track(timeline_of(sink), thread);
	zfree(&thread->data);
}

static void advise(const struct timeline *timeline)
{
	int bits = ARRAY_SIZE(timeline->nr_by_length) - 1;
	u64 nr = 0;

	while (bits && nr + timeline->nr_by_length[bits] <= MAX_SLICES / 2)
		nr += timeline->nr_by_length[bits--];
	pr_warning("The timeline has %" PRIu64 " slices, and a viewer may not cope with over %d.\n"
		   "Cut it down with --time, with --call, or with --min-duration %lluns, which leaves %"
		   PRIu64 ".\n", timeline->nr_slices, MAX_SLICES, 1ULL << min(bits, 63), nr);
}

int flow_export__perfetto(const struct flow_export *export)
{
	const struct flow_filter *filter = &export->input->filter;
	struct timeline timeline = {
		.sink = { .enter = enter, .leave = leave, .sample = add_sample, .end = end },
		.export = export,
		.writer.fp = export->fp,
		.last = ~0ULL,
	};
	struct flow_summary summary;
	int err;

	if (filter->nr_times) {
		timeline.first = filter->times[0].start;
		timeline.last = filter->times[filter->nr_times - 1].end ?: ~0ULL;
	}
	export->input->needs_times = "A timeline";
	err = flow_input__follow(export->input, &timeline.sink);
	perfetto_writer__exit(&timeline.writer);
	if (err)
		return err;

	summary = flow_summary__of(export->input);
	flow_summary__warn(&summary, /*wants_times=*/true);
	if (timeline.nr_slices > MAX_SLICES)
		advise(&timeline);
	if (!timeline.nr_slices)
		pr_err("The filters and --min-duration leave no call.\n");
	return timeline.nr_slices ? 0 : -ENODATA;
}
