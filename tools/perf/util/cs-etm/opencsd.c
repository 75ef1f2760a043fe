// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/event.h"
#include "opencsd.h"
#include "protocol.h"

/* The elements of this many bytes fit into the slack of a stream. */
#define MAX_PIECE	16

struct cs_etm_opencsd {
	dcd_tree_handle_t	tree;
	struct cs_etm_unit	*unit;
	struct etm_handover	handover;
	u64			position;
	bool			is_damaged, has_lost;
	u32			code_index;	/* of the packet that last ran code, plus 1 */

	/* To look ahead, the packets are parsed here too, and OpenCSD gets one at a time. */
	bool			has_parser;
	struct etm_parser	parser;
	struct etm_packet	packets[2];
	struct cs_etm_ahead	ahead;
};

static bool is_catching_up(const struct cs_etm_opencsd *opencsd)
{
	return opencsd->position < opencsd->handover.start;
}

static u32 read_code(const void *context, ocsd_vaddr_t addr,
		     ocsd_mem_space_acc_t space __maybe_unused, u32 size, u8 *buf)
{
	const struct cs_etm_opencsd *opencsd = context;
	struct cs_etm_unit *unit = opencsd->unit;
	struct cs_etm_shared *shared = unit->output->shared;
	struct itrace_view *view = &unit->place.view;
	struct cs_etm_code code = {};

	if (opencsd->position < opencsd->handover.anchor)
		return 0;

	if (!cs_etm_shared__is_guest(shared, unit->el)) {
		if (!is_catching_up(opencsd) && !opencsd->handover.nr_sent)
			cs_etm_unit__find_code(unit, addr, &opencsd->ahead);
		code = cs_etm_code__of(view, cs_etm_memory__open(shared, view, addr));
	}
	return cs_etm_memory__read(shared, code, addr, buf, size);
}

static u16 branch_flags(const ocsd_generic_trace_elem *element)
{
	if (element->last_i_subtype == OCSD_S_INSTR_BR_LINK)
		return PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_CALL;
	if (element->last_i_type == OCSD_INSTR_BR)
		return PERF_IP_FLAG_BRANCH |
		       (element->last_instr_cond ? PERF_IP_FLAG_CONDITIONAL : 0);
	/* An exception return gets its flags from the element that follows. */
	return element->last_i_subtype == OCSD_S_INSTR_V8_ERET ? 0 :
	       PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_RETURN;
}

static void go_to(struct cs_etm_opencsd *opencsd, u64 addr, u32 index)
{
	cs_etm_unit__find_code(opencsd->unit, addr, &opencsd->ahead);
	cs_etm_unit__arrive(opencsd->unit, addr);
	opencsd->code_index = index + 1;
}

static void take_range(struct cs_etm_opencsd *opencsd, const ocsd_generic_trace_elem *element,
		       u32 index)
{
	bool is_branch = element->last_i_type == OCSD_INSTR_BR ||
			 element->last_i_type == OCSD_INSTR_BR_INDIRECT;
	struct cs_etm_range range = {
		.start = element->st_addr,
		.end = element->en_addr,
		.nr_insns = element->num_instr_range,
		.flags = is_branch ? branch_flags(element) : 0,
		.last_size = element->last_instr_sz,
		.has_atom = element->last_i_type != OCSD_INSTR_OTHER,
		.taken = is_branch && element->last_instr_exec,
		.isa = element->isa == ocsd_isa_aarch64 ? CS_ETM_ISA_A64 :
		       element->isa == ocsd_isa_arm ? CS_ETM_ISA_A32 :
		       element->isa == ocsd_isa_thumb2 ? CS_ETM_ISA_T32 : CS_ETM_ISA_UNKNOWN,
	};

	go_to(opencsd, range.start, index);
	cs_etm_unit__range(opencsd->unit, &range, index);
}

static void take_context(struct cs_etm_unit *unit, const ocsd_pe_context *context)
{
	enum cs_etm_pid_fmt format = unit->output->shared->pid_format;
	pid_t tid = -1;

	if (format == CS_ETM_PIDFMT_CTXTID && context->ctxt_id_valid)
		tid = context->context_id;
	if (format == CS_ETM_PIDFMT_CTXTID2 && context->vmid_valid)
		tid = context->vmid;
	cs_etm_unit__context(unit, context->exception_level, tid);
}

static void take_exception(struct cs_etm_opencsd *opencsd, const ocsd_generic_trace_elem *element,
			   u32 index)
{
	u64 addr = element->excep_ret_addr ? element->en_addr : 0;

	if (addr && opencsd->code_index != index + 1)
		go_to(opencsd, addr, index);
	cs_etm_unit__exception(opencsd->unit, element->exception_number, addr);
}

/* Returns true for the elements that struct etm_handover counts. */
static bool is_counted(ocsd_gen_trc_elem_t type)
{
	return type == OCSD_GEN_TRC_ELEM_NO_SYNC || type == OCSD_GEN_TRC_ELEM_TRACE_ON ||
	       type == OCSD_GEN_TRC_ELEM_PE_CONTEXT || type == OCSD_GEN_TRC_ELEM_INSTR_RANGE ||
	       type == OCSD_GEN_TRC_ELEM_EXCEPTION || type == OCSD_GEN_TRC_ELEM_EXCEPTION_RET ||
	       type == OCSD_GEN_TRC_ELEM_TIMESTAMP;
}

static ocsd_datapath_resp_t take_element(const void *context, ocsd_trc_index_t index,
					 u8 id __maybe_unused,
					 const ocsd_generic_trace_elem *element)
{
	struct cs_etm_opencsd *opencsd = (void *)context;
	ocsd_gen_trc_elem_t type = element->elem_type;
	struct cs_etm_unit *unit = opencsd->unit;

	if (is_catching_up(opencsd))
		return OCSD_RESP_CONT;
	if (opencsd->handover.nr_sent) {
		opencsd->handover.nr_sent -= is_counted(type);
		return OCSD_RESP_CONT;
	}
	if (cs_etm_output__is_overfull(unit->output))
		return OCSD_RESP_FATAL_INVALID_DATA;

	if (type == OCSD_GEN_TRC_ELEM_INSTR_RANGE) {
		take_range(opencsd, element, index);
	} else if (type == OCSD_GEN_TRC_ELEM_TIMESTAMP) {
		cs_etm_unit__timestamp(unit, element->timestamp);
	} else if (type == OCSD_GEN_TRC_ELEM_ADDR_NACC) {
		go_to(opencsd, element->st_addr, index);
		cs_etm_unit__no_code(unit, element->st_addr, index);
	} else if (type == OCSD_GEN_TRC_ELEM_PE_CONTEXT) {
		take_context(unit, &element->context);
	} else if (type == OCSD_GEN_TRC_ELEM_EXCEPTION) {
		take_exception(opencsd, element, index);
	} else if (type == OCSD_GEN_TRC_ELEM_EXCEPTION_RET) {
		cs_etm_unit__exception_return(unit);
	} else if (type == OCSD_GEN_TRC_ELEM_TRACE_ON) {
		cs_etm_unit__discontinuity(unit, /*has_lost=*/false);
	} else if (type == OCSD_GEN_TRC_ELEM_NO_SYNC) {
		cs_etm_unit__discontinuity(unit, opencsd->has_lost);
		opencsd->has_lost = true;
	}
	return OCSD_RESP_CONT;
}

/* Parses up to @size bytes, and returns how many there are up to the end of a packet. */
static size_t parse(struct cs_etm_opencsd *opencsd, const u8 *bytes, size_t size)
{
	struct etm_packet packet = { .type = ETM_PACKET_INCOMPLETE };
	struct cs_etm_ahead *ahead = &opencsd->ahead;
	size_t nr = 0;

	while (nr < size && packet.type == ETM_PACKET_INCOMPLETE)
		etm_parser__feed(&opencsd->parser, bytes[nr++], 0, &packet);
	if (packet.type == ETM_PACKET_INCOMPLETE)
		return nr;

	if (ahead->nr_packets != 1 || opencsd->packets[0].type != ETM_PACKET_EXCEPTION)
		ahead->nr_packets = 0;
	opencsd->packets[ahead->nr_packets++] = packet;

	if (packet.type == ETM_PACKET_UNSUPPORTED)
		opencsd->parser = (struct etm_parser){ .config = opencsd->parser.config };
	ahead->parser = opencsd->parser.synced ? &opencsd->parser : NULL;
	return nr;
}

/* Decodes the next few bytes of the reader's segment, but none from position @end on. */
static void decode_piece(struct cs_etm_opencsd *opencsd, struct cs_etm_reader *reader, u64 end)
{
	struct cs_etm_output *output = opencsd->unit->output;
	const u8 *bytes = reader->at;
	size_t size = reader->end - bytes;
	u32 done = 0;

	if (opencsd->position < opencsd->handover.anchor)
		end = opencsd->handover.anchor;
	else if (is_catching_up(opencsd))
		end = opencsd->handover.start;
	size = min_t(size_t, size, MAX_PIECE);
	size = min((u64)size, end - opencsd->position);
	if (opencsd->has_parser)
		size = parse(opencsd, bytes, size);

	reader->at += size;
	opencsd->ahead.reader = reader;
	if (!opencsd->is_damaged) {
		ocsd_datapath_resp_t response = ocsd_dt_process_data(opencsd->tree, OCSD_OP_DATA,
								     opencsd->position, size, bytes,
								     &done);

		opencsd->is_damaged = OCSD_DATA_RESP_IS_FATAL(response);
		if (opencsd->is_damaged)
			cs_etm_output__gap(output, 0);
	}
	if (!is_catching_up(opencsd)) {
		output->shared->tally.fast -= size;
		output->shared->losses->damaged_bytes += opencsd->is_damaged ? size - done : 0;
	}
	opencsd->position += size;
}

void cs_etm_opencsd__decode(struct cs_etm_opencsd *opencsd, struct cs_etm_reader *reader)
{
	while (reader->at < reader->end && !cs_etm_output__is_full(opencsd->unit->output))
		decode_piece(opencsd, reader, -1ULL);
}

static bool catch_up(struct cs_etm_opencsd *opencsd, const struct cs_etm_reader *goal, u64 offset)
{
	u64 end = opencsd->unit->nr_bytes - (goal->end - goal->at);
	struct cs_etm_window window;
	struct cs_etm_reader reader;

	cs_etm_reader__init(&reader, goal->fragment, goal->fd, offset);
	while (opencsd->position < end) {
		if (reader.at < reader.end && reader.id == goal->id)
			decode_piece(opencsd, &reader, end);
		else if (!cs_etm_reader__next(&reader) &&
			 cs_etm_reader__load(&reader, &window, -1ULL) != CS_ETM_READER_LOADED)
			return false;
	}
	return true;
}

static bool has_barrier(const struct cs_etm_place *place)
{
	const struct cs_etm_changes *changes = &place->shared->changes;
	const struct cs_etm_barrier *next = cs_etm_changes__barrier_after(changes, place->now);

	return next < cs_etm_changes__end(changes) && next->nr <= place->bounds->reach;
}

struct cs_etm_opencsd *cs_etm_opencsd__new(struct cs_etm_unit *unit,
					   const struct etm_walker *walker,
					   const struct cs_etm_reader *reader, u64 reset_offset)
{
	struct cs_etm_opencsd *opencsd = zalloc(sizeof(*opencsd));

	if (!opencsd)
		return NULL;

	opencsd->unit = unit;
	opencsd->handover = walker->handover;
	opencsd->has_lost = walker->has_lost || walker->state != ETM_WALKER_LOST;
	opencsd->parser.config = walker->parser.config;
	opencsd->has_parser = walker->parser.config.version && has_barrier(&unit->place);
	opencsd->ahead.packets = opencsd->packets;

	opencsd->tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
	if (!opencsd->tree ||
	    !cs_etm_protocol__add_decoder(unit->source->unit->metadata, opencsd->tree, unit->id,
					  OCSD_CREATE_FLG_FULL_DECODER) ||
	    ocsd_dt_set_gen_elem_outfn(opencsd->tree, take_element, opencsd) ||
	    ocsd_dt_add_callback_mem_acc(opencsd->tree, 0, -1ULL, OCSD_MEM_SPACE_ANY, read_code,
					 opencsd))
		pr_err("CS ETM Trace: OpenCSD cannot decode the trace unit of CPU %d.\n",
		       unit->source->cpu);
	else if (catch_up(opencsd, reader, reset_offset))
		return opencsd;

	cs_etm_opencsd__delete(opencsd);
	return NULL;
}

void cs_etm_opencsd__delete(struct cs_etm_opencsd *opencsd)
{
	if (opencsd && opencsd->tree)
		ocsd_destroy_dcd_tree(opencsd->tree);
	free(opencsd);
}
