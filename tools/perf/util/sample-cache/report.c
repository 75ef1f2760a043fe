// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/bits.h>
#include <linux/zalloc.h>

#include "util/addr_location.h"
#include "util/annotate.h"
#include "util/callchain.h"
#include "util/event.h"
#include "util/auxtrace/config.h"
#include "chains.h"
#include "util/hist.h"
#include "hists.h"
#include "util/map.h"
#include "report.h"
#include "util/sort.h"
#include "util/symbol_conf.h"
#include "util/thread.h"

/* A longer call chain takes the usual path. One from a trace has at most 1025 entries. */
#define MAX_CHAIN	2048

/* What is interned, and its value. */
enum {
	KIND_TASK = SAMPLE_CACHE_KINDS,	/* nothing: its address stands for the task in keys */
	KIND_SYMBOL,			/* a pointer to a struct chain_tree */
};

/* The variant of a frame's key has this, its cpumode, and the filters of the sample. */
#define FRAME_KEY	BIT(2)

/* The value for the address of a sample. That for a frame is a pointer to a struct chain_frame. */
struct report_entry {
	struct chain_tree	*tree;	/* NULL until a sample has been added */
	u64			*counter;
	int			socket;
	u8			filtered;
	char			level;
};

SAMPLE_TABLE_VALUE(struct report_entry);

struct report_cache {
	struct report_cache_params	params;
	struct fast_path_tally		tally;
	unsigned int			sort_traits;
	const char			*chain_obstacle;
	struct chains			*chains;
	u64				serial;

	/* The caller is resolving a sample that missed. Its entry may be NULL. */
	bool				missed;
	struct report_entry		*entry;

	/* The frames of the present sample, in the order of callchain_param. */
	size_t				nr_frames;
	u64				ips[MAX_CHAIN];
	u8				cpumodes[MAX_CHAIN];
	struct chain_link		links[MAX_CHAIN];

	struct sample_cache		samples;
};

/* The chains of such an event depend on more than their addresses. */
static bool has_other_frames(struct evsel *evsel)
{
	return evsel__has_br_stack(evsel) || evsel->core.attr.sample_type & PERF_SAMPLE_REGS_USER;
}

/*
 * Notes the frames that thread__resolve_callchain() would take from @chain.
 * Returns false unless each follows a context, of the kernel or of user space.
 */
static bool read_chain(struct report_cache *cache, const struct ip_callchain *chain)
{
	bool is_reversed = callchain_param.order != ORDER_CALLEE;
	size_t nr = 0, at = 0;
	u8 cpumode = 0;

	if (chain->nr > MAX_CHAIN)
		return false;

	for (size_t i = 0; i < chain->nr; i++)
		nr += chain->ips[i] < PERF_CONTEXT_MAX;

	for (size_t i = 0; i < chain->nr; i++) {
		size_t frame = is_reversed ? nr - 1 - at : at;
		u64 ip = chain->ips[i];

		if (ip == PERF_CONTEXT_KERNEL || ip == PERF_CONTEXT_USER) {
			cpumode = ip == PERF_CONTEXT_USER ? PERF_RECORD_MISC_USER :
							    PERF_RECORD_MISC_KERNEL;
			continue;
		}
		if (ip >= PERF_CONTEXT_MAX || !cpumode)
			return false;

		cache->ips[frame] = ip;
		cache->cpumodes[frame] = cpumode;
		at++;
	}
	cache->nr_frames = min_t(size_t, nr, max(cache->params.max_stack, 0));
	return true;
}

/* Returns false if @sample has to take the usual path. */
static __always_inline bool read_stacks(struct report_cache *cache, struct evsel *evsel,
					const struct perf_sample *sample)
{
	cache->nr_frames = 0;
	if (unlikely(sample->branch_stack)) {
		cache->tally.obstacle = "branch stacks";
		return false;
	}
	if (!sample->callchain || !(symbol_conf.use_callchain || symbol_conf.cumulate_callchain))
		return true;
	if (!cache->chain_obstacle && !has_other_frames(evsel) &&
	    read_chain(cache, sample->callchain))
		return true;

	cache->tally.obstacle = cache->chain_obstacle ?: "this kind of call chain";
	return false;
}

static noinline struct sample_cache_task *look_up_task(struct report_cache *cache,
						       struct machine *machine, struct evsel *evsel,
						       const struct perf_sample *sample)
{
	bool by_cpu = cache->params.by_cpu || cache->sort_traits & SORT_TRAIT_CPU;
	struct sample_cache_task *task;

	task = sample_cache__task(&cache->samples, machine, evsel, sample);
	if (task && !task->priv)
		task->priv = sample_table__intern(&cache->samples.table, KIND_TASK,
						  sample_cache_task__name(task), (uintptr_t)evsel,
						  by_cpu ? sample->cpu : 0);
	return task && task->priv ? task : NULL;
}

/*
 * Returns the place for the tree of all addresses in @al's symbol, or NULL if
 * they do not share one. This spares most new addresses a search of the histogram.
 */
static struct chain_tree **symbol_tree(struct report_cache *cache, struct sample_cache_task *task,
				       const struct addr_location *al)
{
	if (!al->sym || cache->sort_traits & SORT_TRAIT_ADDRESS)
		return NULL;
	return sample_table__intern(&cache->samples.table, KIND_SYMBOL, (uintptr_t)al->sym,
				    (uintptr_t)task->priv, sideband_gen.kernel << 8 | al->filtered);
}

/* Adds @sample to the entry for @al, and returns its tree. */
static struct chain_tree *add_to_entry(struct report_cache *cache, struct sample_cache_task *task,
				       struct evsel *evsel, struct perf_sample *sample,
				       struct addr_location *al, bool sample_self)
{
	struct chain_tree **known = symbol_tree(cache, task, al), *tree;
	struct hist_entry *he;

	if (known && *known) {
		hist_entry__add_sample((*known)->he, sample, al->map, al->cpumode, sample_self);
		return *known;
	}

	he = hists__add_entry(evsel__hists(evsel), al, /*parent=*/NULL, /*bi=*/NULL,
			      /*mi=*/NULL, /*ki=*/NULL, sample, sample_self);
	tree = he ? chains__tree(cache->chains, he) : NULL;
	if (known)
		*known = tree;
	return tree;
}

/* A sample whose own entry has been found, and whose frames are being added. */
struct chain_walk {
	struct sample_cache_task	*task;
	struct evsel			*evsel;
	struct perf_sample		*sample;
	const struct report_entry	*entry;
	/* A frame without a map takes these from the one before it. */
	u8				cpumode;
	char				level;
};

/*
 * Finds the histogram entry of @frame for --children. It is not known yet whether
 * the chain has passed through that entry already, so this adds nothing to it.
 */
static struct chain_tree *find_caller(struct report_cache *cache, const struct chain_walk *walk,
				      struct chain_frame *frame, struct addr_location *al)
{
	struct callchain_cursor_node node = { .ip = frame->ip, .ms = frame->ms };
	struct perf_sample no_period = *walk->sample;
	struct chain_tree *tree;

	al->cpu = no_period.cpu;
	al->socket = walk->entry->socket;
	al->filtered = walk->entry->filtered;
	al->cpumode = walk->cpumode;
	al->level = walk->level;
	fill_callchain_info(al, &node, /*hide_unresolved=*/false);
	frame->cpumode = al->cpumode;
	frame->level = al->level;

	no_period.period = 0;
	tree = add_to_entry(cache, walk->task, walk->evsel, &no_period, al, /*sample_self=*/false);
	if (tree)
		tree->he->stat_acc->nr_events--;
	return tree;
}

static noinline struct chain_frame *resolve_frame(struct report_cache *cache,
						  const struct chain_walk *walk, u8 cpumode, u64 ip)
{
	struct chain_frame *frame;
	struct addr_location al;

	addr_location__init(&al);
	thread__find_symbol(walk->task->map_cache.thread, cpumode, ip, &al);
	frame = chains__frame(cache->chains, &al, ip);
	if (frame && symbol_conf.cumulate_callchain) {
		frame->tree = find_caller(cache, walk, frame, &al);
		if (!frame->tree)
			frame = NULL;
	}
	addr_location__exit(&al);
	return frame;
}

static __always_inline const struct chain_frame *find_frame(struct report_cache *cache,
							    const struct chain_walk *walk,
							    u8 cpumode, u64 ip)
{
	struct sample_key key = {
		.ip = ip,
		.addr = (uintptr_t)walk->task->priv,
		.variant = walk->entry->filtered << 3 | FRAME_KEY | cpumode,
		.ip_map = sample_cache__map_id(&cache->samples, walk->task, cpumode, ip),
	};
	struct chain_frame **known = NULL, *frame;

	if (likely(key.ip_map))
		known = sample_cache__findnew(&cache->samples, walk->task, key);
	if (likely(known && *known))
		return *known;

	frame = resolve_frame(cache, walk, cpumode, ip);
	if (known)
		*known = frame;
	return frame;
}

/* With --children, each entry gets the sample once, however often it is in the chain. */
static int add_frames(struct report_cache *cache, struct chain_walk *walk)
{
	struct chain_tree *self = walk->entry->tree;
	size_t nr = cache->nr_frames;
	bool lacks_symbol = false;

	self->serial = ++cache->serial;
	for (size_t i = 0; i < nr; i++) {
		const struct chain_frame *frame = find_frame(cache, walk, cache->cpumodes[i],
							     cache->ips[i]);

		if (!frame)
			return -ENOMEM;

		lacks_symbol |= !frame->ms.sym;
		cache->links[i] = (struct chain_link){ .frame = frame };
		if (frame->ms.map) {
			walk->cpumode = frame->cpumode;
			walk->level = frame->level;
		}
		if (frame->tree && frame->tree->serial != cache->serial) {
			frame->tree->serial = cache->serial;
			cache->links[i].tree = frame->tree;
			hist_entry__add_sample(frame->tree->he, walk->sample, frame->ms.map,
					       walk->cpumode, /*sample_self=*/false);
		}
	}

	if (lacks_symbol && cache->params.count_chain) {
		const struct callchain_cursor *cursor = chains__cursor(cache->chains, cache->links,
								       nr);

		if (!cursor)
			return -ENOMEM;
		cache->params.count_chain(cursor);
	}
	if (!symbol_conf.use_callchain)
		return 0;
	return chains__add(cache->chains, self, cache->links, nr, walk->sample->period);
}

/* Does the rest of what hist_entry_iter__add() would, once the sample is in its own entry. */
static __always_inline int finish_sample(struct report_cache *cache, struct sample_cache_task *task,
					 struct evsel *evsel, struct perf_sample *sample,
					 const struct report_entry *entry, u64 addr)
{
	struct hist_entry *he = entry->tree->he;
	int err = 0;

	hists__inc_nr_samples(he->hists, he->filtered);
	if (cache->params.annotate)
		err = hist_entry__inc_addr_samples(he, sample, evsel, addr);
	if (cache->nr_frames && !err) {
		struct chain_walk walk = { task, evsel, sample, entry, sample->cpumode,
					   entry->level };

		err = add_frames(cache, &walk);
	}
	return err ?: 1;
}

int report_cache__add(struct report_cache *cache, struct perf_sample *sample, struct evsel *evsel,
		      struct machine *machine)
{
	struct sample_cache_task *task;
	struct report_entry *entry;
	struct sample_key key;
	struct map *map;

	if (!cache)
		return 0;

	cache->tally.all++;
	cache->missed = false;
	if (unlikely(sample_cache__is_full(&cache->samples) &&
		     sample_cache__clear(&cache->samples)))
		return -ENOMEM;
	if (unlikely(cache->params.obstacle || !read_stacks(cache, evsel, sample)))
		return 0;

	cache->missed = true;
	cache->entry = NULL;
	task = sample_cache__known_task(&cache->samples, evsel, sample);
	if (unlikely(!task || !task->priv))
		task = look_up_task(cache, machine, evsel, sample);
	if (unlikely(!task))
		return 0;

	key = (struct sample_key){
		.ip = sample->ip,
		.addr = (uintptr_t)task->priv,
		.variant = sample->cpumode,
		.ip_map = sample_cache__map_id(&cache->samples, task, sample->cpumode, sample->ip),
	};
	entry = key.ip_map ? sample_cache__findnew(&cache->samples, task, key) : NULL;
	if (unlikely(!entry || !entry->tree)) {
		cache->entry = entry;
		return 0;
	}

	cache->tally.fast++;
	++*entry->counter;
	map = sample_cache_task__map(task, key.ip_map);
	hist_entry__add_sample(entry->tree->he, sample, map, sample->cpumode, /*sample_self=*/true);
	return finish_sample(cache, task, evsel, sample, entry,
			     map ? map__map_ip(map, sample->ip) : sample->ip);
}

int report_cache__add_resolved(struct report_cache *cache, struct perf_sample *sample,
			       struct evsel *evsel, struct machine *machine,
			       struct addr_location *al)
{
	struct sample_cache_task *task;
	struct report_entry entry;

	if (!cache || cache->params.obstacle)
		return 0;

	task = cache->missed ? look_up_task(cache, machine, evsel, sample) : NULL;
	if (!task) {
		/* The caller may append to a tree whose earlier chains have only been collected. */
		if (sample->callchain && !has_other_frames(evsel))
			return chains__flush(cache->chains);
		return 0;
	}

	entry = (struct report_entry){
		.tree = add_to_entry(cache, task, evsel, sample, al, /*sample_self=*/true),
		.counter = sample_cache__counter(&cache->samples, cache->params.counter, al),
		.socket = al->socket,
		.filtered = al->filtered,
		.level = al->level,
	};
	if (!entry.tree)
		return -ENOMEM;

	if (cache->entry)
		*cache->entry = entry;
	return finish_sample(cache, task, evsel, sample, &entry, al->addr);
}

/* These options make a frame depend on more than its address, or on other frames. */
static const char *find_chain_obstacle(const struct report_cache *cache)
{
	if (callchain_param.key != CCKEY_FUNCTION)
		return "call chains by address or source line";
	if (have_ignore_callees)
		return "--ignore-callees";
	if (symbol_conf.hide_unresolved)
		return "call chains with --hide-unresolved";
	return cache->sort_traits & SORT_TRAIT_SOCKET ? "call chains by socket" : NULL;
}

static const char *start(struct report_cache *cache)
{
	struct perf_hpp_fmt *fmt;

	perf_hpp_list__for_each_sort_list(&perf_hpp_list, fmt)
		cache->sort_traits |= perf_hpp__sort_traits(fmt);
	if (cache->sort_traits & SORT_TRAIT_OTHER || perf_hpp_list.parent)
		return "a sort key";
	if (symbol_conf.res_sample)
		return "--samples";
	if (symbol_conf.show_branchflag_count)
		return "--branch-history";

	cache->chain_obstacle = find_chain_obstacle(cache);
	cache->chains = chains__new();
	return !cache->chains || sample_cache__clear(&cache->samples) ? "out of memory" : NULL;
}

struct report_cache *report_cache__new(const struct report_cache_params *params)
{
	struct report_cache *cache = zalloc(sizeof(*cache));

	if (cache) {
		cache->params = *params;
		cache->params.obstacle = fast_path__obstacle() ?: params->obstacle ?: start(cache);
		cache->tally.obstacle = cache->params.obstacle;
	}
	return cache;
}

/* In a fractal, the limit is a share of each node and not of the total. */
static bool shows_only_large_branches(const struct report_cache *cache)
{
	return cache->params.is_text && callchain_param.mode != CHAIN_GRAPH_REL &&
	       !symbol_conf.report_hierarchy && !(cache->sort_traits & SORT_TRAIT_MERGES);
}

int report_cache__delete(struct report_cache *cache)
{
	int err = 0;

	if (!cache)
		return 0;

	if (cache->chains && symbol_conf.use_callchain)
		err = shows_only_large_branches(cache) ? chains__build_shown(cache->chains) :
							 chains__flush(cache->chains);
	if (cache->tally.all)
		fast_path__report("report", "samples", &cache->tally);
	chains__delete(cache->chains);
	sample_cache__exit(&cache->samples);
	free(cache);
	return err;
}
