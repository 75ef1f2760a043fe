// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <tools/libc_compat.h>

#include "util/auxtrace.h"
#include "util/debug.h"
#include "stream.h"

int cs_etm_spans__add(struct cs_etm_spans *spans, const struct cs_etm_span *span)
{
	if (spans->nr == spans->allocated) {
		size_t allocated = spans->allocated * 2 + 16;
		struct cs_etm_span *items = reallocarray(spans->items, allocated, sizeof(*items));

		if (!items)
			return -ENOMEM;
		spans->items = items;
		spans->allocated = allocated;
	}

	if (spans->nr && span->start < spans->items[spans->nr - 1].start)
		spans->unsorted = true;
	spans->items[spans->nr++] = *span;
	spans->end = max(spans->end, span->end);
	return 0;
}

void cs_etm_stream__exit(struct cs_etm_stream *stream)
{
	for (size_t i = 0; i < stream->nr_fragments - stream->nr_dropped; i++)
		free(stream->fragments[i].copy);
	free(stream->fragments);
	for (size_t i = 0; i < stream->buffers.nr; i++)
		free(stream->buffers.items[i].copy);
	free(stream->buffers.items);
	free(stream->records.items);
}

static int compare_starts(const void *a, const void *b)
{
	const struct cs_etm_span *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

/*
 * Returns the first span that ends after @position. Spans are out of order only
 * if they come from a ring buffer that was overwritten.
 */
static const struct cs_etm_span *seek(struct cs_etm_spans *spans, u64 position)
{
	if (spans->unsorted) {
		qsort(spans->items + spans->next, spans->nr - spans->next, sizeof(*spans->items),
		      compare_starts);
		spans->unsorted = false;
	}

	while (spans->next < spans->nr && spans->items[spans->next].end <= position)
		spans->next++;
	return spans->next < spans->nr ? &spans->items[spans->next] : NULL;
}

const struct cs_etm_span *cs_etm_stream__next_record(struct cs_etm_stream *stream)
{
	return seek(&stream->records, stream->position);
}

/* Moves on to @position, past offsets that are in no buffer. */
static void skip_to(struct cs_etm_stream *stream, u64 position)
{
	const struct cs_etm_span *record;

	while (stream->position < position && (record = cs_etm_stream__next_record(stream)) &&
	       record->start < position) {
		u64 end = min(record->end, position);

		stream->missing += end - max(record->start, stream->position);
		stream->has_lost = true;
		stream->position = end;
	}
	stream->position = position;
}

bool cs_etm_stream__next(struct cs_etm_stream *stream, struct cs_etm_piece *piece)
{
	struct cs_etm_spans *buffers = &stream->buffers;
	const struct cs_etm_span *buffer = seek(buffers, stream->position), *record;
	u64 start, end, next_buffer = -1ULL;

	if (!buffer)
		return false;
	start = max(stream->position, buffer->start);
	skip_to(stream, start);

	/*
	 * perf record pads a buffer to 8 bytes. The next buffer then starts at
	 * the offsets of that padding and has the real bytes, so prefer the
	 * later one.
	 */
	for (size_t i = buffers->next + 1; i < buffers->nr; i++) {
		if (buffers->items[i].start > start) {
			next_buffer = buffers->items[i].start;
			break;
		}
		if (buffers->items[i].end >= buffer->end) {
			buffer = &buffers->items[i];
			buffers->next = i;
		}
	}

	record = seek(&stream->records, start);

	/*
	 * These last few bytes are padding, and the buffer with the real ones
	 * may be yet to come. No fragment of real trace is this short.
	 */
	if (next_buffer == -1ULL && buffer->end - start < PERF_AUXTRACE_RECORD_ALIGNMENT &&
	    (!record || record->start >= start))
		return false;

	if (record && record->start <= start) {
		end = record->end;
	} else {
		end = record ? min(record->start, next_buffer) : next_buffer;
		record = NULL;
	}

	stream->position = min(end, buffer->end);
	*piece = (struct cs_etm_piece){ start, stream->position, buffer, record };
	return true;
}

void cs_etm_stream__finish(struct cs_etm_stream *stream)
{
	skip_to(stream, -1ULL);
}

int cs_etm_stream__add_fragment(struct cs_etm_stream *stream,
				const struct cs_etm_fragment *fragment)
{
	size_t nr = stream->nr_fragments - stream->nr_dropped;

	if (nr == stream->allocated) {
		void *fragments = reallocarray(stream->fragments, 2 * nr + 4, sizeof(*fragment));

		if (!fragments)
			return -ENOMEM;
		stream->fragments = fragments;
		stream->allocated = 2 * nr + 4;
	}

	stream->fragments[nr] = *fragment;
	stream->fragments[nr].start = stream->size;
	stream->size += fragment->size;
	stream->nr_fragments++;
	return 0;
}

/* Moving the rest costs no more than what is dropped, so the time stays linear. */
static void drop_spans(struct cs_etm_spans *spans)
{
	if (!spans->next || spans->next < spans->nr / 2)
		return;

	spans->nr -= spans->next;
	memmove(spans->items, spans->items + spans->next, spans->nr * sizeof(*spans->items));
	spans->next = 0;
}

void cs_etm_stream__drop(struct cs_etm_stream *stream, size_t nr)
{
	size_t nr_old = nr - stream->nr_dropped, nr_left = stream->nr_fragments - nr;

	seek(&stream->buffers, stream->position);
	for (size_t i = stream->buffers.next; i-- && stream->buffers.items[i].copy; )
		zfree(&stream->buffers.items[i].copy);
	drop_spans(&stream->buffers);
	drop_spans(&stream->records);

	for (size_t i = nr_old; i-- && stream->fragments[i].copy; )
		zfree(&stream->fragments[i].copy);
	if (nr_old && nr_old >= nr_left) {
		memmove(stream->fragments, stream->fragments + nr_old,
			nr_left * sizeof(*stream->fragments));
		stream->nr_dropped = nr;
	}
}

int cs_etm_fragment__read(const struct cs_etm_fragment *fragment, int fd, u64 offset, void *buf,
			  size_t size)
{
	if (fragment->copy) {
		memcpy(buf, fragment->copy + offset, size);
	} else if (preadn(fd, buf, size, fragment->file_offset + offset) != (ssize_t)size) {
		pr_err("CS ETM Trace: Cannot read the trace in the recording.\n");
		return -EIO;
	}
	return 0;
}
