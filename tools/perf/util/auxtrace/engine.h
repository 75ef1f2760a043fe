/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes the trace of each queue on all cores, and hands out its streams in
 * order.
 *
 * A queue's trace is cut into chunks. A worker starts a new decoder at the first
 * sync point of any chunk, and so has to guess the state that the trace before
 * would have left. It decodes a little way, to the chunk's seam, and remembers
 * its state there. The decoder of the chunk before also goes on to that seam. If
 * the two agree there, the new one takes over. If not, its work is dropped and
 * the old one goes on. So the result never depends on the chunks or the threads.
 *
 * The main thread reads the streams. It decodes whatever no worker has, and so
 * needs no workers at all. It is also the only one that can open a file.
 */
#ifndef __PERF_AUXTRACE_ENGINE_H
#define __PERF_AUXTRACE_ENGINE_H

#include "consumer.h"

struct itrace_engine;
struct itrace_queue;
struct perf_session;

/* Why a decoder has stopped. It can go on from any of these but the last. */
enum itrace_stop {
	ITRACE_STOP_FULL,	/* the stream is full, or must be read before the next step */
	ITRACE_STOP_SEAM,	/* it is at the seam of its next chunk */
	ITRACE_STOP_NEEDS_MAIN,	/* the next step needs something of the session */
	ITRACE_STOP_END,	/* there is no more trace for now */
	ITRACE_STOP_FAILED,	/* it cannot go on, or its chunk has no sync point */
};

/* The start of a vendor's decoder. */
struct itrace_decoder {
	/* The chunk at whose seam it stops next. After that stop, it moves this on by itself. */
	u64	next_chunk;
	u64	nr_bytes;	/* how far it has come in the queue's trace */
};

struct itrace_decoder_ops {
	/* Makes a decoder for @chunk of @source, or returns NULL. It runs on any thread. */
	struct itrace_decoder *(*start)(void *source, u64 chunk);
	/*
	 * Adds to @stream, with the runs of its cache. A new decoder adds nothing from
	 * before its seam. @is_joined says that all trace before has been read, so
	 * that this is the main thread, and it may use the session.
	 */
	enum itrace_stop (*decode)(struct itrace_decoder *decoder, struct itrace_stream *stream,
				   bool is_joined);
	/*
	 * Returns true if @later was at its seam in the state that @earlier is in now.
	 * It then gives @later what carries over, such as the count of instructions.
	 */
	bool (*join)(struct itrace_decoder *earlier, struct itrace_decoder *later);
	void (*delete)(struct itrace_decoder *decoder);
};

struct itrace_engine_params {
	const struct itrace_decoder_ops	*ops;
	struct itrace_blocks		*blocks;
	const struct itrace_run_rules	*rules;
	int				nr_threads;	/* including the main one */
	struct itrace_counter		*counter;	/* NULL if streams are read in order */
};

struct itrace_engine_stats {
	u64	nr_joined, nr_dropped;	/* chunks that were decoded ahead */
	u64	nr_blocks;		/* this is set when the engine stops */
};

/* All of the rest is for the main thread. */

struct itrace_engine *itrace_engine__new(const struct itrace_engine_params *params);

/* Also frees the queues, their decoders, and the blocks that it decoded. */
void itrace_engine__delete(struct itrace_engine *engine);

/*
 * Adds a queue, whose trace @decoder reads from its start. With @nr_chunks of 0
 * or 1, that is its only decoder. Returns NULL if there is no memory.
 */
struct itrace_queue *itrace_engine__add_queue(struct itrace_engine *engine,
					      struct itrace_decoder *decoder, void *source,
					      u64 nr_chunks);

/* Lets the workers decode ahead. The timeline must be complete by then. */
void itrace_engine__start(struct itrace_engine *engine);

/* Ends the workers, after which the trace is no longer read. */
void itrace_engine__stop(struct itrace_engine *engine);

/* Call this after opening a file or adding to the kernel's mappings, as workers may wait for it. */
void itrace_engine__wake(struct itrace_engine *engine);

/*
 * Gives all streams to the session's consumer, whose trace the caller has described.
 * Returns 0 or a negative error.
 */
int itrace_engine__consume(struct itrace_engine *engine, struct perf_session *session);

/* Returns the queue after @queue, or the first one if that is NULL. */
struct itrace_queue *itrace_engine__next_queue(struct itrace_engine *engine,
					       struct itrace_queue *queue);

const struct itrace_engine_stats *itrace_engine__stats(const struct itrace_engine *engine);

/*
 * Gets the queue's next stream, which may be empty, and returns why it ends. It
 * is valid until the next call. A FAILED here means that there is no memory.
 */
enum itrace_stop itrace_queue__read(struct itrace_queue *queue,
				    const struct itrace_stream **stream);

/* Returns the decoder that made the last stream. */
struct itrace_decoder *itrace_queue__decoder(const struct itrace_queue *queue);

#endif /* __PERF_AUXTRACE_ENGINE_H */
