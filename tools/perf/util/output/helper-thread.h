/* SPDX-License-Identifier: GPL-2.0 */
/* Starts a thread that works beside the main one, without changing what the main one can do. */
#ifndef __PERF_OUTPUT_HELPER_THREAD_H
#define __PERF_OUTPUT_HELPER_THREAD_H

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <linux/kernel.h>

/*
 * Like pthread_create(), this returns 0 or a positive errno. Call it from the main thread.
 * The new thread must not enter another mount namespace, because nsinfo__mountns_exit()
 * returns to the one that the main thread happened to be in.
 */
static inline int helper_thread__start(pthread_t *id, void *(*fn)(void *), void *arg)
{
	/* These are sent to the thread that caused them. All others are for the main thread. */
	static const int own_signals[] = { SIGPIPE, SIGXFSZ, SIGSEGV, SIGBUS, SIGFPE, SIGILL };
	sigset_t blocked, old;
	int error;

	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(own_signals); i++)
		sigdelset(&blocked, own_signals[i]);

	pthread_sigmask(SIG_BLOCK, &blocked, &old);
	error = pthread_create(id, NULL, fn, arg);
	pthread_sigmask(SIG_SETMASK, &old, NULL);

	/*
	 * perf reads the binaries of a container from within its mount namespace, and setns()
	 * refuses a thread that shares its root and working directory with another. A sandbox
	 * that forbids unshare() forbids setns() too, so a failure loses nothing.
	 */
	if (!error)
		unshare(CLONE_FS);
	return error;
}

#endif /* __PERF_OUTPUT_HELPER_THREAD_H */
