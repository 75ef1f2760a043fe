// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>

#include "fuzz.h"
#include "util/data.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/intel-pt-decoder/intel-pt-decoder.h"
#include "util/recording/recording.h"
#include "util/session.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (!page_size)
		page_size = sysconf(_SC_PAGESIZE);
	fuzz((struct input){ data, size });
	return 0;
}

u64 take(struct input *input, size_t size)
{
	u64 number = 0;

	for (size_t i = 0; i < size && input->size; i++, input->size--)
		number |= (u64)*input->data++ << 8 * i;
	return number;
}

/* The sanitizer's report is seen even where the target's own output is not. */
void __sanitizer_report_error_summary(const char *summary);

void fail(const char *file, int line, const char *condition)
{
	char text[256];

	snprintf(text, sizeof(text), "%s:%d: false: %s", file, line, condition);
	__sanitizer_report_error_summary(text);
	abort();
}

struct perf_session *new_session(void)
{
	static struct perf_data pipe = { .is_pipe = true };
	struct perf_session *session = recording__alloc_session();

	require(session);
	session->data = &pipe;
	session->evlist = evlist__new();
	require(session->evlist);
	session->evlist->env = &session->header.env;
	machines__init(&session->machines);
	return session;
}

void delete_session(struct perf_session *session)
{
	machines__exit(&session->machines);
	evlist__delete(session->evlist);
	free(recording__of(session));
}

struct evsel *add_event(struct perf_session *session, struct perf_event_attr attr, u64 id)
{
	struct evsel *evsel = evsel__new(&attr);

	require(evsel && !perf_evsel__alloc_id(&evsel->core, 1, 1));
	evlist__add(session->evlist, evsel);
	perf_evlist__id_add(&session->evlist->core, &evsel->core, 0, 0, id);
	return evsel;
}

struct input start_trace(struct input input)
{
	static const u8 start[] = {
		2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82,	/* PSB */
		0x19, 0, 0, 1, 0, 0, 0, 0,		/* TSC */
		2, 0x73, 0, 0, 0, 0, 0,			/* TMA */
		2, 3, 20, 0,				/* CBR */
		0x99, 1,				/* MODE.Exec */
		0x7d, 0, 0, TRACE_START >> 16, 0, 0, 0,	/* FUP */
		2, 0x23,				/* PSBEND */
	};
	u8 *trace = malloc(sizeof(start) + input.size);

	require(trace);
	memcpy(trace, start, sizeof(start));
	memcpy(trace + sizeof(start), input.data, input.size);
	return (struct input){ trace, sizeof(start) + input.size };
}

int get_trace(struct intel_pt_buffer *buffer, void *data)
{
	struct input *trace = data;

	buffer->buf = trace->data;
	buffer->len = trace->size;
	trace->size = 0;
	return 0;
}
