// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/color.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/sample.h"
#include "util/session.h"
#include "dump.h"
#include "protocol.h"

static const struct cs_etm_bounds no_bounds;

void cs_etm_dump__init(struct cs_etm_dump *dump, struct cs_etm_collector *collector)
{
	struct perf_session *session = collector->session;

	*dump = (struct cs_etm_dump){
		.collector = collector,
		.reads_ahead = !perf_data__is_pipe(session->data) &&
			       !session->header.env.comp_mmap_len,
	};
	session_scan__init_data(&dump->ahead, session);
}

void cs_etm_dump__exit(struct cs_etm_dump *dump)
{
	if (dump->collector)
		session_scan__exit(&dump->ahead);
}

int cs_etm_dump__add_record(struct cs_etm_dump *dump, const union perf_event *event,
			    const struct perf_sample *sample)
{
	if (dump->reads_ahead)
		return 0;
	return cs_etm_collector__add_record(dump->collector, event, sample, &no_bounds);
}

static int collect_record_ahead(struct cs_etm_dump *dump)
{
	char buf[PERF_SAMPLE_MAX_SIZE] __aligned(8);
	union perf_event *event = session_scan__read(&dump->ahead, buf);
	struct perf_sample sample;
	int err = 0;

	if (!event)
		return -EINVAL;

	perf_sample__init(&sample, /*all=*/false);
	if (!evlist__parse_sample(dump->collector->session->evlist, event, &sample))
		err = cs_etm_collector__add_record(dump->collector, event, &sample, &no_bounds);
	perf_sample__exit(&sample);
	return err;
}

/*
 * Give the collector the side-band records up to the end of the next round. Returns false if
 * no record was left. Damage ends the reading, and the session reports it when it gets there.
 */
static bool read_round_ahead(struct cs_etm_dump *dump)
{
	if (dump->ahead_failed || !session_scan__next(&dump->ahead))
		return false;

	do {
		u32 type = dump->ahead.event->header.type;

		if (type == PERF_RECORD_FINISHED_ROUND)
			break;
		if (type != PERF_RECORD_SAMPLE && type < PERF_RECORD_USER_TYPE_START)
			dump->ahead_failed = collect_record_ahead(dump) < 0;
	} while (!dump->ahead_failed && session_scan__next(&dump->ahead));
	return true;
}

static void print_packet(const void *context, const char *text, int length)
{
	const struct cs_etm_stream *stream = context;
	char prefix[32] = "";

	if (length <= 0)
		return;
	if (verbose)
		snprintf(prefix, sizeof(prefix), "Qnr:%u; ", stream->queue_nr);
	color_fprintf(stdout, PERF_COLOR_BLUE, "\t%s%s%s", prefix, text,
		      text[length - 1] == '\n' ? "" : "\n");
}

/* Gives @tree a printer for each trace ID of @origin. Returns the name of their protocol. */
static const char *add_printers(dcd_tree_handle_t tree, const struct cs_etm_origin *origin,
				struct cs_etm_stream *stream)
{
	const char *name = "unknown";

	if (ocsd_def_errlog_init(OCSD_ERR_SEV_ERROR, /*create_output_logger=*/1) ||
	    ocsd_def_errlog_config_output(C_API_MSGLOGOUT_FLG_NONE, NULL) ||
	    ocsd_def_errlog_set_strprint_cb(tree, stream, print_packet))
		return NULL;

	for (u8 id = 0; id < CS_ETM_NR_IDS && name; id++) {
		if (origin->sources[id].unit)
			name = cs_etm_protocol__add_decoder(origin->sources[id].unit->metadata,
							    tree, id, OCSD_CREATE_FLG_PACKET_PROC);
	}
	return name;
}

static int print_fragment(struct cs_etm_stream *stream, const struct cs_etm_fragment *fragment,
			  const u8 *bytes)
{
	ocsd_dcd_tree_src_t format = fragment->origin->raw ? OCSD_TRC_SRC_SINGLE :
							     OCSD_TRC_SRC_FRAME_FORMATTED;
	dcd_tree_handle_t tree = ocsd_create_dcd_tree(format, OCSD_DFRMTR_FRAME_MEM_ALIGN |
							      OCSD_DFRMTR_RESET_ON_4X_FSYNC);
	const char *name = tree ? add_printers(tree, fragment->origin, stream) : NULL;
	ocsd_datapath_resp_t response = OCSD_RESP_CONT;
	u32 done = 0;

	if (name) {
		putchar('\n');
		color_fprintf(stdout, PERF_COLOR_BLUE,
			      ". ... CoreSight %s Trace data: size %#" PRIx64 " bytes\n", name,
			      fragment->size);
	} else {
		pr_err("CS ETM Trace: OpenCSD cannot decode the trace units of CPU %d's buffer.\n",
		       fragment->origin->cpu);
	}

	for (u64 at = 0; name && at < fragment->size && OCSD_DATA_RESP_IS_CONT(response);
	     at += done)
		response = ocsd_dt_process_data(tree, OCSD_OP_DATA, fragment->aux_offset + at,
						fragment->size - at, bytes + at, &done);
	if (tree)
		ocsd_destroy_dcd_tree(tree);
	return name ? 0 : -EINVAL;
}

static int print_stream(struct cs_etm_dump *dump, struct cs_etm_stream *stream)
{
	int fd = perf_data__fd(dump->collector->session->data), err = 0;

	for (; !err && stream->nr_ready < stream->nr_fragments; stream->nr_ready++) {
		const struct cs_etm_fragment *fragment = cs_etm_stream__fragment(stream,
										 stream->nr_ready);
		u8 *bytes = malloc(fragment->size);

		err = bytes ? cs_etm_fragment__read(fragment, fd, 0, bytes, fragment->size) :
			      -ENOMEM;
		err = err ?: print_fragment(stream, fragment, bytes);
		free(bytes);
	}
	return err;
}

int cs_etm_dump__add_buffer(struct cs_etm_dump *dump, struct cs_etm_stream *stream)
{
	u64 offset = stream->buffers.items[stream->buffers.nr - 1].file_offset;
	struct cs_etm_collector *collector = dump->collector;
	int err;

	if (!dump->reads_ahead)
		return 0;

	while (dump->ahead.next_offset < offset ||
	       stream->records.end + PERF_AUXTRACE_RECORD_ALIGNMENT <= stream->buffers.end) {
		if (!read_round_ahead(dump))
			break;
	}

	err = cs_etm_collector__queue(collector, stream, /*is_final=*/true);
	if (err)
		return err;

	while (!cs_etm_origins__resolve(&collector->origins)) {
		if (!read_round_ahead(dump)) {
			cs_etm_origins__settle(&collector->origins);
			break;
		}
	}
	return collector->error ? 0 : print_stream(dump, stream);
}

int cs_etm_dump__finish(struct cs_etm_dump *dump)
{
	struct cs_etm_stream *stream;
	int err = 0;

	cs_etm_collector__for_each_stream(dump->collector, stream) {
		if (err || stream->nr_ready == stream->nr_fragments)
			continue;
		printf("\nThe trace of PERF_RECORD_AUXTRACE idx: %u  tid: %d  cpu: %d\n",
		       stream->queue_nr, stream->tid, stream->cpu);
		err = print_stream(dump, stream);
	}
	return err;
}
