// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <internal/lib.h>

#include "release.h"

/* Pages are released each time that this many bytes have been delivered. */
#define RELEASE_STEP	(4 << 20)

void recording__enable_release(struct perf_session *session)
{
	recording__of(session)->release.enabled = true;

	/* A record that waits to be sorted must outlive the buffer that it was decompressed to. */
	if (perf_header__has_feat(&session->header, HEADER_COMPRESSED))
		ordered_events__set_copy_on_queue(&session->ordered_events, true);
}

/* If a queued record is in one of these pages, the kernel reads it from the file again. */
static void release_pages(struct perf_session *session, const void *record, const void **done_until)
{
	void *start = session->one_mmap_addr;

	/* Swapped records exist only in the private mapping, and could not be read again. */
	if (!session->one_mmap || session->header.needs_swap || record < start ||
	    record >= start + session->header.data_size)
		return;

	if (record - (*done_until ?: start) >= RELEASE_STEP) {
		madvise(start, (record - start) & ~(size_t)(page_size - 1), MADV_DONTNEED);
		*done_until = record;
	}
}

/* The last buffer stays, as it may end with the start of a record. */
static void release_decompressed(struct decomp_data *buffers)
{
	while (buffers->decomp != buffers->decomp_last) {
		struct decomp *first = buffers->decomp;

		buffers->decomp = first->next;
		munmap(first, first->mmap_len);
	}
}

void __recording__release_before(struct perf_session *session, const union perf_event *event)
{
	if (event->header.type == PERF_RECORD_COMPRESSED && session->ordered_events.copy_on_queue)
		release_decompressed(session->active_decomp);
	release_pages(session, event, &recording__of(session)->release.done_until);
}

void recording__release_traces(struct perf_session *session, const union perf_event *event)
{
	const void **done_until = &recording__of(session)->release.traces_until;

	/* Another pass over the file has begun. */
	if ((const void *)event < *done_until)
		*done_until = NULL;
	release_pages(session, event, done_until);
}
