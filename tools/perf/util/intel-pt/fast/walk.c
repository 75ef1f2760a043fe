// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "walk.h"

/* This many direct branches from one file to another may be a loop that needs no trace. */
#define MAX_BLIND_CROSSINGS	8

/*
 * The state that changes at every run. The compiler can keep it in registers
 * only as long as its address is passed to no function that is not inlined.
 */
struct cursor {
	const u8			*at;
	unsigned int			bits;
	u64				ip, nr_insns;
	u64				*stack_top;
	struct itrace_item		*out;
	const struct itrace_run		*last_run;
	const struct itrace_mapping	*mapping;
	u64				to_code_addr;
	u32				version;
	bool				has_taken;	/* a branch, since the last time */
};

static __always_inline void enter_mapping(const struct pt_walk *walk, struct cursor *c,
					  const struct itrace_mapping *mapping)
{
	c->mapping = mapping;
	c->to_code_addr = mapping->region->code_addr - mapping->start;
	c->version = itrace_view__version(walk->view, mapping->region);
}

static __always_inline void update_period_end(struct pt_flow *flow, u64 nr_insns)
{
	u64 now = flow->clock.timestamp + (nr_insns - flow->timestamp_insn);

	if (flow->period_ticks)
		flow->period_end = nr_insns + (now < flow->period_end_time ?
					       min(flow->period_end_time - now, flow->period_ticks) : 0);
}

/* Takes the next few of the bits that a long TNT packet, or the slow step, has left. */
static unsigned int take_more_bits(struct pt_flow *flow)
{
	int nr = min(flow->nr_tnt, ITRACE_RUN_BITS);
	unsigned int bits = 1U << nr | flow->tnt >> (64 - nr);

	flow->tnt <<= nr;
	flow->nr_tnt -= nr;
	return bits;
}

static void give_back_bits(struct pt_flow *flow, unsigned int bits)
{
	int nr = fls(bits) - 1;

	if (nr <= 0)
		return;

	flow->tnt = (u64)bits << (64 - nr) | flow->tnt >> nr;
	flow->nr_tnt += nr;
}

static bool take_long_tnt(struct pt_flow *flow, const u8 *at)
{
	u64 payload = get_unaligned_le64(at) >> 16;

	if (at[0] != PT_EXTENDED || at[1] != PT_LONG_TNT || payload <= 1)
		return false;

	pt_clock__see_packet(&flow->clock, at);
	flow->nr_tnt = fls64(payload) - 1;
	flow->tnt = payload << (64 - flow->nr_tnt);
	return true;
}

/* Takes a packet that has no branch in it. Returns false if the walker has to stop. */
static __always_inline bool take_other_packet(struct pt_walk *walk, struct cursor *c)
{
	struct pt_flow *flow = &walk->flow;
	const u8 *next;
	bool has_time;

	if (pt_packet__is_cyc(*c->at)) {
		next = pt_clock__take_cyc(&flow->clock, c->at, &has_time);
	} else if (*c->at == PT_MTC) {
		bool mtc_has_time;

		next = pt_clock__take_mtc(&flow->clock, c->at, walk->limit, flow->end, &mtc_has_time);
		has_time = mtc_has_time;
	} else if (*c->at == PT_PAD) {
		flow->clock.after_cyc += flow->clock.after_cyc == c->at;
		c->at++;
		return true;
	} else {
		if (!take_long_tnt(flow, c->at))
			return false;
		c->at += PT_LONG_TNT_LENGTH;
		return true;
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

/*
 * Reads on to the next bits. A TIP packet is left in place until its branch is
 * reached. Returns false if the walker has to stop.
 */
static __always_inline bool next_bits(struct pt_walk *walk, struct cursor *c)
{
	struct pt_flow *flow = &walk->flow;

	do {
		u8 header;

		if (unlikely(flow->nr_tnt)) {
			c->bits = take_more_bits(flow);
			return true;
		}
		if (unlikely(c->at >= walk->limit))
			return false;

		header = *c->at;
		if (pt_packet__is_short_tnt(header)) {
			pt_clock__see_packet(&flow->clock, c->at++);
			c->bits = header >> 1;
			return true;
		}
		if ((header & PT_IP_KIND) == PT_TIP) {
			pt_clock__see_packet(&flow->clock, c->at);
			c->bits = ITRACE_TO_TARGET;
			return true;
		}
	} while (take_other_packet(walk, c));
	return false;
}

/* Without runs, a reader only needs to know when the walk began and when it ended. */
static __always_inline void report_time(struct pt_walk *walk, struct cursor *c)
{
	u64 time = walk->flow.sample_timestamp;

	if (!c->has_taken || time == walk->reported_time)
		return;

	c->out -= c->out - walk->first_item == 2;
	*c->out++ = itrace_item__with_detail(ITRACE_ITEM_TIME, 0, time);
	walk->reported_time = time;
}

/* Gives the pending time to the samples, from the first branch of @c's bits on. */
static __always_inline void commit_time(struct pt_walk *walk, struct cursor *c,
					const enum pt_walk_output output)
{
	struct pt_flow *flow = &walk->flow;
	bool is_taken = c->bits == ITRACE_TO_TARGET || c->bits >> (fls(c->bits) - 2) & 1;
	/* The exact count belongs to that one branch, and so is lost if it gives no sample. */
	bool is_exact = flow->clock.sample_cyc & (is_taken | walk->samples_every_insn);
	u64 exact_cycles = is_exact ? flow->clock.tot_cyc_cnt : flow->exact_cycles;
	u64 more_cycles = walk->approximates_ipc ? flow->clock.tot_cyc_cnt - flow->sample_cycles :
						   exact_cycles - flow->exact_cycles;

	if (output == PT_WALK_TIMED_RUNS)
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
}

/* How the walk goes on after a run. Finding this out changes nothing. */
struct exit {
	u64				to;
	const u8			*at;
	bool				pops;
	const struct itrace_mapping	*mapping;
};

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
	exit->pops = (entry->exit == ITRACE_EXIT_INDIRECT_RETURN) & (c->stack_top != flow->stack);
	return c->stack_top != flow->stack || !flow->has_deeper_stack;
}

static __always_inline bool find_exit(const struct pt_walk *walk, const struct cursor *c,
				      const struct itrace_run_entry *entry, struct exit *exit)
{
	*exit = (struct exit){ .to = c->ip + entry->next, .at = c->at, .mapping = c->mapping };

	if (entry->exit == ITRACE_EXIT_RETURN) {
		if (unlikely(c->stack_top == walk->flow.stack))
			return false;
		exit->to = c->stack_top[-1];
		exit->pops = true;
	} else if (entry->exit != ITRACE_EXIT_DIRECT) {
		if (unlikely(entry->exit == ITRACE_EXIT_NO_RUN) || !find_target(walk, c, entry, exit))
			return false;
	}
	if (likely(itrace_mapping__has(c->mapping, exit->to)))
		return true;

	/* The ordinary decoder estimates the time of a return to user space. */
	if (c->mapping->region->kernel_addr && exit->to < walk->view->kernel_start)
		return false;

	exit->mapping = itrace_view__find(walk->view, exit->to);
	return exit->mapping && exit->mapping->region;
}

static __always_inline void take_run(struct pt_walk *walk, struct cursor *c,
				     const struct itrace_run_entry *entry, const struct exit *exit,
				     const enum pt_walk_output output)
{
	struct pt_flow *flow = &walk->flow;
	bool reads_tip = exit->at != c->at;

	c->has_taken |= entry->takes_early;
	if (flow->is_pending && (c->bits == ITRACE_TO_TARGET ? reads_tip : entry->bits_left != c->bits))
		commit_time(walk, c, output);
	c->has_taken |= entry->takes_late;
	if (output != PT_WALK_NOTHING)
		*c->out++ = itrace_item__with_pointer(ITRACE_ITEM_RUN, entry->run, exit->to);

	/* A run that pops has no call left to push. */
	*c->stack_top = c->ip + entry->return_to;
	c->stack_top += entry->pushes - exit->pops;

	c->bits = entry->bits_left;
	if (reads_tip) {
		flow->last_ip = exit->to;
		flow->has_read_ip = true;
		c->at = exit->at;
		c->bits = c->bits ?: ITRACE_NO_BITS;
	}
	c->nr_insns += entry->nr_insns;
	c->last_run = entry->run;
	c->ip = exit->to;
}

static __always_inline void run(struct pt_walk *walk, const enum pt_walk_output output)
{
	struct pt_flow *flow = &walk->flow;
	struct itrace_runs *runs = walk->stream->runs;
	struct cursor c = {
		.at = flow->at,
		.bits = ITRACE_NO_BITS,
		.ip = flow->ip,
		.stack_top = flow->stack_top,
		.out = walk->stream->end,
	};
	const u8 *crossed_at = NULL;
	int nr_crossings = 0;

	enter_mapping(walk, &c, walk->mapping);
	while (c.bits != ITRACE_NO_BITS || next_bits(walk, &c)) {
		const struct itrace_run_entry *entry;
		struct exit exit;

		entry = itrace_runs__find(runs, c.mapping->region, c.ip + c.to_code_addr, c.bits,
					  c.version);
		if (unlikely(c.nr_insns + entry->nr_insns >= flow->period_end ||
			     c.stack_top == flow->stack_end ||
			     (output != PT_WALK_NOTHING && c.out >= walk->stream->limit) ||
			     !find_exit(walk, &c, entry, &exit)))
			break;

		take_run(walk, &c, entry, &exit, output);
		if (likely(exit.mapping == c.mapping))
			continue;

		enter_mapping(walk, &c, exit.mapping);
		if (output != PT_WALK_NOTHING)
			*c.out++ = itrace_item__with_pointer(ITRACE_ITEM_MAPPING, c.mapping, c.ip);
		nr_crossings = c.at == crossed_at ? nr_crossings + 1 : 0;
		crossed_at = c.at;
		if (unlikely(nr_crossings > MAX_BLIND_CROSSINGS))
			break;
	}

	if (output == PT_WALK_NOTHING)
		report_time(walk, &c);
	give_back_bits(flow, c.bits);
	flow->at = c.at;
	flow->ip = c.ip;
	flow->nr_insns = c.nr_insns;
	flow->stack_top = c.stack_top;
	flow->last_run = c.last_run;
	walk->mapping = c.mapping;
	walk->stream->end = c.out;
}

void pt_walk__run(struct pt_walk *walk)
{
	walk->first_item = walk->stream->end;
	walk->reported_time = walk->flow.sample_timestamp;
	update_period_end(&walk->flow, 0);

	/* Each call is inlined with a constant, so no loop has the tests of the others. */
	if (walk->output == PT_WALK_NOTHING)
		run(walk, PT_WALK_NOTHING);
	else if (walk->output == PT_WALK_RUNS)
		run(walk, PT_WALK_RUNS);
	else
		run(walk, PT_WALK_TIMED_RUNS);
}
