// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/data.h"
#include "util/debug.h"
#include "recording.h"

struct perf_session *recording__alloc_session(void)
{
	struct recording *recording = zalloc(sizeof(*recording));

	return recording ? &recording->session : NULL;
}

const char *recording__name(struct perf_session *session)
{
	return session->data->file.path ?: "the input";
}

int recording__refuse(struct perf_session *session, const char *path, u64 offset,
		      const char *format, ...)
{
	struct recording *recording = recording__of(session);
	char cause[256];
	va_list args;

	if (recording->refused)
		return -EINVAL;
	recording->refused = true;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);

	pr_err("Cannot read %s at offset %" PRIu64 " (%#" PRIx64 "): %s.\n",
	       path ?: recording__name(session), offset, offset, cause);
	return -EINVAL;
}

bool recording__has_partial_record(struct perf_session *session)
{
	const struct decomp *plain = session->active_decomp->decomp_last;

	return plain && plain->head < plain->size;
}

void recording__fit_cut_trace(struct perf_session *session, union perf_event *event, u64 offset)
{
	const struct perf_file_section *cut = &recording__of(session)->cut_trace;

	if (cut->size && offset == cut->offset && event->header.type == PERF_RECORD_AUXTRACE)
		event->auxtrace.size = session->header.needs_swap ? bswap_64(cut->size) : cut->size;
}

ssize_t recording__read_trace(struct perf_session *session, void *buf, size_t size)
{
	struct pipe_payload *payload = &recording__of(session)->pipe.payload;

	if (!size || size > payload->size - payload->consumed)
		return perf_data__read(session->data, buf, size);

	memcpy(buf, payload->bytes + payload->consumed, size);
	payload->consumed += size;
	return size;
}

void recording__skip(struct perf_session *session, enum recording_unknown kind, u64 id,
		     u64 offset)
{
	struct skipped *skipped = &recording__of(session)->skipped[kind];

	if (kind == UNKNOWN_FEATURE && feature__is_optional(id))
		return;

	if (!skipped->count++)
		skipped->first_offset = offset;

	for (int i = 0; i < skipped->nr_ids; i++) {
		if (skipped->ids[i] == id)
			return;
	}
	if (skipped->nr_ids < (int)ARRAY_SIZE(skipped->ids))
		skipped->ids[skipped->nr_ids++] = id;
}

static void report_skipped(struct perf_session *session)
{
	static const struct {
		const char *noun, *id;
	} words[NR_UNKNOWN_KINDS] = {
		[UNKNOWN_RECORD]		= { "record", "of type" },
		[UNKNOWN_FEATURE]		= { "feature", "with number" },
		[UNKNOWN_ATTRIBUTE]	= { "attribute", "in part, of size" },
	};
	struct recording *recording = recording__of(session);
	char text[1024];
	int n = 0;

	for (int kind = 0; kind < NR_UNKNOWN_KINDS; kind++) {
		const struct skipped *skipped = &recording->skipped[kind];

		if (!skipped->count)
			continue;

		n += scnprintf(text + n, sizeof(text) - n, "%s%" PRIu64 " %s%s %s", n ? "; " : "",
			       skipped->count, words[kind].noun, skipped->count > 1 ? "s" : "",
			       words[kind].id);
		for (int i = 0; i < skipped->nr_ids; i++)
			n += scnprintf(text + n, sizeof(text) - n, " %" PRIu64 ",",
				       skipped->ids[i]);
		n += scnprintf(text + n, sizeof(text) - n, " from offset %" PRIu64,
			       skipped->first_offset);
	}

	/* A feature only describes a recording, so by itself it takes nothing from the result. */
	if (recording->skipped[UNKNOWN_RECORD].count ||
	    recording->skipped[UNKNOWN_ATTRIBUTE].count || (n && verbose > 0))
		pr_warning("Skipped what is unknown to this perf in %s: %s.\n",
			   recording__name(session), text);
}

void recording__exit(struct perf_session *session)
{
	struct recording *recording = recording__of(session);

	report_skipped(session);
	for (int feat = 0; feat < HEADER_FEAT_BITS; feat++)
		zfree(&recording->copies[feat].data);
	zfree(&recording->pipe.payload.bytes);
	zfree(&recording->auxtrace_progress);
	zfree(&recording->ibs_derive);
}
