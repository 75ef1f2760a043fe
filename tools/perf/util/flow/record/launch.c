// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/debug.h"
#include "launch.h"

#define CANNOT_RUN	127
/* This is UD2 on x86 and UDF on Arm. Both leave the program counter where it is. */
#define UNDEFINED_INSN	0x00000b0f

static u64 entry_of(pid_t pid)
{
	unsigned long pair[2] = {};
	char path[32];
	FILE *vector;

	snprintf(path, sizeof(path), "/proc/%d/auxv", pid);
	vector = fopen(path, "re");
	while (vector && pair[0] != AT_ENTRY && fread(pair, sizeof(pair), 1, vector) == 1)
		;
	if (vector)
		fclose(vector);
	return pair[0] == AT_ENTRY ? pair[1] : 0;
}

static bool has_faulted_at(pid_t pid, int status, u64 addr)
{
	siginfo_t info;

	return WSTOPSIG(status) == SIGILL && !ptrace(PTRACE_GETSIGINFO, pid, 0L, &info) &&
	       (uintptr_t)info.si_addr == addr;
}

/*
 * Lets the dynamic linker run, up to the first instruction of the program. A hardware breakpoint
 * would not do: on Arm, a task that is detached at one ignores all later ones.
 */
static int run_to_entry(pid_t pid)
{
	unsigned long entry = entry_of(pid), code = ptrace(PTRACE_PEEKTEXT, pid, entry, 0L);
	int status = 0;

	if (ptrace(PTRACE_POKETEXT, pid, entry, (code & ~0xffffffffUL) | UNDEFINED_INSN)) {
		pr_err("Cannot hold the command at its start: %m. Start it yourself, and use -p.\n");
		return -EPERM;
	}

	while (!has_faulted_at(pid, status, entry)) {
		if (ptrace(PTRACE_CONT, pid, 0L, (long)WSTOPSIG(status)) ||
		    waitpid(pid, &status, 0) < 0 || !WIFSTOPPED(status)) {
			pr_err("The command has ended before its first instruction.\n");
			return -ECHILD;
		}
	}
	return ptrace(PTRACE_POKETEXT, pid, entry, code) ? -errno : 0;
}

pid_t flow_launch__hold(const char **argv, const sigset_t *mask)
{
	pid_t pid = fork();
	int status, err;

	if (pid < 0) {
		pr_err("Cannot start the command: %m\n");
		return -errno;
	}
	if (!pid) {
		sigprocmask(SIG_SETMASK, mask, NULL);
		if (ptrace(PTRACE_TRACEME, 0, 0L, 0L)) {
			pr_err("Cannot hold the command with ptrace: %m. Start it yourself, and use -p.\n");
		} else {
			execvp(argv[0], (char **)argv);
			pr_err("Cannot run %s: %m\n", argv[0]);
		}
		_exit(CANNOT_RUN);
	}

	if (waitpid(pid, &status, 0) < 0 || !WIFSTOPPED(status))
		return -ECHILD;

	ptrace(PTRACE_SETOPTIONS, pid, 0L, (long)PTRACE_O_EXITKILL);
	err = run_to_entry(pid);
	if (err && err != -ECHILD)
		flow_launch__cancel(pid);
	return err ?: pid;
}

void flow_launch__release(pid_t pid)
{
	ptrace(PTRACE_DETACH, pid, 0L, 0L);
}

void flow_launch__cancel(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}
