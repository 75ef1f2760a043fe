// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/cs-etm.h"
#include "origins.h"

/* Raw trace has no trace ID in it, but OpenCSD needs a valid one to create a decoder. */
#define ANY_VALID_ID	0x10

#define for_each_origin(origins, origin) list_for_each_entry(origin, &(origins)->list, node)

void cs_etm_origins__init(struct cs_etm_origins *origins, struct cs_etm_ids *ids, bool one_sink)
{
	INIT_LIST_HEAD(&origins->list);
	origins->ids = ids;
	origins->one_sink = one_sink;
}

void cs_etm_origins__exit(struct cs_etm_origins *origins)
{
	struct cs_etm_origin *origin, *next;

	list_for_each_entry_safe(origin, next, &origins->list, node) {
		list_del(&origin->node);
		free(origin);
	}
}

static void set_raw_source(struct cs_etm_origin *origin, const struct cs_etm_ids *ids)
{
	const struct cs_etm_cpu *unit = cs_etm_ids__cpu(ids, origin->cpu) ?: ids->cpus;
	u8 id = unit->id ?: unit->header_id;

	origin->raw_id = CS_IS_VALID_TRACE_ID(id) ? id : ANY_VALID_ID;
	origin->sources[origin->raw_id].unit = unit;
	origin->sources[origin->raw_id].cpu = origin->cpu;
	origin->nr_known = 1;
}

static struct cs_etm_origin *find_or_make(struct cs_etm_origins *origins, int cpu, bool raw)
{
	struct cs_etm_origin *origin;

	for_each_origin(origins, origin) {
		if (origin->cpu == cpu && origin->raw == raw) {
			/* The next fragment is likely to have the same origin. */
			list_move(&origin->node, &origins->list);
			return origin;
		}
	}

	origin = zalloc(sizeof(*origin));
	if (!origin)
		return NULL;
	origin->cpu = cpu;
	origin->raw = raw;
	if (raw)
		set_raw_source(origin, origins->ids);
	list_add(&origin->node, &origins->list);
	return origin;
}

struct cs_etm_origin *cs_etm_origins__add(struct cs_etm_origins *origins, int cpu, bool raw,
					  const u64 bytes[CS_ETM_NR_IDS])
{
	struct cs_etm_origin *origin = find_or_make(origins, cpu, raw);

	if (!origin)
		return NULL;
	if (raw) {
		origin->sources[origin->raw_id].bytes += bytes[0];
		return origin;
	}

	for (u8 id = 1; CS_IS_VALID_TRACE_ID(id); id++) {
		origin->nr_unknown += bytes[id] && !origin->sources[id].bytes;
		origin->sources[id].bytes += bytes[id];
	}
	return origin;
}

static bool is_unknown(const struct cs_etm_source *source)
{
	return source->bytes && !source->unit;
}

static void set_source(struct cs_etm_origin *origin, u8 id, const struct cs_etm_cpu *unit)
{
	if (!unit)
		return;
	origin->sources[id].unit = unit;
	origin->sources[id].cpu = unit->cpu;
	origin->nr_known++;
	origin->nr_unknown--;
}

static void resolve_on_sink(struct cs_etm_origin *origin, const struct cs_etm_ids *ids,
			    const struct cs_etm_cpu *sink_peer)
{
	for (u8 id = 1; origin->nr_unknown && CS_IS_VALID_TRACE_ID(id); id++) {
		if (is_unknown(&origin->sources[id]))
			set_source(origin, id, cs_etm_ids__find(ids, sink_peer, id));
	}
}

/* Returns the CPU of @origin if its ID record has arrived, or else NULL. */
static const struct cs_etm_cpu *cpu_with_hw_id(const struct cs_etm_origins *origins,
					       const struct cs_etm_origin *origin)
{
	const struct cs_etm_cpu *unit = cs_etm_ids__cpu(origins->ids, origin->cpu);

	return unit && unit->id ? unit : NULL;
}

bool cs_etm_origins__resolve(struct cs_etm_origins *origins)
{
	struct cs_etm_origin *origin;
	bool complete = true;

	for_each_origin(origins, origin) {
		const struct cs_etm_cpu *unit = cpu_with_hw_id(origins, origin);

		if (unit)
			resolve_on_sink(origin, origins->ids, unit);
		origin->nr_given_up = min(origin->nr_given_up, origin->nr_unknown);
		complete &= origin->nr_unknown == origin->nr_given_up;
	}
	return complete;
}

bool cs_etm_origins__fit_header(const struct cs_etm_origins *origins)
{
	const struct cs_etm_origin *origin;

	if (origins->ids->nr_hw_ids)
		return false;

	for_each_origin(origins, origin) {
		for (u8 id = 1; origin->nr_unknown && CS_IS_VALID_TRACE_ID(id); id++) {
			if (is_unknown(&origin->sources[id]) &&
			    !cs_etm_ids__find_in_header(origins->ids, id))
				return false;
		}
	}
	return true;
}

static bool sink_has_trace_of(const struct cs_etm_origins *origins, u32 sink, u8 id)
{
	const struct cs_etm_origin *origin;

	for_each_origin(origins, origin) {
		const struct cs_etm_cpu *unit = cpu_with_hw_id(origins, origin);

		if (unit && unit->sink == sink && origin->sources[id].bytes)
			return true;
	}
	return false;
}

enum fit { FIT_NONE, FIT_POSSIBLE, FIT_CONFIRMED };

/*
 * The ID record of @origin's CPU is lost. Could that CPU use the sink of
 * @sink_peer?
 *
 * Its buffers must then have an ID that is known on that sink, and also one
 * that is not, which is its own. The fit is confirmed if such an unknown ID
 * occurs in the sink's other buffers too. Otherwise there must be an unknown ID
 * for every CPU whose record is lost. If there are fewer, the IDs that seem to
 * match could belong to one of those CPUs on another sink.
 */
static enum fit fit_of_sink(const struct cs_etm_origins *origins,
			    const struct cs_etm_origin *origin, const struct cs_etm_cpu *sink_peer)
{
	int claimed = 0, unclaimed = 0, lost = 0;
	bool confirmed = false;

	for (u8 id = 1; CS_IS_VALID_TRACE_ID(id); id++) {
		if (!origin->sources[id].bytes)
			continue;
		if (cs_etm_ids__find(origins->ids, sink_peer, id)) {
			claimed++;
		} else {
			unclaimed++;
			confirmed |= sink_has_trace_of(origins, sink_peer->sink, id);
		}
	}
	if (!claimed || !unclaimed)
		return FIT_NONE;
	if (confirmed)
		return FIT_CONFIRMED;

	for (struct cs_etm_cpu *c = origins->ids->cpus; c < cs_etm_ids__end(origins->ids); c++)
		lost += !c->id && c->use == CS_ETM_CPU_TRACED;
	return unclaimed >= lost ? FIT_POSSIBLE : FIT_NONE;
}

/* Returns a CPU on the sink that fits @origin best, or NULL if none fits or there is a tie. */
static const struct cs_etm_cpu *infer_sink_peer(const struct cs_etm_origins *origins,
						const struct cs_etm_origin *origin)
{
	const struct cs_etm_cpu *best = NULL, *previous = NULL;
	enum fit best_fit = FIT_NONE, fit;
	bool tie = false;

	for (struct cs_etm_cpu *c = origins->ids->cpus; c < cs_etm_ids__end(origins->ids); c++) {
		if (!c->id || (previous && previous->sink == c->sink))
			continue;
		previous = c;

		fit = fit_of_sink(origins, origin, c);
		if (fit > best_fit) {
			best = c;
			best_fit = fit;
			tie = false;
		} else if (best && fit == best_fit && c->sink != best->sink) {
			tie = true;
		}
	}
	return tie ? NULL : best;
}

/*
 * Returns true if one ID can stand for different CPUs on different sinks. It
 * cannot if the kernel uses the header's IDs, which do not depend on the sink.
 */
static bool sinks_matter(const struct cs_etm_origins *origins)
{
	if (origins->one_sink || !origins->ids->header_is_wrong)
		return false;

	for (struct cs_etm_cpu *c = origins->ids->cpus; c < cs_etm_ids__end(origins->ids); c++) {
		if (c->has_sink)
			return true;
	}
	return false;
}

static void settle(struct cs_etm_origins *origins, struct cs_etm_origin *origin)
{
	const struct cs_etm_cpu *sink_peer = cpu_with_hw_id(origins, origin);

	if (!sink_peer && origin->cpu >= 0 && sinks_matter(origins)) {
		sink_peer = infer_sink_peer(origins, origin);
		if (!sink_peer)
			return;
	}
	resolve_on_sink(origin, origins->ids, sink_peer);

	for (u8 id = 1; CS_IS_VALID_TRACE_ID(id); id++) {
		if (is_unknown(&origin->sources[id]))
			set_source(origin, id, cs_etm_ids__find_in_header(origins->ids, id));
	}
}

void cs_etm_origins__settle(struct cs_etm_origins *origins)
{
	struct cs_etm_origin *origin;

	for_each_origin(origins, origin) {
		if (origin->nr_unknown)
			settle(origins, origin);
		origin->nr_given_up = origin->nr_unknown;
	}
}
