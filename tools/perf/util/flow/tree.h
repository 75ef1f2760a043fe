/* SPDX-License-Identifier: GPL-2.0 */
/* A call tree, which has a node for each stack that has been seen. */
#ifndef __PERF_FLOW_TREE_H
#define __PERF_FLOW_TREE_H

#include "functions.h"

struct flow_node {
	struct flow_function	*function;	/* NULL for a root */
	struct flow_node	*parent, *child, *sibling;
	u32			id;		/* counts from 0 */
	u32			depth;		/* below the root that it was added under */

	/* The rest is for the tree's user. */
	u64			nr_calls;
	struct flow_costs	own;
};

/* A zeroed structure has no nodes. */
struct flow_tree {
	struct arena	arena;
	u32		nr_nodes;
};

void flow_tree__exit(struct flow_tree *tree);

/* Adds a node. With a @parent of NULL it is a root. */
struct flow_node *flow_tree__add(struct flow_tree *tree, struct flow_node *parent,
				 struct flow_function *function);

/* Returns the child of @parent for @function, which it adds if there is none. */
struct flow_node *flow_tree__findnew(struct flow_tree *tree, struct flow_node *parent,
				     struct flow_function *function);

/* Walks a tree with each node before its children. Returns NULL after the last. */
struct flow_node *flow_node__next(const struct flow_node *node, const struct flow_node *root);

#endif /* __PERF_FLOW_TREE_H */
