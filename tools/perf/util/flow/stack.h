/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows a thread's stack through its branches.
 *
 * A trace has no stack pointer, and what a branch means shows only at its target:
 * a jump to the start of a function is a tail call, and one into the middle of a
 * function that is on the stack is a longjmp() or an exception. So a transfer
 * stays pending until the thread arrives at its next instruction.
 */
#ifndef __PERF_FLOW_STACK_H
#define __PERF_FLOW_STACK_H

#include "frames.h"
#include "legs.h"

struct flow_stack {
	struct flow_thread	thread;
	enum flow_transfer	pending;
	u64			return_addr;	/* of a pending call */
	bool			is_lost;	/* in a gap that has been counted */
	bool			has_setjmp;
	bool			has_new_program;	/* when it next runs user code */
	struct flow_functions	*functions;
};

void flow_stack__init(struct flow_stack *stack, struct flow_functions *functions,
		      struct flow_sink *sink);

/* The thread runs the instruction at @addr. Call this before charging anything for it. */
void __flow_stack__arrive(struct flow_stack *stack, struct flow_place place, u64 addr);

static __always_inline void flow_stack__arrive(struct flow_stack *stack, struct flow_place place,
					       u64 addr)
{
	struct flow_thread *thread = &stack->thread;
	const struct flow_frame *top = thread->top;

	if (stack->pending == FLOW_BY_CALL && likely(place.is_entry) &&
	    likely(place.function->kind == FLOW_PLAIN))
		flow_thread__push(thread, place.function, stack->return_addr, 0);
	else if (stack->pending == FLOW_BY_RETURN && likely(top->return_addr == addr) &&
		 likely(top[-1].function == place.function && !(top->flags & FLOW_FRAME_TAIL)))
		flow_thread__pop(thread);
	else if (stack->pending > FLOW_BY_INDIRECT_JUMP || top->function != place.function ||
		 (stack->pending == FLOW_BY_INDIRECT_JUMP && place.is_entry))
		__flow_stack__arrive(stack, place, addr);
	stack->pending = FLOW_BY_JUMP;
}

/*
 * The thread enters the kernel by a system call or an interrupt, which @kind says,
 * and should come back to @return_addr. The handler may not be traced.
 */
void flow_stack__trap(struct flow_stack *stack, enum flow_kind kind, u64 return_addr,
		      bool is_traced);

/* The thread goes on where it is not traced, or its trace starts again. */
void flow_stack__stop(struct flow_stack *stack);
void flow_stack__start(struct flow_stack *stack);

/* Some of the thread's trace is lost. */
void flow_stack__lose(struct flow_stack *stack);

/* Gives a new process the frames of its parent's user code. */
void flow_stack__inherit(struct flow_stack *stack, const struct flow_stack *parent);

static inline bool flow_stack__is_running(const struct flow_stack *stack)
{
	return stack->pending != FLOW_BY_RESUMING;
}

#endif /* __PERF_FLOW_STACK_H */
