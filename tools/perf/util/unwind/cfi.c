// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "util/addr_location.h"
#include "util/binaries/segments.h"
#include "util/callchain.h"
#include "expression.h"
#include "frame.h"
#include "prologue.h"
#include "tables.h"
#include "cfi.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/util.h"

/* At most this many bytes of a function without call frame information are analyzed. */
#define MAX_ANALYZED	16384

/* This is the last entry of a chain that goes on beyond the sample's copy of the stack. */
#define IP_CUT_SHORT	ULLONG_MAX

struct abi {
	int		e_machine;
	unsigned int	word_size;
	unsigned int	sp, fp, ip;			/* DWARF numbers; ip is the last */
	u8		sample_regs[FRAME_MAX_REGS];	/* perf's number for each */
};

#define R(name)	PERF_REG_X86_##name

static const struct abi abi_64 = {
	.e_machine = EM_X86_64, .word_size = 8, .sp = 7, .fp = 6, .ip = 16,
	.sample_regs = { R(AX), R(DX), R(CX), R(BX), R(SI), R(DI), R(BP), R(SP), R(R8), R(R9),
			 R(R10), R(R11), R(R12), R(R13), R(R14), R(R15), R(IP) },
};

static const struct abi abi_32 = {
	.e_machine = EM_386, .word_size = 4, .sp = 4, .fp = 5, .ip = 8,
	.sample_regs = { R(AX), R(CX), R(DX), R(BX), R(SP), R(BP), R(SI), R(DI), R(IP) },
};

struct unwinder {
	const struct abi	*abi;
	struct stack_copy	stack;
	struct maps		*maps;
	struct machine		*machine;
};

/* What is known about the code at an address */
struct code {
	struct map		*map;		/* NULL if there is no code */
	struct cfi_tables	*tables;	/* NULL if there is no file to read */
	Dwarf_Frame		*rules;
};

static void code__find(struct code *code, const struct unwinder *unwinder, u64 addr)
{
	const struct segment *text;
	struct dso *dso;
	u64 vaddr;

	*code = (struct code){ .map = maps__find(unwinder->maps, addr) };
	if (code->map && !(map__prot(code->map) & PROT_EXEC))
		map__zput(code->map);
	if (!code->map || map__mapping_type(code->map) == MAPPING_TYPE__IDENTITY)
		return;

	/* Loading the symbols also decides which of the dso's files has its code. */
	map__load(code->map);
	dso = map__dso(code->map);
	code->tables = dso__cfi_tables(dso, unwinder->machine, unwinder->abi->e_machine);
	if (!code->tables)
		return;

	/* The files that perf inject makes of JIT code may have only sections. */
	text = segments__code_of(dso__segments(dso, unwinder->machine), code->map);
	vaddr = text ? addr - segment__load_bias(text, code->map) :
		       map__rip_2objdump(code->map, map__map_ip(code->map, addr));
	code->rules = cfi_tables__find(code->tables, dso, unwinder->machine, vaddr);
}

static void code__exit(struct code *code)
{
	free(code->rules);
	map__put(code->map);
}

static bool code__read(const struct code *code, const struct unwinder *unwinder, u64 addr,
		       u8 *bytes, ssize_t size)
{
	return !size || dso__data_read_addr(map__dso(code->map), code->map, unwinder->machine,
					    addr, bytes, size) == size;
}

static bool code__returns_from_signal(const struct code *code)
{
	bool is_signal = false;

	return code->rules && dwarf_frame_info(code->rules, NULL, NULL, &is_signal) >= 0 &&
	       is_signal;
}

/*
 * A return address may be the first byte of the next function. So for a caller,
 * use the address before it, which is within the call instruction.
 */
static u64 frame__ip(const struct frame *frame, const struct abi *abi)
{
	return frame->regs[abi->ip] - !frame->interrupted;
}

/* @caller starts as a copy of the frame, which is right for a register without a rule. */
static void restore_register(const struct unwinder *unwinder, Dwarf_Frame *rules,
			     const struct cfi_expression_input *input, unsigned int reg,
			     struct frame *caller)
{
	struct cfi_expression_result result;
	Dwarf_Op buffer[3], *ops;
	size_t nr_ops;

	if (dwarf_frame_register(rules, reg, buffer, &ops, &nr_ops) || !nr_ops) {
		if (reg == unwinder->abi->ip)
			caller->is_outermost = true;
		return;
	}

	if (!cfi_expression__evaluate(ops, nr_ops, input, &result)) {
		frame__forget(caller, reg);
		return;
	}

	/*
	 * In an epilogue, the rules still point to the stack slots of registers
	 * that have been popped. Those slots are below the copy of the stack,
	 * but the registers already have the caller's values again.
	 */
	if (result.is_address && result.value < unwinder->stack.start)
		return;

	if (!result.is_address || stack_copy__read(&unwinder->stack, result.value, &result.value))
		frame__set(caller, reg, result.value);
	else
		frame__forget(caller, reg);
}

static bool step_by_rules(const struct unwinder *unwinder, const struct code *code,
			  const struct frame *frame, struct frame *caller)
{
	struct cfi_expression_input input = { .frame = frame, .stack = &unwinder->stack };
	const struct abi *abi = unwinder->abi;
	struct cfi_expression_result cfa;
	Dwarf_Op *ops;
	size_t nr_ops;

	if (dwarf_frame_cfa(code->rules, &ops, &nr_ops) ||
	    !cfi_expression__evaluate(ops, nr_ops, &input, &cfa))
		return false;

	input.cfa = cfa.value;
	*caller = *frame;
	caller->interrupted = code__returns_from_signal(code);
	frame__set(caller, abi->sp, cfa.value);
	frame__forget(caller, abi->ip);
	for (unsigned int reg = 0; reg <= abi->ip; reg++)
		restore_register(unwinder, code->rules, &input, reg, caller);
	return true;
}

/*
 * Checks a guessed return address: it must follow a call, or be a signal
 * trampoline. If there is code at @addr but it cannot be read, @trusted is the
 * answer.
 */
static bool is_return_address(const struct unwinder *unwinder, u64 addr, bool trusted)
{
	u8 before[X86_MAX_CALL];
	struct code code;
	bool is;

	code__find(&code, unwinder, addr - 1);
	if (!code.tables)
		is = code.map && trusted;
	else
		is = code__returns_from_signal(&code) ||
		     (code__read(&code, unwinder, addr - sizeof(before), before, sizeof(before)) &&
		      cfi_prologue__ends_in_call(before, unwinder->abi->word_size));
	code__exit(&code);
	return is;
}

static bool step_by_layout(const struct unwinder *unwinder, const struct frame_layout *layout,
			   const struct frame *frame, struct frame *caller)
{
	const struct abi *abi = unwinder->abi;
	u64 sp = frame->regs[abi->sp], slot = sp + layout->depth, ip, fp;

	if (layout->has_frame_pointer) {
		if (!frame__get(frame, abi->fp, &fp))
			return false;
		slot = fp + abi->word_size;
	}
	if (slot < sp || !stack_copy__read(&unwinder->stack, slot, &ip) ||
	    !is_return_address(unwinder, ip, layout->has_frame_pointer))
		return false;

	*caller = *frame;
	caller->interrupted = false;
	frame__set(caller, abi->ip, ip);
	frame__set(caller, abi->sp, slot + abi->word_size);
	if (layout->saved_fp_depth &&
	    stack_copy__read(&unwinder->stack, slot - layout->saved_fp_depth, &fp))
		frame__set(caller, abi->fp, fp);
	return true;
}

static bool find_layout(const struct unwinder *unwinder, const struct code *code,
			const struct frame *frame, struct frame_layout *layout)
{
	u64 offset = map__map_ip(code->map, frame__ip(frame, unwinder->abi));
	struct symbol *function = map__find_symbol(code->map, offset);
	u8 bytes[MAX_ANALYZED];
	u64 size;

	/*
	 * Without a symbol, assume a stub or a leaf function that has not
	 * touched the stack. Neither makes calls, so this holds only for an
	 * interrupted frame.
	 */
	if (!function) {
		*layout = (struct frame_layout){};
		return frame->interrupted;
	}

	size = offset + !frame->interrupted - function->start;
	return size <= sizeof(bytes) &&
	       code__read(code, unwinder, map__unmap_ip(code->map, function->start), bytes, size) &&
	       cfi_prologue__analyze(bytes, size, unwinder->abi->word_size, layout);
}

static bool step_without_rules(const struct unwinder *unwinder, const struct code *code,
			       const struct frame *frame, struct frame *caller)
{
	struct frame_layout layout;

	if (code->tables && find_layout(unwinder, code, frame, &layout) &&
	    step_by_layout(unwinder, &layout, frame, caller))
		return true;

	/*
	 * A file that is missing probably had rules and no frame pointers, so
	 * following the frame pointer would skip callers. Do that only for JIT
	 * code.
	 */
	if (!code->tables && map__mapping_type(code->map) != MAPPING_TYPE__IDENTITY)
		return false;

	layout = (struct frame_layout){
		.saved_fp_depth = unwinder->abi->word_size,
		.has_frame_pointer = true,
	};
	return step_by_layout(unwinder, &layout, frame, caller);
}

/*
 * Turns @frame into its caller's. Returns false at the end of the stack, or of
 * what is known. Sets @cut_short if a larger copy of the stack would go on.
 */
static bool step(const struct unwinder *unwinder, struct frame *frame, bool *cut_short)
{
	const struct abi *abi = unwinder->abi;
	struct frame caller;
	struct code code;
	bool found;
	u64 ip, sp;

	code__find(&code, unwinder, frame__ip(frame, abi));
	if (code.rules)
		found = step_by_rules(unwinder, &code, frame, &caller);
	else
		found = code.map && step_without_rules(unwinder, &code, frame, &caller);
	code__exit(&code);

	if (!found || !frame__get(&caller, abi->sp, &sp))
		return false;
	if (!frame__get(&caller, abi->ip, &ip)) {
		*cut_short = !caller.is_outermost &&
			     sp > unwinder->stack.start + unwinder->stack.size;
		return false;
	}
	if (!ip || (ip == frame->regs[abi->ip] && sp == frame->regs[abi->sp]))
		return false;

	*frame = caller;
	return true;
}

static int report_entry(struct thread *thread, u64 ip, unwind_entry_cb_t cb, void *arg)
{
	struct unwind_entry entry = { .ip = ip };
	struct addr_location al;
	int err;

	addr_location__init(&al);
	thread__find_symbol(thread, PERF_RECORD_MISC_USER, ip, &al);
	entry.ms = (struct map_symbol){ .maps = al.maps, .map = al.map, .sym = al.sym };
	err = cb(&entry, arg);
	addr_location__exit(&al);
	return err;
}

bool cfi_unwind__supports(struct maps *maps)
{
	const char *arch = perf_env__arch(maps__machine(maps)->env);

	return !host_is_bigendian() && arch && !strcmp(arch, "x86");
}

/* perf_reg_value() cannot be used, as its header defines the host's register numbers. */
static void read_sample_regs(struct frame *frame, const struct abi *abi,
			     const struct regs_dump *regs)
{
	for (unsigned int reg = 0; reg <= abi->ip; reg++) {
		u64 bit = 1ULL << abi->sample_regs[reg], value;

		if (!(regs->mask & bit))
			continue;

		value = regs->regs[hweight64(regs->mask & (bit - 1))];
		frame__set(frame, reg, abi->word_size == sizeof(u32) ? (u32)value : value);
	}
}

int cfi_unwind__get_entries(unwind_entry_cb_t cb, void *arg, struct thread *thread,
			    struct perf_sample *sample, int max_stack)
{
	struct unwinder unwinder = {
		.stack = { .data = sample->user_stack.data, .size = sample->user_stack.size },
		.maps = thread__maps(thread),
		.machine = maps__machine(thread__maps(thread)),
	};
	struct regs_dump *regs = perf_sample__user_regs(sample);
	struct frame frame = { .interrupted = true };
	size_t nr = 0, max_nr;
	bool cut_short = false;
	const struct abi *abi;
	u64 *ips, ip;
	int err = 0;

	if (!regs || !regs->regs || max_stack <= 0)
		return -EINVAL;

	abi = regs->abi == PERF_SAMPLE_REGS_ABI_32 ? &abi_32 : &abi_64;
	unwinder.abi = abi;
	unwinder.stack.word_size = abi->word_size;
	read_sample_regs(&frame, abi, regs);
	if (!frame__get(&frame, abi->ip, &ip) ||
	    !frame__get(&frame, abi->sp, &unwinder.stack.start))
		return -EINVAL;
	if (!ip)
		return 0;

	/* Every caller but the first has left its return address on the stack. */
	max_nr = min_t(u64, max_stack, 2 + unwinder.stack.size / abi->word_size);
	ips = malloc(max_nr * sizeof(*ips));
	if (!ips)
		return -ENOMEM;

	do
		ips[nr++] = frame__ip(&frame, abi);
	while (nr < max_nr && step(&unwinder, &frame, &cut_short));
	if (cut_short)
		ips[nr++] = IP_CUT_SHORT;

	for (size_t i = 0; i < nr && !err; i++) {
		ip = ips[callchain_param.order == ORDER_CALLER ? nr - 1 - i : i];
		err = report_entry(thread, ip, cb, arg);
	}
	free(ips);
	return err;
}
