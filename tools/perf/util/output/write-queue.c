// SPDX-License-Identifier: GPL-2.0
#include "helper-thread.h"
#include "write-queue.h"

int write_queue__wait_turn(struct write_queue *queue, u64 nr)
{
	int error;

	mutex_lock(&queue->lock);
	while (queue->nr_written < nr)
		cond_wait(&queue->has_written, &queue->lock);
	error = queue->error;
	mutex_unlock(&queue->lock);
	return error;
}

static void write_block(struct write_queue *queue, u64 nr, int thread)
{
	int error = queue->write(queue, nr, thread);

	mutex_lock(&queue->lock);
	queue->error = queue->error ?: error;
	__atomic_store_n(&queue->nr_written, nr + 1, __ATOMIC_RELAXED);
	cond_broadcast(&queue->has_written);
	mutex_unlock(&queue->lock);
}

static void *thread_main(void *data)
{
	struct write_queue_thread *thread = data;
	struct write_queue *queue = thread->queue;

	mutex_lock(&queue->lock);
	while (!queue->closing) {
		u64 nr = queue->nr_taken;

		if (nr == queue->nr_submitted) {
			cond_wait(&queue->has_work, &queue->lock);
			continue;
		}
		queue->nr_taken++;
		mutex_unlock(&queue->lock);
		write_block(queue, nr, thread - queue->threads);
		mutex_lock(&queue->lock);
	}
	mutex_unlock(&queue->lock);
	return NULL;
}

int write_queue__submit(struct write_queue *queue)
{
	u64 next = queue->nr_submitted + 1, nr_buffers = queue->nr_buffers;

	if (!queue->nr_threads)
		write_block(queue, queue->nr_submitted, 0);

	mutex_lock(&queue->lock);
	queue->nr_submitted = next;
	mutex_unlock(&queue->lock);
	cond_signal(&queue->has_work);

	/* The next block shares its buffer with the one that is a whole ring before it. */
	return write_queue__wait_turn(queue, next < nr_buffers ? 0 : next - nr_buffers + 1);
}

int write_queue__drain(struct write_queue *queue)
{
	return write_queue__wait_turn(queue, queue->nr_submitted);
}

void write_queue__init(struct write_queue *queue, write_queue_write_t write, int nr_buffers,
		       int nr_threads)
{
	*queue = (struct write_queue){ .write = write, .nr_buffers = nr_buffers };
	mutex_init(&queue->lock);
	cond_init(&queue->has_work);
	cond_init(&queue->has_written);

	while (queue->nr_threads < nr_threads && queue->nr_threads < WRITE_QUEUE_MAX_THREADS) {
		struct write_queue_thread *thread = &queue->threads[queue->nr_threads];

		thread->queue = queue;
		if (helper_thread__start(&thread->id, thread_main, thread))
			break;
		queue->nr_threads++;
	}
}

int write_queue__exit(struct write_queue *queue)
{
	int error = write_queue__drain(queue);

	mutex_lock(&queue->lock);
	queue->closing = true;
	cond_broadcast(&queue->has_work);
	mutex_unlock(&queue->lock);
	for (int i = 0; i < queue->nr_threads; i++)
		pthread_join(queue->threads[i].id, NULL);

	cond_destroy(&queue->has_work);
	cond_destroy(&queue->has_written);
	mutex_destroy(&queue->lock);
	return error;
}
