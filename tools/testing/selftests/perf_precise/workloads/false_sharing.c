// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: false_sharing shared|padded STEPS CPU CPU
 *
 * Two threads each count in a variable of their own. The two variables are
 * in one cache line, or padded so that they are not.
 */
#include <err.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"

/* A round outlasts a CPU's turn in the model, or the threads might not meet in it. */
#define ROUND_STEPS	15000

struct thread {
	int cpu;
	long *counter;
};

/* Eight of these fill a line. */
static long counters[32] __attribute__((aligned(64)));
static long arrivals __attribute__((aligned(64)));
static long steps;

static __attribute__((noipa)) void count_up(long *counter, long n)
{
	/* A load and a store of their own, as a sample of either tells only of that. */
	while (n-- > 0)
		__atomic_store_n(counter, __atomic_load_n(counter, __ATOMIC_RELAXED) + 1,
				 __ATOMIC_RELAXED);
}

/* Or one thread could do all of its work while the other is interrupted or preempted. */
static void wait_for_other_thread(long round)
{
	__atomic_add_fetch(&arrivals, 1, __ATOMIC_RELAXED);
	while (__atomic_load_n(&arrivals, __ATOMIC_RELAXED) < 2 * round)
		__builtin_ia32_pause();
}

static void *run_thread(void *argument)
{
	const struct thread *thread = argument;

	run_on_cpu(thread->cpu);
	for (long round = 1; round <= steps / ROUND_STEPS; round++) {
		wait_for_other_thread(round);
		count_up(thread->counter, ROUND_STEPS);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct thread first, second;
	pthread_t id;
	bool shared;

	if (argc != 5 || (strcmp(argv[1], "shared") != 0 && strcmp(argv[1], "padded") != 0))
		errx(2, "usage: false_sharing shared|padded STEPS CPU CPU");
	shared = !strcmp(argv[1], "shared");
	steps = strtol(argv[2], NULL, 10);
	first = (struct thread){ (int)strtol(argv[3], NULL, 10), &counters[0] };
	second = (struct thread){ (int)strtol(argv[4], NULL, 10), &counters[shared ? 1 : 24] };

	if (pthread_create(&id, NULL, run_thread, &second))
		errx(1, "cannot start a thread");
	run_thread(&first);
	return pthread_join(id, NULL);
}
