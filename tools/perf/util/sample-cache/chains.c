// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/addr_location.h"
#include "util/callchain.h"
#include "chains.h"
#include "util/dso.h"
#include "util/hist.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/symbol.h"
#include "table.h"
#include "util/thread.h"

/* What is interned, and its value. */
enum {
	KIND_TREE,	/* a pointer to a struct chain_tree */
	KIND_CHAIN,	/* a pointer to a struct chain */
	KIND_FUNCTION,	/* a struct chain_function */
	KIND_DSO,	/* a struct dso_use */
};

/* A chain, and the sum of the periods of all that equal it. A link without a frame ends it. */
struct chain {
	struct chain		*newer;
	struct chain_tree	*self;
	u64			period;
	size_t			nr;
	struct chain_link	links[];
};

/* A part of a chain on its way down a tree. It has come as far as @link. */
struct chain_path {
	const struct chain_link	*link;
	u64			period;
	struct chain_path	*next;
};

/* The paths that go on to one function, while those of a node are sorted. Otherwise it is zero. */
struct chain_function {
	struct chain_path	*paths;
	u64			period;
	struct chain_function	*next;
};

/* Which frames there have been in a dso. */
struct dso_use {
	u64	bias;	/* the distance from its own addresses to those in memory */
	bool	has_symbols, has_addresses, has_moved;
};

SAMPLE_TABLE_VALUE(struct chain_function);
SAMPLE_TABLE_VALUE(struct dso_use);

struct chains {
	struct sample_table		table;
	bool				is_flushed;
	struct chain			*first, **end;	/* in the order of their first samples */
	struct chain_tree		*trees;
	struct chain_frame		*frames;

	struct callchain_cursor		cursor;
	struct callchain_cursor_node	*nodes;
	size_t				nr_nodes;
};

struct chain_tree *chains__tree(struct chains *chains, struct hist_entry *he)
{
	struct chain_tree **tree = sample_table__intern(&chains->table, KIND_TREE, (uintptr_t)he,
							0, 0);

	if (tree && !*tree) {
		*tree = arena__alloc(&chains->table.arena, sizeof(**tree));
		if (!*tree)
			return NULL;

		**tree = (struct chain_tree){ .he = he, .older = chains->trees,
					      .was_named = thread__comm_set(he->thread) };
		chains->trees = *tree;
	}
	return tree ? *tree : NULL;
}

/*
 * A tree orders two frames by their symbols if both have one, and otherwise by
 * their addresses in memory. If a dso has frames of both kinds, and is mapped at
 * more than one address, that order contradicts itself. Then the tree depends on
 * the sequence of all chains, so they can no longer be collected.
 */
static int note_use(struct chains *chains, const struct addr_location *al, u64 dso, u64 ip)
{
	struct dso_use *use = sample_table__intern(&chains->table, KIND_DSO, dso, 0, 0);

	if (!use)
		return -ENOMEM;

	if (use->has_symbols || use->has_addresses)
		use->has_moved |= use->bias != ip - al->addr;
	use->bias = ip - al->addr;
	use->has_symbols |= !!al->sym;
	use->has_addresses |= !al->sym;
	return use->has_symbols && use->has_addresses && use->has_moved ? chains__flush(chains) : 0;
}

struct chain_frame *chains__frame(struct chains *chains, const struct addr_location *al, u64 ip)
{
	const struct dso *dso = al->map ? map__dso(al->map) : NULL;
	struct chain_frame *frame = arena__alloc(&chains->table.arena, sizeof(*frame));
	struct chain_function *function = sample_table__intern(&chains->table, KIND_FUNCTION,
							       al->sym ? al->sym->start : ip,
							       (uintptr_t)dso, !al->sym);

	if (!frame || !function || note_use(chains, al, (uintptr_t)dso, ip))
		return NULL;

	*frame = (struct chain_frame){
		.function = function,
		.ms = { .maps = maps__get(al->maps), .map = map__get(al->map), .sym = al->sym },
		.ip = ip,
		.older = chains->frames,
	};
	chains->frames = frame;
	return frame;
}

struct callchain_cursor *chains__cursor(struct chains *chains, const struct chain_link *links,
					size_t nr)
{
	if (nr > chains->nr_nodes) {
		free(chains->nodes);
		chains->nodes = calloc(2 * nr, sizeof(*chains->nodes));
		chains->nr_nodes = chains->nodes ? 2 * nr : 0;
		if (!chains->nodes)
			return NULL;
	}

	for (size_t i = 0; i < nr; i++) {
		chains->nodes[i].ip = links[i].frame->ip;
		chains->nodes[i].ms = links[i].frame->ms;
		chains->nodes[i].next = &chains->nodes[i + 1];
	}
	chains->cursor = (struct callchain_cursor){ .first = chains->nodes, .nr = nr };
	return &chains->cursor;
}

static int append(struct callchain_cursor *cursor, struct chain_tree *tree, u64 period)
{
	return !cursor || callchain_append(tree->he->callchain, cursor, period) ? -ENOMEM : 0;
}

static int append_to_all(struct chains *chains, struct chain_tree *self,
			 const struct chain_link *links, size_t nr, u64 period)
{
	struct callchain_cursor *cursor = chains__cursor(chains, links, nr);
	int err = append(cursor, self, period);

	for (size_t i = 0; i < nr && !err; i++, cursor->first++, cursor->nr--) {
		if (links[i].tree)
			err = append(cursor, links[i].tree, period);
	}
	return err;
}

static bool has_links(const struct chain *chain, const struct chain_link *links)
{
	for (size_t i = 0; i < chain->nr; i++) {
		if (chain->links[i].tree != links[i].tree ||
		    chain->links[i].frame->function != links[i].frame->function)
			return false;
	}
	return true;
}

static struct chain *findnew_chain(struct chains *chains, struct chain_tree *self,
				   const struct chain_link *links, size_t nr)
{
	struct chain **found, *chain;
	u64 hash = 0;

	for (size_t i = 0; i < nr; i++)
		hash = sample_table__mix(hash, (uintptr_t)links[i].frame->function +
					       3 * (uintptr_t)links[i].tree);
	found = sample_table__intern(&chains->table, KIND_CHAIN, hash, (uintptr_t)self, nr);
	if (!found)
		return NULL;
	if (*found && has_links(*found, links))
		return *found;

	chain = arena__alloc(&chains->table.arena, sizeof(*chain) + (nr + 1) * sizeof(*links));
	if (!chain)
		return NULL;

	*chain = (struct chain){ .self = self, .nr = nr };
	memcpy(chain->links, links, nr * sizeof(*links));
	chain->links[nr] = (struct chain_link){};
	*chains->end = chain;
	chains->end = &chain->newer;
	*found = chain;
	return chain;
}

int chains__add(struct chains *chains, struct chain_tree *self, const struct chain_link *links,
		size_t nr, u64 period)
{
	struct chain *chain;

	if (chains->is_flushed)
		return append_to_all(chains, self, links, nr, period);

	chain = findnew_chain(chains, self, links, nr);
	if (!chain)
		return -ENOMEM;

	chain->period += period;
	return 0;
}

int chains__flush(struct chains *chains)
{
	int err = 0;

	for (struct chain *chain = chains->first; chain && !err; chain = chain->newer)
		err = append_to_all(chains, chain->self, chain->links, chain->nr, chain->period);
	chains->first = NULL;
	chains->is_flushed = true;
	return err;
}

/* No branch with a smaller period is shown, whichever total the report uses. */
static u64 least_shown(const struct chain_tree *tree)
{
	return tree->he->hists->callchain_non_filtered_period * (callchain_param.min_percent / 100);
}

/* Appends the @nr frames of a path that come before @end. */
static int append_path(struct chains *chains, struct chain_tree *tree, const struct chain_link *end,
		       size_t nr, u64 period)
{
	return append(chains__cursor(chains, end - nr, nr), tree, period);
}

/*
 * Sorts @paths by the function to which they go on, and returns a list of those
 * functions. The period of the paths that end is added to *@ended.
 */
static struct chain_function *split_paths(struct chain_path *paths, u64 *ended)
{
	struct chain_function *functions = NULL;

	for (struct chain_path *path = paths, *next; path; path = next) {
		const struct chain_frame *frame = path->link->frame;
		struct chain_function *function;

		next = path->next;
		if (!frame) {
			*ended += path->period;
			continue;
		}

		function = frame->function;
		if (!function->paths) {
			function->next = functions;
			functions = function;
		}
		path->link++;
		path->next = function->paths;
		function->paths = path;
		function->period += path->period;
	}
	return functions;
}

/* A shown node whose paths, which have their first @depth frames in common, are yet to be split. */
struct branch {
	struct chain_path	*paths;
	size_t			depth;
	struct branch		*next;
};

static int add_branch(struct chains *chains, struct branch **todo, struct chain_path *paths,
		      size_t depth)
{
	struct branch *branch = arena__alloc(&chains->table.arena, sizeof(*branch));

	if (!branch)
		return -ENOMEM;

	*branch = (struct branch){ .paths = paths, .depth = depth, .next = *todo };
	*todo = branch;
	return 0;
}

/*
 * Appends what ends at @branch, and adds its shown children to @todo. The hidden
 * ones only have to fork the tree there and to add to its period. So they are cut
 * after their first frame, and as many as still stay hidden are put together.
 */
static int build_branch(struct chains *chains, struct chain_tree *tree, const struct branch *branch,
			struct branch **todo)
{
	const struct chain_link *here = branch->paths->link, *hidden = NULL;
	u64 least = least_shown(tree), ended = 0, hidden_period = 0;
	struct chain_function *function = split_paths(branch->paths, &ended);
	size_t depth = branch->depth;
	int err = ended ? append_path(chains, tree, here, depth, ended) : 0;

	while (function && !err) {
		struct chain_function child = *function;

		*function = (struct chain_function){};
		function = child.next;
		if (child.period >= least) {
			err = add_branch(chains, todo, child.paths, depth + 1);
		} else if (hidden && hidden_period + child.period < least) {
			hidden_period += child.period;
		} else {
			if (hidden)
				err = append_path(chains, tree, hidden, depth + 1, hidden_period);
			hidden = child.paths->link;
			hidden_period = child.period;
		}
	}
	return err || !hidden ? err : append_path(chains, tree, hidden, depth + 1, hidden_period);
}

static int build_tree(struct chains *chains, struct chain_tree *tree)
{
	struct branch *todo = NULL;
	int err = add_branch(chains, &todo, tree->paths - 1, 0);

	while (todo && !err) {
		const struct branch *branch = todo;

		todo = branch->next;
		err = build_branch(chains, tree, branch, &todo);
	}
	return err;
}

static void count_path(struct chain_tree *tree, const struct chain *chain, size_t first)
{
	tree->period += chain->period;
	tree->nr_paths++;
	tree->max_depth = max(tree->max_depth, chain->nr - first);
}

/* The paths of a tree fill an array, and each points to the one before it. */
static void store_path(struct chain_tree *tree, const struct chain *chain, size_t first)
{
	struct chain_path *path = tree->paths;

	if (!path)
		return;

	path->link = &chain->links[first];
	path->period = chain->period;
	path->next = tree->nr_paths++ ? path - 1 : NULL;
	tree->paths++;
}

typedef void (*path_fn_t)(struct chain_tree *tree, const struct chain *chain, size_t first);

/* Calls @fn for each part of a chain that goes to a tree, with the index of its first link. */
static __always_inline void visit_paths(struct chains *chains, path_fn_t fn)
{
	for (struct chain *chain = chains->first; chain; chain = chain->newer) {
		fn(chain->self, chain, 0);
		for (size_t i = 0; i < chain->nr; i++) {
			if (chain->links[i].tree)
				fn(chain->links[i].tree, chain, i);
		}
	}
}

int chains__build_shown(struct chains *chains)
{
	struct chain_tree *tree;
	int err = 0;

	if (chains->is_flushed)
		return 0;

	/* A thread's first name also renames its entries, and may make them equal to others. */
	for (tree = chains->trees; tree; tree = tree->older) {
		if (!least_shown(tree) || tree->was_named != thread__comm_set(tree->he->thread))
			return chains__flush(chains);
	}

	visit_paths(chains, count_path);
	for (tree = chains->trees; tree; tree = tree->older) {
		/* Entries with equal shares are sorted by this, whether they show a tree or not. */
		tree->he->callchain->max_depth = tree->max_depth;
		if (tree->period < least_shown(tree))
			continue;

		tree->paths = arena__alloc(&chains->table.arena,
					   tree->nr_paths * sizeof(*tree->paths));
		if (!tree->paths)
			return -ENOMEM;
		tree->nr_paths = 0;
	}

	visit_paths(chains, store_path);
	for (tree = chains->trees; tree && !err; tree = tree->older) {
		if (tree->paths)
			err = build_tree(chains, tree);
	}
	return err;
}

struct chains *chains__new(void)
{
	struct chains *chains = zalloc(sizeof(*chains));

	if (!chains || sample_table__init(&chains->table)) {
		free(chains);
		return NULL;
	}
	chains->end = &chains->first;
	/* An interned chain would count as one sample. */
	chains->is_flushed = callchain_param.value == CCVAL_COUNT;
	return chains;
}

void chains__delete(struct chains *chains)
{
	if (!chains)
		return;

	for (struct chain_frame *frame = chains->frames; frame; frame = frame->older)
		map_symbol__exit(&frame->ms);
	sample_table__exit(&chains->table);
	free(chains->nodes);
	free(chains);
}
