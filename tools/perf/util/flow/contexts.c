// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/zalloc.h>

#include "contexts.h"

/* A thread has a tree of its own, as it may yet find callers above its root. */
struct thread_tree {
	struct flow_tree	tree;
	struct flow_node	*root;
	const char		*comm;
	struct flow_costs	charged;
};

static struct flow_node *command_root(struct flow_contexts *contexts, const char *comm)
{
	struct flow_command *command;

	array__for_each(&contexts->commands, command) {
		if (!strcmp(command->comm, comm))
			return command->root;
	}
	command = array__add(&contexts->commands);
	*command = (struct flow_command){ comm, flow_tree__add(&contexts->tree, NULL, NULL) };
	return command->root;
}

static void merge(struct flow_contexts *contexts, struct thread_tree *thread)
{
	struct flow_node **merged = must_alloc(calloc(thread->tree.nr_nodes, sizeof(*merged)));
	const struct flow_node *node = thread->root;

	merged[node->id] = command_root(contexts, thread->comm);
	while ((node = flow_node__next(node, thread->root))) {
		struct flow_node *into = merged[node->parent->id];

		if (into->depth < FLOW_CONTEXT_DEPTH) {
			into = flow_tree__findnew(&contexts->tree, into, node->function);
			into->nr_calls += node->nr_calls;
		}
		flow_costs__add(&into->own, &node->own);
		merged[node->id] = into;
	}
	free(merged);
	flow_tree__exit(&thread->tree);
}

static void charge(struct flow_thread *thread, struct flow_node *node)
{
	struct thread_tree *own = thread->data;

	flow_costs__add_since(&node->own, &own->charged, &thread->costs);
	own->charged = thread->costs;
}

static void start_tree(struct flow_contexts *contexts, struct flow_thread *thread)
{
	struct thread_tree *own = thread->data;

	if (own)
		merge(contexts, own);
	else
		own = must_alloc(zalloc(sizeof(*own)));
	thread->data = own;
	own->root = flow_tree__add(&own->tree, NULL, NULL);
	own->comm = thread->comm;
	own->charged = thread->costs;
}

/* The old root becomes the frame's node, and so all that has run so far its callees. */
static struct flow_node *add_outer(struct thread_tree *own, struct flow_function *function)
{
	struct flow_node *node = own->root;

	own->root = flow_tree__add(&own->tree, NULL, NULL);
	own->root->child = node;
	node->parent = own->root;
	node->function = function;
	return node;
}

static void enter(struct flow_sink *sink, struct flow_thread *thread, struct flow_frame *frame)
{
	struct flow_node *parent, *node;
	struct thread_tree *own;

	if (frame->flags & FLOW_FRAME_FIRST)
		start_tree(container_of(sink, struct flow_contexts, sink), thread);

	own = thread->data;
	parent = frame[-1].data ?: own->root;
	charge(thread, parent);
	if (frame->flags & FLOW_FRAME_OUTER)
		node = add_outer(own, frame->function);
	else if (flow_thread__depth(thread) > FLOW_CONTEXT_DEPTH)
		node = parent;
	else
		node = flow_tree__findnew(&own->tree, parent, frame->function);

	node->nr_calls += frame->flags & FLOW_FRAME_COUNTED && node != parent;
	frame->data = node;
	/* An exec changes the name before the old program's frames are left. */
	if (!flow_function__is_pseudo(frame->function) && !frame->function->is_kernel)
		own->comm = thread->comm;
}

static void leave(struct flow_sink *sink __maybe_unused, struct flow_thread *thread,
		  struct flow_frame *frame)
{
	charge(thread, frame->data);
}

static void end(struct flow_sink *sink, struct flow_thread *thread)
{
	if (thread->data)
		merge(container_of(sink, struct flow_contexts, sink), thread->data);
	zfree(&thread->data);
}

void flow_contexts__init(struct flow_contexts *contexts)
{
	*contexts = (struct flow_contexts){
		.sink = { .enter = enter, .leave = leave, .end = end },
	};
}

void flow_contexts__exit(struct flow_contexts *contexts)
{
	flow_tree__exit(&contexts->tree);
	free(contexts->commands.items);
}
