// SPDX-License-Identifier: GPL-2.0
#include "stack.h"

/* The kernel restarts a system call by going back over its instruction, of 2 or 4 bytes. */
#define MAX_SYSCALL_SIZE	4
/* And it skips an instruction that it has emulated, such as a read of an ID register on Arm. */
#define MAX_INSN_SIZE		15

void flow_stack__init(struct flow_stack *stack, struct flow_functions *functions,
		      struct flow_sink *sink)
{
	*stack = (struct flow_stack){ .pending = FLOW_BY_RESUMING, .functions = functions };
	flow_thread__init(&stack->thread, functions, sink);
}

static bool is_pseudo(const struct flow_frame *frame)
{
	return flow_function__is_pseudo(frame->function);
}

static u32 count_pseudo(const struct flow_stack *stack, enum flow_kind kind)
{
	return flow_thread__count(&stack->thread, flow_functions__pseudo(stack->functions, kind));
}

static void push_pseudo(struct flow_stack *stack, enum flow_kind kind, u64 return_addr)
{
	flow_thread__push(&stack->thread, flow_functions__pseudo(stack->functions, kind),
			  return_addr, 0);
}

static void push(struct flow_stack *stack, struct flow_function *function, u64 return_addr,
		 u32 flags)
{
	if (function->kind == FLOW_STUB || function->kind == FLOW_PLT_HEAD)
		flags |= FLOW_FRAME_STUB;
	flow_thread__push(&stack->thread, function, return_addr, flags);
}

/* Pushes a function that no instruction of the trace has called. */
static void push_uncalled(struct flow_stack *stack, struct flow_place place)
{
	push(stack, place.function, 0, place.is_entry ? 0 : FLOW_FRAME_MIDWAY);
}

/* Pops the top frame, and those that have tail-called it. */
static void pop_call(struct flow_thread *thread)
{
	bool has_more = !is_pseudo(thread->top);

	while (has_more) {
		has_more = thread->top->flags & FLOW_FRAME_TAIL;
		flow_thread__pop(thread);
	}
}

/* Looks for @function among the frames that pop_call() would pop. */
static struct flow_frame *find_in_call(const struct flow_thread *thread,
				       const struct flow_function *function)
{
	struct flow_frame *frame = thread->top;

	if (!flow_thread__count(thread, function))
		return NULL;
	while (frame->function != function && frame->flags & FLOW_FRAME_TAIL)
		frame--;
	return frame->function == function ? frame : NULL;
}

static void call(struct flow_stack *stack, struct flow_place place)
{
	struct flow_frame *caller = stack->thread.top;
	bool is_inner = !place.is_entry && place.function == caller->function;

	if (place.function->kind == FLOW_SETJMP) {
		caller->setjmp_addr = stack->return_addr;
		stack->has_setjmp = true;
	}
	push(stack, place.function, stack->return_addr,
	     is_inner ? FLOW_FRAME_INNER | FLOW_FRAME_MIDWAY : 0);
}

/*
 * The caller keeps its frame, as its call lasts until the callee returns. But a stub is no
 * caller, and functions that tail-call each other in a loop must not fill the stack.
 */
static void tail_call(struct flow_stack *stack, struct flow_function *function, u32 flags)
{
	struct flow_thread *thread = &stack->thread;
	const struct flow_frame *top = thread->top, *replaced = find_in_call(thread, function);
	u64 return_addr = is_pseudo(top) ? 0 : top->return_addr;

	if (!replaced && top->flags & FLOW_FRAME_STUB)
		replaced = top;
	if (top->function->kind == FLOW_PLT_HEAD)
		flags |= FLOW_FRAME_STUB;

	if (replaced) {
		flags |= replaced->flags & FLOW_FRAME_TAIL;
		flow_thread__unwind_to(thread, replaced - 1);
	} else if (!is_pseudo(top)) {
		flags |= FLOW_FRAME_TAIL;
	}
	push(stack, function, return_addr, flags);
}

/* Of several frames of a recursive function, one may expect @addr. If not, take the innermost. */
static struct flow_frame *find_landing(const struct flow_stack *stack,
				       const struct flow_function *function, u64 addr,
				       bool may_be_expected)
{
	struct flow_frame *top = stack->thread.top, *frame = top, *innermost = NULL;

	for (u32 left = flow_thread__count(&stack->thread, function); left; frame--) {
		if (frame->function != function)
			continue;
		if (!may_be_expected || frame->setjmp_addr == addr ||
		    (frame != top && frame[1].return_addr == addr))
			return frame;
		innermost = innermost ?: frame;
		left--;
	}
	return innermost;
}

/* Goes on in the middle of a function. Returns false if that is not on the stack. */
static bool land(struct flow_stack *stack, const struct flow_function *function, u64 addr,
		 bool may_be_expected)
{
	const struct flow_frame *frame = find_landing(stack, function, addr, may_be_expected);

	if (frame)
		flow_thread__unwind_to(&stack->thread, frame);
	return frame;
}

static void jump(struct flow_stack *stack, struct flow_place place, u64 addr, bool is_indirect)
{
	struct flow_thread *thread = &stack->thread;
	const struct flow_frame *frame;

	/* A direct jump to the function's own start is a loop. */
	if (place.is_entry && (is_indirect || place.function != thread->top->function)) {
		tail_call(stack, place.function, 0);
		return;
	}

	frame = find_in_call(thread, place.function);
	if (frame) {
		flow_thread__unwind_to(thread, frame);
		return;
	}

	if (is_indirect && place.function->kind != FLOW_COLD) {
		if (land(stack, place.function, addr, stack->has_setjmp))
			return;
		/* The function that catches has been on the stack since before the trace. */
		if (thread->nr_unwinders)
			flow_thread__unwind_to(thread, thread->frames);
	}
	tail_call(stack, place.function, FLOW_FRAME_MIDWAY);
}

static void take_return(struct flow_stack *stack, struct flow_place place, u64 addr)
{
	struct flow_thread *thread = &stack->thread;
	bool is_expected = thread->top->return_addr == addr;
	bool is_unwinding = thread->nr_unwinders && thread->top->return_addr && !is_expected;

	/* A retpoline calls into itself, and then returns to the real target. */
	if (!is_expected && thread->top->flags & FLOW_FRAME_INNER) {
		flow_thread__pop(thread);
		jump(stack, place, addr, /*is_indirect=*/true);
		return;
	}

	pop_call(thread);
	if (is_expected) {
		jump(stack, place, addr, /*is_indirect=*/false);
	} else if (place.is_entry || !land(stack, place.function, addr, /*may_be_expected=*/true)) {
		if (is_unwinding)
			flow_thread__unwind_to(thread, thread->frames);
		push_uncalled(stack, place);
	}
}

static bool resumes_at(const struct flow_frame *frame, u64 addr)
{
	enum flow_kind kind = frame->function->kind;
	bool may_restart = kind == FLOW_SYSCALL || kind == FLOW_SIGNAL;

	if (kind == FLOW_INTERRUPT)
		return addr - frame->return_addr <= MAX_INSN_SIZE;
	return is_pseudo(frame) &&
	       frame->return_addr - addr <= (may_restart ? MAX_SYSCALL_SIZE : 0);
}

/* Returns true if @addr is where a signal has interrupted the thread, and goes back there. */
static bool return_from_signal(struct flow_stack *stack, u64 addr)
{
	const struct flow_frame *frame = stack->thread.top;

	for (u32 left = count_pseudo(stack, FLOW_SIGNAL); left; frame--) {
		if (frame->function->kind != FLOW_SIGNAL)
			continue;
		if (resumes_at(frame, addr)) {
			flow_thread__unwind_to(&stack->thread, frame - 1);
			return true;
		}
		left--;
	}
	return false;
}

static void count_gap(struct flow_stack *stack)
{
	stack->thread.nr_gaps += !stack->is_lost;
	stack->is_lost = true;
}

static void push_gap(struct flow_stack *stack, u64 return_addr)
{
	if (stack->thread.top->function->kind != FLOW_GAP)
		push_pseudo(stack, FLOW_GAP, return_addr);
}

/* The top frame is a gap or untraced code, and stands for whatever has called @place. */
static void resume_anywhere(struct flow_stack *stack, struct flow_place place, u64 addr)
{
	struct flow_thread *thread = &stack->thread;
	struct flow_function *cause = thread->top->function;

	if (!place.is_entry) {
		if (land(stack, place.function, addr, /*may_be_expected=*/true))
			return;

		/* What was on the stack since the last gap has probably returned in this one. */
		while (flow_thread__count(thread, cause) > 1 || thread->top->function != cause)
			flow_thread__pop(thread);
		if (flow_thread__depth(thread) == 1)
			flow_thread__pop(thread);
	}
	push_uncalled(stack, place);
}

/* Returns the frame that was running when the thread last left the mode that @place is in. */
static struct flow_frame *last_running(const struct flow_thread *thread, struct flow_place place)
{
	struct flow_frame *frame = thread->top;

	while (frame != thread->frames &&
	       (is_pseudo(frame) || (frame->function->is_kernel && !place.function->is_kernel)))
		frame--;
	return frame;
}

/* The thread comes back from the kernel, or from where it was not traced. */
static void resume(struct flow_stack *stack, struct flow_place place, u64 addr)
{
	struct flow_thread *thread = &stack->thread;
	struct flow_frame *running = last_running(thread, place), *away = running + 1;
	enum flow_kind kind = running == thread->top ? FLOW_ROOT : away->function->kind;
	bool is_expected = kind != FLOW_ROOT && resumes_at(away, addr);
	u64 return_addr;

	if (!place.function->is_kernel &&
	    (stack->has_new_program || (running->function->kind == FLOW_EXEC && !is_expected &&
					kind == FLOW_SYSCALL))) {
		stack->has_new_program = false;
		flow_thread__clear(thread);
		push_uncalled(stack, place);
	} else if (kind == FLOW_ROOT || kind >= FLOW_NR_PSEUDO) {
		flow_thread__unwind_to(thread, running);
		push_uncalled(stack, place);
	} else if (is_expected || return_from_signal(stack, addr)) {
		flow_thread__unwind_to(thread, running);
		jump(stack, place, addr, /*is_indirect=*/false);
	} else if (kind == FLOW_GAP || kind == FLOW_UNTRACED) {
		flow_thread__unwind_to(thread, away);
		resume_anywhere(stack, place, addr);
	} else if (place.is_entry && away->nr_gaps == thread->nr_gaps) {
		return_addr = away->return_addr;
		flow_thread__unwind_to(thread, running);
		push_pseudo(stack, FLOW_SIGNAL, return_addr);
		push_uncalled(stack, place);
	} else {
		count_gap(stack);
		flow_thread__unwind_to(thread, running);
		push_gap(stack, 0);
		resume_anywhere(stack, place, addr);
	}
	stack->is_lost = false;
}

void __flow_stack__arrive(struct flow_stack *stack, struct flow_place place, u64 addr)
{
	if (stack->thread.top->function->is_kernel && !place.function->is_kernel)
		stack->pending = FLOW_BY_RESUMING;

	switch (stack->pending) {
	case FLOW_BY_JUMP:
	case FLOW_BY_INDIRECT_JUMP:
		jump(stack, place, addr, stack->pending == FLOW_BY_INDIRECT_JUMP);
		break;
	case FLOW_BY_CALL:
		call(stack, place);
		break;
	case FLOW_BY_RETURN:
		take_return(stack, place, addr);
		break;
	case FLOW_BY_TRAP:
		push(stack, place.function, 0, 0);
		break;
	case FLOW_BY_TRAP_RETURN:
		if (!land(stack, place.function, addr, /*may_be_expected=*/true))
			take_return(stack, place, addr);
		break;
	case FLOW_BY_RESUMING:
	default:
		resume(stack, place, addr);
	}
}

void flow_stack__trap(struct flow_stack *stack, enum flow_kind kind, u64 return_addr,
		      bool is_traced)
{
	/* The kernel turns its own tracing off, as for a switch of tasks. */
	if (!is_traced && stack->thread.top->function->is_kernel)
		kind = FLOW_UNTRACED;
	if (flow_stack__is_running(stack))
		push_pseudo(stack, kind, return_addr);
	stack->pending = is_traced ? FLOW_BY_TRAP : FLOW_BY_RESUMING;
}

/* Ends a transfer whose target is not known. Returns the address at which it should come back. */
static u64 leave_traced_code(struct flow_stack *stack)
{
	struct flow_thread *thread = &stack->thread;
	enum flow_transfer transfer = stack->pending;

	stack->pending = FLOW_BY_RESUMING;
	if (transfer == FLOW_BY_RETURN)
		pop_call(thread);
	while (transfer == FLOW_BY_TRAP_RETURN && thread->top->function->is_kernel)
		flow_thread__pop(thread);
	return transfer == FLOW_BY_CALL ? stack->return_addr : 0;
}

void flow_stack__stop(struct flow_stack *stack)
{
	u64 return_addr = leave_traced_code(stack);

	if (stack->thread.has_base &&
	    (!is_pseudo(stack->thread.top) || !flow_thread__depth(&stack->thread)))
		push_pseudo(stack, FLOW_UNTRACED, return_addr);
}

void flow_stack__start(struct flow_stack *stack)
{
	if (!flow_stack__is_running(stack))
		return;

	/* CoreSight does not say where it stops, and in the kernel that is no loss. */
	if (stack->thread.top->function->is_kernel)
		flow_stack__stop(stack);
	else
		flow_stack__lose(stack);
}

void flow_stack__lose(struct flow_stack *stack)
{
	u64 return_addr;

	count_gap(stack);
	return_addr = leave_traced_code(stack);
	if (stack->thread.has_base)
		push_gap(stack, return_addr);
}

void flow_stack__inherit(struct flow_stack *stack, const struct flow_stack *parent)
{
	const struct flow_frame *frame = parent->thread.frames;

	while (frame++ != parent->thread.top && !frame->function->is_kernel)
		flow_thread__push(&stack->thread, frame->function, frame->return_addr,
				  FLOW_FRAME_MIDWAY | (frame->flags & FLOW_FRAME_TAIL));
}
