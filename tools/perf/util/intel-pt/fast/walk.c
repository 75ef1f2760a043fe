// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "walk.h"

/* This many direct branches from one file to another may be a loop that needs no trace. */
#define MAX_BLIND_CROSSINGS	8

/* The state that changes at every run. */
struct cursor {
	const u8			*at;
	u64				bits;		/* the next is the highest */
	unsigned int			nr_bits;	/* 0 at a TIP, which its branch reads */
	bool				has_taken;	/* a branch, since the last time */
	char				*memory;	/* of the runs */
	itrace_link_t			*link;		/* to the node of the current address */
	u64				nr_insns;
	size_t				depth;		/* of the return stack */
	struct itrace_item		*out;
	struct itrace_run_entry		*last;
	const struct itrace_mapping	*mapping;
	u64				to_code_addr;
};

static __always_inline u64 address_of(const struct cursor *c, itrace_link_t link)
{
	return itrace_link__node(link, c->memory)->code_addr - c->to_code_addr;
}

static __always_inline u64 to_code_addr(const struct itrace_mapping *mapping)
{
	return mapping->region->code_addr - mapping->start;
}

static __always_inline bool links_to(const struct pt_walk *walk, const struct cursor *c,
				     itrace_link_t link, const struct itrace_mapping *mapping,
				     u64 ip)
{
	const struct itrace_node *node = itrace_link__node(link, c->memory);

	return node->code_addr == ip + to_code_addr(mapping) &&
	       node->version == itrace_view__version(walk->view, mapping->region);
}

static __always_inline bool link_to(const struct pt_walk *walk, const struct cursor *c,
				    itrace_link_t *link, const struct itrace_mapping *mapping,
				    u64 ip)
{
	return itrace_runs__link(walk->stream->runs, c->memory, link, ip + to_code_addr(mapping),
				 itrace_view__version(walk->view, mapping->region));
}

static __always_inline void update_period_end(struct pt_flow *flow, u64 nr_insns)
{
	u64 now = flow->clock.timestamp + (nr_insns - flow->timestamp_insn);

	if (flow->period_ticks)
		flow->period_end =
			nr_insns + (now < flow->period_end_time ?
					    min(flow->period_end_time - now, flow->period_ticks) :
					    0);
}

static __always_inline void read_short_tnt(unsigned int header, u64 *bits, unsigned int *nr_bits)
{
	*nr_bits = 30 - __builtin_clz(header);
	*bits = (u64)header << (63 - *nr_bits);
}

static __always_inline bool take_long_tnt(struct pt_flow *flow, struct cursor *c)
{
	u64 payload = get_unaligned_le64(c->at) >> 16;

	if (c->at[0] != PT_EXTENDED || c->at[1] != PT_LONG_TNT || payload <= 1)
		return false;

	pt_clock__see_packet(&flow->clock, c->at);
	c->nr_bits = 63 - __builtin_clzll(payload);
	c->bits = payload << (64 - c->nr_bits);
	c->at += PT_LONG_TNT_LENGTH;
	return true;
}

/* Takes any packet but a short TNT or a TIP. Returns false if the walker has to stop. */
static __always_inline bool take_other_packet(struct pt_walk *walk, struct cursor *c)
{
	struct pt_flow *flow = &walk->flow;
	const u8 *next;
	bool has_time;

	if (pt_packet__is_cyc(*c->at)) {
		next = pt_clock__take_cyc(&flow->clock, c->at, &has_time);
	} else if (*c->at == PT_MTC) {
		bool mtc_has_time;

		next = pt_clock__take_mtc(&flow->clock, c->at, walk->limit, flow->end,
					  &mtc_has_time);
		has_time = mtc_has_time;
	} else if (*c->at == PT_PAD) {
		if (flow->clock.after_cyc == c->at)
			flow->clock.after_cyc++;
		c->at++;
		return true;
	} else {
		return take_long_tnt(flow, c);
	}
	if (unlikely(!next))
		return false;

	c->at = next;
	flow->is_pending = true;
	if (likely(has_time)) {
		flow->timestamp_insn = c->nr_insns;
		update_period_end(flow, c->nr_insns);
	}
	return flow->clock.timestamp < walk->until;
}

/* Reads on to the next TNT or TIP packet. Returns false if the walker has to stop. */
static __always_inline bool next_packet(struct pt_walk *walk, struct cursor *c)
{
	do {
		unsigned int header;

		if (unlikely(c->at >= walk->limit))
			return false;

		header = *c->at;
		if (pt_packet__is_short_tnt(header)) {
			pt_clock__see_packet(&walk->flow.clock, c->at++);
			read_short_tnt(header, &c->bits, &c->nr_bits);
			return true;
		}
		if (pt_packet__ip_bytes(header, PT_TIP)) {
			pt_clock__see_packet(&walk->flow.clock, c->at);
			return true;
		}
		if (!take_other_packet(walk, c))
			return false;
	} while (!c->nr_bits);
	return true;
}

static __always_inline void report_time(struct pt_walk *walk, struct cursor *c)
{
	u64 time = walk->flow.sample_timestamp;

	if (!c->has_taken || time == walk->reported_time)
		return;

	if (!walk->reports_every_time)
		c->out -= c->out - walk->first_item == 2;
	else if (unlikely(c->out >= walk->stream->limit))
		walk->limit = c->at;

	*c->out++ = itrace_item__with_detail(ITRACE_ITEM_TIME, 0, time);
	walk->reported_time = time;
}

/* Gives the pending time to the samples, from the first branch of @c's bits on. */
static __always_inline void commit_time(struct pt_walk *walk, struct cursor *c,
					const enum pt_walk_output output)
{
	struct pt_flow *flow = &walk->flow;
	bool is_taken = (c->nr_bits == 0) | c->bits >> 63;
	/* The exact count belongs to that one branch, and so is lost if it gives no sample. */
	bool is_exact = flow->clock.sample_cyc & (is_taken | walk->samples_every_insn);
	u64 exact_cycles = is_exact ? flow->clock.tot_cyc_cnt : flow->exact_cycles;
	u64 more_cycles = walk->approximates_ipc ? flow->clock.tot_cyc_cnt - flow->sample_cycles :
						   exact_cycles - flow->exact_cycles;

	if (output >= PT_WALK_TIMED_RUNS)
		*c->out++ = itrace_item__with_detail(ITRACE_ITEM_TIME, more_cycles << 1 | is_exact,
						     flow->clock.timestamp);
	else if (output == PT_WALK_NOTHING)
		report_time(walk, c);

	c->has_taken = false;
	flow->sample_timestamp = flow->clock.timestamp;
	flow->sample_insn = flow->timestamp_insn;
	flow->sample_cycles = flow->clock.tot_cyc_cnt;
	flow->exact_cycles = exact_cycles;
	flow->clock.sample_cyc = false;
	flow->is_pending = false;
	flow->has_decided = true;
}

/* Adds a run to the stream, and applies to the state all but where it leads. */
static __always_inline void take_run(struct pt_walk *walk, struct cursor *c,
				     struct itrace_run_entry *entry, u64 to, bool is_decided,
				     const enum pt_walk_output output)
{
	bool brings_time = walk->flow.is_pending && is_decided;

	c->has_taken |= entry->takes_early;
	if (brings_time)
		commit_time(walk, c, output);
	c->has_taken |= entry->takes_late;

	if (output != PT_WALK_NOTHING) {
		*c->out = itrace_item__with_pointer(ITRACE_ITEM_RUN,
						    itrace_runs__run(entry, c->memory), to);
		c->out += output != PT_WALK_TIMED_CALLS || (brings_time | entry->changes_stack);
	}

	/* The CPU would often mispredict a test for a call, so these slots are always written. */
	walk->flow.stack[c->depth] = address_of(c, entry->return_to);
	walk->stream->runs->return_links[c->depth % ITRACE_RETURN_LINKS] = &entry->return_to;
	c->depth += !!entry->return_to;

	c->bits <<= entry->nr_bits;
	c->nr_bits -= entry->nr_bits;
	c->nr_insns += entry->nr_insns;
	c->last = entry;
}

/* How the walk goes on after a run whose target is not linked to it. */
struct exit {
	u64				to;
	const u8			*at;
	bool				pops;
	itrace_link_t			*link;		/* where it is likely to be found */
	const struct itrace_mapping	*mapping;
};

static __always_inline void pop_link(const struct pt_walk *walk, const struct cursor *c,
				     struct exit *exit)
{
	exit->pops = true;
	exit->link = walk->stream->runs->return_links[(c->depth - 1) % ITRACE_RETURN_LINKS];
}

static __always_inline bool find_target(const struct pt_walk *walk, const struct cursor *c,
					const struct itrace_run_entry *entry, struct exit *exit)
{
	const struct pt_flow *flow = &walk->flow;
	const u64 *stops = walk->stream->runs->rules->stops;
	int length;

	/* The CPU may defer a TIP until the TNT packet before it is full. */
	while (unlikely(*exit->at == PT_PAD) && exit->at < flow->end)
		exit->at++;
	if (unlikely(exit->at >= flow->end))
		return false;

	length = pt_packet__read_ip(exit->at, PT_TIP, flow->last_ip, &exit->to);
	if (unlikely(!length || exit->to == stops[0] || exit->to == stops[1]))
		return false;

	exit->at += length;
	if (entry->exit == ITRACE_EXIT_INDIRECT)
		return true;
	if (c->depth)
		pop_link(walk, c, exit);
	return c->depth || !flow->has_deeper_stack;
}

/* This changes nothing of the walk, so that the ordinary decoder can take over if it fails. */
static __always_inline bool find_exit(const struct pt_walk *walk, const struct cursor *c,
				      struct itrace_run_entry *entry, u64 ip, struct exit *exit)
{
	struct itrace_runs *runs = walk->stream->runs;

	*exit = (struct exit){ .at = c->at, .link = &entry->next, .mapping = c->mapping };
	if (entry->exit == ITRACE_EXIT_RETURN) {
		if (unlikely(!c->depth))
			return false;
		exit->to = walk->flow.stack[c->depth - 1];
		pop_link(walk, c, exit);
	} else if (entry->exit == ITRACE_EXIT_INDIRECT ||
		   entry->exit == ITRACE_EXIT_INDIRECT_RETURN) {
		if (!find_target(walk, c, entry, exit))
			return false;
	} else if (entry->exit == ITRACE_EXIT_FAR) {
		exit->to = ip + entry->distance;
		exit->link = &runs->spare_link;
	} else {
		return false;
	}

	if (unlikely(!itrace_mapping__has(c->mapping, exit->to))) {
		/* The ordinary decoder estimates the time of a return to user space. */
		if (c->mapping->region->kernel_addr && exit->to < walk->view->kernel_start)
			return false;

		exit->mapping = itrace_view__find(walk->view, exit->to);
		if (!exit->mapping || !exit->mapping->region)
			return false;
	}

	/* The link of a call says where it returns to, so it must not be changed. */
	if (exit->pops && unlikely(!links_to(walk, c, *exit->link, exit->mapping, exit->to)))
		exit->link = &runs->spare_link;
	return true;
}

/* Returns false if the walker has to stop, with the address at which it has in *@ip. */
static __always_inline bool leave_run(struct pt_walk *walk, struct cursor *c,
				      struct itrace_run_entry *entry, u64 *ip,
				      const enum pt_walk_output output)
{
	struct exit exit;
	bool reads_tip;

	*ip = address_of(c, *c->link);
	if (unlikely(!find_exit(walk, c, entry, *ip, &exit)))
		return false;

	reads_tip = exit.at != c->at;
	take_run(walk, c, entry, exit.to, entry->nr_bits || (reads_tip && !c->nr_bits), output);
	c->depth -= exit.pops;
	if (reads_tip) {
		walk->flow.last_ip = exit.to;
		walk->flow.has_read_ip = true;
		c->at = exit.at;
	}

	*ip = exit.to;
	c->link = exit.link;
	if (unlikely(exit.mapping != c->mapping)) {
		c->mapping = exit.mapping;
		c->to_code_addr = to_code_addr(c->mapping);
		if (output != PT_WALK_NOTHING)
			*c->out++ =
				itrace_item__with_pointer(ITRACE_ITEM_MAPPING, c->mapping, exit.to);

		walk->nr_crossings = c->at == walk->crossed_at ? walk->nr_crossings + 1 : 0;
		walk->crossed_at = c->at;
		if (walk->nr_crossings > MAX_BLIND_CROSSINGS)
			return false;
	}
	return link_to(walk, c, c->link, c->mapping, exit.to);
}

/*
 * Takes runs for as long as they are of the most common kind: they use the bits of
 * short TNT packets, and go on directly or by a return within the mapping. No time
 * may be pending. The loop is apart so that all it needs stays in registers.
 */
static __always_inline void __take_plain_runs(struct pt_walk *walk, struct cursor *c,
					      const enum pt_walk_output output)
{
	struct itrace_runs *runs = walk->stream->runs;
	s64 insns_left = walk->flow.period_end - c->nr_insns;
	struct itrace_run_entry *entry, *last = c->last;
	unsigned int nr_bits = c->nr_bits, takes = 0;
	struct itrace_item *out = c->out;
	itrace_link_t *link = c->link;
	char *memory = c->memory;
	size_t depth = c->depth;
	const u8 *at = c->at;
	u64 bits = c->bits;

	for (;;) {
		itrace_link_t *next;

		if (!nr_bits) {
			if (!pt_packet__is_short_tnt(*at) || unlikely(at >= walk->limit))
				break;
			read_short_tnt(*at++, &bits, &nr_bits);
		}

		entry = itrace_runs__peek(memory, *link, bits, nr_bits);
		if (unlikely(!entry || entry->nr_insns >= insns_left || depth == PT_STACK_SIZE ||
			     (output != PT_WALK_NOTHING && out >= walk->stream->limit)))
			break;

		if (likely(entry->exit == ITRACE_EXIT_DIRECT)) {
			next = &entry->next;
			walk->flow.stack[depth] = address_of(c, entry->return_to);
			runs->return_links[depth % ITRACE_RETURN_LINKS] = &entry->return_to;
			depth += !!entry->return_to;
		} else if (entry->exit == ITRACE_EXIT_RETURN && depth) {
			u64 to = walk->flow.stack[depth - 1];

			next = runs->return_links[(depth - 1) % ITRACE_RETURN_LINKS];
			if (unlikely(!itrace_mapping__has(c->mapping, to) ||
				     !links_to(walk, c, *next, c->mapping, to)))
				break;
			depth--;
		} else {
			break;
		}

		if (output != PT_WALK_NOTHING) {
			*out = itrace_item__with_pointer(ITRACE_ITEM_RUN,
							 itrace_runs__run(entry, memory),
							 address_of(c, *next));
			out += output != PT_WALK_TIMED_CALLS || entry->changes_stack;
		} else {
			takes |= entry->takes_early | entry->takes_late;
		}
		bits <<= entry->nr_bits;
		nr_bits -= entry->nr_bits;
		insns_left -= entry->nr_insns;
		link = next;
		last = entry;
	}

	c->at = at;
	c->bits = bits;
	c->nr_bits = nr_bits;
	c->link = link;
	c->depth = depth;
	c->out = out;
	c->last = last;
	c->has_taken |= takes;
	c->nr_insns = walk->flow.period_end - insns_left;
}

static noinline void take_plain_runs(struct pt_walk *walk, struct cursor *c)
{
	if (walk->output == PT_WALK_NOTHING)
		__take_plain_runs(walk, c, PT_WALK_NOTHING);
	else if (walk->output == PT_WALK_TIMED_CALLS)
		__take_plain_runs(walk, c, PT_WALK_TIMED_CALLS);
	else
		__take_plain_runs(walk, c, PT_WALK_RUNS);
}

/* Returns the address at which it has stopped. */
static __always_inline u64 follow_runs(struct pt_walk *walk, struct cursor *c,
				       const enum pt_walk_output output)
{
	while (c->nr_bits || next_packet(walk, c)) {
		struct itrace_run_entry *entry;
		u64 ip;

		entry = itrace_runs__find(walk->stream->runs, c->memory, c->mapping->region,
					  c->link, c->bits, c->nr_bits);
		if (unlikely(c->nr_insns + entry->nr_insns >= walk->flow.period_end ||
			     c->depth == PT_STACK_SIZE ||
			     (output != PT_WALK_NOTHING && c->out >= walk->stream->limit)))
			break;

		if (likely(entry->exit == ITRACE_EXIT_DIRECT)) {
			take_run(walk, c, entry, address_of(c, entry->next), entry->nr_bits,
				 output);
			c->link = &entry->next;
		} else if (!leave_run(walk, c, entry, &ip, output)) {
			return ip;
		}

		if (!walk->flow.is_pending && (c->nr_bits || pt_packet__is_short_tnt(*c->at)))
			take_plain_runs(walk, c);
	}
	return address_of(c, *c->link);
}

static __always_inline void run(struct pt_walk *walk, const enum pt_walk_output output)
{
	struct itrace_runs *runs = walk->stream->runs;
	struct pt_flow *flow = &walk->flow;
	struct cursor c = {
		.at = flow->at,
		.bits = flow->tnt,
		.nr_bits = flow->nr_tnt,
		.memory = runs->memory,
		.link = &runs->spare_link,
		.depth = flow->depth,
		.out = walk->stream->end,
		.mapping = walk->mapping,
		.to_code_addr = to_code_addr(walk->mapping),
	};

	if (link_to(walk, &c, c.link, c.mapping, flow->ip))
		flow->ip = follow_runs(walk, &c, output);
	if (output == PT_WALK_NOTHING)
		report_time(walk, &c);

	flow->at = c.at;
	flow->tnt = c.bits;
	flow->nr_tnt = c.nr_bits;
	flow->nr_insns = c.nr_insns;
	flow->depth = c.depth;
	flow->last_run = c.last ? itrace_runs__run(c.last, c.memory) : NULL;
	walk->mapping = c.mapping;
	walk->stream->end = c.out;
}

void pt_walk__run(struct pt_walk *walk)
{
	walk->first_item = walk->stream->end;
	walk->crossed_at = NULL;
	walk->flow.has_decided = false;
	walk->reported_time = walk->flow.sample_timestamp;
	update_period_end(&walk->flow, 0);

	/* Each call is inlined with a constant, so no loop has the tests of the others. */
	if (walk->output == PT_WALK_NOTHING)
		run(walk, PT_WALK_NOTHING);
	else if (walk->output == PT_WALK_RUNS)
		run(walk, PT_WALK_RUNS);
	else if (walk->output == PT_WALK_TIMED_RUNS)
		run(walk, PT_WALK_TIMED_RUNS);
	else
		run(walk, PT_WALK_TIMED_CALLS);
}
