// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <linux/kernel.h>

#include "a64.h"
#include "ahead.h"

#define READ_SIZE	1024
/* Wrong code is found out within a few indirect branches. */
#define MAX_STEPS	256
#define MAX_INSNS	4096

struct scout {
	struct cs_etm_ahead		ahead;
	struct etm_parser		parser;
	struct cs_etm_reader		reader;
	u8				id;
	struct cs_etm_window		window;
};

static void scout__init(struct scout *scout, const struct cs_etm_ahead *ahead)
{
	scout->ahead = *ahead;
	scout->parser = *ahead->parser;
	scout->reader = *ahead->reader;
	scout->id = ahead->reader->id;
}

/* The packet is ETM_PACKET_INCOMPLETE at the fragment's end, and an overflow at a barrier. */
static struct etm_packet scout__next(struct scout *scout)
{
	struct etm_packet packet = { .type = ETM_PACKET_INCOMPLETE };
	struct cs_etm_reader *reader = &scout->reader;

	if (scout->ahead.nr_packets) {
		scout->ahead.nr_packets--;
		return *scout->ahead.packets++;
	}

	while (packet.type == ETM_PACKET_INCOMPLETE) {
		int ret;

		if (reader->at < reader->end && reader->id == scout->id) {
			etm_parser__feed(&scout->parser, *reader->at++, 0, &packet);
		} else if (!cs_etm_reader__next(reader)) {
			ret = cs_etm_reader__load(reader, &scout->window, READ_SIZE);
			if (ret == CS_ETM_READER_END)
				break;
			if (ret != CS_ETM_READER_LOADED)
				packet = (struct etm_packet){ .type = ETM_PACKET_OVERFLOW };
		}
	}
	return packet;
}

static bool is_call(const struct etm_packet *packet)
{
	return packet->type == ETM_PACKET_EXCEPTION && packet->exception == CS_ETMV4_EXC_CALL;
}

static bool loses_trace(const struct etm_packet *packet)
{
	return packet->type == ETM_PACKET_UNSUPPORTED || packet->type == ETM_PACKET_OVERFLOW;
}

struct cs_etm_outlook cs_etm_ahead__survey(const struct cs_etm_ahead *ahead, bool wants_time)
{
	bool is_in_handler = false;
	struct scout scout;

	if (!ahead->parser)
		return (struct cs_etm_outlook){ .may_call = true };

	scout__init(&scout, ahead);
	for (;;) {
		struct etm_packet packet = scout__next(&scout);

		if (packet.type == ETM_PACKET_INCOMPLETE)
			return (struct cs_etm_outlook){};
		if (packet.type == ETM_PACKET_TIMESTAMP && wants_time)
			return (struct cs_etm_outlook){ .timestamp = packet.value };

		/* Anything may have run while the trace was off, unless that was for a handler. */
		if (is_call(&packet) || loses_trace(&packet) ||
		    (packet.type == ETM_PACKET_TRACE_ON && !is_in_handler))
			return (struct cs_etm_outlook){ .may_call = true };

		if (packet.type == ETM_PACKET_EXCEPTION)
			is_in_handler = true;
		else if (packet.type == ETM_PACKET_ATOMS || packet.type == ETM_PACKET_SYNC)
			is_in_handler = false;
	}
}

u64 cs_etm_ahead__next_timestamp(const struct cs_etm_ahead *ahead)
{
	struct scout scout;

	if (!ahead->parser)
		return 0;

	scout__init(&scout, ahead);
	for (int i = 0; i < MAX_STEPS; i++) {
		struct etm_packet packet = scout__next(&scout);

		if (packet.type == ETM_PACKET_TIMESTAMP)
			return packet.value;
		if (packet.type == ETM_PACKET_INCOMPLETE || loses_trace(&packet))
			break;
	}
	return 0;
}

bool cs_etm_ahead__may_call(const struct cs_etm_ahead *ahead,
			    bool (*matches)(void *arg, u64 return_address), void *arg)
{
	bool after_call = false;
	struct scout scout;

	if (!ahead->parser)
		return true;

	scout__init(&scout, ahead);
	for (;;) {
		struct etm_packet packet = scout__next(&scout);

		if (packet.type == ETM_PACKET_INCOMPLETE)
			return after_call;
		if (loses_trace(&packet) ||
		    (after_call && (!packet.has_address || matches(arg, packet.value))))
			return true;
		after_call = is_call(&packet);
	}
}

enum verdict { GOES_ON, DISAGREES, CANNOT_TELL };

struct trial {
	struct cs_etm_shared	*shared;
	struct itrace_view	*view;
	const struct etm_config	*config;
	u64			pc;
	enum {
		HAS_PC,
		MAY_GET_PC,	/* any address can follow, as after a synchronization */
		NEEDS_PC,	/* after an indirect branch */
	}			state;
	unsigned int		nr_steps;
};

/* Moves past the next instruction that ends a block, unless @stop comes first. */
static enum verdict walk_block(struct trial *trial, u64 stop, struct itrace_insn *insn)
{
	const struct itrace_mapping *mapping;
	u32 opcode;

	*insn = (struct itrace_insn){};
	mapping = cs_etm_memory__open(trial->shared, trial->view, trial->pc);
	if (cs_etm_memory__is_missing(mapping))
		return CANNOT_TELL;

	for (int i = 0; i < MAX_INSNS; i++) {
		if (trial->pc == stop || insn->end != ITRACE_END_NONE)
			return insn->op == A64_OP_UNKNOWN ? CANNOT_TELL : GOES_ON;
		if (cs_etm_memory__read(trial->shared, cs_etm_code__of(trial->view, mapping),
					trial->pc, &opcode, sizeof(opcode)) != sizeof(opcode))
			return DISAGREES;

		*insn = a64_insn__classify(le32toh(opcode), trial->shared->features);
		if (insn->op == A64_OP_WAIT && !trial->config->traces_waits)
			*insn = (struct itrace_insn){};
		trial->pc += A64_INSN_SIZE;
	}
	return CANNOT_TELL;
}

static enum verdict try_atom(struct trial *trial, bool taken)
{
	struct itrace_insn insn;
	enum verdict verdict;

	if (trial->state == NEEDS_PC)
		return trial->config->has_return_stack ? CANNOT_TELL : DISAGREES;

	verdict = walk_block(trial, /*stop=*/0, &insn);
	if (verdict != GOES_ON)
		return verdict;
	if (insn.op == A64_OP_SVC || (!taken && insn.flags && insn.end != ITRACE_END_CONDITIONAL))
		return DISAGREES;

	trial->state = taken && insn.flags && insn.end >= ITRACE_END_RETURN ? NEEDS_PC : HAS_PC;
	trial->pc += taken ? insn.displacement : 0;
	trial->nr_steps++;
	return GOES_ON;
}

static enum verdict try_exception(struct trial *trial, const struct etm_packet *exception,
				  const struct etm_packet *address)
{
	struct itrace_insn insn = {};
	enum verdict verdict = GOES_ON;
	bool is_svc;

	if (!address->has_address || address->type != ETM_PACKET_ADDR_CTXT)
		return CANNOT_TELL;

	if (!exception->at_target) {
		if (trial->state == NEEDS_PC)
			return trial->config->has_return_stack ? CANNOT_TELL : DISAGREES;
		verdict = walk_block(trial, address->value, &insn);
		is_svc = insn.op == A64_OP_SVC;
		if (verdict == GOES_ON &&
		    (trial->pc != address->value || is_svc != is_call(exception)))
			verdict = DISAGREES;
	}
	trial->state = MAY_GET_PC;
	/* The call may replace the code. */
	return verdict == GOES_ON && is_call(exception) ? CANNOT_TELL : verdict;
}

static enum verdict try_packet(struct trial *trial, struct scout *scout)
{
	struct etm_packet packet = scout__next(scout), address;
	enum verdict verdict = GOES_ON;

	trial->nr_steps++;
	switch (packet.type) {
	case ETM_PACKET_ATOMS:
		for (; packet.nr_atoms-- && verdict == GOES_ON; packet.value <<= 1)
			verdict = try_atom(trial, packet.value >> 63);
		return verdict;
	case ETM_PACKET_EXCEPTION:
		address = scout__next(scout);
		return try_exception(trial, &packet, &address);
	case ETM_PACKET_ADDR_CTXT:
		if (packet.has_context && packet.el != ocsd_EL0)
			return CANNOT_TELL;
		if (!packet.has_address)
			return GOES_ON;
		if (trial->state == HAS_PC && packet.value != trial->pc)
			return DISAGREES;
		trial->pc = packet.value;
		trial->state = HAS_PC;
		return GOES_ON;
	case ETM_PACKET_SYNC:
		trial->state = trial->state == HAS_PC ? MAY_GET_PC : trial->state;
		return GOES_ON;
	case ETM_PACKET_TRACE_ON:
	case ETM_PACKET_INCOMPLETE:
		return CANNOT_TELL;
	default:
		return loses_trace(&packet) ? CANNOT_TELL : GOES_ON;
	}
}

unsigned int cs_etm_ahead__fit(const struct cs_etm_ahead *ahead, struct cs_etm_shared *shared,
			       struct itrace_view *view, u64 addr)
{
	struct trial trial = { .shared = shared, .view = view, .pc = addr };
	enum verdict verdict = GOES_ON;
	struct scout scout;

	if (!ahead->parser)
		return CS_ETM_FITS;

	scout__init(&scout, ahead);
	trial.config = &ahead->parser->config;
	while (verdict == GOES_ON && trial.nr_steps < MAX_STEPS)
		verdict = try_packet(&trial, &scout);
	return verdict == DISAGREES ? trial.nr_steps : CS_ETM_FITS;
}
