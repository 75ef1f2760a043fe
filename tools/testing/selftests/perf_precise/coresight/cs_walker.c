// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: cs_walker SEED BRANCHES [OPTION...] | cs_builder NAME [trbe] [per-thread]
 *
 * Write two random programs and a kernel into ./maze0, ./maze1 and ./vmlinux. Run them on
 * four CPUs until that many branches are taken, and print the trace as cs_builder's steps.
 *
 * Options: trbe per-thread   as for cs_builder
 *          alone             only one of the four tasks runs
 *          kernel            trace the handlers of exceptions too
 *          el2               the kernel is at EL2, and the thread is in the VMID
 *          rough             short turns, every kind of packet, overflows and missing code
 *          unusual           packets that are valid, but rare on real machines
 *          damaged           wrong bytes
 *          reload            with "alone": at some system calls the other program is mapped
 *                            instead, and ./maze.expected gets the instructions of each
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "maze.h"

#define CPUS		4
#define NR_TASKS	CPUS
#define FIRST_TID	100
#define USER_ADDRESS	0xaaaab0000000
#define KERNEL_ADDRESS	0xffff800080000000
#define NOWHERE		0xffff12345678
#define MAX_DEPTH	256
#define MAX_ATOMS	24
#define SYNC_PERIOD	4096
#define EXCEPTION_CALL	0x02
#define EXCEPTION_FAULT	0x0c
#define EXCEPTION_IRQ	0x0e

static struct {
	bool trbe, per_thread, alone, kernel, el2, rough, unusual, damaged, reload;
} options;

struct task {
	const struct maze *maze;
	uint32_t tid, at, depth, stack[MAX_DEPTH];
};

/* The state of the trace unit during one time slice of a task */
static struct {
	unsigned int sink, id, nr_atoms, since_sync, nr_addresses;
	uint32_t atoms;
	uint64_t addresses[3], timestamp;
} unit;

static struct maze programs[2], kernel;
static uint64_t now = 1000000000;
static long branches_left, nr_insns;
static uint64_t sizes[2];
static FILE *expected;

static bool once_in(unsigned int times, bool option)
{
	return option && !maze_random(times);
}

/* The packets */

static void put_byte(uint8_t byte)
{
	if (once_in(1000, options.damaged))
		byte = maze_random(256);
	putchar_unlocked("0123456789abcdef"[byte >> 4]);
	putchar_unlocked("0123456789abcdef"[byte & 15]);
	unit.since_sync++;
}

static void put_bytes(uint64_t value, unsigned int size)
{
	for (; size; size--, value >>= 8)
		put_byte(value);
}

/* Returns how many of the atoms went into the packet. */
static unsigned int put_atom_packet(uint32_t atoms, unsigned int nr)
{
	static const struct { uint8_t header, nr, atoms; } fixed[] = {
		{ 0xf5, 5, 0x1e }, { 0xd5, 5, 0x00 }, { 0xd6, 5, 0x0a }, { 0xd7, 5, 0x15 },
		{ 0xdc, 4, 0x0e }, { 0xdd, 4, 0x00 }, { 0xde, 4, 0x0a }, { 0xdf, 4, 0x05 },
	};
	unsigned int taken = __builtin_ctz(~atoms);

	if (nr > 3 && taken >= 3) {
		put_byte(taken == nr ? 0xc0 + nr - 4 : 0xe0 + taken - 3);
		return taken == nr ? nr : taken + 1;
	}
	for (size_t i = 0; i < sizeof(fixed) / sizeof(*fixed); i++) {
		if (nr >= fixed[i].nr && (atoms & ((1 << fixed[i].nr) - 1)) == fixed[i].atoms) {
			put_byte(fixed[i].header);
			return fixed[i].nr;
		}
	}
	put_byte(nr > 2 ? 0xf8 | (atoms & 7) : nr > 1 ? 0xd8 | atoms : 0xf6 | atoms);
	return nr > 2 ? 3 : nr;
}

static void put_timestamp(void)
{
	uint64_t changed = unit.timestamp ^ now, value = now;
	bool has_cycles = once_in(4, options.rough);

	put_byte(0x02 | has_cycles);
	for (; changed >>= 7; value >>= 7)
		put_byte(value | 0x80);
	put_byte(value & 0x7f);
	if (has_cycles)
		put_bytes(0x0185, 2);
	unit.timestamp = now;
}

/* Linux asks for a timestamp as often as it can. */
static void flush_atoms(void)
{
	if (!unit.nr_atoms)
		return;

	while (unit.nr_atoms) {
		unsigned int nr = put_atom_packet(unit.atoms, unit.nr_atoms);

		unit.atoms >>= nr;
		unit.nr_atoms -= nr;
	}
	if (!options.per_thread && !once_in(2, options.rough))
		put_timestamp();

	/* Cycle counts in three formats, and an event */
	if (once_in(20, options.rough))
		put_bytes(0x71150185 * 0x1000000ULL + 0x0e070c, 7);
}

static void put_atom(bool taken)
{
	unit.atoms |= taken << unit.nr_atoms++;
	if (unit.nr_atoms == MAX_ATOMS || once_in(10, options.rough))
		flush_atoms();
}

static void remember(uint64_t address)
{
	memmove(unit.addresses + 1, unit.addresses, 2 * sizeof(address));
	unit.addresses[0] = address;
	unit.nr_addresses += unit.nr_addresses < 3;
}

static void put_long_address(uint8_t header, uint64_t address, unsigned int size)
{
	put_byte(header);
	put_bytes((address & ~0xffffULL) | (address >> 1 & 0x7f00) | (address >> 2 & 0x7f), size);
}

static void put_address(uint64_t address)
{
	uint64_t changed = address ^ unit.addresses[0];
	unsigned int match = 0;

	flush_atoms();
	while (match < unit.nr_addresses && unit.addresses[match] != address)
		match++;

	if (match < unit.nr_addresses)
		put_byte(0x90 + match);
	else if (!(changed >> 9))
		put_bytes(0x95 | (address >> 2 & 0x7f) << 8, 2);
	else if (!(changed >> 17))
		put_bytes(0x8095 | (address >> 2 & 0x7f) << 8 | (address >> 9) << 16, 3);
	else
		put_long_address(changed >> 32 ? 0x9d : 0x9a, address, changed >> 32 ? 8 : 4);
	remember(address);
}

static uint64_t pc_of(const struct task *task)
{
	return maze_address(task->maze, task->at);
}

/* Writes the task's address and context, in one packet or in two. */
static void put_address_context(const struct task *task)
{
	bool apart = once_in(3, options.rough);

	flush_atoms();
	if (apart)
		put_byte(0x81);
	else
		put_long_address(0x85, pc_of(task), 8);
	put_byte((options.el2 ? 0x70 : 0xb0) | (task->maze == &kernel) << options.el2);
	put_bytes(task->tid, 4);
	if (apart)
		put_long_address(0x9d, pc_of(task), 8);
	remember(pc_of(task));
}

static void put_sync(const struct task *task, bool trace_on)
{
	flush_atoms();
	put_bytes(0, 11);
	put_bytes(0x000180, 3);
	if (trace_on)
		put_byte(0x04);
	unit.since_sync = 0;
	unit.nr_addresses = 0;
	unit.timestamp = 0;
	put_address_context(task);
}

/* The program */

static void run(struct task *task, long branches);

static void log_program(const struct task *task)
{
	fprintf(expected, "%ld maze%td\n", nr_insns, task->maze - programs);
	nr_insns = 0;
}

/* The record comes in the middle of the buffer's trace. */
static void reload(struct task *task)
{
	int other = task->maze == programs;

	log_program(task);
	*task = (struct task){ .maze = &programs[other], .tid = task->tid };
	printf("\nmap %#lx %" PRIu64 " maze%d\ntrace %u %u :", USER_ADDRESS, sizes[other], other,
	       unit.sink, unit.id);
}

static void take_exception(struct task *task, uint8_t type)
{
	struct task handler = { .maze = &kernel, .tid = task->tid };

	flush_atoms();
	put_bytes(0x0106 | type << 9, 2);
	put_address(pc_of(task));
	if (options.kernel) {
		put_address_context(&handler);
		run(&handler, INT32_MAX);
		flush_atoms();
		if (!options.trbe)
			put_byte(0x07);
	} else {
		if (once_in(2, options.reload && type == EXCEPTION_CALL))
			reload(task);
		put_byte(0x04);
	}
	put_address_context(task);
}

/* A program's outermost function is followed by another. Some are much hotter than others. */
static uint32_t next_function(const struct maze *maze)
{
	return maze->functions[maze_random(1 + maze_random(1 + maze_random(maze->nr_functions)))];
}

static void disturb(struct task *task)
{
	if (unit.since_sync > SYNC_PERIOD || once_in(300, options.rough))
		put_sync(task, false);

	if (once_in(400, options.rough)) {
		put_bytes(0x0500, 2);
		put_sync(task, true);
	}
	if (once_in(400, options.rough)) {
		put_address(NOWHERE);
		put_atom(true);
		put_address(pc_of(task));
	}
	/* The address of a T32 instruction, which is not followed */
	if (once_in(300, options.unusual)) {
		put_long_address(0x9e, 0, 8);
		remember(0);
		put_address_context(task);
	}
}

/* Returns false when a handler has ended. */
static bool branch(struct task *task, const struct maze_insn *insn)
{
	bool is_call = insn->kind == MAZE_CALL || insn->kind == MAZE_INDIRECT_CALL;

	put_atom(true);
	branches_left--;
	if (is_call && task->depth == MAX_DEPTH)
		errx(1, "the calls go too deep");
	if (is_call)
		task->stack[task->depth++] = task->at;

	if (insn->kind != MAZE_RETURN)
		task->at = insn->target;
	else if (task->depth)
		task->at = task->stack[--task->depth];
	else if (task->maze != &kernel)
		task->at = next_function(task->maze);
	else
		return false;

	if (insn->kind >= MAZE_INDIRECT_JUMP) {
		put_address(pc_of(task));
		disturb(task);
	}
	return true;
}

static void run(struct task *task, long branches)
{
	while (branches > 0) {
		const struct maze_insn *insn = &task->maze->insns[task->at++];

		now += task->at & 1;
		nr_insns++;
		switch (insn->kind) {
		case MAZE_PLAIN:
			break;
		case MAZE_BARRIER:
			put_atom(true);
			break;
		case MAZE_SYSTEM_CALL:
			take_exception(task, EXCEPTION_CALL);
			break;
		default:
			if (insn->kind == MAZE_CONDITIONAL && maze_random(256) >= insn->odds)
				put_atom(false);
			else if (branch(task, insn))
				branches--;
			else
				return;
		}
		if (once_in(options.rough ? 1500 : 200000, task->maze != &kernel))
			take_exception(task, maze_random(2) ? EXCEPTION_IRQ : EXCEPTION_FAULT);
	}
}

/* The machine */

static void take_turn(struct task *task, int cpu)
{
	unit = (typeof(unit)){ .sink = options.trbe ? cpu : 7, .id = 1 + cpu };
	printf("thread %d\ntrace %u %u :", task->tid - FIRST_TID, unit.sink, unit.id);
	put_sync(task, true);
	run(task, 1 + maze_random(options.rough ? 1500 : 100000));
	flush_atoms();
	if (!options.per_thread)
		put_timestamp();

	/* Stock loses what is in a buffer's last frame. */
	for (int i = 0; i < 32; i++)
		fputs("70", stdout);
	putchar('\n');

	/* The trace of one CPU may stay in a shared sink, and end up in another's buffer. */
	if (!options.trbe && !options.per_thread && branches_left > 0 && !maze_random(3))
		return;
	printf("stop %d %u\nread %d\nround\n", cpu, unit.sink, cpu);
}

static uint64_t load(struct maze *maze, uint64_t address, unsigned int nr_functions,
		     const char *path)
{
	uint64_t size;

	maze_build(maze, address, nr_functions);
	size = maze_write(maze, path);
	printf("map %#" PRIx64 " %" PRIu64 " %s\n", address, size, path);
	return size;
}

static void set_option(const char *option)
{
	const struct { const char *name; bool *flag; } flags[] = {
		{ "trbe", &options.trbe }, { "per-thread", &options.per_thread },
		{ "kernel", &options.kernel }, { "rough", &options.rough },
		{ "alone", &options.alone }, { "el2", &options.el2 },
		{ "unusual", &options.unusual }, { "damaged", &options.damaged },
		{ "reload", &options.reload },
	};

	for (size_t i = 0; i < sizeof(flags) / sizeof(*flags); i++) {
		if (!strcmp(option, flags[i].name)) {
			*flags[i].flag = true;
			return;
		}
	}
	errx(2, "there is no option '%s'", option);
}

int main(int argc, char **argv)
{
	static struct task tasks[NR_TASKS];

	if (argc < 3)
		errx(2, "usage: cs_walker SEED BRANCHES [OPTION...]");
	maze_seed(strtoul(argv[1], NULL, 0));
	branches_left = strtol(argv[2], NULL, 0);
	for (int i = 3; i < argc; i++)
		set_option(argv[i]);

	expected = fopen(options.reload ? "maze.expected" : "/dev/null", "w");
	if (!expected)
		err(1, "maze.expected");

	/* The last task is a process with other code at the same addresses. */
	if (options.kernel)
		load(&kernel, KERNEL_ADDRESS, 30, "vmlinux");
	sizes[0] = load(&programs[0], USER_ADDRESS, options.rough ? 60 : 1500, "maze0");
	printf("process %d\n", NR_TASKS - 1);
	sizes[1] = load(&programs[1], USER_ADDRESS, options.rough ? 60 : 1500, "maze1");

	for (int i = 0; i < NR_TASKS; i++) {
		tasks[i].maze = &programs[i == NR_TASKS - 1];
		tasks[i].tid = FIRST_TID + i;
		printf("thread %d\nid %d %d %d\nstart %d\n", options.alone ? 0 : i, i,
		       options.trbe ? i : 7, 1 + i, i);
	}
	while (branches_left > 0) {
		struct task *task = &tasks[options.alone ? 0 : maze_random(NR_TASKS)];

		take_turn(task, maze_random(CPUS));
	}

	log_program(tasks);
	fclose(expected);
	maze_free(&programs[0]);
	maze_free(&programs[1]);
	maze_free(&kernel);
	return 0;
}
