// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/auxtrace.h"
#include "util/data.h"
#include "util/session.h"
#include "buffers.h"

#define RELEASE_STEP	(1024 * 1024)

/* Leaves out of @trace what @before has too, and finds out whether the rest goes on from there. */
static void drop_overlap(const struct auxtrace_buffer *before, struct intel_pt_buffer *trace,
			 bool has_tsc)
{
	const unsigned char *start;

	trace->consecutive = false;
	start = intel_pt_find_overlap(before->data, before->size, (unsigned char *)trace->buf,
				      trace->len, has_tsc, &trace->consecutive, /*ooo_tsc=*/false);
	trace->len -= start - trace->buf;
	trace->buf = start;
}

int pt_buffers__init(struct pt_buffers *buffers, const struct pt_fast_params *params,
		     struct auxtrace_queue *queue)
{
	struct auxtrace_buffer *buffer, *before = NULL;
	u64 trace_nr = 0;
	size_t nr = 0;

	list_for_each_entry(buffer, &queue->head, list)
		nr++;
	*buffers = (struct pt_buffers){ .buffers = calloc(nr + 1, sizeof(*buffers->buffers)) };
	if (!buffers->buffers)
		return -ENOMEM;

	list_for_each_entry(buffer, &queue->head, list) {
		struct intel_pt_buffer trace = {
			.buf = auxtrace_buffer__get_data(buffer,
							 perf_data__fd(params->session->data)),
			.len = buffer->size,
			.consecutive = before,
			.ref_timestamp = buffer->reference,
			.offset = buffer->offset,
		};

		if (!trace.buf && trace.len)
			return -ENOMEM;
		if (params->buffers_overlap && before && !buffer->consecutive)
			drop_overlap(before, &trace, params->has_tsc);
		if (!trace.len)
			continue;

		if (!trace.consecutive)
			trace_nr = buffer->buffer_nr + 1;
		trace.trace_nr = trace_nr;
		buffers->buffers[buffers->nr++] = (struct pt_buffer){
			.trace = trace,
			.position = buffers->size,
			.is_mapped = !buffer->data_needs_freeing &&
				     !params->session->header.needs_swap,
		};
		buffers->size += trace.len;
		before = buffer;
	}
	return 0;
}

void pt_buffers__exit(struct pt_buffers *buffers)
{
	zfree(&buffers->buffers);
}

const struct pt_buffer *pt_buffers__find(const struct pt_buffers *buffers, u64 position)
{
	size_t low = 0, high = buffers->nr;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (buffers->buffers[middle].position <= position)
			low = middle;
		else
			high = middle;
	}
	return &buffers->buffers[low];
}

bool pt_buffers__find_psb(const struct pt_buffers *buffers, u64 start, u64 end, u64 *position)
{
	while (start < min(end, buffers->size)) {
		const struct pt_buffer *buffer = pt_buffers__find(buffers, start);
		u64 skip = start - buffer->position;
		u64 size = min_t(u64, buffer->trace.len - skip, end - start + INTEL_PT_PSB_LEN - 1);
		const u8 *psb = memmem(buffer->trace.buf + skip, size, INTEL_PT_PSB_STR,
				       INTEL_PT_PSB_LEN);

		if (psb) {
			*position = buffer->position + (psb - buffer->trace.buf);
			return true;
		}
		start += size;
	}
	return false;
}

void pt_buffers__release(struct pt_buffers *buffers, u64 position)
{
	if (position < buffers->released + RELEASE_STEP)
		return;

	while (buffers->released < position) {
		const struct pt_buffer *buffer = pt_buffers__find(buffers, buffers->released);
		u64 end = min(position, buffer->position + buffer->trace.len);
		const u8 *from = buffer->trace.buf + (buffers->released - buffer->position);
		size_t in_page = (unsigned long)from % page_size;

		if (buffer->is_mapped)
			madvise((void *)(from - in_page), in_page + end - buffers->released,
				MADV_DONTNEED);
		buffers->released = end;
	}
}
