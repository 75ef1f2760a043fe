// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/output/helper-thread.h"
#include "util/recording/recording.h"
#include "engine.h"
#include "progress.h"
#include "worker.h"

/* How many chunks may be decoded ahead, for each thread and for each queue. */
#define CHUNKS_PER_THREAD	3
#define CHUNKS_PER_QUEUE	1

struct engine_thread {
	struct itrace_engine	*engine;
	pthread_t		id;
	struct cond		has_work;
	bool			is_idle;
	struct list_head	to_count;	/* its chunks that have been joined */
	u64			parallel_ns;	/* its CPU time for what any thread could do */
	struct itrace_worker	worker;
};

/* A chunk that is decoded ahead. */
struct chunk {
	struct list_head	node;
	struct itrace_queue	*queue;
	u64			nr;
	struct engine_thread	*owner;		/* its stream has that thread's runs */
	bool			is_running;
	u64			wakes;		/* the engine's count when it last ran */

	struct itrace_decoder	*decoder;
	struct itrace_stream	*stream;
	enum itrace_stop	stop;
};

struct itrace_queue {
	struct itrace_engine	*engine;
	struct list_head	node;
	void			*source;
	u64			nr_chunks;

	/* The reader's state. */
	struct itrace_decoder	*decoder;
	struct itrace_stream	*stream;
	enum itrace_stop	stop;

	struct list_head	chunks;		/* in their order */
	unsigned int		nr_ahead;
	u64			next_chunk;	/* the first that nobody has started */
};

struct itrace_engine {
	struct itrace_engine_params	params;
	struct itrace_engine_stats	stats;

	/* This guards the rest, each queue's chunks, and the threads but for their workers. */
	struct mutex			lock;
	struct list_head		queues;
	unsigned int			nr_ahead, max_ahead;
	u64				wakes;
	bool				is_closing;
	int				nr_threads;
	struct engine_thread		*threads[];	/* the first is the main one */
};

/* This is a system call, so it is made only for -v. */
static u64 cpu_time(clockid_t clock)
{
	struct timespec now = {};

	if (verbose > 0)
		clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static void wake_thread(struct engine_thread *thread)
{
	if (thread->is_idle)
		cond_signal(&thread->has_work);
	thread->is_idle = false;
}

static void wake_any(struct itrace_engine *engine)
{
	for (int i = 1; i < engine->nr_threads; i++) {
		if (engine->threads[i]->is_idle) {
			wake_thread(engine->threads[i]);
			return;
		}
	}
}

static void wake_all(struct itrace_engine *engine)
{
	for (int i = 1; i < engine->nr_threads; i++)
		wake_thread(engine->threads[i]);
}

static void wait_for_work(struct engine_thread *thread)
{
	thread->is_idle = true;
	while (thread->is_idle)
		cond_wait(&thread->has_work, &thread->engine->lock);
}

static void delete_chunk(struct itrace_engine *engine, struct chunk *chunk)
{
	if (chunk->decoder)
		engine->params.ops->delete(chunk->decoder);
	itrace_worker__put_stream(chunk->stream);
	free(chunk);
	engine->nr_ahead--;
	wake_any(engine);
}

/* Returns a chunk of this thread that stopped for something which may be there by now. */
static struct chunk *find_waiting(struct engine_thread *thread)
{
	struct itrace_queue *queue;
	struct chunk *chunk;

	list_for_each_entry(queue, &thread->engine->queues, node) {
		list_for_each_entry(chunk, &queue->chunks, node) {
			if (chunk->owner == thread && chunk->stop == ITRACE_STOP_NEEDS_MAIN &&
			    chunk->wakes != thread->engine->wakes)
				return chunk;
		}
	}
	return NULL;
}

/* Takes the next chunk of the queue that has the fewest ahead. */
static struct chunk *new_chunk(struct engine_thread *thread)
{
	struct itrace_engine *engine = thread->engine;
	struct itrace_queue *queue, *best = NULL;
	struct chunk *chunk;

	if (engine->nr_ahead >= engine->max_ahead)
		return NULL;

	list_for_each_entry(queue, &engine->queues, node) {
		if (queue->next_chunk < queue->nr_chunks &&
		    (!best || queue->nr_ahead < best->nr_ahead))
			best = queue;
	}
	chunk = best ? malloc(sizeof(*chunk)) : NULL;
	if (!chunk)
		return NULL;

	*chunk = (struct chunk){ .queue = best, .nr = best->next_chunk++, .owner = thread };
	list_add_tail(&chunk->node, &best->chunks);
	best->nr_ahead++;
	engine->nr_ahead++;
	return chunk;
}

/* Decodes ahead, without the lock for that long. Returns false if there is nothing to do. */
static bool decode_ahead(struct engine_thread *thread)
{
	struct itrace_engine *engine = thread->engine;
	const struct itrace_decoder_ops *ops = engine->params.ops;
	struct chunk *chunk = find_waiting(thread) ?: new_chunk(thread);
	enum itrace_stop stop = ITRACE_STOP_FAILED;

	if (!chunk)
		return false;

	chunk->is_running = true;
	chunk->wakes = engine->wakes;
	mutex_unlock(&engine->lock);

	chunk->decoder = chunk->decoder ?: ops->start(chunk->queue->source, chunk->nr);
	if (chunk->decoder && !chunk->stream)
		chunk->stream = itrace_worker__get_stream(&thread->worker, /*is_short=*/false);
	if (chunk->stream)
		stop = ops->decode(chunk->decoder, chunk->stream, /*is_joined=*/false);

	mutex_lock(&engine->lock);
	chunk->stop = stop;
	chunk->is_running = false;
	wake_thread(engine->threads[0]);
	return true;
}

/* Counts a chunk, without the lock for that long. Returns false if there is none. */
static bool count_joined(struct engine_thread *thread)
{
	struct chunk *chunk = list_first_entry_or_null(&thread->to_count, struct chunk, node);

	if (!chunk)
		return false;

	list_del(&chunk->node);
	mutex_unlock(&thread->engine->lock);
	itrace_worker__count(&thread->worker, chunk->stream);
	mutex_lock(&thread->engine->lock);
	delete_chunk(thread->engine, chunk);
	return true;
}

static void *thread_main(void *data)
{
	struct engine_thread *thread = data;
	struct itrace_engine *engine = thread->engine;

	mutex_lock(&engine->lock);
	while (!engine->is_closing || !list_empty(&thread->to_count)) {
		if (!count_joined(thread) && !decode_ahead(thread))
			wait_for_work(thread);
	}
	mutex_unlock(&engine->lock);

	itrace_worker__end_counting(&thread->worker);
	thread->parallel_ns = cpu_time(CLOCK_THREAD_CPUTIME_ID);
	return NULL;
}

static struct engine_thread *new_thread(struct itrace_engine *engine)
{
	struct engine_thread *thread = malloc(sizeof(*thread));

	if (!thread)
		return NULL;

	thread->engine = engine;
	thread->is_idle = false;
	thread->parallel_ns = 0;
	cond_init(&thread->has_work);
	INIT_LIST_HEAD(&thread->to_count);
	itrace_worker__init(&thread->worker, engine->params.blocks, engine->params.rules,
			    engine->params.counter);
	return thread;
}

static void delete_thread(struct engine_thread *thread)
{
	itrace_worker__exit(&thread->worker);
	cond_destroy(&thread->has_work);
	free(thread);
}

struct itrace_engine *itrace_engine__new(const struct itrace_engine_params *params)
{
	struct itrace_engine *engine;

	engine = zalloc(sizeof(*engine) + params->nr_threads * sizeof(*engine->threads));
	if (!engine)
		return NULL;

	engine->params = *params;
	engine->threads[0] = new_thread(engine);
	if (!engine->threads[0]) {
		free(engine);
		return NULL;
	}
	engine->nr_threads = 1;
	mutex_init(&engine->lock);
	INIT_LIST_HEAD(&engine->queues);
	return engine;
}

void itrace_engine__start(struct itrace_engine *engine)
{
	unsigned int nr_queues = 0;
	struct itrace_queue *queue;
	u64 nr_chunks = 0;

	mutex_lock(&engine->lock);
	list_for_each_entry(queue, &engine->queues, node) {
		if (queue->next_chunk < queue->nr_chunks) {
			nr_chunks += queue->nr_chunks - queue->next_chunk;
			nr_queues++;
		}
	}

	/* If a thread cannot be had, the others do its work. */
	while (engine->nr_threads < engine->params.nr_threads &&
	       (u64)engine->nr_threads <= nr_chunks) {
		struct engine_thread *thread = new_thread(engine);

		if (!thread)
			break;
		if (helper_thread__start(&thread->id, thread_main, thread)) {
			delete_thread(thread);
			break;
		}
		engine->threads[engine->nr_threads++] = thread;
	}
	engine->max_ahead = engine->nr_threads * CHUNKS_PER_THREAD + nr_queues * CHUNKS_PER_QUEUE;
	wake_all(engine);
	mutex_unlock(&engine->lock);
}

void itrace_engine__wake(struct itrace_engine *engine)
{
	mutex_lock(&engine->lock);
	engine->wakes++;
	wake_all(engine);
	mutex_unlock(&engine->lock);
}

void itrace_engine__stop(struct itrace_engine *engine)
{
	if (engine->is_closing)
		return;

	mutex_lock(&engine->lock);
	engine->is_closing = true;
	wake_all(engine);
	mutex_unlock(&engine->lock);
	/* The main thread adds up its own counts while the others do theirs. */
	itrace_worker__end_counting(&engine->threads[0]->worker);
	for (int i = 1; i < engine->nr_threads; i++)
		pthread_join(engine->threads[i]->id, NULL);
	for (int i = 0; i < engine->nr_threads; i++)
		engine->stats.nr_blocks += engine->threads[i]->worker.reader.nr_decoded;
}

void itrace_engine__delete(struct itrace_engine *engine)
{
	struct itrace_queue *queue, *next_queue;
	struct chunk *chunk, *next_chunk;

	if (!engine)
		return;

	itrace_engine__stop(engine);
	list_for_each_entry_safe(queue, next_queue, &engine->queues, node) {
		list_for_each_entry_safe(chunk, next_chunk, &queue->chunks, node)
			delete_chunk(engine, chunk);
		itrace_worker__put_stream(queue->stream);
		engine->params.ops->delete(queue->decoder);
		free(queue);
	}
	for (int i = 0; i < engine->nr_threads; i++)
		delete_thread(engine->threads[i]);
	mutex_destroy(&engine->lock);
	free(engine);
}

const struct itrace_engine_stats *itrace_engine__stats(const struct itrace_engine *engine)
{
	return &engine->stats;
}

struct itrace_queue *itrace_engine__add_queue(struct itrace_engine *engine,
					      struct itrace_decoder *decoder, void *source,
					      u64 nr_chunks)
{
	struct itrace_queue *queue = malloc(sizeof(*queue));

	if (!queue)
		return NULL;

	*queue = (struct itrace_queue){
		.engine = engine,
		.source = source,
		.nr_chunks = nr_chunks,
		.decoder = decoder,
		.stop = ITRACE_STOP_FULL,
		.next_chunk = 1,
	};
	INIT_LIST_HEAD(&queue->chunks);
	mutex_lock(&engine->lock);
	list_add_tail(&queue->node, &engine->queues);
	mutex_unlock(&engine->lock);
	return queue;
}

struct itrace_queue *itrace_engine__next_queue(struct itrace_engine *engine,
					       struct itrace_queue *queue)
{
	struct list_head *next = queue ? queue->node.next : engine->queues.next;

	return next == &engine->queues ? NULL : list_entry(next, struct itrace_queue, node);
}

struct itrace_decoder *itrace_queue__decoder(const struct itrace_queue *queue)
{
	return queue->decoder;
}

static bool help(struct engine_thread *thread)
{
	u64 start = cpu_time(CLOCK_THREAD_CPUTIME_ID);
	bool has_helped = decode_ahead(thread);

	thread->parallel_ns += cpu_time(CLOCK_THREAD_CPUTIME_ID) - start;
	return has_helped;
}

/* Takes chunk @nr off the queue once it has stopped, and drops those before it. */
static struct chunk *take_chunk(struct itrace_queue *queue, u64 nr)
{
	struct itrace_engine *engine = queue->engine;
	struct chunk *chunk;

	/* A counter's main thread has nothing else to do, so it takes chunks as a worker does. */
	queue->next_chunk = max(queue->next_chunk, nr);
	while (engine->params.counter && engine->nr_threads > 1 && queue->next_chunk == nr &&
	       help(engine->threads[0]))
		;

	queue->next_chunk = max(queue->next_chunk, nr + 1);
	while ((chunk = list_first_entry_or_null(&queue->chunks, struct chunk, node)) &&
	       chunk->nr <= nr) {
		if (chunk->is_running) {
			if (!help(engine->threads[0]))
				wait_for_work(engine->threads[0]);
			continue;
		}

		list_del(&chunk->node);
		queue->nr_ahead--;
		if (chunk->nr == nr)
			return chunk;
		delete_chunk(engine, chunk);
	}
	return NULL;
}

/* Lets the next chunk's decoder take over. Returns false if the present one has to go on. */
static bool join_chunk(struct itrace_queue *queue)
{
	struct itrace_engine *engine = queue->engine;
	struct chunk *chunk = take_chunk(queue, queue->decoder->next_chunk);

	if (!chunk)
		return false;

	if (chunk->stop == ITRACE_STOP_FAILED ||
	    !engine->params.ops->join(queue->decoder, chunk->decoder)) {
		engine->stats.nr_dropped++;
		delete_chunk(engine, chunk);
		return false;
	}

	engine->stats.nr_joined++;
	engine->params.ops->delete(queue->decoder);
	queue->decoder = chunk->decoder;
	chunk->decoder = NULL;
	/* What it needed may be there by now, so the reader must not wait for that. */
	queue->stop = chunk->stop == ITRACE_STOP_NEEDS_MAIN ? ITRACE_STOP_FULL : chunk->stop;

	if (engine->params.counter && chunk->owner != engine->threads[0]) {
		list_add_tail(&chunk->node, &chunk->owner->to_count);
		wake_thread(chunk->owner);
	} else {
		queue->stream = chunk->stream;
		chunk->stream = NULL;
		delete_chunk(engine, chunk);
	}
	return true;
}

/* This leaves the queue without a stream if another thread has to count that. */
static enum itrace_stop read_stream(struct itrace_queue *queue)
{
	struct itrace_engine *engine = queue->engine;
	bool is_joined = false;

	itrace_worker__put_stream(queue->stream);
	queue->stream = NULL;
	if (queue->stop == ITRACE_STOP_SEAM) {
		mutex_lock(&engine->lock);
		is_joined = join_chunk(queue);
		mutex_unlock(&engine->lock);
	}
	if (is_joined)
		return queue->stop;

	queue->stream = itrace_worker__get_stream(&engine->threads[0]->worker, /*is_short=*/true);
	queue->stop = queue->stream ? engine->params.ops->decode(queue->decoder, queue->stream,
								 /*is_joined=*/true) :
				      ITRACE_STOP_FAILED;
	return queue->stop;
}

enum itrace_stop itrace_queue__read(struct itrace_queue *queue, const struct itrace_stream **stream)
{
	enum itrace_stop stop = read_stream(queue);

	*stream = queue->stream;
	return stop;
}

static void count_own(struct engine_thread *thread, const struct itrace_stream *stream)
{
	u64 start = cpu_time(CLOCK_THREAD_CPUTIME_ID);

	itrace_worker__count(&thread->worker, stream);
	thread->parallel_ns += cpu_time(CLOCK_THREAD_CPUTIME_ID) - start;
}

/* The queues take turns, so that they all use up what has been decoded ahead. */
static int count_queues(struct itrace_engine *engine, struct perf_session *session)
{
	struct itrace_queue *queue;
	bool more = true;

	while (more) {
		more = false;
		list_for_each_entry(queue, &engine->queues, node) {
			u64 done = queue->decoder->nr_bytes;

			if (queue->stop == ITRACE_STOP_END)
				continue;
			if (session_done())
				return -EINTR;
			if (read_stream(queue) == ITRACE_STOP_FAILED)
				return -ENOMEM;

			if (queue->stream)
				count_own(engine->threads[0], queue->stream);
			auxtrace_progress__advance(session, queue->decoder->nr_bytes - done);
			more = true;
		}
	}
	return 0;
}

int itrace_engine__consume(struct itrace_engine *engine, struct perf_session *session)
{
	struct itrace_consumer *consumer = recording__of(session)->itrace.consumer;
	u64 parallel_ns = 0, all_ns;
	int err;

	consumer->trace.engine = engine;
	consumer->trace.blocks = engine->params.blocks;
	itrace_engine__start(engine);
	err = consumer->read ? consumer->read(consumer) : count_queues(engine, session);
	itrace_engine__stop(engine);
	for (int i = 0; i < engine->nr_threads; i++) {
		err = err ?: engine->threads[i]->worker.error;
		parallel_ns += engine->threads[i]->parallel_ns;
	}

	all_ns = cpu_time(CLOCK_PROCESS_CPUTIME_ID);
	pr_debug("engine: serial %" PRIu64 " of %" PRIu64 " ns of CPU time\n", all_ns - parallel_ns,
		 all_ns);
	return err;
}
