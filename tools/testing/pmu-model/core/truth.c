// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "truth.h"

static const char * const source_names[] = {
	[SOURCE_L1] = "l1", [SOURCE_L2] = "l2", [SOURCE_L3] = "l3",
	[SOURCE_NEAR_CORE] = "near_core", [SOURCE_FAR_CORE] = "far_core",
	[SOURCE_DRAM] = "dram", [SOURCE_DEVICE] = "device",
};

static const char * const tlb_names[] = { [TLB_L1] = "l1", [TLB_L2] = "l2", [TLB_WALK] = "walk" };

static const char * const outcome_names[] = {
	[FETCH_COMPLETED] = "completed", [FETCH_ABORTED] = "aborted", [FETCH_KILLED] = "killed",
};

void pmu_truth_append(struct pmu_truth_line *line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	line->length += vsnprintf(line->text + line->length, sizeof(line->text) - line->length,
				  format, args);
	va_end(args);
	assert(line->length < sizeof(line->text));
}

static void append_word(struct pmu_truth_line *line, bool holds, const char *word)
{
	if (holds)
		pmu_truth_append(line, " %s", word);
}

static void start(struct pmu_truth_line *line, const char *kind, unsigned int cpu, uint64_t pc,
		  bool user)
{
	line->length = 0;
	pmu_truth_append(line, "%s cpu=%u pc=0x%" PRIx64 " %s", kind, cpu, pc,
			 user ? "user" : "kernel");
}

static void append_translation(struct pmu_truth_line *line, const struct pmu_address *addr,
			       enum pmu_tlb_level tlb)
{
	pmu_truth_append(line, " phys=0x%" PRIx64 " page_shift=%u tlb=%s", addr->phys,
			 addr->page_shift, tlb_names[tlb]);
}

static void append_access(struct pmu_truth_line *line, const struct pmu_op *op)
{
	const struct pmu_access *access = op->access;

	append_word(line, access->flags & ACCESS_LOAD, "load");
	append_word(line, access->flags & ACCESS_STORE, "store");
	append_word(line, access->flags & ACCESS_PREFETCH, "prefetch");
	append_word(line, op->insn->flags & INSN_LOCKED, "locked");
	append_word(line, op->insn->flags & INSN_STREAMING, "streaming");
	pmu_truth_append(line, " addr=0x%" PRIx64 " size=%u", access->addr.virt, access->size);
	append_translation(line, &access->addr, op->data.tlb);
	pmu_truth_append(line, " source=%s latency=%u", source_names[op->data.fill.source],
			 op->data.miss_latency);
	append_word(line, op->data.fill.modified, "modified");
	append_word(line, op->data.joined_miss, "joined_miss");
	append_word(line, op->data.forwarded, "forwarded");
	append_word(line, op->data.forward_failed, "forward_failed");
}

void pmu_truth_op(struct pmu_truth_line *line, unsigned int cpu, const struct pmu_op *op)
{
	start(line, "op", cpu, op->insn->pc.virt, op->insn->user);
	pmu_truth_append(line, " cycles=%u", op->cycles);
	append_word(line, op->insn->flags & INSN_MICROCODED, "microcoded");
	if (op->is_branch) {
		pmu_truth_append(line, " branch target=0x%" PRIx64, op->insn->next_pc);
		append_word(line, op->insn->flags & INSN_RETURN, "return");
		append_word(line, op->branch.taken, "taken");
		append_word(line, op->branch.mispredicted, "mispredicted");
	}
	if (op->access)
		append_access(line, op);
}

void pmu_truth_fetch(struct pmu_truth_line *line, unsigned int cpu, const struct pmu_fetch *fetch)
{
	start(line, "fetch", cpu, fetch->addr.virt, fetch->user);
	pmu_truth_append(line, " %s", outcome_names[fetch->outcome]);
	if (fetch->outcome != FETCH_KILLED)
		append_translation(line, &fetch->addr, fetch->tlb);
	if (fetch->outcome == FETCH_COMPLETED)
		pmu_truth_append(line, " source=%s stall=%u", source_names[fetch->source],
				 fetch->stall);
	append_word(line, fetch->op_cache_miss, "op_cache_miss");
}

void pmu_truth_write(FILE *log, struct pmu_truth_line *line)
{
	/* Flushed at once, as tests in the guest read the log while it grows. */
	if (log && (fprintf(log, "%s\n", line->text) < 0 || fflush(log))) {
		perror("pmu-model: cannot write the truth log");
		exit(EXIT_FAILURE);
	}
	line->length = 0;
}
