// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <string.h>
#include <linux/string.h>

#include "util/build-id.h"
#include "compressed-record.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/memswap.h"
#include "util/tool.h"
#include "features.h"
#include "fields.h"
#include "framing.h"
#include "recording.h"
#include "records.h"

#define SKIP	1

/*
 * An attribute of Linux 7.3 goes on with config4, which only chooses what is recorded, and
 * then with the choice of vector registers.
 */
#define ATTR_VECTOR_REGS_START	144
#define ATTR_VECTOR_REGS_END	176
/* The byte that holds defer_callchain and defer_output, and their bits in each byte order. */
#define ATTR_DEFER_BYTE		44
#define ATTR_DEFER_BITS_LE	0xc0
#define ATTR_DEFER_BITS_BE	0x03

/* From this type on, a newer perf reads a counter itself, such as duration_time or a sensor. */
#define FIRST_TOOL_PMU_TYPE	0xfffe0000

/*
 * The fields that follow each record's header, in the notation of fields__parse(). Fields
 * at the end that an older perf does not write are left out.
 */
static const char * const layouts[PERF_RECORD_PADDED_COMPRESSED + 1] = {
	[PERF_RECORD_MMAP]			= "44888z",
	[PERF_RECORD_LOST]			= "88",
	[PERF_RECORD_COMM]			= "44z",
	[PERF_RECORD_EXIT]			= "4444",
	[PERF_RECORD_THROTTLE]			= "888",
	[PERF_RECORD_UNTHROTTLE]		= "888",
	[PERF_RECORD_FORK]			= "4444",
	[PERF_RECORD_READ]			= "448",
	[PERF_RECORD_MMAP2]			= "448881",
	[PERF_RECORD_AUX]			= "888",
	[PERF_RECORD_ITRACE_START]		= "44",
	[PERF_RECORD_LOST_SAMPLES]		= "8",
	[PERF_RECORD_SWITCH_CPU_WIDE]		= "44",
	[PERF_RECORD_NAMESPACES]		= "448[88]",
	[PERF_RECORD_KSYMBOL]			= "8422z",
	[PERF_RECORD_BPF_EVENT]			= "2248",
	[PERF_RECORD_CGROUP]			= "8z",
	[PERF_RECORD_TEXT_POKE]			= "82+2+x",
	[PERF_RECORD_AUX_OUTPUT_HW_ID]		= "8",
	[PERF_RECORD_CALLCHAIN_DEFERRED]	= "88[8]",
	[PERF_RECORD_HEADER_ATTR]		= "44",
	[PERF_RECORD_HEADER_TRACING_DATA]	= "4",
	[PERF_RECORD_HEADER_BUILD_ID]		= "48841",
	[PERF_RECORD_ID_INDEX]			= "8[88i8c8]",
	[PERF_RECORD_AUXTRACE_INFO]		= "44",
	[PERF_RECORD_AUXTRACE]			= "8884i44c4",
	[PERF_RECORD_AUXTRACE_ERROR]		= "4444448",
	[PERF_RECORD_THREAD_MAP]		= "8[888]",
	[PERF_RECORD_STAT_CONFIG]		= "8[88]",
	[PERF_RECORD_STAT]			= "844888",
	[PERF_RECORD_STAT_ROUND]		= "88",
	[PERF_RECORD_EVENT_UPDATE]		= "8",
	[PERF_RECORD_TIME_CONV]			= "888",
	[PERF_RECORD_HEADER_FEATURE]		= "8",
	[PERF_RECORD_PADDED_COMPRESSED]		= "8+x",
};

bool record__is_known(struct perf_session *session, u32 type)
{
	if (type == PERF_RECORD_CALLCHAIN_DEFERRED)
		return recording__of(session)->has.deferred_chains;

	return type < PERF_RECORD_MAX ||
	       (type >= PERF_RECORD_USER_TYPE_START && type <= PERF_RECORD_PADDED_COMPRESSED);
}

static const char *name_of(u32 type)
{
	return perf_event__name(type == PERF_RECORD_PADDED_COMPRESSED ? PERF_RECORD_COMPRESSED :
									type);
}

static int refuse_implausible(struct perf_session *session, const union perf_event *event,
			      const char *path, u64 offset)
{
	return recording__refuse(session, path, offset, "no record has type %u and size %u",
				 event->header.type, event->header.size);
}

int record__check_extent(struct perf_session *session, const union perf_event *event,
			 const char *path, u64 offset, u64 left)
{
	u64 trace_size;

	if (!event || event->header.size > left)
		return recording__refuse(session, path, offset,
					 "a record's size exceeds the %" PRIu64 " bytes left",
					 left);
	if (!record__is_plausible(&event->header))
		return refuse_implausible(session, event, path, offset);

	left -= event->header.size;
	trace_size = record__trace_size(session, event);
	if (trace_size > left)
		return recording__refuse(session, path, offset,
					 "an AUXTRACE record's size, %" PRIu64
					 ", exceeds the %" PRIu64 " bytes left", trace_size, left);
	return 0;
}

static void parse_cpu_map(struct fields *fields)
{
	u64 type = fields__read(fields, sizeof(u16));
	u64 nr = fields__read(fields, sizeof(u16));

	if (type == PERF_CPU_MAP__CPUS) {
		fields__skip(fields, nr, sizeof(u16));
	} else if (type == PERF_CPU_MAP__MASK) {
		bool wide = fields__read(fields, sizeof(u16)) != sizeof(u32);

		fields__parse(fields, wide ? "4" : "");
		fields__skip(fields, nr, wide ? sizeof(u64) : sizeof(u32));
	} else if (type == PERF_CPU_MAP__RANGE_CPUS) {
		u64 first = fields__read(fields, sizeof(u16));

		fields__read(fields, sizeof(u16));
		fields__limit(fields, first, UINT16_MAX);
	}
}

static void parse_event_update(struct fields *fields)
{
	u64 type = fields->last;

	fields__parse(fields, "8");
	if (type == PERF_EVENT_UPDATE__CPUS)
		parse_cpu_map(fields);
	else if (type == PERF_EVENT_UPDATE__SCALE)
		fields__parse(fields, "8");
	else if (type == PERF_EVENT_UPDATE__UNIT || type == PERF_EVENT_UPDATE__NAME)
		fields__parse(fields, "z");
}

static int check_fields(struct perf_session *session, const union perf_event *event,
			const char *path, u64 offset)
{
	const struct perf_event_header *header = &event->header;
	struct fields fields = {
		.data = (const char *)event,
		.size = header->size,
		.position = sizeof(*header),
		.swap = session->header.needs_swap,
	};

	if (record__is_known(session, header->type) && layouts[header->type])
		fields__parse(&fields, layouts[header->type]);

	/* In these records, the remaining fields depend on a value that has just been read. */
	switch (header->type) {
	case PERF_RECORD_MMAP2:
		if (header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			fields__limit(&fields, 0, BUILD_ID_SIZE);
		fields__parse(&fields, "1248844z");
		break;
	case PERF_RECORD_HEADER_BUILD_ID:
		if (header->misc & PERF_RECORD_MISC_BUILD_ID_SIZE)
			fields__limit(&fields, 0, BUILD_ID_SIZE);
		fields__parse(&fields, "12z");
		break;
	case PERF_RECORD_HEADER_ATTR:
		fields__limit(&fields, PERF_ATTR_SIZE_VER0, header->size - sizeof(*header));
		break;
	case PERF_RECORD_CPU_MAP:
		parse_cpu_map(&fields);
		break;
	case PERF_RECORD_EVENT_UPDATE:
		parse_event_update(&fields);
		break;
	default:
		break;
	}

	if (!fields.error[0])
		return 0;
	return recording__refuse(session, path, offset + fields.error_position, "the record %s %s",
				 name_of(header->type), fields.error);
}

int record__check_peeked(struct perf_session *session, const union perf_event *event, u64 offset)
{
	u64 end = session->header.data_offset + session->header.data_size;
	u64 left = offset < end ? end - offset : 0;
	int err;

	err = record__check_extent(session, left < sizeof(event->header) ? NULL : event, NULL,
				   offset, left);
	if (err || event->header.type == PERF_RECORD_SAMPLE)
		return err;
	return check_fields(session, event, NULL, offset);
}

/* Whether the bytes of @stored from @start to @end are in use, as far as it has them. */
static bool uses_bytes(const void *stored, u32 size, u32 start, u32 end)
{
	return size > start && memchr_inv(stored + start, 0, min(size, end) - start);
}

/*
 * Readers see the samples in the form of Linux 6.12, and perf inject writes them so. The
 * attribute must then not have the new bits, at which stock perf drops the events' names.
 */
static void take_new_bits(struct perf_session *session, struct perf_event_attr *attr)
{
	bool big_endian = (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) != session->header.needs_swap;
	u8 defer = big_endian ? ATTR_DEFER_BITS_BE : ATTR_DEFER_BITS_LE;
	u8 *flags = (u8 *)attr + ATTR_DEFER_BYTE;

	if (*flags & defer)
		recording__of(session)->has.deferred_chains = true;
	*flags &= ~defer;

	/* This has become aux_action, which pauses and resumes a trace while it is recorded. */
	attr->__reserved_3 = 0;
}

static void note_kind_of_event(struct recording *recording, const struct perf_event_attr *attr)
{
	u64 type = attr->sample_type;

	if (attr->inherit && (type & PERF_SAMPLE_READ) && (type & PERF_SAMPLE_TID))
		recording->has.thread_counts = true;
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT)
		recording->has.bpf_output = true;
	if (attr->type >= FIRST_TOOL_PMU_TYPE)
		recording->has.counters_without_ids = true;
}

void record__read_attr(struct perf_session *session, struct perf_event_attr *attr,
		       const void *stored, u32 size, u64 offset)
{
	struct recording *recording = recording__of(session);
	const u32 known = sizeof(*attr);
	struct perf_event_attr native;

	memset(attr, 0, known);
	memcpy(attr, stored, min(size, known));
	if (size > known)
		attr->size = session->header.needs_swap ? bswap_32(known) : known;
	take_new_bits(session, attr);

	native = *attr;
	if (session->header.needs_swap)
		perf_event__attr_swap(&native);
	note_kind_of_event(recording, &native);

	if (uses_bytes(stored, size, ATTR_VECTOR_REGS_START, ATTR_VECTOR_REGS_END))
		recording->has.vector_regs = true;
	if (uses_bytes(stored, size, ATTR_VECTOR_REGS_END, size) || native.__reserved_1 ||
	    native.__reserved_2)
		recording__skip(session, UNKNOWN_ATTRIBUTE, size, offset);
}

/* Start a converted copy of @event, which will have @size bytes after its header. */
static union perf_event *rewrite(struct perf_session *session, const union perf_event *event,
				 size_t size)
{
	union perf_event *copy = &recording__of(session)->rewritten.event;

	copy->header = event->header;
	copy->header.size = sizeof(copy->header) + size;
	return copy;
}

static union perf_event *convert_attr(struct perf_session *session, union perf_event *event,
				      u64 offset)
{
	const struct perf_event_attr *attr = &event->attr.attr;
	u32 size = session->header.needs_swap ? bswap_32(attr->size) : attr->size;
	size_t ids_size = event->header.size - sizeof(event->header) - size;
	size_t kept = min_t(size_t, size, sizeof(*attr));
	union perf_event *copy = rewrite(session, event, kept + ids_size);

	record__read_attr(session, &copy->attr.attr, attr, size, offset);
	memcpy((void *)&copy->attr.attr + kept, (const void *)attr + size, ids_size);
	return copy;
}

static union perf_event *unpad_compressed(struct perf_session *session, union perf_event *event)
{
	const struct padded_compressed_record *padded = (void *)event;
	u64 size = session->header.needs_swap ? bswap_64(padded->size) : padded->size;
	union perf_event *copy = rewrite(session, event, size);

	copy->header.type = PERF_RECORD_COMPRESSED;
	memcpy(copy->pack.data, padded->data, size);
	return copy;
}

static int prepare_feature(struct perf_session *session, union perf_event **event, u64 offset)
{
	const struct perf_record_header_feature *record = &(*event)->feat;
	u64 feat = session->header.needs_swap ? bswap_64(record->feat_id) : record->feat_id;
	size_t size = record->header.size - sizeof(*record);
	struct recording *recording = recording__of(session);

	/* The session does not swap this kind of record. */
	if (session->header.needs_swap)
		(*event)->feat.feat_id = feat;

	/*
	 * An empty feature marks the end of the features. Its number is the writer's
	 * HEADER_LAST_FEATURE, which differs between versions of perf.
	 */
	if (!size) {
		*event = rewrite(session, *event, sizeof(record->feat_id));
		(*event)->feat.feat_id = HEADER_LAST_FEATURE;
		return 0;
	}

	if (feat == HEADER_E_MACHINE)
		return feature__keep_copy(session, feat, record->data, size) ?:
		       feature__restore_arch(session) ?: SKIP;

	if (feat >= HEADER_LAST_FEATURE && recording->process_unknown)
		return recording->process_unknown(session, *event) ?: SKIP;

	/* The features that are listed here can be read only from a section of a file. */
	if (feat >= HEADER_LAST_FEATURE || feat == HEADER_RESERVED ||
	    feat == HEADER_TRACING_DATA || feat == HEADER_BUILD_ID || feat == HEADER_AUXTRACE) {
		recording__skip(session, UNKNOWN_FEATURE, feat, offset);
		return SKIP;
	}
	return feature__check(session, feat, record->data, size, offset + sizeof(*record));
}

/*
 * Turn the session's offset into the real one. In a pipe, the session counts neither the
 * pipe's header, nor the preamble, nor text between the records.
 */
static void fix_pipe_offset(struct perf_session *session, const char **path, u64 *offset)
{
	const struct recording *recording = recording__of(session);

	if (!perf_data__is_pipe(session->data))
		return;

	*offset += sizeof(struct perf_pipe_file_header) + recording->pipe.preamble_size +
		   recording->pipe.nr_text;
	*path = NULL;
}

void record__refuse_sample(struct perf_session *session, const char *path, u64 offset)
{
	fix_pipe_offset(session, &path, &offset);
	recording__refuse(session, path, offset, "a size or count in a sample exceeds its record");
}

/*
 * Even an unknown record of the kernel ends with the usual sample ID. Queue it by the time
 * in that, so that perf inject copies it in the right order.
 */
static int prepare_unknown(struct perf_session *session, union perf_event *event, const char *path,
			   u64 offset)
{
	struct recording *recording = recording__of(session);
	struct evsel *evsel = NULL;
	int err = -ETIME;
	u64 time;

	if (!recording->process_unknown) {
		recording__skip(session, UNKNOWN_RECORD, event->header.type, offset);
		return SKIP;
	}

	if (event->header.type < PERF_RECORD_USER_TYPE_START && session->tool->ordered_events)
		evsel = evlist__event2evsel(session->evlist, event);
	if (evsel && event->header.size >= sizeof(event->header) + evsel__id_hdr_size(evsel) &&
	    !evsel__parse_sample_timestamp(evsel, event, &time))
		err = perf_session__queue_event(session, event, time, offset, path);
	if (err == -ETIME)
		err = recording->process_unknown(session, event);
	return err ?: SKIP;
}

/*
 * A newer perf stat gives no IDs to the counters that it reads itself, and so writes their
 * records with the ID 0. The session would take those for records of the first event.
 */
static bool belongs_to_no_event(struct perf_session *session, const union perf_event *event)
{
	if (!recording__of(session)->has.counters_without_ids ||
	    session->evlist->core.nr_entries == 1)
		return false;

	if (event->header.type == PERF_RECORD_EVENT_UPDATE)
		return !event->event_update.id;
	if (event->header.type != PERF_RECORD_STAT || event->stat.id)
		return false;

	if (event->stat.val)
		pr_warning_once("Left out the counts that have no ID in %s, such as user_time.\n",
				recording__name(session));
	return true;
}

int record__prepare(struct perf_session *session, union perf_event **event, const char *path,
		    u64 offset)
{
	bool have_events = session->evlist->core.nr_entries;
	u32 type = (*event)->header.type;
	int err;

	/* A sample needs no check here, as evsel__parse_sample() checks each field. */
	if (likely(type == PERF_RECORD_SAMPLE && have_events))
		return 0;

	fix_pipe_offset(session, &path, &offset);
	if (type < PERF_RECORD_USER_TYPE_START && !have_events)
		return recording__refuse(session, path, offset,
					 "a record comes before the attributes of its event");
	if (!record__is_plausible(&(*event)->header))
		return refuse_implausible(session, *event, path, offset);
	/* These are strings from BPF programs, which no result of this perf has. */
	if (type == PERF_RECORD_BPF_METADATA)
		return SKIP;
	if (!record__is_known(session, type))
		return prepare_unknown(session, *event, path, offset);

	err = check_fields(session, *event, path, offset);
	if (err)
		return err;

	if (belongs_to_no_event(session, *event))
		return SKIP;
	if (type == PERF_RECORD_HEADER_FEATURE)
		return prepare_feature(session, event, offset);
	if (type == PERF_RECORD_HEADER_ATTR)
		*event = convert_attr(session, *event, offset);
	else if (type == PERF_RECORD_PADDED_COMPRESSED)
		*event = unpad_compressed(session, *event);
	else if (type == PERF_RECORD_CALLCHAIN_DEFERRED && session->header.needs_swap)
		mem_bswap_64((*event)->sample.array,
			     round_down((*event)->header.size - sizeof((*event)->header), 8));
	return 0;
}
