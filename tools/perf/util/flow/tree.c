// SPDX-License-Identifier: GPL-2.0
#include "tree.h"

void flow_tree__exit(struct flow_tree *tree)
{
	arena__clear(&tree->arena);
	tree->nr_nodes = 0;
}

struct flow_node *flow_tree__add(struct flow_tree *tree, struct flow_node *parent,
				 struct flow_function *function)
{
	struct flow_node *node = must_alloc(arena__alloc(&tree->arena, sizeof(*node)));

	*node = (struct flow_node){
		.function = function, .parent = parent, .id = tree->nr_nodes++,
	};
	if (parent) {
		node->depth = parent->depth + 1;
		node->sibling = parent->child;
		parent->child = node;
	}
	return node;
}

struct flow_node *flow_tree__findnew(struct flow_tree *tree, struct flow_node *parent,
				     struct flow_function *function)
{
	for (struct flow_node **link = &parent->child; *link; link = &(*link)->sibling) {
		struct flow_node *node = *link;

		if (node->function != function)
			continue;

		/* An interpreter's loop has hundreds of callees, of which a few are hot. */
		*link = node->sibling;
		node->sibling = parent->child;
		parent->child = node;
		return node;
	}
	return flow_tree__add(tree, parent, function);
}

struct flow_node *flow_node__next(const struct flow_node *node, const struct flow_node *root)
{
	if (node->child)
		return node->child;
	while (node != root && !node->sibling)
		node = node->parent;
	return node == root ? NULL : node->sibling;
}
