// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <tools/libc_compat.h>

#include "util/auxtrace/map-cache.h"
#include "util/evlist.h"
#include "util/sample.h"
#include "util/session.h"
#include "held.h"

/* A record in the mapping of the whole file stays there, and needs no copy. */
static bool is_in_file(const struct perf_session *session, const void *event)
{
	u64 end = session->header.data_offset + session->header.data_size;

	return session->one_mmap &&
	       (u64)(event - session->one_mmap_addr) < end - session->one_mmap_offset;
}

static int make_room(struct cs_etm_held *held)
{
	size_t nr_left = held->nr - held->nr_delivered;
	void *larger;

	if (held->nr - held->first < held->allocated)
		return 0;

	if (nr_left < held->allocated / 2) {
		memmove(held->records, held->records + (held->nr_delivered - held->first),
			nr_left * sizeof(*held->records));
		held->first = held->nr_delivered;
		return 0;
	}

	larger = reallocarray(held->records, 2 * held->allocated + 64, sizeof(*held->records));
	if (!larger)
		return -ENOMEM;
	held->records = larger;
	held->allocated = 2 * held->allocated + 64;
	return 0;
}

int cs_etm_held__add(struct cs_etm_held *held, union perf_event *event, u64 time)
{
	struct cs_etm_held_record record = {
		.event = event, .time = time, .is_copy = !is_in_file(held->session, event),
	};

	if (make_room(held))
		return -ENOMEM;
	if (record.is_copy)
		record.event = memdup(event, event->header.size);
	if (!record.event)
		return -ENOMEM;

	held->records[held->nr++ - held->first] = record;
	held->size += event->header.size;
	return 0;
}

static void drop_next(struct cs_etm_held *held)
{
	struct cs_etm_held_record *record = &held->records[held->nr_delivered++ - held->first];

	if (record->is_copy)
		free(record->event);
}

void cs_etm_held__exit(struct cs_etm_held *held)
{
	while (held->nr_delivered < held->nr)
		drop_next(held);
	free(held->records);
}

static int deliver(struct perf_session *session, union perf_event *event)
{
	struct events_stats *stats = &session->evlist->stats;
	struct perf_sample sample;
	int err;

	/* The record was counted when it was read, and delivering it counts it again. */
	stats->nr_events[0]--;
	stats->nr_events[event->header.type]--;

	perf_sample__init(&sample, /*all=*/false);
	err = evlist__parse_sample(session->evlist, event, &sample);
	err = err ?: perf_session__deliver_synth_event(session, event, &sample);
	perf_sample__exit(&sample);
	sideband_gen__update(event);
	return err;
}

u64 cs_etm_held__next_time(const struct cs_etm_held *held, u64 nr)
{
	if (held->nr_delivered >= min(nr, held->nr))
		return -1ULL;
	return held->records[held->nr_delivered - held->first].time;
}

int cs_etm_held__deliver(struct cs_etm_held *held, u64 nr, u64 time)
{
	int err = 0;

	while (!err && held->nr_delivered < min(nr, held->nr) &&
	       cs_etm_held__next_time(held, nr) <= time && !session_done()) {
		union perf_event *event = held->records[held->nr_delivered - held->first].event;

		held->size -= event->header.size;
		err = deliver(held->session, event);
		drop_next(held);
	}
	return err;
}
