// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: reload LIBRARY... -- PROGRAM [ARGUMENT...]
 * Load each library of plugin.c, call it, print its address and unload it. Then
 * take the name "renamed", and execute the program from the handler of a signal.
 */
#include <dlfcn.h>
#include <err.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define CALLS	100

static char **program;

static void use(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	uint64_t (*work)(uint64_t value, int calls) = library ? dlsym(library, "work") : NULL;
	struct link_map *map;

	if (!work || dlinfo(library, RTLD_DI_LINKMAP, &map))
		errx(1, "%s", dlerror());
	work(1, CALLS);
	fprintf(stderr, "%lx\n", map->l_addr);
	dlclose(library);
}

static void execute(int signal)
{
	execvp(*program, program); /* NOLINT(bugprone-signal-handler): raised by main() */
	err(1, "%s, after signal %d", *program, signal); /* NOLINT(bugprone-signal-handler) */
}

int main(int argc, char **argv)
{
	int i;

	for (i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
		use(argv[i]);
	if (i + 1 >= argc)
		errx(2, "usage: reload LIBRARY... -- PROGRAM [ARGUMENT...]");

	prctl(PR_SET_NAME, "renamed");

	/* Like an exec, this call does not return, and the code does not show its number. */
	program = argv + i + 1;
	signal(SIGUSR1, execute);
	syscall(SYS_kill, getpid(), SIGUSR1);
	err(1, "kill");
}
