// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/session.h"
#include "stdout-queue.h"
#include "write-queue.h"

/* With batches of this size, the cost of waking a thread for each is negligible. */
#define BATCH_BYTES		(256 << 10)

/*
 * A thread writes once it has printed WRITE_BYTES, while they are still in the CPU's cache.
 * If an earlier batch is still being written, it goes on printing up to MAX_WAITING_BYTES.
 */
#define WRITE_BYTES		(128 << 10)
#define MAX_WAITING_BYTES	(4 << 20)
#define BUFFER_BYTES		(MAX_WAITING_BYTES + WRITE_BYTES + STDOUT_QUEUE_LINE_MAX)

struct batch {
	const char	*end;
	char		records[BATCH_BYTES] __aligned(8);
};

struct stdout_writer {
	struct stdout_queue	queue;
	stdout_queue_print_t	print;
	int			nr_threads, nr_batches;
	struct batch		*batches;
	/* Each thread has a buffer to print into. The main thread borrows the first. */
	char			*buffers[WRITE_QUEUE_MAX_THREADS];
	bool			has_started, is_writing;
	int			error;
	struct write_queue	writes;
};

static struct stdout_writer *writer_of(struct stdout_queue *queue)
{
	return container_of(queue, struct stdout_writer, queue);
}

static void note_error(struct stdout_writer *writer, int error)
{
	if (error && !writer->error) {
		writer->error = error;
		session_done = 1;
	}
}

static int write_batch(struct write_queue *writes, u64 nr, int thread)
{
	struct stdout_writer *writer = container_of(writes, struct stdout_writer, writes);
	const struct batch *batch = &writer->batches[nr % writes->nr_buffers];
	char *buffer = writer->buffers[thread], *to = buffer;
	const void *records = batch->records;
	int error = 0;

	while (records != batch->end && !error) {
		to = writer->print(&records, batch->end, to, to + WRITE_BYTES);
		if (records != batch->end && to - buffer < MAX_WAITING_BYTES &&
		    !write_queue__is_turn(writes, nr))
			continue;

		error = write_queue__wait_turn(writes, nr);
		if (!error && writen(STDOUT_FILENO, buffer, to - buffer) < 0)
			error = -errno;
		to = buffer;
	}
	return error;
}

static void start_batch(struct stdout_queue *queue, struct batch *batch)
{
	queue->start = batch->records;
	queue->free = batch->records;
	queue->end = batch->records + BATCH_BYTES;
}

void __stdout_queue__submit(struct stdout_queue *queue)
{
	struct stdout_writer *writer = writer_of(queue);
	struct write_queue *writes = &writer->writes;

	if (!writer->has_started)
		write_queue__init(writes, write_batch, writer->nr_batches, writer->nr_threads);
	writer->has_started = true;

	if (!writer->is_writing && fflush(stdout))
		note_error(writer, -errno);
	writer->is_writing = true;

	writer->batches[write_queue__next_buffer(writes)].end = queue->free;
	if (!writer->error)
		note_error(writer, write_queue__submit(writes));
	start_batch(queue, &writer->batches[write_queue__next_buffer(writes)]);
}

void __stdout_queue__sync(struct stdout_queue *queue)
{
	struct stdout_writer *writer = writer_of(queue);
	const void *records = queue->start;
	char *buffer = writer->buffers[0];

	if (writer->is_writing)
		note_error(writer, write_queue__drain(&writer->writes));
	writer->is_writing = false;

	while (records != queue->free && !writer->error) {
		size_t size = writer->print(&records, queue->free, buffer,
					    buffer + WRITE_BYTES) - buffer;

		if (fwrite_unlocked(buffer, 1, size, stdout) != size)
			note_error(writer, -errno);
	}
	queue->free = queue->start;
}

static void free_writer(struct stdout_writer *writer)
{
	for (int i = 0; i < WRITE_QUEUE_MAX_THREADS; i++)
		free(writer->buffers[i]);
	free(writer->batches);
	free(writer);
}

struct stdout_queue *stdout_queue__open(stdout_queue_print_t print, int nr_threads)
{
	struct stdout_writer *writer = zalloc(sizeof(*writer));
	bool has_memory;

	if (!writer)
		return NULL;

	writer->print = print;
	writer->nr_threads = min(nr_threads, WRITE_QUEUE_MAX_THREADS);
	writer->nr_batches = nr_threads ? writer->nr_threads + 5 : 1;
	writer->batches = malloc(writer->nr_batches * sizeof(struct batch));
	has_memory = writer->batches;
	for (int i = 0; i < max(writer->nr_threads, 1); i++) {
		writer->buffers[i] = malloc(BUFFER_BYTES);
		has_memory = has_memory && writer->buffers[i];
	}
	if (!has_memory) {
		free_writer(writer);
		return NULL;
	}

	start_batch(&writer->queue, writer->batches);
	return &writer->queue;
}

int stdout_queue__close(struct stdout_queue *queue)
{
	struct stdout_writer *writer = writer_of(queue);
	int error;

	stdout_queue__sync(queue);
	if (fflush(stdout))
		note_error(writer, -errno);
	if (writer->has_started)
		write_queue__exit(&writer->writes);
	error = writer->error;
	free_writer(writer);
	return error;
}
