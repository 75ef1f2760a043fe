// SPDX-License-Identifier: GPL-2.0
/* The sizes and strides are chosen against the model's caches and TLBs. */
#include <err.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "event.h"
#include "exercise.h"
#include "work.h"

#define KIB		1024L
#define MIB		(1024 * KIB)
#define GIB		(1024 * MIB)
#define PAGE		(4 * KIB)
#define LINE		64
#define ANY_ACCESS	(PROT_READ | PROT_WRITE | PROT_EXEC)

#define STEPS		2048	/* of each kind */
#define HUGE_SIZE	(8 * MIB)
#define MANY_PAGES	2048	/* more than the L2 TLB holds */
#define SOME_PAGES	128	/* more than the L1 TLB holds */
#define TLB_SETS	16
#define ALIASES		6	/* more than a set of the L1 TLB holds */
#define APIC_ADDRESS	0xfee00000
#define APIC_VERSION	0x30
#define OPCODE_RET	0xc3

static char *small, *huge, *huge_aliases, *giant_aliases, *device;

static const unsigned char jump_a_page[] = { 0xe9, 0xfb, 0x0f, 0, 0 };

/* call 1f; 1: addq $6, (%rsp); ret; ret */
static const unsigned char misleading_return[] = {
	0xe8, 0, 0, 0, 0, 0x48, 0x83, 0x04, 0x24, 0x06, OPCODE_RET, OPCODE_RET,
};

static char *map(void *at, size_t size, int protection, int flags, int fd, off_t offset)
{
	char *memory = mmap(at, size, protection, flags, fd, offset);

	if (memory == MAP_FAILED)
		err(1, "mmap of %zu bytes", size);
	return memory;
}

/* The first page of @fd, several times over, all in one set of the L1 TLB. */
static char *map_aliases(int fd, size_t page_size)
{
	size_t stride = TLB_SETS * page_size;
	char *base = map(NULL, (ALIASES + 1) * stride, PROT_NONE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	base += -(uintptr_t)base % stride;
	for (int i = 0; i < ALIASES; i++)
		map(base + i * stride, page_size, ANY_ACCESS, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
		    fd, 0);
	*base = (char)OPCODE_RET;
	return base;
}

bool exercise_prepare(void)
{
	int fd;

	small = map(NULL, MANY_PAGES * PAGE, ANY_ACCESS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int page = 0; page < MANY_PAGES - 1; page++)
		memcpy(small + page * PAGE, jump_a_page, sizeof(jump_a_page));
	small[(MANY_PAGES - 1) * PAGE] = (char)OPCODE_RET;
	memcpy(small + LINE, misleading_return, sizeof(misleading_return));

	write_number("/proc/sys/vm/nr_hugepages", HUGE_SIZE / (2 * MIB));
	fd = memfd_create("huge", MFD_HUGETLB);
	huge = map(NULL, HUGE_SIZE, ANY_ACCESS, MAP_SHARED | MAP_POPULATE, fd, 0);
	huge_aliases = map_aliases(fd, 2 * MIB);

	device = map(NULL, PAGE, PROT_READ, MAP_SHARED, open("/dev/mem", O_RDONLY), APIC_ADDRESS);

	fd = memfd_create("giant", MFD_HUGETLB | MFD_HUGE_1GB);
	if (fd >= 0 && !fallocate(fd, 0, 0, GIB))
		giant_aliases = map_aliases(fd, GIB);
	return giant_aliases;
}

/* Do the instructions @code on each of @count addresses in turn, STEPS times in all. */
#define WALK(code, base, stride, count) do {						\
	for (long done = 0; done < STEPS; done += (count)) {				\
		for (char *at = (base); at < (base) + (count) * (stride); at += (stride))	\
			asm volatile("" code : : "r" (at) : "rax", "rsi", "rdi", "memory", "cc");	\
	}										\
} while (0)

static void load(char *base, long stride, long count)
{
	WALK("mov (%0), %%eax", base, stride, count);
}

static void store(char *base, long stride, long count)
{
	WALK("mov %%eax, (%0)", base, stride, count);
}

/* One call instruction for all, or unrolling would make it predictable. */
static __attribute__((noipa)) void call(char *base, long stride, long count)
{
	/* Below the red zone. */
	WALK("sub $128, %%rsp; call *%0; add $128, %%rsp", base, stride, count);
}

static void share_lines(void)
{
	char *lines = huge + 4 * MIB;
	/* With adjacent lines, the prefetcher would take them from the other core. */
	const long stride = 17L * LINE;

	run_on_cpu(2);
	store(lines, stride, STEPS);
	run_on_cpu(1);		/* modified, in another cluster */
	load(lines, stride, STEPS);
	run_on_cpu(0);		/* owned */
	load(lines, stride, STEPS);
	store(lines, stride, STEPS);
	run_on_cpu(1);		/* modified, in this cluster */
	load(lines, stride, STEPS);
}

void exercise_ops(void)
{
	char *data = huge + 2 * LINE;

	unpredictable_branches(STEPS);
	call(small + LINE, 1, 1);

	load(small + LINE, LINE, 8);
	load(small, PAGE + LINE, SOME_PAGES);
	load(small, PAGE, MANY_PAGES);
	load(huge_aliases, TLB_SETS * 2 * MIB, ALIASES);
	if (giant_aliases) {
		load(giant_aliases, LINE, 8);
		load(giant_aliases, TLB_SETS * GIB, ALIASES);
	}

	load(data, PAGE, 16);		/* one set of the L1: served by the L2 */
	load(data, 64 * KIB, 32);	/* of the L2: by the L3 */
	load(data, 256 * KIB, 32);	/* of the L3: by DRAM */
	store(data, LINE, 8);
	store(data, PAGE, 16);
	share_lines();

	load(data + LINE - 1, LINE, 8);
	WALK("movnti %%eax, (%0)", data, LINE, 8);
	WALK("lock incl (%0)", data, LINE, 8);
	WALK("mov %%eax, (%0); mov (%0), %%eax", data, LINE, 8);
	WALK("mov %%al, (%0); mov (%0), %%eax", data, LINE, 8);
	WALK("prefetcht0 (%0); mov (%0), %%eax", data, 256 * KIB, 32);
	WALK("mov %0, %%rsi; mov %0, %%rdi; movsb", data, LINE, 8);
	load(device + APIC_VERSION, 1, 1);
}

void exercise_fetches(void)
{
	unpredictable_branches(STEPS / 2);
	for (int i = 0; i < STEPS / SOME_PAGES; i++)
		((void (*)(void))(small + (MANY_PAGES - SOME_PAGES) * PAGE))();
	((void (*)(void))small)();
	/* Each call is predicted to go where the last went, in another page. */
	call(huge_aliases, TLB_SETS * 2 * MIB, 2);
	call(huge_aliases, 1, 1);
	if (giant_aliases)
		call(giant_aliases, 1, 1);
}
