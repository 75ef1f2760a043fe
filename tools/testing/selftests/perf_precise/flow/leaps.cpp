// SPDX-License-Identifier: GPL-2.0
/*
 * Leaves and enters functions in every way but a plain call. After each it calls a
 * function of its own, named at_*, whose stack the tests know.
 */
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#define separate	extern "C" __attribute__((noipa))
/* Keeps the call before it from being a tail call. */
#define then_return()	asm volatile("")

#define MARK(name)	separate void at_##name(void) { then_return(); }

MARK(tail)
MARK(loop_of_tails)
MARK(callback)
MARK(recursion)
MARK(longjmp)
MARK(longjmp_in_recursion)
MARK(catch)
MARK(cleanup)
MARK(handler)
MARK(signal)
MARK(siglongjmp)
MARK(migration)
MARK(thread)
MARK(child)
MARK(exec)
MARK(end)

static jmp_buf landing;
static sigjmp_buf signal_landing;

separate void second(void) { at_tail(); then_return(); }
separate void first(void) { second(); }

separate void odd(int n);
separate void even(int n) { if (n) odd(n - 1); else at_loop_of_tails(); }
separate void odd(int n) { even(n - 1); }

separate int compare(const void *, const void *) { at_callback(); return 0; }

separate void recurse(int n)
{
	if (n)
		recurse(n - 1);
	else
		at_recursion();
	then_return();
}

separate void jump_out(void) { longjmp(landing, 1); }
separate void jump_deep(void) { jump_out(); then_return(); }

separate void jumps(void)
{
	for (volatile int i = 0; i < 3; i = i + 1) {
		if (!setjmp(landing))
			jump_deep();
		at_longjmp();
	}
}

separate void nest(int n)
{
	if (n == 3 && setjmp(landing))
		at_longjmp_in_recursion();
	else if (n)
		nest(n - 1);
	else
		jump_out();
	then_return();
}

struct guard {
	~guard() { at_cleanup(); }
};

separate void thrower(int n) { if (n >= 0) throw n; }
separate void guarded(int n) { guard g; thrower(n); }

separate void catches(void)
{
	for (int i = 0; i < 3; i++) {
		try {
			guarded(i);
		} catch (int) {
		}
		at_catch();
	}
}

separate void handler(int signal)
{
	if (signal == SIGUSR2)
		siglongjmp(signal_landing, 1);
	at_handler();
	then_return();
}

separate void signals(void)
{
	signal(SIGUSR1, handler);
	signal(SIGUSR2, handler);
	for (int i = 0; i < 3; i++) {
		kill(getpid(), SIGUSR1);
		at_signal();
	}
	if (!sigsetjmp(signal_landing, 1))
		kill(getpid(), SIGUSR2);
	at_siglongjmp();
	then_return();
}

separate void migrates(void)
{
	for (int i = 0; i < 6; i++) {
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET(i % 2, &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
		at_migration();
	}
}

separate void *worker(void *)
{
	for (int i = 0; i < 3; i++) {
		usleep(100);
		at_thread();
	}
	return nullptr;
}

separate void threads(void)
{
	pthread_t ids[2];

	for (pthread_t &id : ids)
		pthread_create(&id, nullptr, worker, nullptr);
	for (pthread_t id : ids)
		pthread_join(id, nullptr);
}

separate void forks(const char *program)
{
	if (!fork()) {
		at_child();
		execl(program, program, "again", nullptr);
		_exit(1);
	}
	wait(nullptr);
	then_return();
}

int main(int argc, char **argv)
{
	int pair[2] = {};

	if (argc > 1) {
		at_exec();
		return 0;
	}

	first();
	even(1000);
	qsort(pair, 2, sizeof(*pair), compare);
	recurse(3);
	jumps();
	nest(4);
	catches();
	signals();
	migrates();
	threads();
	forks(argv[0]);
	at_end();
	return 0;
}
