// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "image.h"
#include "settings.h"

#define MAX_STATEMENTS	12
#define MAX_SPECIAL	6
#define NOP5		"\x0f\x1f\x44\x00\x00"

/* The result lasts until the next instruction is added. */
static struct insn *emit(struct image *image, enum kind kind, const char *bytes, size_t size)
{
	struct insn *insn;

	if (image->nr_insns % 1024 == 0)
		image->insns = reallocarray(image->insns, image->nr_insns + 1024, sizeof(*insn));
	if (!image->insns)
		err(1, "realloc");
	insn = &image->insns[image->nr_insns++];
	*insn = (struct insn){ .offset = image->text.size, .kind = kind, .size = size };
	add(&image->text, bytes, size);
	return insn;
}

static struct insn *emit_text(struct image *image, enum kind kind, const char *bytes)
{
	return emit(image, kind, bytes, strlen(bytes));
}

/* link_image() fills the displacement in. A CALL's @target is a function until then. */
static struct insn *emit_branch(struct image *image, enum kind kind, const char *opcode,
				size_t displacement, uint32_t target)
{
	static const uint8_t biases[] = { 0, 1, 4, 8, 8, 12, 15, 16 };
	struct insn *insn = emit_text(image, kind, opcode);

	add_number(&image->text, 0, displacement);
	insn->size += displacement;
	insn->displacement = displacement;
	insn->target = target;
	insn->bias = biases[below(sizeof(biases))];
	return insn;
}

static void emit_plain(struct image *image, unsigned int count)
{
	static const char * const plain[] = {
		"\x90", "\x55", "\x31\xc0", "\x48\x89\xe5", "\x48\x83\xc0\x01", "\xf3\x0f\x1e\xfa",
		"\xb8\x11\x22\x33\x44", "\xc5\xfd\xfe\xc1", "\xf3\xa4", "\x48\x8b\x44\x24\x08",
		"\x62\xf1\x7d\x48\xfe\xc1", "\x48\xb8\xe8\xc3\xeb\x74\xff\xe0\x0f\x05",
		"\x64\xf0\x48\x81\x84\x88\x11\x22\x33\x44\x55\x66\x77\x08",
	};

	while (count--)
		emit_text(image, PLAIN, plain[below(sizeof(plain) / sizeof(*plain))]);
}

static void emit_guarded_call(struct image *image, enum kind guard, uint32_t function)
{
	emit_branch(image, guard, "\x74", 1, image->nr_insns + 2);
	emit_branch(image, CALL, "\xe8", 4, function);
}

static void emit_indirect_call(struct image *image)
{
	emit_branch(image, CALL_GUARD, "\x75", 1, image->nr_insns + 2);
	emit_text(image, INDIRECT_CALL, one_in(2) ? "\xff\xd0" : "\x41\xff\x54\x24\x08");
}

/* Out to the last jump, and backwards from there. */
static void emit_jump_chain(struct image *image)
{
	uint32_t length = 2 + below(one_in(8) ? 40 : 4), first = image->nr_insns;

	emit_branch(image, JUMP, "\xeb", 1, first + length);
	emit_branch(image, JUMP, "\xeb", 1, first + length + 1);
	for (uint32_t i = 1; i < length; i++)
		emit_branch(image, JUMP, "\xeb", 1, first + i);
}

static void emit_transaction(struct image *image)
{
	uint32_t first = image->nr_insns;

	emit_branch(image, XBEGIN, "\xc7\xf8", 4, 0);
	for (int i = below(4); i >= 0; i--) {
		emit_branch(image, CONDITIONAL, "\x7c", 1, image->nr_insns + 2);
		emit_plain(image, 1 + below(3));
	}
	emit_text(image, XEND, "\x0f\x01\xd5");
	image->insns[first].target = image->nr_insns;
	for (uint32_t i = first + 1; i < image->nr_insns; i++)
		image->insns[i].unbroken = true;
}

static void emit_rarity(struct image *image, bool leaf)
{
	bool program = image->role == PROGRAM;
	unsigned int choice = below(8);

	if (choice == 0) {
		emit_branch(image, ZERO_LENGTH_CALL, "\xe8", 4, image->nr_insns + 1);
		emit_text(image, PLAIN, "\x58");
	} else if (choice == 1) {
		emit_jump_chain(image);
	} else if (choice == 2) {
		emit_plain(image, below(one_in(8) ? 1500 : 80));
	} else if (choice == 3 && program) {
		emit_text(image, SYSCALL, "\x0f\x05");
	} else if (choice == 4 && settings.tsx) {
		emit_transaction(image);
	} else if (choice == 5 && settings.ptwrite) {
		emit_text(image, PTWRITE, "\xf3\x48\x0f\xae\xe0");
	} else if (choice == 6 && settings.ptwrite && program && !leaf) {
		emit_guarded_call(image, CALL_GUARD, image->nr_random + EMULATED_PTWRITE);
	}
}

/* Returns whether it ends in a branch that still needs a target in its function. */
static bool emit_statement(struct image *image, bool leaf)
{
	uint32_t leaves = image->nr_random / 4;
	unsigned int choice = below(16);

	emit_plain(image, below(6));
	if (choice < 6) {
		emit_branch(image, CONDITIONAL, "\x0f\x85", 4, 0);
	} else if (choice == 6) {
		emit_branch(image, JUMP, "\xe9", 4, 0);
	} else if (choice == 7) {
		emit_text(image, INDIRECT_JUMP, "\xff\xe0");
	} else if (choice < 10 && image->role == KERNEL) {
		emit(image, JUMP_LABEL, NOP5, JUMP_SIZE);
	} else {
		if (choice < 11 || leaf)
			emit_rarity(image, leaf);
		else if (choice < 13)
			emit_guarded_call(image, CALL_GUARD, below(image->nr_random));
		else if (choice < 15)
			emit_indirect_call(image);
		else
			emit_branch(image, CALL, "\xe8", 4, below(leaves));
		return false;
	}
	return true;
}

static struct function *start_function(struct image *image, const char *name)
{
	struct function *function = &image->functions[image->nr_functions++];

	function->first = image->nr_insns;
	snprintf(function->name, sizeof(function->name), "%s", name);
	return function;
}

static void emit_random_function(struct image *image, uint32_t number)
{
	uint32_t starts[MAX_STATEMENTS + 1], nr = 1 + below(MAX_STATEMENTS);
	struct function *function = start_function(image, "");
	bool open[MAX_STATEMENTS];

	/* A C++ name has no parameters here, as stock's demangler cannot leave them out. */
	if (one_in(8))
		snprintf(function->name, sizeof(function->name), "_ZN5space6f%05uE", number);
	else if (!one_in(12))
		snprintf(function->name, sizeof(function->name), "%s_%0*u", image->name,
			 one_in(8) ? 60 : 1, number);

	for (uint32_t i = 0; i < nr; i++) {
		starts[i] = image->nr_insns;
		open[i] = emit_statement(image, number < image->nr_random / 4);
	}
	starts[nr] = image->nr_insns;
	emit_text(image, RETURN, one_in(8) ? "\xf3\xc3" : "\xc3");

	/* Only a conditional branch leads back, and not always, so every function ends. */
	for (uint32_t i = 0; i < nr; i++) {
		struct insn *insn = &image->insns[starts[i + 1] - 1];

		if (!open[i])
			continue;
		if (insn->kind == CONDITIONAL && insn->bias < 15 && one_in(3))
			insn->target = starts[i - below(i < 2 ? i + 1 : 3)];
		else
			insn->target = starts[i + 1 + below(nr - i < 3 ? nr - i : 3)];
	}
}

/* As in perf-intel-pt(1): a jump over a signature, and a branch for each bit. */
static void emit_emulated_ptwrite(struct image *image)
{
	uint32_t first = start_function(image, "perf_emulate_ptwrite")->first;

	emit_branch(image, JUMP, "\xeb", 1, first + 1);
	add(&image->text, "\x0f\x0bperf,ptwrite  ", 16);
	for (int bit = 0; bit < 64; bit++) {
		emit_text(image, PLAIN, "\x48\xd1\xe0");
		emit_branch(image, CONDITIONAL, "\x72", 1, image->nr_insns + 1)->bias = 8;
	}
	emit_text(image, RETURN, "\xc3");
	for (uint32_t i = first; i < image->nr_insns; i++)
		image->insns[i].unbroken = true;
}

static void emit_user_functions(struct image *image)
{
	uint32_t first = start_function(image, "main")->first;

	emit_plain(image, 2);
	emit_text(image, INDIRECT_CALL, "\xff\xd0");
	if (settings.deep)
		emit_branch(image, CALL, "\xe8", 4, image->nr_random + RECURSE);
	emit_branch(image, JUMP, "\xe9", 4, first);

	start_function(image, "recurse");
	emit_guarded_call(image, RECURSION_GUARD, image->nr_random + RECURSE);
	emit_text(image, RETURN, "\xc3");

	emit_emulated_ptwrite(image);

	first = start_function(image, "endless_loop")->first;
	for (int i = 0; i < 3; i++) {
		emit_plain(image, 1);
		emit_branch(image, JUMP, "\xeb", 1, first + 2 * ((i + 1) % 3));
	}
}

static void emit_kernel_functions(struct image *image)
{
	start_function(image, "entry_SYSCALL_64");
	emit_text(image, INDIRECT_CALL, "\xff\xd0");
	emit_text(image, RETURN_TO_USER, "\x48\x0f\x07");

	start_function(image, "asm_common_interrupt");
	emit_plain(image, 3);
	emit_indirect_call(image);
	emit_text(image, RETURN_TO_USER, "\x48\xcf");

	start_function(image, "__schedule");
	emit_indirect_call(image);
	emit_branch(image, CALL, "\xe8", 4, image->nr_random + SCHED_OUT);
	emit_branch(image, CALL, "\xe8", 4, image->nr_random + SWITCH_TO);
	emit_indirect_call(image);
	emit_text(image, RETURN_TO_USER, "\x48\xcf");

	start_function(image, "ret_from_fork");
	emit_plain(image, 2);
	emit_text(image, RETURN_TO_USER, "\x48\xcf");

	for (int i = SCHED_OUT; i <= SWITCH_TO; i++) {
		start_function(image, i == SWITCH_TO ? "__switch_to" :
						       "__perf_event_task_sched_out");
		emit_plain(image, 3);
		emit_text(image, RETURN, "\xc3");
	}
}

static int32_t distance(const struct image *image, const struct insn *insn)
{
	return image->insns[insn->target].offset - insn->offset - insn->size;
}

static void link_image(struct image *image)
{
	for (struct insn *insn = image->insns; insn < image->insns + image->nr_insns; insn++) {
		int32_t displacement;

		if (insn->kind == CALL)
			insn->target = image->functions[insn->target].first;
		displacement = distance(image, insn);
		memcpy(image->text.data + insn->offset + insn->size - insn->displacement,
		       &displacement, insn->displacement);
	}
}

void jump_label_bytes(const struct image *image, const struct insn *insn, struct bytes *to)
{
	if (insn->bias) {
		add(to, "\xe9", 1);
		add_number(to, distance(image, insn), 4);
	} else {
		add(to, NOP5, JUMP_SIZE);
	}
}

void make_image(struct image *image, const char *name, enum role role)
{
	*image = (struct image){ .name = name, .role = role, .nr_random = settings.functions };
	image->functions = calloc(image->nr_random + MAX_SPECIAL, sizeof(*image->functions));
	if (!image->functions)
		err(1, "calloc");

	/* Keeps _text apart from the first function. */
	add(&image->text, "\xcc\xcc\xcc\xcc", 4);
	for (uint32_t i = 0; i < image->nr_random; i++)
		emit_random_function(image, i);
	if (role == KERNEL)
		emit_kernel_functions(image);
	else
		emit_user_functions(image);
	link_image(image);
}
