// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/output/write-buffer.h"
#include "copy.h"
#include "features.h"
#include "recording.h"

void recording__complete_features(struct perf_session *session)
{
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel->name)
			perf_header__set_feat(&session->header, HEADER_EVENT_DESC);
		if (!perf_data__is_pipe(session->data))
			continue;

		/*
		 * A pipe has no records for these two features, so they follow from the
		 * attributes.
		 */
		if (evsel__has_br_stack(evsel))
			perf_header__set_feat(&session->header, HEADER_BRANCH_STACK);
		if (evsel->core.attr.sample_type & PERF_SAMPLE_AUX)
			perf_header__set_feat(&session->header, HEADER_AUXTRACE);
	}
}

void recording__keep_unknown(struct perf_session *session,
			     int (*copy)(struct perf_session *session, union perf_event *event))
{
	struct recording *recording = recording__of(session);

	recording->process_unknown = copy;
	memset(&recording->skipped[UNKNOWN_FEATURE], 0, sizeof(struct skipped));

	/* simpleperf's INIT_MAP feature holds records, which are copied among the other records. */
	for (int feat = HEADER_LAST_FEATURE; feat < HEADER_FEAT_BITS; feat++) {
		if (feature__is_present(session, feat) && feat != SIMPLEPERF_FEAT_INIT_MAP)
			perf_header__set_feat(&session->header, feat);
	}
}

bool recording__converts_samples(struct perf_session *session)
{
	const struct recording *recording = recording__of(session);

	return recording->has.deferred_chains || recording->has.vector_regs || recording->off_cpu;
}

int recording__copy_feature(struct perf_session *session, int feat, struct feat_writer *writer)
{
	size_t size;
	char *data;
	int err;

	if (!feature__is_present(session, feat))
		return 0;

	data = feature__read(session, feat, &size);
	err = data ? writer->write(writer, data, size) : -EIO;
	free(data);
	return err < 0 ? err : 1;
}

static int write_feature_record(struct write_buffer *output, int feat, const char *data,
				size_t size)
{
	struct perf_record_header_feature record = {
		.header.type = PERF_RECORD_HEADER_FEATURE,
		.header.size = sizeof(record) + size,
		.feat_id = feat,
	};

	return write_buffer__add(output, &record, sizeof(record)) ?:
	       write_buffer__add(output, (void *)data, size);
}

static int write_feature(struct perf_session *session, int feat, struct write_buffer *output)
{
	size_t size;
	char *data;
	int err = 0;

	/* These features have record types of their own, or describe the layout of a file. */
	if (feat == HEADER_RESERVED || feat == HEADER_TRACING_DATA || feat == HEADER_BUILD_ID ||
	    feat == HEADER_AUXTRACE || feat == HEADER_DIR_FORMAT ||
	    !feature__is_present(session, feat))
		return 0;

	/*
	 * Stock perf stops at the first kind in a pipe. The second has the attributes as
	 * they were before the conversion.
	 */
	if (feature__is_optional(feat) ||
	    (feat == HEADER_EVENT_DESC && recording__converts_samples(session)))
		return 0;

	data = feature__read(session, feat, &size);
	if (!data)
		return -EIO;

	/*
	 * A feature must fit into one record, and no reader expects those of simpleperf in
	 * a pipe. Leaving out EVENT_DESC and META_INFO needs no warning, as other records
	 * carry the names of the events.
	 */
	if (size <= UINT16_MAX - sizeof(struct perf_record_header_feature) &&
	    (feat < SIMPLEPERF_FEAT_FILE || feat > SIMPLEPERF_FEAT_INIT_MAP))
		err = write_feature_record(output, feat, data, size);
	else if (feat == SIMPLEPERF_FEAT_FILE || feat == SIMPLEPERF_FEAT_FILE2)
		pr_warning("A pipe cannot carry the symbol tables of %s. Use -o FILE.\n",
			   recording__name(session));
	else if (feat != HEADER_EVENT_DESC && feat != SIMPLEPERF_FEAT_META_INFO)
		pr_warning("A pipe cannot carry the feature with number %d of %s. Use -o FILE.\n",
			   feat, recording__name(session));
	free(data);
	return err;
}

int recording__write_tracing_data(struct perf_session *session, struct write_buffer *output)
{
	struct perf_record_header_tracing_data record = {
		.header.type = PERF_RECORD_HEADER_TRACING_DATA,
		.header.size = sizeof(record),
	};
	u64 padding = 0;
	size_t size;
	char *data;
	int err;

	if (!feature__is_present(session, HEADER_TRACING_DATA))
		return 0;

	data = feature__read(session, HEADER_TRACING_DATA, &size);
	if (!data)
		return -EIO;

	record.size = PERF_ALIGN(size, sizeof(padding));
	err = write_buffer__add(output, &record, sizeof(record)) ?:
	      write_buffer__add(output, data, size) ?:
	      write_buffer__add(output, &padding, record.size - size);
	free(data);
	return err;
}

/* Each entry of the feature is a record that lacks only its type. They have been checked. */
static int write_build_ids(struct perf_session *session, struct write_buffer *output)
{
	struct perf_event_header header;
	size_t size;
	char *data;
	int err;

	if (!feature__is_present(session, HEADER_BUILD_ID))
		return 0;

	data = feature__read(session, HEADER_BUILD_ID, &size);
	if (!data)
		return -EIO;

	for (size_t offset = 0; offset < size; offset += header.size) {
		memcpy(&header, data + offset, sizeof(header));
		header.type = PERF_RECORD_HEADER_BUILD_ID;
		memcpy(data + offset, &header, sizeof(header));
	}
	err = write_buffer__add(output, data, size);
	free(data);
	return err;
}

static int write_names(struct perf_session *session, perf_event__handler_t process)
{
	struct evsel *evsel;
	int err = 0;

	evlist__for_each_entry(session->evlist, evsel) {
		if (!err && evsel->name && evsel->core.ids)
			err = perf_event__synthesize_event_update_name(session->tool, evsel,
								       process);
	}
	return err;
}

int recording__write_preamble(struct perf_session *session, perf_event__handler_t process,
			      struct write_buffer *output)
{
	struct evsel *evsel;
	int err;

	/* The records hold this perf's attribute, whatever size the attributes of the input had. */
	evlist__for_each_entry(session->evlist, evsel)
		evsel->core.attr.size = sizeof(evsel->core.attr);

	err = perf_event__synthesize_attrs(session->tool, session->evlist, process);
	if (err == -E2BIG)
		pr_err("An event has more IDs than a pipe can carry. Use -o FILE.\n");

	for (int feat = 0; !err && feat < HEADER_FEAT_BITS; feat++) {
		if (perf_header__has_feat(&session->header, feat))
			err = write_feature(session, feat, output);
	}

	/* An empty feature marks the end of them. */
	err = err ?: write_feature_record(output, HEADER_LAST_FEATURE, "", 0) ?:
	      recording__write_tracing_data(session, output) ?: write_build_ids(session, output);

	/* If the input is a pipe, it has its own records with the names, and those are copied. */
	return err || perf_data__is_pipe(session->data) ? err : write_names(session, process);
}
