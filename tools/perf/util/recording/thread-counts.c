// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <internal/evsel.h>
#include <linux/zalloc.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "recording.h"
#include "thread-counts.h"

/* A thread has a counter for each event and each CPU on which it has been sampled. */
struct counter {
	struct counter	*next;
	u64		id, value;
};

static void free_counters(struct counter *counter)
{
	while (counter) {
		struct counter *next = counter->next;

		free(counter);
		counter = next;
	}
}

static struct counter *findnew_counter(struct hashmap *threads, u32 tid, u64 id)
{
	struct counter *first = NULL, *counter;

	hashmap__find(threads, (long)tid, &first);
	for (counter = first; counter; counter = counter->next) {
		if (counter->id == id)
			return counter;
	}

	counter = zalloc(sizeof(*counter));
	if (!counter || hashmap__set(threads, (long)tid, counter, NULL, NULL)) {
		free(counter);
		return NULL;
	}
	counter->next = first;
	counter->id = id;
	return counter;
}

static int switch_counter(struct perf_session *session, u32 tid,
			  const struct sample_read_value *read)
{
	struct perf_sample_id *sid = evlist__id2sid(session->evlist, read->id);
	struct counter *counter;

	if (!sid)
		return 0;

	counter = findnew_counter(&recording__of(session)->thread_counts, tid, read->id);
	if (!counter)
		return -ENOMEM;

	/* A count that goes back is that of a new thread, and the old one's EXIT was lost. */
	sid->period = counter->value <= read->value ? counter->value : 0;
	counter->value = read->value;
	return 0;
}

static int switch_sample(struct perf_session *session, const struct perf_sample *sample)
{
	struct evsel *evsel = evlist__id2evsel(session->evlist, sample->id);
	struct sample_read_value *read = sample->read.group.values;
	const struct perf_event_attr *attr;
	int err = 0;

	if (!evsel)
		return 0;

	attr = &evsel->core.attr;
	if (!attr->inherit || !(attr->sample_type & PERF_SAMPLE_READ))
		return 0;
	if (!(attr->read_format & PERF_FORMAT_GROUP))
		return switch_counter(session, sample->tid, &sample->read.one);

	sample_read_group__for_each(read, sample->read.group.nr, attr->read_format)
		err = err ?: switch_counter(session, sample->tid, read);
	return err;
}

int thread_counts__switch(struct perf_session *session, const union perf_event *event,
			  const struct perf_sample *sample)
{
	struct hashmap *threads = &recording__of(session)->thread_counts;
	struct counter *first;

	if (!threads->hash_fn)
		ptr_hashmap__init(threads);

	if (event->header.type == PERF_RECORD_SAMPLE)
		return switch_sample(session, sample);
	if (event->header.type == PERF_RECORD_EXIT &&
	    hashmap__delete(threads, (long)event->fork.tid, NULL, &first))
		free_counters(first);
	return 0;
}

void thread_counts__exit(struct perf_session *session)
{
	struct hashmap *threads = &recording__of(session)->thread_counts;
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(threads, entry, bucket)
		free_counters(entry->pvalue);
	hashmap__clear(threads);
}
