// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>

#include "export/perfetto.pb-c.h"
#include "message.h"
#include "perfetto.h"

#define SEQUENCE_ID		1
#define SEQUENCE_IS_NEW		1
#define SEQUENCE_NEEDS_NAMES	2
#define PROCESS_TRACKS		BIT_ULL(32)

void perfetto_writer__exit(struct perfetto_writer *writer)
{
	free(writer->is_named.items);
}

static void write_packet(struct perfetto_writer *writer, Perfetto__TracePacket *packet)
{
	Perfetto__Trace trace = PERFETTO__TRACE__INIT;

	packet->trusted_packet_sequence_id = SEQUENCE_ID;
	packet->has_sequence_flags = true;
	packet->sequence_flags = writer->has_begun ? SEQUENCE_NEEDS_NAMES : SEQUENCE_IS_NEW;
	writer->has_begun = true;

	trace.n_packet = 1;
	trace.packet = &packet;
	message__write(writer->fp, &trace.base);
}

static void write_track(struct perfetto_writer *writer, Perfetto__TrackDescriptor *track)
{
	Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;

	packet.track_descriptor = track;
	write_packet(writer, &packet);
}

static void write_process(struct perfetto_writer *writer, pid_t pid, const char *comm)
{
	Perfetto__ProcessDescriptor process = PERFETTO__PROCESS_DESCRIPTOR__INIT;
	Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;

	process.pid = pid;
	process.process_name = (char *)comm;
	track.uuid = PROCESS_TRACKS + pid;
	track.process = &process;
	write_track(writer, &track);
}

void perfetto_writer__thread(struct perfetto_writer *writer, u64 uuid, pid_t pid, pid_t tid,
			     const char *comm)
{
	Perfetto__ThreadDescriptor thread = PERFETTO__THREAD_DESCRIPTOR__INIT;
	Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;

	track.uuid = uuid;
	/* Perfetto would put the idle tasks of all CPUs on one track. */
	if (tid <= 0) {
		track.name = (char *)comm;
		write_track(writer, &track);
		return;
	}

	if (pid == tid)
		write_process(writer, pid, comm);
	thread.pid = pid > 0 ? pid : tid;
	thread.tid = tid;
	thread.thread_name = (char *)comm;
	track.thread = &thread;
	write_track(writer, &track);
}

static void write_event(struct perfetto_writer *writer, Perfetto__TrackEvent__Kind type, u64 track,
			u64 time, u32 id, const char *text)
{
	Perfetto__EventName name = PERFETTO__EVENT_NAME__INIT, *names = &name;
	Perfetto__InternedData interned = PERFETTO__INTERNED_DATA__INIT;
	Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
	Perfetto__TrackEvent event = PERFETTO__TRACK_EVENT__INIT;

	while (writer->is_named.nr <= id)
		*array__add(&writer->is_named) = false;
	if (text && !writer->is_named.items[id]) {
		name.iid = id + 1ULL;
		name.name = (char *)text;
		interned.n_event_names = 1;
		interned.event_names = &names;
		packet.interned_data = &interned;
		writer->is_named.items[id] = true;
	}

	event.type = type;
	event.track_uuid = track;
	event.has_name_iid = !!text;
	event.name_iid = id + 1ULL;
	packet.has_timestamp = true;
	packet.timestamp = time;
	packet.track_event = &event;
	write_packet(writer, &packet);
}

void perfetto_writer__begin(struct perfetto_writer *writer, u64 track, u64 time, u32 id,
			    const char *name)
{
	write_event(writer, PERFETTO__TRACK_EVENT__KIND__SLICE_BEGIN, track, time, id, name);
}

void perfetto_writer__instant(struct perfetto_writer *writer, u64 track, u64 time, u32 id,
			      const char *name)
{
	write_event(writer, PERFETTO__TRACK_EVENT__KIND__INSTANT, track, time, id, name);
}

void perfetto_writer__end(struct perfetto_writer *writer, u64 track, u64 time)
{
	write_event(writer, PERFETTO__TRACK_EVENT__KIND__SLICE_END, track, time, 0, NULL);
}
