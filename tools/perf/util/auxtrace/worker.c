// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "worker.h"

#define SHORT_STREAM	(8 << 10)
/* A chunk rarely needs half of this. Pages that it does not touch cost nothing. */
#define LONG_STREAM	(384 << 10)

struct worker_stream {
	struct itrace_stream	stream;
	struct itrace_worker	*worker;
	bool			is_short;
	struct list_head	node;
	struct itrace_item	items[];
};

void itrace_worker__init(struct itrace_worker *worker, struct itrace_blocks *blocks,
			 const struct itrace_run_rules *rules, struct itrace_counter *counter)
{
	*worker = (struct itrace_worker){
		.rules = rules, .counter = counter, .reader.blocks = blocks,
	};
	INIT_LIST_HEAD(&worker->caches);
	INIT_LIST_HEAD(&worker->spare_streams[0]);
	INIT_LIST_HEAD(&worker->spare_streams[1]);
	mutex_init(&worker->lock);
}

void itrace_worker__exit(struct itrace_worker *worker)
{
	struct worker_stream *stream, *next_stream;
	struct itrace_runs *runs, *next_runs;

	list_splice(&worker->spare_streams[1], &worker->spare_streams[0]);
	list_for_each_entry_safe(stream, next_stream, &worker->spare_streams[0], node)
		free(stream);
	list_for_each_entry_safe(runs, next_runs, &worker->caches, node)
		itrace_runs__delete(runs);
	arena__clear(&worker->reader.arena);
	mutex_destroy(&worker->lock);
}

static void note_error(struct itrace_worker *worker, int err)
{
	worker->error = worker->error ?: err;
}

/* Returns the cache for a new stream. A full one is freed once no stream refers to it. */
static struct itrace_runs *current_cache(struct itrace_worker *worker)
{
	struct itrace_runs *runs, *next;

	list_for_each_entry_safe(runs, next, &worker->caches, node) {
		if (runs->nr_streams || !itrace_runs__is_full(runs))
			continue;

		if (worker->counts)
			note_error(worker, worker->counter->drop_runs(worker->counts));
		list_del(&runs->node);
		itrace_runs__delete(runs);
	}

	runs = list_first_entry_or_null(&worker->caches, struct itrace_runs, node);
	if (runs && !itrace_runs__is_full(runs))
		return runs;

	runs = itrace_runs__new(&worker->reader, worker->rules);
	if (runs)
		list_add(&runs->node, &worker->caches);
	return runs;
}

static size_t stream_size(bool is_short)
{
	return is_short ? SHORT_STREAM : LONG_STREAM;
}

static struct worker_stream *take_spare(struct itrace_worker *worker, bool is_short)
{
	size_t nr_items = stream_size(is_short) + ITRACE_STREAM_SLACK;
	struct worker_stream *spare;

	spare = list_first_entry_or_null(&worker->spare_streams[is_short], struct worker_stream,
					 node);
	if (!spare)
		return malloc(sizeof(*spare) + nr_items * sizeof(*spare->items));

	list_del(&spare->node);
	return spare;
}

struct itrace_stream *itrace_worker__get_stream(struct itrace_worker *worker, bool is_short)
{
	struct worker_stream *new = NULL;
	struct itrace_runs *runs;

	mutex_lock(&worker->lock);
	runs = current_cache(worker);
	if (runs)
		new = take_spare(worker, is_short);
	if (new)
		runs->nr_streams++;
	mutex_unlock(&worker->lock);
	if (!new)
		return NULL;

	new->worker = worker;
	new->is_short = is_short;
	new->stream = (struct itrace_stream){
		.items = new->items,
		.end = new->items,
		.limit = new->items + stream_size(is_short),
		.runs = runs,
	};
	return &new->stream;
}

void itrace_worker__put_stream(struct itrace_stream *stream)
{
	struct worker_stream *old;

	if (!stream)
		return;

	old = container_of(stream, struct worker_stream, stream);
	mutex_lock(&old->worker->lock);
	stream->runs->nr_streams--;
	list_add(&old->node, &old->worker->spare_streams[old->is_short]);
	mutex_unlock(&old->worker->lock);
}

void itrace_worker__count(struct itrace_worker *worker, const struct itrace_stream *stream)
{
	struct itrace_counter *counter = worker->counter;

	worker->counts = worker->counts ?: counter->begin(counter);
	note_error(worker, worker->counts ? counter->count(worker->counts, stream) : -ENOMEM);
}

int itrace_worker__end_counting(struct itrace_worker *worker)
{
	struct itrace_counter *counter = worker->counter;

	if (worker->counts)
		note_error(worker, counter->end(counter, worker->counts));
	worker->counts = NULL;
	return worker->error;
}
