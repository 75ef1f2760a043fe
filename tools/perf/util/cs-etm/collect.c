// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "perf.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/intlist.h"
#include "util/recording/recording.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/strlist.h"
#include "collect.h"
#include "frames.h"

/* No machine has more AUX areas. */
#define MAX_QUEUES	32768

/* The TRBE driver pads the parts of the AUX area that it skips with this packet. */
#define ETE_IGNORE	0x70

#define READ_SIZE	(32 << 10)

int cs_etm_collector__init(struct cs_etm_collector *collector, struct perf_session *session,
			   u64 **metadata, int nr_cpus, bool one_sink)
{
	*collector = (struct cs_etm_collector){
		.session = session,
		.streams = intlist__new(NULL),
	};
	INIT_LIST_HEAD(&collector->in_order);
	cs_etm_origins__init(&collector->origins, &collector->ids, one_sink);
	return collector->streams ? cs_etm_ids__init(&collector->ids, metadata, nr_cpus) : -ENOMEM;
}

void cs_etm_collector__exit(struct cs_etm_collector *collector)
{
	struct int_node *node;

	if (collector->streams) {
		intlist__for_each_entry(node, collector->streams) {
			cs_etm_stream__exit(node->priv);
			free(node->priv);
		}
		intlist__delete(collector->streams);
	}
	cs_etm_stream__exit(&collector->early);
	cs_etm_origins__exit(&collector->origins);
	cs_etm_ids__exit(&collector->ids);
	strlist__delete(collector->losses.binaries);
}

struct cs_etm_stream *cs_etm_collector__stream(struct cs_etm_collector *collector, int owner)
{
	struct int_node *node = intlist__find(collector->streams, (u32)owner);

	return node ? node->priv : NULL;
}

static struct cs_etm_stream *find_or_make_stream(struct cs_etm_collector *collector, int cpu,
						 pid_t tid)
{
	int owner = collector->layout == CS_ETM_LAYOUT_PER_THREAD ? tid : cpu;
	struct cs_etm_stream *stream;
	struct int_node *node;

	if (collector->layout == CS_ETM_LAYOUT_UNKNOWN)
		return &collector->early;

	stream = cs_etm_collector__stream(collector, owner);
	if (stream)
		return stream;

	stream = zalloc(sizeof(*stream));
	node = stream ? intlist__findnew(collector->streams, (u32)owner) : NULL;
	if (!node) {
		free(stream);
		return NULL;
	}
	node->priv = stream;
	stream->queue_nr = MAX_QUEUES;
	list_add_tail(&stream->node, &collector->in_order);
	return stream;
}

static int file_record(struct cs_etm_collector *collector, const struct cs_etm_span *record)
{
	struct cs_etm_stream *stream = find_or_make_stream(collector, record->cpu, record->tid);

	return stream ? cs_etm_spans__add(&stream->records, record) : -ENOMEM;
}

static int add_aux(struct cs_etm_collector *collector, const struct perf_record_aux *aux,
		   int cpu, pid_t tid, const struct cs_etm_bounds *bounds)
{
	struct cs_etm_span record = {
		.start = aux->aux_offset,
		.end = aux->aux_offset + aux->aux_size,
		.cpu = cpu,
		.tid = tid,
		.raw = aux->flags & PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW,
		.is_truncated = aux->flags & PERF_AUX_FLAG_TRUNCATED,
		.bounds = *bounds,
	};

	/* In snapshot mode the offset is that of the end. */
	if (aux->flags & PERF_AUX_FLAG_OVERWRITE) {
		record.start -= min(aux->aux_size, aux->aux_offset);
		record.end = aux->aux_offset;
	}
	if (record.end <= record.start)
		return 0;

	collector->has_records = true;
	collector->last_was_raw = record.raw;
	return file_record(collector, &record);
}

static void note_use(struct cs_etm_collector *collector, int cpu, enum cs_etm_cpu_use use)
{
	struct cs_etm_cpu *unit = cs_etm_ids__cpu(&collector->ids, cpu);

	if (unit && unit->use < use)
		unit->use = use;
}

/* Without PERF_SAMPLE_CPU, the CPU can still be found if the event is bound to one. */
int cs_etm_collector__cpu_of(const struct cs_etm_collector *collector,
			     const struct perf_sample *sample)
{
	struct perf_sample_id *sid;

	if (sample->cpu != (u32)-1)
		return sample->cpu;

	/* Both are 0 only if the recording has no ID index to fill them in. */
	sid = evlist__id2sid(collector->session->evlist, sample->id);
	return sid && (sid->tid || sid->cpu.cpu) ? sid->cpu.cpu : -1;
}

int cs_etm_collector__add_record(struct cs_etm_collector *collector, const union perf_event *event,
				 const struct perf_sample *sample,
				 const struct cs_etm_bounds *bounds)
{
	int cpu = cs_etm_collector__cpu_of(collector, sample);

	switch (event->header.type) {
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		if (!collector->error && event->header.size >= sizeof(event->aux_output_hw_id))
			collector->error = cs_etm_ids__add_hw_id(&collector->ids, cpu,
								 event->aux_output_hw_id.hw_id);
		return 0;
	case PERF_RECORD_AUX:
		if (event->header.size < sizeof(event->aux) || !event->aux.aux_size)
			return 0;
		note_use(collector, cpu, CS_ETM_CPU_TRACED);
		return add_aux(collector, &event->aux, cpu, sample->tid, bounds);
	case PERF_RECORD_ITRACE_START:
		note_use(collector, cpu, CS_ETM_CPU_TRACED);
		return 0;
	case PERF_RECORD_LOST:
		collector->lost_records = true;
		fallthrough;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		note_use(collector, cpu, CS_ETM_CPU_VISITED);
		return 0;
	default:
		return 0;
	}
}

static int set_layout(struct cs_etm_collector *collector, enum cs_etm_layout layout)
{
	struct cs_etm_spans *early = &collector->early.records;
	int err = 0;

	if (collector->layout == layout)
		return 0;
	if (collector->layout != CS_ETM_LAYOUT_UNKNOWN) {
		pr_err("CS ETM Trace: The recording has both per-CPU and per-thread buffers.\n");
		return -EINVAL;
	}

	collector->layout = layout;
	for (size_t i = 0; !err && i < early->nr; i++)
		err = file_record(collector, &early->items[i]);
	early->nr = 0;
	return err;
}

/* If the recording is cut short, these two functions shorten @buffer to what is there. */
static int copy_from_pipe(struct perf_session *session, struct cs_etm_span *buffer)
{
	u64 size = buffer->end - buffer->start, done = 0;

	buffer->copy = size < SSIZE_MAX ? malloc(size ?: 1) : NULL;
	if (!buffer->copy) {
		pr_err("CS ETM Trace: No memory for %" PRIu64 " bytes of trace from the pipe.\n",
		       size);
		return -ENOMEM;
	}

	/* Read in small steps, as a read that meets the end of the pipe loses all its bytes. */
	while (done < size) {
		ssize_t step = min_t(u64, size - done, 4096);

		if (recording__read_trace(session, buffer->copy + done, step) != step)
			break;
		done += step;
	}
	buffer->end = buffer->start + done;
	return 0;
}

static int locate_in_file(struct perf_session *session, struct cs_etm_span *buffer)
{
	u64 limit = session->header.data_offset + session->header.data_size;

	buffer->file_offset = lseek(perf_data__fd(session->data), 0, SEEK_CUR);
	if (buffer->file_offset < 0)
		return -errno;

	limit = min_t(u64, limit, session->data->file.size);
	limit -= min_t(u64, limit, buffer->file_offset);
	buffer->end = buffer->start + min(buffer->end - buffer->start, limit);
	return 0;
}

static void name_stream(struct cs_etm_collector *collector, struct cs_etm_stream *stream,
			const struct perf_record_auxtrace *event)
{
	struct cs_etm_stream *next;

	stream->queue_nr = event->idx;
	stream->cpu = event->cpu;
	stream->tid = event->tid;

	list_del(&stream->node);
	cs_etm_collector__for_each_stream(collector, next) {
		if (next->queue_nr > stream->queue_nr)
			break;
	}
	list_add_tail(&stream->node, &next->node);
}

struct cs_etm_stream *cs_etm_collector__add_buffer(struct cs_etm_collector *collector,
						   const struct perf_record_auxtrace *event)
{
	struct cs_etm_span buffer = { .start = event->offset, .end = event->offset + event->size };
	struct perf_session *session = collector->session;
	struct cs_etm_stream *stream;
	int err;

	if (event->header.size < sizeof(*event) || event->idx >= MAX_QUEUES ||
	    buffer.end < buffer.start) {
		pr_err("CS ETM Trace: A PERF_RECORD_AUXTRACE has an impossible size or index.\n");
		return ERR_PTR(-EINVAL);
	}

	err = set_layout(collector, event->cpu == (u32)-1 ? CS_ETM_LAYOUT_PER_THREAD :
							    CS_ETM_LAYOUT_PER_CPU);
	if (err)
		return ERR_PTR(err);

	stream = find_or_make_stream(collector, event->cpu, event->tid);
	if (!stream)
		return ERR_PTR(-ENOMEM);
	if (stream->queue_nr == MAX_QUEUES)
		name_stream(collector, stream, event);
	note_use(collector, event->cpu, CS_ETM_CPU_TRACED);

	if (perf_data__is_pipe(session->data))
		err = copy_from_pipe(session, &buffer);
	else
		err = locate_in_file(session, &buffer);
	err = err ?: cs_etm_spans__add(&stream->buffers, &buffer);
	if (err) {
		free(buffer.copy);
		return ERR_PTR(err);
	}
	return stream;
}

static bool is_padding(const u8 *data, size_t size)
{
	while (size && (data[size - 1] == ETE_IGNORE || !data[size - 1]))
		size--;
	return !size;
}

/* Guesses whether trace that no AUX record describes is raw or in formatter frames. */
static bool is_raw(const struct cs_etm_collector *collector, const struct cs_etm_stream *stream,
		   const u8 *data, size_t size)
{
	static const u8 async[12] = { [11] = 0x80 };

	if (stream->records.nr)
		return stream->records.items[0].raw;
	if (collector->has_records)
		return collector->last_was_raw;

	/* Formatted trace starts with a trace ID, and TRBE's raw trace with an A-Sync packet. */
	for (; size && *data == ETE_IGNORE; size--)
		data++;
	return size >= sizeof(async) && !memcmp(data, async, sizeof(async));
}

/*
 * Returns true if --cpu excludes this trace. That is only known for raw trace,
 * as the frames from a shared sink can hold the trace of any CPU.
 */
static bool is_filtered(const struct perf_session *session, int cpu, bool raw)
{
	unsigned long *wanted = session->itrace_synth_opts->cpu_bitmap;

	return wanted && raw && (cpu < 0 || cpu >= MAX_NR_CPUS || !test_bit(cpu, wanted));
}

/* Reads the next part of @fragment, from @offset. Returns its size, or a negative error. */
static ssize_t read_part(const struct cs_etm_collector *collector,
			 const struct cs_etm_fragment *fragment, u64 offset, u8 buf[READ_SIZE])
{
	size_t size = min_t(u64, fragment->size - offset, READ_SIZE);
	int fd = perf_data__fd(collector->session->data);

	return cs_etm_fragment__read(fragment, fd, offset, buf, size) ?: (ssize_t)size;
}

/* Looks at trace that no AUX record describes. Returns 0 if it is only padding, or else 1. */
static int guess_format(const struct cs_etm_collector *collector,
			const struct cs_etm_stream *stream, const struct cs_etm_fragment *fragment,
			bool *raw)
{
	u8 buf[READ_SIZE];
	ssize_t size;

	for (u64 offset = 0; offset < fragment->size; offset += size) {
		size = read_part(collector, fragment, offset, buf);
		if (size < 0)
			return size;
		if (!is_padding(buf, size)) {
			*raw = is_raw(collector, stream, buf, size);
			return 1;
		}
	}
	return 0;
}

static int find_origin(struct cs_etm_collector *collector, struct cs_etm_fragment *fragment,
		       int cpu, bool raw)
{
	u64 bytes[CS_ETM_NR_IDS] = { raw ? fragment->size : 0 };
	u8 buf[READ_SIZE], id = 0;
	ssize_t size;

	for (u64 offset = 0; !raw && offset < fragment->size; offset += size) {
		size = read_part(collector, fragment, offset, buf);
		if (size < 0)
			return size;
		id = cs_etm_frames__count(buf, size, id, bytes);
	}

	fragment->nr_ids = raw;
	for (id = 1; id < CS_ETM_NR_IDS; id++)
		fragment->nr_ids += !!bytes[id];
	fragment->origin = cs_etm_origins__add(&collector->origins, cpu, raw, bytes);
	return fragment->origin ? 0 : -ENOMEM;
}

/* Points @fragment at @size bytes from AUX offset @start of @buffer, whose copy it borrows. */
static void point_at(struct cs_etm_fragment *fragment, const struct cs_etm_span *buffer, u64 start,
		     u64 size)
{
	fragment->aux_offset = start;
	fragment->size = size;
	fragment->file_offset = buffer->file_offset + (start - buffer->start);
	fragment->copy = buffer->copy ? buffer->copy + (start - buffer->start) : NULL;
}

/* Leaves @fragment without an origin if there is nothing to decode in @piece. */
static int fill_fragment(struct cs_etm_collector *collector, const struct cs_etm_stream *stream,
			 const struct cs_etm_piece *piece, struct cs_etm_fragment *fragment)
{
	const struct cs_etm_span *record = piece->record;
	int cpu = record ? record->cpu : stream->cpu;
	u64 size = piece->end - piece->start;
	bool raw = record && record->raw;
	int ret;

	point_at(fragment, piece->buffer, piece->start, size);
	ret = record ? 1 : guess_format(collector, stream, fragment, &raw);
	if (ret <= 0 || is_filtered(collector->session, cpu, raw))
		return min(ret, 0);

	/* A snapshot can begin anywhere, and the decoder takes only whole frames. */
	if (!raw) {
		u64 skip = ((record ? record->start : 0) - piece->start) % CS_ETM_FRAME_SIZE;

		if (size < skip + CS_ETM_FRAME_SIZE)
			return 0;
		size = round_down(size - skip, CS_ETM_FRAME_SIZE);
		point_at(fragment, piece->buffer, piece->start + skip, size);
	}

	if (!record)
		collector->losses.undescribed_bytes += size;
	return find_origin(collector, fragment, cpu, raw);
}

/* Trace whose record is lost was made between those of its neighbours. */
static void set_bounds(const struct cs_etm_collector *collector, struct cs_etm_stream *stream,
		       const struct cs_etm_span *record, struct cs_etm_bounds *bounds)
{
	const struct cs_etm_span *next = record ?: cs_etm_stream__next_record(stream);

	*bounds = next ? next->bounds : collector->latest;
	if (record) {
		stream->last_changes = bounds->last;
		stream->last_until = bounds->until;
	} else {
		bounds->first = min(stream->last_changes, bounds->last);
		bounds->since = stream->last_until;
		bounds->nr_turns = 0;
	}
	bounds->first = max(bounds->first, collector->latest.first);
	bounds->last = max(bounds->last, bounds->first);
	bounds->reach = max(bounds->last, collector->latest.reach);
}

static int add_piece(struct cs_etm_collector *collector, struct cs_etm_stream *stream,
		     const struct cs_etm_piece *piece)
{
	struct cs_etm_fragment fragment = { .follows_loss = stream->has_lost };
	int err = fill_fragment(collector, stream, piece, &fragment);

	if (err || !fragment.origin)
		return err;

	set_bounds(collector, stream, piece->record, &fragment.bounds);
	stream->has_lost = piece->record && piece->record->is_truncated;
	if (fragment.copy) {
		fragment.copy = memdup(fragment.copy, fragment.size);
		if (!fragment.copy)
			return -ENOMEM;
	}

	err = cs_etm_stream__add_fragment(stream, &fragment);
	if (err)
		free(fragment.copy);
	return err;
}

int cs_etm_collector__queue(struct cs_etm_collector *collector, struct cs_etm_stream *stream,
			    bool is_final)
{
	struct cs_etm_piece piece;
	int err = 0;

	while (!err && (is_final || stream->position < stream->records.end) &&
	       cs_etm_stream__next(stream, &piece))
		err = add_piece(collector, stream, &piece);
	return err;
}

int cs_etm_collector__finish(struct cs_etm_collector *collector)
{
	struct cs_etm_stream *stream;
	int err = 0;

	/* There was no buffer. File the records by CPU, to count the bytes that are missing. */
	if (collector->layout == CS_ETM_LAYOUT_UNKNOWN)
		err = set_layout(collector, CS_ETM_LAYOUT_PER_CPU);

	cs_etm_collector__for_each_stream(collector, stream) {
		err = err ?: cs_etm_collector__queue(collector, stream, /*is_final=*/true);
		cs_etm_stream__finish(stream);
		collector->losses.missing_bytes += stream->missing;
	}
	cs_etm_origins__settle(&collector->origins);
	return err;
}
