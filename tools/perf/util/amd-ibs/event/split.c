// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include <internal/xyarray.h>
#include <linux/bitops.h>

#include "hw-filter.h"
#include "split.h"
#include "stream.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/mmap.h"
#include "util/sample.h"
#include "util/strbuf.h"
#include "util/synthetic-events.h"

#define FIELDS_BEFORE_PERIOD	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
				 PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | \
				 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)

/* The raw data must hold the capability word and all registers that a filter reads. */
static size_t least_raw_size(enum ibs_unit unit)
{
	return sizeof(u32) +
	       (1 + (unit == IBS_UNIT_OP ? IBS_REG_DATA3 : IBS_REG_CTL)) * sizeof(u64);
}

bool amd_ibs_split__needed(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->ibs_stream && amd_ibs_stream__has_work(evsel->ibs_stream))
			return true;
	}
	return false;
}

static bool is_excluded(const struct perf_event_attr *attr, const union perf_event *event)
{
	switch (event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_USER:
	case PERF_RECORD_MISC_GUEST_USER:
		return attr->exclude_user;
	default:
		return attr->exclude_kernel;
	}
}

/* The id that @member has on the CPU and thread where the first member has @id. */
static u64 id_of(struct evlist *evlist, const struct amd_ibs_stream *stream,
		 const struct evsel *member, u64 id)
{
	const struct perf_sample_id *first, *own;

	if (member == stream->members[0])
		return id;
	first = xyarray__entry(stream->members[0]->core.sample_id, 0, 0);
	own = xyarray__entry(member->core.sample_id, 0, 0);
	return own[evlist__id2sid(evlist, id) - first].id;
}

/* Copy @event as a sample of @member, without raw data that only we asked for. */
static void make_sample(union perf_event *out, const union perf_event *event,
			const struct perf_sample *sample, const struct evsel *member)
{
	u64 fields = member->core.attr.sample_type;
	size_t keep = event->header.size, cut = 0;

	if (sample->raw_data && !(fields & PERF_SAMPLE_RAW)) {
		keep = (char *)sample->raw_data - sizeof(u32) - (const char *)event;
		cut = sizeof(u32) + sample->raw_size;
	}
	memcpy(out, event, keep);
	memcpy((char *)out + keep, (const char *)event + keep + cut,
	       event->header.size - keep - cut);
	out->header.size -= cut;
	if (member->id_pos >= 0)
		out->sample.array[member->id_pos] = sample->id;
	if (fields & PERF_SAMPLE_PERIOD)
		out->sample.array[hweight64(fields & FIELDS_BEFORE_PERIOD)] = sample->period;
}

/* Make the LOST_SAMPLES record that a patched kernel writes for an invalid RIP under :pp. */
static void make_lost_sample(union perf_event *out, const struct perf_sample *sample,
			     const struct evsel *member)
{
	struct perf_record_lost_samples *lost = &out->lost_samples;

	*lost = (struct perf_record_lost_samples){
		.header = { .type = PERF_RECORD_LOST_SAMPLES, .size = sizeof(*lost) },
		.lost = 1,
	};
	if (member->core.attr.sample_id_all) {
		lost->header.size += perf_event__synthesize_id_sample((__u64 *)(lost + 1),
								      member->core.attr.sample_type,
								      sample);
	}
}

static void watch_phys_valid(struct amd_ibs_stream *stream, const void *regs)
{
	const struct ibs_ruleset *ruleset = &stream->ibs->ruleset;

	if (!amd_ibs_phys_watch__finds_hidden(&stream->phys_watch, ruleset, regs))
		return;

	for (unsigned int i = 0; i < stream->nr_members; i++) {
		if (amd_ibs__filter_needs_phys(ruleset, &stream->members[i]->core.attr))
			amd_ibs__warn_hidden_phys(evsel__name(stream->members[i]));
	}
}

static int split_sample(struct evlist *evlist, struct amd_ibs_stream *stream,
			union perf_event *event, struct perf_sample *sample, void *to,
			int (*deliver)(void *to, union perf_event *event))
{
	bool lost = stream->drop_inexact && !(event->header.misc & PERF_RECORD_MISC_EXACT_IP);
	u64 buffer[PERF_SAMPLE_MAX_SIZE / sizeof(u64)], id = sample->id;
	union perf_event *out = (union perf_event *)buffer;
	const void *regs = stream->classify ? (u32 *)sample->raw_data + 1 : NULL;
	bool kept = false;
	int err = 0;

	if (stream->classify)
		watch_phys_valid(stream, regs);
	if (stream->period_from_ctl)
		sample->period = amd_ibs_hw_filter__interval(stream->ibs, regs);
	if (sample->period > stream->period_excess)
		sample->period -= stream->period_excess;

	for (unsigned int i = 0; !err && i < stream->nr_members; i++) {
		const struct evsel *member = stream->members[i];

		if (stream->classify &&
		    !amd_ibs__matches(&stream->ibs->ruleset,
				      member->core.attr.config1 & stream->ibs->ruleset.config1,
				      member->core.attr.config2, regs))
			continue;

		sample->id = id_of(evlist, stream, member, id);
		if (lost)
			make_lost_sample(out, sample, member);
		else
			make_sample(out, event, sample, member);
		err = deliver(to, out);
		kept = true;
	}
	if (kept)
		__atomic_fetch_add(&stream->nr_kept, 1, __ATOMIC_RELAXED);
	return err;
}

int amd_ibs_split__event(struct evlist *evlist, union perf_event *event, void *to,
			 int (*deliver)(void *to, union perf_event *event))
{
	struct evsel *evsel = event->header.type == PERF_RECORD_SAMPLE ?
			      evlist__event2evsel(evlist, event) : NULL;
	struct amd_ibs_stream *stream = evsel ? evsel->ibs_stream : NULL;
	struct perf_sample sample;
	int err;

	if (!stream || !amd_ibs_stream__has_work(stream))
		return deliver(to, event);

	__atomic_fetch_add(&stream->nr_seen, 1, __ATOMIC_RELAXED);
	if (stream->exclude && is_excluded(&evsel->core.attr, event))
		return 0;

	perf_sample__init(&sample, /*all=*/false);
	err = evsel__parse_sample(&stream->parser, event, &sample);
	if (!err && stream->classify && sample.raw_size < least_raw_size(stream->ibs->unit))
		err = -EPROTO;
	if (err)
		pr_err("Cannot read the IBS registers in a sample of %s\n", evsel__name(evsel));
	else
		err = split_sample(evlist, stream, event, &sample, to, deliver);
	perf_sample__exit(&sample);
	return err;
}

struct ring_reader {
	struct evlist *evlist;
	void *to;
	int (*push)(struct mmap *map, void *to, void *buf, size_t size);
	struct strbuf in;	/* a record that wraps around the ring comes in two parts */
	size_t in_done;
	struct strbuf out;
};

static int append_event(void *to, union perf_event *event)
{
	return strbuf_add(to, event, event->header.size);
}

/* The next whole record of the input, or NULL if there is none yet. */
static union perf_event *next_event(struct ring_reader *reader)
{
	union perf_event *event = (union perf_event *)(reader->in.buf + reader->in_done);
	size_t left = reader->in.len - reader->in_done;

	if (left < sizeof(event->header) || left < event->header.size || !event->header.size)
		return NULL;
	reader->in_done += event->header.size;
	return event;
}

/* The output is pushed from this callback, as @map may be freed once perf_mmap__push() returns. */
static int split_and_push(struct mmap *map, void *to, void *buf, size_t size)
{
	/* The output can exceed the ring's size, which is all that the buffer of -z holds. */
	size_t chunk = mmap__mmap_len(map) / 2;
	struct ring_reader *reader = to;
	struct strbuf *out = &reader->out;
	union perf_event *event;
	int err = strbuf_add(&reader->in, buf, size);

	out->len = 0;
	while (!err && (event = next_event(reader)))
		err = amd_ibs_split__event(reader->evlist, event, out, append_event);
	for (size_t done = 0; err >= 0 && done < out->len; done += chunk)
		err = reader->push(map, reader->to, out->buf + done, min(chunk, out->len - done));
	return err;
}

int amd_ibs_split__push(struct evlist *evlist, struct mmap *map, void *to,
			int (*push)(struct mmap *map, void *to, void *buf, size_t size))
{
	struct ring_reader reader = {
		.evlist = evlist, .to = to, .push = push, .in = STRBUF_INIT, .out = STRBUF_INIT,
	};
	int ret;

	if (!amd_ibs_split__needed(evlist))
		return perf_mmap__push(map, to, push);

	ret = perf_mmap__push(map, &reader, split_and_push);
	if (!ret && reader.in_done != reader.in.len) {
		pr_err("Damaged record in the ring buffer\n");
		ret = -1;
	}
	strbuf_release(&reader.in);
	strbuf_release(&reader.out);
	return ret;
}
