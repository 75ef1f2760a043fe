// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>
#include <tools/libc_compat.h>

#include "util/data.h"
#include "util/session.h"
#include "decoder.h"
#include "opencsd.h"
#include "protocol.h"

/* The kernel asks for an A-Sync packet every 4096 bytes, and an address follows it. */
#define WARM_UP		(6 << 10)
#define OWN_ITEMS	1024
#define GO_ON		(-1)

/* All that is known of a trace unit since its last reset. */
struct member {
	struct cs_etm_unit	unit;
	struct etm_walker	walker;
	bool			is_active, needs_opencsd;
	struct cs_etm_opencsd	*opencsd;
};

/* What a decoder has counted for a source. It is added to that once the chunk is joined. */
struct tally {
	struct cs_etm_source	*source;
	u64			instructions, skipped;
};

struct decoder {
	struct itrace_decoder	base;
	const struct cs_etm_trace *trace;
	struct cs_etm_output	output;

	size_t			nr;		/* of the current fragment, or of the next */
	bool			has_fragment, has_lost;
	struct cs_etm_fragment	fragment;
	struct cs_etm_reader	reader;
	u64			reset_offset;
	struct member		*current;	/* whose segment the reader is in */
	struct member		*members[CS_ETM_NR_IDS];
	u8			active[CS_ETM_NR_IDS];
	unsigned int		nr_active;

	struct tally		*tallies;
	size_t			nr_tallies;
	u64			nr_bytes;	/* of the units, to be added like those */

	u64			seam;
	bool			is_warming_up, is_at_seam;
	/* The state at its own seam, and which units it has met from then up to the next reset. */
	struct member		*saved;
	unsigned int		nr_saved;
	u8			saved_id;
	bool			saved_lost, has_reset, has_met[CS_ETM_NR_IDS];

	struct cs_etm_window	window;
};

static struct decoder *decoder_of(struct itrace_decoder *base)
{
	return container_of(base, struct decoder, base);
}

static void collect_tally(struct decoder *decoder, struct cs_etm_unit *unit)
{
	struct tally *tally = decoder->tallies;

	while (tally < decoder->tallies + decoder->nr_tallies && tally->source != unit->source)
		tally++;
	if (tally == decoder->tallies + decoder->nr_tallies) {
		tally = reallocarray(decoder->tallies, decoder->nr_tallies + 1, sizeof(*tally));
		if (!tally) {
			decoder->output.has_failed = true;
			return;
		}
		decoder->tallies = tally;
		tally += decoder->nr_tallies++;
		*tally = (struct tally){ .source = unit->source };
	}

	cs_etm_unit__count_skipped(unit);
	tally->instructions += unit->instructions;
	tally->skipped += unit->skipped;
	unit->instructions = 0;
	unit->skipped = 0;
}

static void add_tallies(struct decoder *decoder)
{
	struct fast_path_tally *bytes = &decoder->output.shared->tally;

	for (size_t i = 0; i < decoder->nr_tallies; i++) {
		decoder->tallies[i].source->instructions += decoder->tallies[i].instructions;
		decoder->tallies[i].source->skipped += decoder->tallies[i].skipped;
	}
	bytes->all += decoder->nr_bytes;
	bytes->fast += decoder->nr_bytes;
	decoder->nr_tallies = 0;
	decoder->nr_bytes = 0;
}

static struct member *add_member(struct decoder *decoder, u8 id)
{
	struct member *member = decoder->members[id] ?: malloc(sizeof(*member));

	decoder->output.has_failed |= !member;
	if (member) {
		decoder->members[id] = member;
		decoder->active[decoder->nr_active++] = id;
		member->is_active = true;
		member->opencsd = NULL;
	}
	return member;
}

static struct member *active_member(const struct decoder *decoder, u8 id)
{
	struct member *member = decoder->members[id];

	return member && member->is_active ? member : NULL;
}

/* Returns NULL for a trace ID that has no CPU. */
static struct member *findnew_member(struct decoder *decoder, u8 id)
{
	const struct cs_etm_cpu *cpu = decoder->fragment.origin->sources[id].unit;
	struct member *member = active_member(decoder, id);
	struct etm_config config;

	if (member || !cpu)
		return member;

	member = add_member(decoder, id);
	if (member) {
		member->needs_opencsd = cs_etm_protocol__configure(cpu->metadata, &config) ||
					!decoder->output.shared->has_walker;
		cs_etm_unit__init(&member->unit, &decoder->output, &decoder->fragment, id,
				  decoder->trace->stream->tid);
		etm_walker__init(&member->walker, &config, decoder->has_lost);
	}
	return member;
}

static void reset_members(struct decoder *decoder)
{
	for (unsigned int i = 0; i < decoder->nr_active; i++) {
		struct member *member = decoder->members[decoder->active[i]];

		if (member->unit.open.mapping) {
			cs_etm_unit__select(&member->unit);
			cs_etm_unit__arrive(&member->unit, 0);
		}
		collect_tally(decoder, &member->unit);
		cs_etm_opencsd__delete(member->opencsd);
		member->is_active = false;
	}
	decoder->nr_active = 0;
	decoder->output.unit = NULL;
	decoder->reset_offset = decoder->reader.offset;
	decoder->has_reset = true;
}

static void open_fragment(struct decoder *decoder, u64 offset)
{
	int fd = perf_data__fd(decoder->output.shared->session->data);

	decoder->fragment = *cs_etm_stream__fragment(decoder->trace->stream, decoder->nr);
	cs_etm_reader__init(&decoder->reader, &decoder->fragment, fd, offset);
	decoder->reset_offset = offset;
	decoder->has_fragment = true;
	decoder->has_lost = decoder->fragment.follows_loss;
}

static int decode_segment(struct decoder *decoder, struct member *member)
{
	struct cs_etm_reader *reader = &decoder->reader;

	cs_etm_unit__select(&member->unit);
	if (!member->needs_opencsd) {
		enum etm_walk_stop stop = etm_walker__walk(&member->walker, &member->unit, reader);

		if (stop == ETM_WALK_NEEDS_MAIN)
			return ITRACE_STOP_NEEDS_MAIN;
		if (stop == ETM_WALK_DONE)
			decoder->current = NULL;
		member->needs_opencsd = stop == ETM_WALK_UNSUPPORTED;
		return GO_ON;
	}

	if (!decoder->output.is_main)
		return decoder->is_warming_up ? ITRACE_STOP_FAILED : ITRACE_STOP_NEEDS_MAIN;

	member->opencsd = member->opencsd ?: cs_etm_opencsd__new(&member->unit, &member->walker,
								 reader, decoder->reset_offset);
	if (!member->opencsd)
		return ITRACE_STOP_FAILED;

	cs_etm_opencsd__decode(member->opencsd, reader);
	if (reader->at == reader->end)
		decoder->current = NULL;
	return GO_ON;
}

static void start_segment(struct decoder *decoder)
{
	const struct cs_etm_reader *reader = &decoder->reader;
	size_t size = reader->end - reader->at;

	decoder->current = size ? findnew_member(decoder, reader->id) : NULL;
	if (decoder->current) {
		decoder->current->unit.nr_bytes += size;
		decoder->nr_bytes += size;
		decoder->has_met[reader->id] |= !decoder->has_reset;
	}
}

static void rewind_stream(struct cs_etm_output *output)
{
	output->stream->end = output->stream->items;
	output->unit = NULL;
}

static void aim_at_seam(struct decoder *decoder, u64 chunk)
{
	u64 size = decoder->output.shared->chunk_size;

	decoder->seam = size ? chunk * size : -1ULL;
}

static int end_warm_up(struct decoder *decoder)
{
	decoder->saved = calloc(decoder->nr_active + 1, sizeof(*decoder->saved));
	if (!decoder->saved)
		return ITRACE_STOP_FAILED;

	for (; decoder->nr_saved < decoder->nr_active; decoder->nr_saved++)
		decoder->saved[decoder->nr_saved] =
			*decoder->members[decoder->active[decoder->nr_saved]];
	decoder->saved_id = decoder->reader.last_id;
	decoder->saved_lost = decoder->has_lost;
	decoder->has_reset = false;
	memset(decoder->has_met, 0, sizeof(decoder->has_met));

	decoder->nr_tallies = 0;
	decoder->nr_bytes = 0;
	decoder->is_warming_up = false;
	rewind_stream(&decoder->output);
	aim_at_seam(decoder, decoder->base.next_chunk);
	return GO_ON;
}

static int reach_seam(struct decoder *decoder)
{
	for (unsigned int i = 0; i < decoder->nr_active; i++)
		collect_tally(decoder, &decoder->members[decoder->active[i]]->unit);
	if (decoder->is_warming_up)
		return end_warm_up(decoder);

	decoder->is_at_seam = true;
	return ITRACE_STOP_SEAM;
}

static int next_window(struct decoder *decoder)
{
	struct cs_etm_output *output = &decoder->output;
	struct cs_etm_reader *reader = &decoder->reader;
	u64 offset = reader->offset, position = decoder->fragment.start + offset;
	int ret;

	decoder->base.nr_bytes = position;
	if (offset == decoder->fragment.size) {
		reset_members(decoder);
		cs_etm_output__record(output, CS_ETM_RECORD_FRAGMENT_END, NULL, 0);
		decoder->has_fragment = false;
		decoder->nr++;
		return GO_ON;
	}
	if (position >= decoder->seam)
		return reach_seam(decoder);

	ret = cs_etm_reader__load(reader, &decoder->window, decoder->seam - position);
	if (ret < 0)
		return ITRACE_STOP_FAILED;
	if (ret == CS_ETM_READER_BARRIER) {
		reset_members(decoder);
		decoder->has_lost = true;
	}
	cs_etm_output__record(output, cs_etm_record__value(CS_ETM_RECORD_PROGRESS, 0,
							   reader->offset - offset), NULL, 0);
	return GO_ON;
}

/* Returns GO_ON, or why the decoder stops. */
static int step(struct decoder *decoder)
{
	struct cs_etm_output *output = &decoder->output;

	if (output->has_failed)
		return ITRACE_STOP_FAILED;
	if (cs_etm_output__is_full(output))
		return decoder->is_warming_up ? ITRACE_STOP_FAILED : ITRACE_STOP_FULL;

	if (decoder->current)
		return decode_segment(decoder, decoder->current);
	if (cs_etm_reader__next(&decoder->reader)) {
		start_segment(decoder);
		return GO_ON;
	}
	if (decoder->has_fragment)
		return next_window(decoder);
	if (decoder->nr == decoder->trace->stream->nr_ready)
		return decoder->is_warming_up ? ITRACE_STOP_FAILED : ITRACE_STOP_END;

	open_fragment(decoder, 0);
	cs_etm_output__record(output, cs_etm_record__value(CS_ETM_RECORD_FRAGMENT,
							   decoder->fragment.origin->raw, 0),
			      &decoder->fragment.bounds, sizeof(decoder->fragment.bounds));
	return GO_ON;
}

static enum itrace_stop decode(struct itrace_decoder *base, struct itrace_stream *stream,
			       bool is_joined)
{
	struct decoder *decoder = decoder_of(base);
	int stop;

	decoder->output.stream = stream;
	decoder->output.is_main = is_joined;
	decoder->output.unit = NULL;
	if (decoder->is_at_seam)
		aim_at_seam(decoder, ++base->next_chunk);
	decoder->is_at_seam = false;

	do {
		stop = step(decoder);
	} while (stop == GO_ON);

	if (decoder->is_warming_up)
		rewind_stream(&decoder->output);
	if (is_joined)
		add_tallies(decoder);
	return decoder->output.has_failed ? ITRACE_STOP_FAILED : stop;
}

static struct decoder *new_decoder(const struct cs_etm_trace *trace, u64 chunk)
{
	struct decoder *decoder = malloc(sizeof(*decoder));

	if (!decoder)
		return NULL;

	memset(decoder, 0, offsetof(struct decoder, window));
	decoder->trace = trace;
	decoder->output.shared = trace->shared;
	decoder->base.next_chunk = chunk + 1;
	aim_at_seam(decoder, chunk ?: 1);
	return decoder;
}

static struct itrace_decoder *start(void *source, u64 chunk)
{
	const struct cs_etm_trace *trace = source;
	struct decoder *decoder = new_decoder(trace, chunk);
	const struct cs_etm_fragment *fragment;
	size_t high = trace->stream->nr_ready;
	u64 offset;

	if (!decoder)
		return NULL;

	while (high - decoder->nr > 1) {
		size_t middle = decoder->nr + (high - decoder->nr) / 2;

		if (cs_etm_stream__fragment(trace->stream, middle)->start <= decoder->seam)
			decoder->nr = middle;
		else
			high = middle;
	}
	fragment = cs_etm_stream__fragment(trace->stream, decoder->nr);
	offset = round_down(decoder->seam - fragment->start, CS_ETM_FRAME_SIZE);
	open_fragment(decoder, offset - min_t(u64, offset, WARM_UP * fragment->nr_ids));
	decoder->output.has_failed = cs_etm_reader__find_id(&decoder->reader);
	decoder->is_warming_up = true;
	return &decoder->base;
}

static const struct member *saved_member(const struct decoder *decoder, u8 id)
{
	for (unsigned int i = 0; i < decoder->nr_saved; i++) {
		if (decoder->saved[i].unit.id == id)
			return &decoder->saved[i];
	}
	return NULL;
}

static bool agree(const struct decoder *earlier, const struct decoder *later)
{
	if (later->is_warming_up || earlier->reader.last_id != later->saved_id)
		return false;

	for (u8 id = 0; id < CS_ETM_NR_IDS; id++) {
		const struct member *a = active_member(earlier, id), *b = saved_member(later, id);

		if ((a && a->needs_opencsd) || (b && !a))
			return false;
		if (b && !(cs_etm_unit__equal(&a->unit, &b->unit) &&
			   etm_walker__equal(&a->walker, &b->walker)))
			return false;
		/* A unit that has been quiet can be handed on, unless it was needed since. */
		if (a && !b && (later->has_met[id] || (later->has_reset && a->unit.open.mapping)))
			return false;
		/* The trace before decides whether a unit starts with a loss. */
		if (!a && later->has_met[id] && earlier->has_lost != later->saved_lost)
			return false;
	}
	return true;
}

/* The later decoder has counted the bytes of @member from its own start, which was @shift on. */
static void shift_member(struct member *member, u64 shift)
{
	struct etm_walker *walker = &member->walker;

	member->unit.nr_bytes += shift;
	member->unit.lacks_from += shift;
	walker->handover.anchor += shift;
	walker->handover.start += shift;
	walker->parser.index += shift;
	walker->due[0].index += shift;
}

static void hand_on(const struct decoder *earlier, struct decoder *later)
{
	for (unsigned int i = 0; i < earlier->nr_active; i++) {
		u8 id = earlier->active[i];
		const struct member *old = earlier->members[id], *saved = saved_member(later, id);
		struct member *new = saved ? later->members[id] : add_member(later, id);

		if (saved) {
			shift_member(new, old->unit.nr_bytes - saved->unit.nr_bytes);
		} else if (new) {
			*new = *old;
			new->unit.output = &later->output;
			new->unit.place.bounds = &later->fragment.bounds;
		}
	}
	later->reset_offset = earlier->reset_offset;
	later->has_lost = earlier->has_lost;
}

static bool join(struct itrace_decoder *earlier, struct itrace_decoder *later)
{
	if (!agree(decoder_of(earlier), decoder_of(later)))
		return false;

	if (!decoder_of(later)->has_reset)
		hand_on(decoder_of(earlier), decoder_of(later));
	add_tallies(decoder_of(later));
	return true;
}

static void delete(struct itrace_decoder *base)
{
	struct decoder *decoder = decoder_of(base);

	for (unsigned int i = 0; i < decoder->nr_active; i++)
		cs_etm_opencsd__delete(decoder->members[decoder->active[i]]->opencsd);
	for (int id = 0; id < CS_ETM_NR_IDS; id++)
		free(decoder->members[id]);
	free(decoder->saved);
	free(decoder->tallies);
	free(decoder);
}

const struct itrace_decoder_ops cs_etm_decoder_ops = {
	.start = start,
	.decode = decode,
	.join = join,
	.delete = delete,
};

int cs_etm_trace__init(struct cs_etm_trace *trace, struct cs_etm_shared *shared,
		       struct cs_etm_stream *stream)
{
	u64 nr_chunks = shared->chunk_size ? DIV_ROUND_UP(stream->size, shared->chunk_size) : 0;
	struct decoder *decoder;

	*trace = (struct cs_etm_trace){ .shared = shared, .stream = stream };
	decoder = new_decoder(trace, 0);
	if (!decoder)
		return -ENOMEM;

	if (shared->engine)
		trace->queue = itrace_engine__add_queue(shared->engine, &decoder->base, trace,
							nr_chunks);
	if (trace->queue)
		return 0; /* NOLINT(clang-analyzer-unix.Malloc): the queue owns the decoder */

	trace->decoder = &decoder->base;
	if (!shared->engine)
		trace->items.items = calloc(OWN_ITEMS + CS_ETM_STREAM_SLACK,
					    sizeof(struct itrace_item));
	return trace->items.items ? 0 : -ENOMEM;
}

void cs_etm_trace__exit(struct cs_etm_trace *trace)
{
	if (trace->decoder)
		delete(trace->decoder);
	free(trace->items.items);
}

enum itrace_stop cs_etm_trace__read(struct cs_etm_trace *trace, const struct itrace_stream **items)
{
	if (trace->queue)
		return itrace_queue__read(trace->queue, items);

	trace->items.end = trace->items.items;
	trace->items.limit = trace->items.items + OWN_ITEMS;
	*items = &trace->items;
	return decode(trace->decoder, &trace->items, /*is_joined=*/true);
}

size_t cs_etm_trace__position(const struct cs_etm_trace *trace)
{
	return decoder_of(trace->decoder ?: itrace_queue__decoder(trace->queue))->nr;
}
