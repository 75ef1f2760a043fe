// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/compress.h"
#include "util/data.h"
#include "util/event.h"
#include "util/session.h"
#include "compressed-record.h"
#include "framing.h"
#include "recording.h"
#include "release.h"
#include "session-scan.h"

/* A file that is not mapped is read in pieces of this size. */
#define WINDOW_SIZE		(128 << 10)
/* This much of a record is enough to find the next one. */
#define RECORD_START_SIZE	sizeof(struct perf_record_auxtrace)

void session_scan__init(struct session_scan *scan, struct perf_session *session,
			const struct perf_data_file *file, u64 start, u64 end)
{
	*scan = (struct session_scan){
		.offset = start,
		.next_offset = start,
		.session = session,
		.file = file,
		.end = end,
	};
}

void session_scan__init_data(struct session_scan *scan, struct perf_session *session)
{
	const struct perf_data_file *file = &session->data->file;
	u64 start = session->header.data_offset;

	session_scan__init(scan, session, file, start,
			   min_t(u64, start + session->header.data_size, file->size));
}

void session_scan__exit(struct session_scan *scan)
{
	zfree(&scan->window);
}

static int fill_window(struct session_scan *scan)
{
	/* The spare bytes let a caller read the start of a last record that is too short. */
	if (!scan->window)
		scan->window = zalloc(WINDOW_SIZE + RECORD_START_SIZE);
	if (!scan->window)
		return -ENOMEM;

	scan->window_offset = scan->offset;
	scan->window_size = min_t(u64, scan->end - scan->offset, WINDOW_SIZE);
	if (preadn(scan->file->fd, scan->window, scan->window_size, scan->offset) <= 0)
		return -EIO;
	return 0;
}

static int load_record_start(struct session_scan *scan)
{
	u64 end = min_t(u64, scan->offset + RECORD_START_SIZE, scan->end);
	struct perf_session *session = scan->session;
	int err = 0;

	/* The session swaps bytes in its mapping, so that is of use only in the native order. */
	if (session->one_mmap && !session->header.needs_swap &&
	    scan->file == &session->data->file) {
		scan->event = session->one_mmap_addr + (scan->offset - session->one_mmap_offset);
		return 0;
	}

	if (!scan->window || end > scan->window_offset + scan->window_size)
		err = fill_window(scan);
	if (err)
		return err;

	scan->event = (void *)scan->window + (scan->offset - scan->window_offset);
	if (session->header.needs_swap)
		perf_event_header__bswap(&scan->event->header);
	return 0;
}

static enum session_scan_status check_framing(struct session_scan *scan)
{
	const struct perf_event_header *header = &scan->event->header;
	struct perf_session *session = scan->session;
	u64 left = scan->end - scan->offset, trace_size;

	if (left < sizeof(*header))
		return SESSION_SCAN_CUT_RECORD;
	if (!record__is_plausible(header))
		return memchr_inv(header, 0, sizeof(*header)) ? SESSION_SCAN_GARBAGE :
								SESSION_SCAN_ZEROS;
	if (header->size > left)
		return SESSION_SCAN_CUT_RECORD;

	if (header->type == PERF_RECORD_AUXTRACE && scan->file == &session->data->file) {
		recording__fit_cut_trace(session, scan->event, scan->offset);
		recording__release_traces(session, scan->event);
	}
	trace_size = record__trace_size(session, scan->event);
	if (trace_size > left - header->size)
		return SESSION_SCAN_CUT_TRACE;

	scan->next_offset = scan->offset + header->size + trace_size;
	return SESSION_SCAN_OK;
}

bool session_scan__next(struct session_scan *scan)
{
	if (scan->err || scan->status != SESSION_SCAN_OK)
		return false;

	scan->offset = scan->next_offset;
	if (scan->offset >= scan->end)
		return false;

	scan->err = load_record_start(scan);
	if (scan->err)
		return false;

	scan->status = check_framing(scan);
	return scan->status == SESSION_SCAN_OK;
}

union perf_event *session_scan__read(struct session_scan *scan, void *buf)
{
	union perf_event *event;

	if (!perf_session__peek_event(scan->session, scan->offset, buf, PERF_SAMPLE_MAX_SIZE,
				      &event, /*sample=*/NULL))
		return event;

	scan->status = SESSION_SCAN_GARBAGE;
	return NULL;
}

/* The state of perf_session__scan(). */
struct visitor {
	int				(*fn)(void *data, union perf_event *event);
	void				*data;
	int				ret;

	struct zstd_data		zstd;
	/* A record can begin in one compressed record and end in the next. */
	struct decompress_buffer	plain;
};

/* This and visit_compressed() return whether the scan should go on. */
static bool visit(struct visitor *visitor, union perf_event *event)
{
	visitor->ret = visitor->fn(visitor->data, event);
	return !visitor->ret;
}

static bool visit_compressed(struct visitor *visitor, union perf_event *event)
{
	struct decompress_buffer *plain = &visitor->plain;
	int err = compressed_record__decompress(&visitor->zstd, event, plain);
	size_t offset = 0;

	if (err == -ENOMEM)
		visitor->ret = err;
	if (err)
		return false;

	for (; plain->used - offset >= sizeof(event->header); offset += event->header.size) {
		event = plain->base + offset;
		if (event->header.size < sizeof(event->header))
			return false;
		if (event->header.size > plain->used - offset)
			break;
		if (!visit(visitor, event))
			return false;
	}

	plain->used -= offset;
	memmove(plain->base, plain->base + offset, plain->used);
	return true;
}

int perf_session__scan(struct perf_session *session, int (*fn)(void *data, union perf_event *event),
		       void *data)
{
	struct visitor visitor = { .fn = fn, .data = data };
	char buf[PERF_SAMPLE_MAX_SIZE] __aligned(8);
	struct session_scan scan;
	bool more = true;

	session_scan__init_data(&scan, session);
	while (more && session_scan__next(&scan)) {
		union perf_event *event = session_scan__read(&scan, buf);

		if (!event)
			break;

		/* Only the session can swap the bytes of the records in a compressed one. */
		if (event->header.type == PERF_RECORD_COMPRESSED ||
		    event->header.type == PERF_RECORD_PADDED_COMPRESSED)
			more = !session->header.needs_swap && visit_compressed(&visitor, event);
		else
			more = visit(&visitor, event);
	}
	session_scan__exit(&scan);

	zstd_fini(&visitor.zstd);
	if (visitor.plain.base)
		munmap(visitor.plain.base, visitor.plain.size);
	return scan.err == -ENOMEM ? scan.err : visitor.ret;
}
