/* SPDX-License-Identifier: GPL-2.0 */
/*
 * longjmp() and a thrown exception go on in a function further up the stack,
 * and none of the calls in between returns. This tells a thread stack, which
 * has only return addresses, how many of them are left after such a branch.
 */
#ifndef __PERF_AUXTRACE_LANDING_H
#define __PERF_AUXTRACE_LANDING_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct landing_cache;
struct thread;

/*
 * Returns true if a branch goes into the middle of another function, which is rare.
 * *@cache starts as NULL, is for one thread, and is freed by the caller.
 */
bool landing__is_possible(struct landing_cache **cache, struct thread *thread, u64 from, u64 to);

struct landing_stack {
	size_t		depth;
	const void	*frames;
	u64		(*return_address)(const void *frames, size_t nr);
};

/* Returns the depth of @stack after such a branch. */
size_t landing__depth(const struct landing_stack *stack, struct thread *thread, u64 from, u64 to);

#endif /* __PERF_AUXTRACE_LANDING_H */
