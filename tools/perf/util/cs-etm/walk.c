// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "util/util.h"
#include "a64.h"
#include "walk.h"

#define HEADER_TIMESTAMP	0x02
#define HEADER_MATCH		0x90
#define HEADER_SHORT		0x95
#define HEADER_LONG_32		0x9a
#define HEADER_LONG_64		0x9d

void etm_walker__init(struct etm_walker *walker, const struct etm_config *config, bool has_lost)
{
	memset(walker, 0, offsetof(struct etm_walker, held));
	walker->parser.config = *config;
	walker->tid = -1;
	walker->has_lost = has_lost;
}

static bool is_same_packet(const struct etm_packet *a, const struct etm_packet *b)
{
	return a->type == b->type && a->value == b->value && a->el == b->el &&
	       a->has_context_id == b->has_context_id && a->context_id == b->context_id &&
	       a->has_vmid == b->has_vmid && a->vmid == b->vmid;
}

bool etm_walker__equal(const struct etm_walker *a, const struct etm_walker *b)
{
	if (!etm_parser__equal(&a->parser, &b->parser) || a->state != b->state ||
	    a->pc_state != b->pc_state || a->pc != b->pc || a->has_context != b->has_context ||
	    a->has_lost != b->has_lost || a->tid != b->tid || a->nr_due || b->nr_due ||
	    a->nr_held != b->nr_held)
		return false;

	for (unsigned int i = 0; i < a->nr_held; i++) {
		if (!is_same_packet(&a->held[i], &b->held[i]))
			return false;
	}
	return true;
}

/* The loop. Its state is in one structure, which the compiler keeps in registers. */
struct cursor {
	const u8			*at, *end;
	struct itrace_item		*out;
	struct itrace_item		*open;		/* a run whose target has yet to come */
	struct itrace_runs		*runs;
	char				*memory;
	itrace_link_t			*link;
	const struct itrace_mapping	*mapping;
	u64				to_code_addr, nr_insns;
	u32				version;
	bool				has_time;	/* that no atom has committed yet */
	u64				time;
};

static __always_inline u64 address_of(const struct cursor *c, itrace_link_t link)
{
	return itrace_link__node(link, c->memory)->code_addr - c->to_code_addr;
}

static __always_inline bool link_to(struct cursor *c, struct cs_etm_unit *unit, itrace_link_t *link,
				    const struct itrace_mapping *mapping, u64 addr)
{
	u64 to_code_addr = c->to_code_addr;
	u32 version = c->version;

	if (unlikely(mapping != c->mapping)) {
		to_code_addr = mapping->region->code_addr - mapping->start;
		version = itrace_view__version(&unit->place.view, mapping->region);
	}
	if (unlikely(!itrace_runs__link(c->runs, c->memory, link, addr + to_code_addr, version)))
		return false;

	c->link = link;
	c->mapping = mapping;
	c->to_code_addr = to_code_addr;
	c->version = version;
	return true;
}

/* Each of the next three takes the packet at the cursor, or returns false for the slow step. */

static __always_inline bool run_atoms(struct cursor *c, struct etm_walker *walker,
				      const bool tells_times)
{
	const struct etm_atoms *atoms = &etm_atoms[*c->at - ETM_FIRST_ATOM_HEADER];
	unsigned int nr = atoms->nr;
	bool had_time = c->has_time;
	u64 bits = atoms->bits;

	if (unlikely(c->open))
		return false;

	if (tells_times && had_time)
		*c->out++ = itrace_item__with_detail(ITRACE_ITEM_TIME, 0, c->time);
	c->has_time = false;
	c->at++;

	do {
		struct itrace_run_entry *entry;
		u64 to = 0;

		entry = itrace_runs__find(c->runs, c->memory, c->mapping->region, c->link, bits,
					  nr);
		if (likely(entry->exit == ITRACE_EXIT_DIRECT)) {
			to = address_of(c, entry->next);
			bits <<= entry->nr_bits;
			nr -= entry->nr_bits;
		} else if (likely(entry->exit == ITRACE_EXIT_INDIRECT)) {
			c->open = c->out;
			nr = 0;
		} else {
			walker->due[walker->nr_due++] = (struct etm_packet){
				.type = ETM_PACKET_ATOMS, .value = bits, .nr_atoms = nr,
			};
			walker->handover.nr_sent = had_time + atoms->nr - nr;
			return false;
		}
		*c->out++ = itrace_item__with_pointer(ITRACE_ITEM_RUN,
						      itrace_runs__run(entry, c->memory), to);
		c->nr_insns += entry->nr_insns;
		c->link = &entry->next;
	} while (nr);
	return true;
}

static __always_inline bool run_timestamp(struct cursor *c, struct etm_walker *walker,
					  const struct cs_etm_unit *unit)
{
	u64 time = walker->parser.timestamp;
	const u8 *next = c->at + 1;
	unsigned int shift = 0;
	u8 byte;

	do {
		byte = *next++;
		time = (time & ~(0x7fULL << shift)) | (u64)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 56);

	/* The count of cycles, which perf does not use, has up to three bytes. */
	for (int i = 0; unlikely(*c->at != HEADER_TIMESTAMP) && *next++ & 0x80; i++) {
		if (i == 2)
			return false;
	}
	if (unlikely(byte & 0x80 || next > c->end || c->has_time ||
		     time >= unit->place.next_timestamp))
		return false;

	walker->parser.timestamp = time;
	c->time = time;
	c->has_time = true;
	c->at = next;
	return true;
}

static __always_inline bool run_address(struct cursor *c, struct etm_walker *walker,
					struct cs_etm_unit *unit)
{
	const struct itrace_mapping *mapping = c->mapping, *old = mapping;
	u64 last = walker->parser.addresses[0], payload = get_unaligned_le64(c->at + 1), addr;
	unsigned int header = *c->at, size;

	if (header == HEADER_SHORT) {
		u64 mask = payload & 0x80 ? GENMASK_ULL(16, 0) : GENMASK_ULL(8, 0);

		addr = (last & ~mask) | (((payload & 0xff00) << 1 | (payload & 0x7f) << 2) & mask);
		size = payload & 0x80 ? 3 : 2;
	} else if (header - HEADER_MATCH < walker->parser.nr_addresses) {
		addr = walker->parser.addresses[header - HEADER_MATCH];
		size = 1;
	} else if (header == HEADER_LONG_32) {
		addr = (last & GENMASK_ULL(63, 32)) | etm_packet__long_address((u32)payload);
		size = 5;
	} else if (header == HEADER_LONG_64) {
		addr = etm_packet__long_address(payload);
		size = 9;
	} else {
		return false;
	}
	if (unlikely(c->at + size > c->end))
		return false;

	if (!itrace_mapping__has(mapping, addr)) {
		mapping = itrace_view__find(&unit->place.view, addr);
		if (!mapping || !mapping->region || !cs_etm_place__is_plain(&unit->place, addr) ||
		    (addr < unit->place.view.kernel_start && unit->place.calls.is_in_call))
			return false;
	}
	/* Only the link of an indirect branch may change. */
	if (!link_to(c, unit, likely(c->open) ? c->link : &c->runs->spare_link, mapping, addr))
		return false;

	if (likely(c->open))
		c->open->value = addr;
	if (unlikely(mapping != old || !c->open))
		*c->out++ = itrace_item__with_pointer(ITRACE_ITEM_MAPPING, mapping, addr);
	c->open = NULL;
	c->at += size;
	etm_parser__push_address(&walker->parser, addr);
	return true;
}

/* The run's target will come to the slow step, so a counter has to get its last block then. */
static void leave_open_run(struct etm_walker *walker, struct cs_etm_unit *unit,
			   struct itrace_item *item)
{
	const struct itrace_run *run = itrace_item__pointer(item);
	struct cs_etm_output *output = unit->output;

	walker->pc = unit->mapping->start +
		     itrace_block__successor(run->blocks[run->nr_blocks - 1], /*taken=*/false);
	walker->pc_state = ETM_PC_WANTED;
	output->mapping = NULL;
	if (output->shared->makes_samples)
		return;

	output->stream->end = item;
	unit->instructions -= run->nr_insns;
	for (unsigned int i = 0; i < run->nr_blocks; i++)
		cs_etm_unit__block(unit, run->blocks[i], run->taken >> i & 1, 0);
}

static __always_inline void run(struct etm_walker *walker, struct cs_etm_unit *unit,
				struct cs_etm_reader *reader, const bool tells_times)
{
	struct itrace_stream *stream = unit->output->stream;
	const struct itrace_item *limit = stream->limit;
	struct cursor c = {
		.at = reader->at, .end = reader->end,
		.runs = stream->runs, .memory = stream->runs->memory,
		.has_time = walker->nr_held, .time = walker->held[0].value,
	};
	bool goes_on = true;

	if (!link_to(&c, unit, &c.runs->spare_link, unit->mapping, walker->pc))
		return;

	cs_etm_unit__go_to(unit, walker->pc);
	c.out = stream->end;
	while (likely(goes_on && c.at < c.end && c.out < limit)) {
		if (*c.at >= ETM_FIRST_ATOM_HEADER)
			goes_on = run_atoms(&c, walker, tells_times);
		else if ((*c.at & ~1) == HEADER_TIMESTAMP)
			goes_on = run_timestamp(&c, walker, unit);
		else
			goes_on = run_address(&c, walker, unit);
	}

	reader->at = c.at;
	stream->end = c.out;
	unit->instructions += c.nr_insns;
	unit->mapping = c.mapping;
	walker->nr_held = c.has_time;
	walker->held[0] = (struct etm_packet){ .type = ETM_PACKET_TIMESTAMP, .value = c.time };
	if (walker->nr_due) {
		walker->handover.start = unit->nr_bytes - (c.end - c.at) - 1;
		walker->due[0].index = walker->handover.start;
	}
	if (c.open) {
		leave_open_run(walker, unit, c.open);
	} else {
		walker->pc = address_of(&c, *c.link);
		unit->output->mapping = c.mapping;
		unit->output->addr = walker->pc;
	}
}

static bool can_run(const struct etm_walker *walker, const struct cs_etm_unit *unit)
{
	const struct etm_parser *parser = &walker->parser;

	if (walker->pc_state != ETM_PC_KNOWN || !itrace_mapping__has(unit->mapping, walker->pc) ||
	    walker->nr_due || parser->size || unit->lacks_code || unit->open.mapping)
		return false;
	if (walker->nr_held &&
	    (walker->nr_held > 1 || walker->held[0].type != ETM_PACKET_TIMESTAMP ||
	     walker->held[0].value >= unit->place.next_timestamp))
		return false;
	return walker->has_context && parser->nr_addresses &&
	       (parser->has_marker || !parser->config.timestamp_markers);
}

/* The slow step. */

static void send_context(struct etm_walker *walker, struct cs_etm_unit *unit,
			 const struct etm_packet *packet)
{
	enum cs_etm_pid_fmt format = unit->output->shared->pid_format;

	if (format == CS_ETM_PIDFMT_CTXTID && packet->has_context_id)
		walker->tid = packet->context_id;
	if (format == CS_ETM_PIDFMT_CTXTID2 && packet->has_vmid)
		walker->tid = packet->vmid;
	walker->has_context = true;
	cs_etm_unit__context(unit, packet->el, walker->tid);
}

static void send_held(struct etm_walker *walker, struct cs_etm_unit *unit)
{
	for (unsigned int i = 0; i < walker->nr_held; i++) {
		const struct etm_packet *packet = &walker->held[i];

		if (packet->type == ETM_PACKET_TIMESTAMP)
			cs_etm_unit__timestamp(unit, packet->value);
		else if (packet->type == ETM_PACKET_ADDR_CTXT)
			send_context(walker, unit, packet);
		else if (packet->type == ETM_PACKET_TRACE_ON)
			cs_etm_unit__discontinuity(unit, /*has_lost=*/false);
		else
			cs_etm_unit__exception_return(unit);
	}
	walker->handover.nr_sent += walker->nr_held;
	walker->nr_held = 0;
}

static enum etm_walk_stop find_code(struct etm_walker *walker, struct cs_etm_unit *unit,
				    const struct cs_etm_reader *reader)
{
	const struct cs_etm_ahead ahead = { walker->due, walker->nr_due, &walker->parser, reader };

	if (perf_guest && cs_etm_shared__is_guest(unit->output->shared, unit->el))
		return ETM_WALK_UNSUPPORTED;
	if (!cs_etm_unit__find_code(unit, walker->pc, &ahead))
		return ETM_WALK_NEEDS_MAIN;

	cs_etm_unit__arrive(unit, walker->pc);
	return ETM_WALK_DONE;
}

/* Returns true if the instructions after @block belong to the same range. */
static bool is_passed(const struct etm_walker *walker, const struct itrace_block *block)
{
	return block->end == ITRACE_END_NONE ||
	       (block->op == A64_OP_WAIT && !walker->parser.config.traces_waits);
}

/*
 * Extends @range up to an instruction with an atom or an exception, or to @stop if that
 * comes first. Returns the last block, or NULL if the code ends or is unknown.
 */
static const struct itrace_block *find_range(const struct etm_walker *walker,
					     struct cs_etm_unit *unit, u64 stop,
					     struct cs_etm_range *range)
{
	const struct itrace_block *block;

	*range = (struct cs_etm_range){
		.start = walker->pc, .end = walker->pc,
		.last_size = A64_INSN_SIZE, .isa = CS_ETM_ISA_A64,
	};
	do {
		block = cs_etm_unit__find_block(unit, range->end);
		if (!block)
			return NULL;
		range->end += block->size;
	} while (range->end < stop && is_passed(walker, block));

	if (range->end <= stop && (block->op == A64_OP_UNKNOWN || block->end == ITRACE_END_BAD))
		return NULL;
	range->nr_insns = (min(range->end, stop) - range->start) / A64_INSN_SIZE;
	return block;
}

static bool follow_atom(struct etm_walker *walker, struct cs_etm_unit *unit, bool taken, u32 index)
{
	struct cs_etm_range range;
	const struct itrace_block *block = find_range(walker, unit, -1ULL, &range);

	if (!block || block->op == A64_OP_SVC)
		return false;

	range.has_atom = true;
	range.taken = taken && block->flags;
	range.flags = block->op == A64_OP_ERET ? 0 : block->flags;
	cs_etm_unit__range(unit, &range, index);
	walker->handover.nr_sent++;

	walker->pc = range.end + (range.taken ? block->displacement : 0);
	if (range.taken && block->end >= ITRACE_END_RETURN)
		walker->pc_state = ETM_PC_WANTED;

	/* ETE has no Exception Return packet, so the instruction implies one. */
	if (range.taken && block->op == A64_OP_ERET && etm_config__is_ete(&walker->parser.config)) {
		cs_etm_unit__exception_return(unit);
		walker->handover.nr_sent++;
	}
	return true;
}

static enum etm_walk_stop follow_atoms(struct etm_walker *walker, struct cs_etm_unit *unit,
				       const struct cs_etm_reader *reader)
{
	struct etm_packet *packet = walker->due;

	for (; packet->nr_atoms && walker->has_context && walker->pc_state == ETM_PC_KNOWN;
	     packet->nr_atoms--, packet->value <<= 1) {
		enum etm_walk_stop stop = find_code(walker, unit, reader);

		if (stop != ETM_WALK_DONE)
			return stop;

		if (cs_etm_memory__is_missing(unit->mapping)) {
			cs_etm_unit__no_code(unit, walker->pc, packet->index);
			walker->pc_state = ETM_PC_WANTED;
		} else if (!follow_atom(walker, unit, packet->value >> 63, packet->index)) {
			return ETM_WALK_UNSUPPORTED;
		}
	}
	return ETM_WALK_DONE;
}

/* All instructions up to the exception's return address have run, and none had an atom. */
static bool follow_to_exception(struct etm_walker *walker, struct cs_etm_unit *unit, u64 addr,
				u32 index)
{
	const struct itrace_block *block;
	struct cs_etm_range range;

	if (cs_etm_memory__is_missing(unit->mapping)) {
		cs_etm_unit__no_code(unit, walker->pc, index);
		walker->pc_state = ETM_PC_WANTED;
		return true;
	}

	block = addr > walker->pc ? find_range(walker, unit, addr, &range) : NULL;
	if (!block || range.end < addr ||
	    (range.end == addr && block->op != A64_OP_SVC && !is_passed(walker, block)))
		return false;

	range.end = addr;
	cs_etm_unit__range(unit, &range, index);
	walker->handover.nr_sent++;
	walker->pc = addr;
	return true;
}

static enum etm_walk_stop follow_exception(struct etm_walker *walker, struct cs_etm_unit *unit,
					   const struct cs_etm_reader *reader)
{
	const struct etm_packet *exception = &walker->due[0];
	u64 addr = walker->due[1].value;
	enum etm_walk_stop stop;

	if (!walker->has_context || walker->pc_state == ETM_PC_NONE)
		return ETM_WALK_UNSUPPORTED;

	stop = find_code(walker, unit, reader);
	if (stop != ETM_WALK_DONE)
		return stop;
	if (walker->pc != addr && !follow_to_exception(walker, unit, addr, exception->index))
		return ETM_WALK_UNSUPPORTED;

	cs_etm_unit__exception(unit, exception->exception, addr);
	return ETM_WALK_DONE;
}

static bool is_due(const struct etm_walker *walker)
{
	return walker->nr_due > (walker->due[0].type == ETM_PACKET_EXCEPTION);
}

static enum etm_walk_stop commit(struct etm_walker *walker, struct cs_etm_unit *unit,
				 const struct cs_etm_reader *reader)
{
	enum etm_walk_stop stop;

	send_held(walker, unit);
	stop = walker->nr_due == 1 ? follow_atoms(walker, unit, reader) :
				     follow_exception(walker, unit, reader);
	if (stop == ETM_WALK_DONE)
		walker->nr_due = 0;
	return stop;
}

static void report_loss(struct etm_walker *walker, struct cs_etm_unit *unit)
{
	cs_etm_unit__discontinuity(unit, walker->has_lost);
	walker->has_lost = false;
	walker->state = ETM_WALKER_WANTS_SYNC;
}

/* An overflow discards the held packets, except for the timestamps. */
static void overflow(struct etm_walker *walker, struct cs_etm_unit *unit)
{
	for (unsigned int i = 0; i < walker->nr_held; i++) {
		if (walker->held[i].type == ETM_PACKET_TIMESTAMP)
			cs_etm_unit__timestamp(unit, walker->held[i].value);
	}
	walker->nr_held = 0;
	walker->has_context = false;
	walker->pc_state = ETM_PC_NONE;
	walker->pc = 0;
	walker->has_lost = true;
	report_loss(walker, unit);
}

/* As in OpenCSD, a packet has no effect until an atom or an exception commits it. */
static bool hold(struct etm_walker *walker, const struct etm_packet *packet)
{
	if (walker->nr_held == ETM_WALKER_MAX_HELD)
		return false;
	walker->held[walker->nr_held++] = *packet;
	return true;
}

static void set_pc(struct etm_walker *walker, struct cs_etm_unit *unit, u64 addr)
{
	walker->pc = addr;
	walker->pc_state = ETM_PC_KNOWN;
	if (!unit->open.mapping)
		return;

	/* What is held may change the view, so only the simple case can be settled now. */
	unit->open.target = addr;
	if (itrace_mapping__has(unit->mapping, addr) &&
	    (!walker->nr_held || walker->held[walker->nr_held - 1].type == ETM_PACKET_TIMESTAMP))
		cs_etm_unit__arrive(unit, addr);
}

static bool take_return_address(struct etm_walker *walker, struct cs_etm_unit *unit,
				const struct etm_packet *packet)
{
	if (!packet->has_address)
		return false;

	if (walker->due[0].at_target)
		set_pc(walker, unit, packet->value);
	walker->due[walker->nr_due++] = *packet;
	return !packet->has_context || (walker->pc == packet->value && hold(walker, packet));
}

/* Returns false if only OpenCSD can take @packet. */
static bool take(struct etm_walker *walker, struct cs_etm_unit *unit,
		 const struct etm_packet *packet)
{
	if (packet->type == ETM_PACKET_UNSUPPORTED)
		return false;

	if (walker->state != ETM_WALKER_FOLLOWS) {
		if (walker->state == ETM_WALKER_LOST)
			report_loss(walker, unit);
		if (walker->state == ETM_WALKER_WANTS_SYNC && packet->type == ETM_PACKET_SYNC)
			walker->state = ETM_WALKER_WANTS_INFO;
		else if (walker->state == ETM_WALKER_WANTS_INFO && packet->type == ETM_PACKET_INFO)
			walker->state = ETM_WALKER_FOLLOWS;
		return true;
	}
	if (walker->nr_due)
		return take_return_address(walker, unit, packet);

	switch (packet->type) {
	case ETM_PACKET_ATOMS:
	case ETM_PACKET_EXCEPTION:
		walker->due[walker->nr_due++] = *packet;
		return true;
	case ETM_PACKET_ADDR_CTXT:
		if (packet->has_context && !hold(walker, packet))
			return false;
		if (packet->has_context && packet->has_address)
			walker->handover.anchor = walker->handover.start;
		if (packet->has_address)
			set_pc(walker, unit, packet->value);
		return true;
	case ETM_PACKET_TRACE_ON:
		/* The next address is where tracing goes on, and not the target of a branch. */
		cs_etm_unit__arrive(unit, 0);
		fallthrough;
	case ETM_PACKET_TIMESTAMP:
	case ETM_PACKET_EXCEPTION_RETURN:
		return hold(walker, packet);
	case ETM_PACKET_OVERFLOW:
		overflow(walker, unit);
		return true;
	default:
		return true;
	}
}

static bool take_next_packet(struct etm_walker *walker, struct cs_etm_unit *unit,
			     struct cs_etm_reader *reader)
{
	struct etm_packet packet = { .type = ETM_PACKET_INCOMPLETE };
	u64 position = unit->nr_bytes - (reader->end - reader->at);

	while (packet.type == ETM_PACKET_INCOMPLETE && reader->at < reader->end)
		etm_parser__feed(&walker->parser, *reader->at++, position++, &packet);
	if (packet.type == ETM_PACKET_INCOMPLETE)
		return true;

	walker->handover.start = position - (u32)(position - packet.index);
	walker->handover.nr_sent = 0;
	return take(walker, unit, &packet);
}

enum etm_walk_stop etm_walker__walk(struct etm_walker *walker, struct cs_etm_unit *unit,
				    struct cs_etm_reader *reader)
{
	enum etm_walk_stop stop = ETM_WALK_DONE;

	while (stop == ETM_WALK_DONE) {
		if (is_due(walker)) {
			stop = commit(walker, unit, reader);
			continue;
		}
		if (reader->at == reader->end)
			break;
		if (cs_etm_output__is_full(unit->output))
			return ETM_WALK_FULL;

		/* Each call is inlined with a constant, so that a counter's loop has no times. */
		if (can_run(walker, unit) && unit->output->shared->tells_times)
			run(walker, unit, reader, /*tells_times=*/true);
		else if (can_run(walker, unit))
			run(walker, unit, reader, /*tells_times=*/false);

		if (!is_due(walker) && !take_next_packet(walker, unit, reader))
			stop = ETM_WALK_UNSUPPORTED;
	}
	return stop;
}
