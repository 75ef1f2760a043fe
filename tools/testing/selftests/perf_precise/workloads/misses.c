// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: misses ROUNDS
 * Loads, fetches and streaming stores that go to the model's DRAM, among some that hit.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

#define PAGE		4096L
#define PAGES		2048	/* twice what the L3 and the L2 TLB hold of one offset */
#define OPCODE_RET	0xc3

static const unsigned char jump_a_page[] = { 0xe9, 0xfb, 0x0f, 0, 0 };

/* The pages stay in /dev/shm, as clearing them takes an emulator longer than all the rest. */
static char *map_pages(void)
{
	int fd = shm_open("/misses", O_RDWR | O_CREAT, 0600);
	char *pages;

	if (fd < 0 || ftruncate(fd, PAGES * PAGE))
		err(1, "/dev/shm/misses");
	pages = mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
		     MAP_SHARED | MAP_POPULATE, fd, 0);
	if (pages == MAP_FAILED)
		err(1, "mmap");
	if (!*pages) {
		for (int page = 0; page < PAGES - 1; page++)
			memcpy(pages + page * PAGE, jump_a_page, sizeof(jump_a_page));
		pages[(PAGES - 1) * PAGE] = (char)OPCODE_RET;
	}
	return pages;
}

static __attribute__((noipa)) void slow_accesses(char *pages)
{
	for (char *page = pages; page < pages + PAGES * PAGE; page += PAGE) {
		asm volatile("mov 1024(%0), %%eax; movnti %%eax, 2048(%0)"
			     : : "r" (page) : "rax", "memory");
	}
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	char *pages;

	if (rounds <= 0)
		errx(2, "usage: misses ROUNDS");

	pages = map_pages();
	while (rounds--) {
		slow_accesses(pages);
		((void (*)(void))pages)();
		outer_function(PAGES / 8);
	}
	return 0;
}
