// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: reload LIBRARY... -- PROGRAM [ARGUMENT...]
 * Load each library of plugin.c, call it, print its address and unload it. Then
 * take the name "renamed", and execute the program.
 */
#include <dlfcn.h>
#include <err.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/prctl.h>

#define CALLS	100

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

int main(int argc, char **argv)
{
	int i;

	for (i = 1; i < argc && strcmp(argv[i], "--"); i++)
		use(argv[i]);
	if (i + 1 >= argc)
		errx(2, "usage: reload LIBRARY... -- PROGRAM [ARGUMENT...]");

	prctl(PR_SET_NAME, "renamed");
	execvp(argv[i + 1], argv + i + 1);
	err(1, "%s", argv[i + 1]);
}
