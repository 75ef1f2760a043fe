// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <stddef.h>

#include "util/alloc/arena.h"
#include "mappings.h"

/* A node of a treap, which is ordered by address and balanced by a hash of the address. */
struct itrace_mappings {
	struct itrace_mapping		mapping;
	const struct itrace_mappings	*left, *right;
	/* The first node that was made with this one. It tells the nodes of one edit apart. */
	const struct itrace_mappings	*edit;
};

struct edit {
	struct arena			*arena;
	const struct itrace_mappings	*first;
	bool				failed;
};

const struct itrace_mapping *itrace_mappings__find(const struct itrace_mappings *set, u64 addr)
{
	while (set && addr - set->mapping.start >= set->mapping.size)
		set = addr < set->mapping.start ? set->left : set->right;
	return set ? &set->mapping : NULL;
}

static u64 priority(const struct itrace_mappings *node)
{
	u64 hash = node->mapping.start * 0x9e3779b97f4a7c15ULL;

	return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15ULL;
}

/* Returns a copy of @node, or the node itself if no other set can have it yet. */
static struct itrace_mappings *writable(struct edit *edit, const struct itrace_mappings *node)
{
	struct itrace_mappings *copy;

	if (edit->first && node->edit == edit->first)
		return (struct itrace_mappings *)node;

	copy = arena__alloc(edit->arena, sizeof(*copy));
	if (!copy) {
		edit->failed = true;
		return NULL;
	}
	edit->first = edit->first ?: copy;
	*copy = *node;
	copy->edit = edit->first;
	return copy;
}

/* Parts the mappings that start at @addr or before it from the others. */
static void split(struct edit *edit, const struct itrace_mappings *set, u64 addr,
		  const struct itrace_mappings **low, const struct itrace_mappings **high)
{
	struct itrace_mappings *node;

	while (set && (node = writable(edit, set))) {
		if (node->mapping.start <= addr) {
			set = node->right;
			*low = node;
			low = &node->right;
		} else {
			set = node->left;
			*high = node;
			high = &node->left;
		}
	}
	*low = NULL;
	*high = NULL;
}

static const struct itrace_mappings *merge(struct edit *edit, const struct itrace_mappings *low,
					   const struct itrace_mappings *high)
{
	const struct itrace_mappings *root, **link = &root;

	while (low && high) {
		bool low_is_above = priority(low) > priority(high);
		struct itrace_mappings *node = writable(edit, low_is_above ? low : high);

		if (!node)
			return NULL;

		*link = node;
		if (low_is_above) {
			low = node->right;
			link = &node->right;
		} else {
			high = node->left;
			link = &node->left;
		}
	}
	*link = low ?: high;
	return root;
}

const struct itrace_mappings *itrace_mappings__replace(const struct itrace_mappings *set,
						       const struct itrace_mapping *new, int nr,
						       struct arena *arena)
{
	const struct itrace_mappings *low = NULL, *replaced, *high;
	struct edit edit = { .arena = arena };

	split(&edit, set, new[nr - 1].start + new[nr - 1].size - 1, &set, &high);
	if (new[0].start)
		split(&edit, set, new[0].start - 1, &low, &replaced);

	for (int i = 0; i < nr; i++) {
		const struct itrace_mappings node = { .mapping = new[i] };

		low = merge(&edit, low, writable(&edit, &node));
	}
	set = merge(&edit, low, high);
	return edit.failed ? NULL : set;
}
