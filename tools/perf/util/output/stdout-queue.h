/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A queue of lines for standard output, which other threads print and write.
 *
 * The main thread only appends a small record for each line to a batch. The threads of a
 * write queue turn the records of each batch into text, and write the batches in order.
 *
 * Queued lines always follow what stdio has been given so far. So call stdout_queue__sync()
 * before anything else may print to stdout.
 */
#ifndef __PERF_OUTPUT_STDOUT_QUEUE_H
#define __PERF_OUTPUT_STDOUT_QUEUE_H

#include <stddef.h>
#include <linux/compiler.h>

/* The greatest size of a record, and of what is written to print one. */
#define STDOUT_QUEUE_LINE_MAX	(64 << 10)

/*
 * Prints the records from *@records to @to, until it comes to @end or has passed @limit.
 * Advances *@records, and returns the end of the text. Several threads run this at once.
 */
typedef char *(*stdout_queue_print_t)(const void **records, const void *end, char *to,
				      const char *limit);

/* The batch that is being filled. It is only empty if nothing at all is queued. */
struct stdout_queue {
	char	*start, *free, *end;
};

/* The threads start when the first batch is full. Returns NULL if there is no memory. */
struct stdout_queue *stdout_queue__open(stdout_queue_print_t print, int nr_threads);

/*
 * Returns the error of the first write that failed, or 0. That failure has also set
 * session_done.
 */
int stdout_queue__close(struct stdout_queue *queue);

/* These two are the slow paths of the functions below. */
void __stdout_queue__submit(struct stdout_queue *queue);
void __stdout_queue__sync(struct stdout_queue *queue);

/*
 * Returns room for a record, whose @size is a multiple of 8. Whatever the record points to
 * must stay unchanged until the next stdout_queue__sync().
 */
static inline void *stdout_queue__add(struct stdout_queue *queue, size_t size)
{
	void *record;

	if (unlikely(size > (size_t)(queue->end - queue->free)))
		__stdout_queue__submit(queue);
	record = queue->free;
	queue->free += size;
	return record;
}

/* Hands all queued lines to stdio. That takes no system call if there are only a few. */
static inline void stdout_queue__sync(struct stdout_queue *queue)
{
	if (queue->free != queue->start)
		__stdout_queue__sync(queue);
}

#endif /* __PERF_OUTPUT_STDOUT_QUEUE_H */
