/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Starts a command, and holds it once its libraries are loaded. Until then, the
 * address of a function in it is not known.
 */
#ifndef __PERF_FLOW_RECORD_LAUNCH_H
#define __PERF_FLOW_RECORD_LAUNCH_H

#include <signal.h>

/* The command gets @mask. Returns its process ID, or an error that it has reported. */
pid_t flow_launch__hold(const char **argv, const sigset_t *mask);

void flow_launch__release(pid_t pid);
void flow_launch__cancel(pid_t pid);

#endif /* __PERF_FLOW_RECORD_LAUNCH_H */
