// SPDX-License-Identifier: GPL-2.0
/* The model without QEMU: its caches, its predictor, and the IBS counters. */
#include <kselftest.h>

#include "../amd/amd.h"

#define OP_CTL_COUNT_OPS	PMU_BIT(19)
#define OP_CTL_L3_MISS_ONLY	PMU_BIT(16)
#define MSR_IBS_OP_RIP		0xc0011034

#define CHECK(condition)	ksft_test_result(condition, "%s: %s\n", __func__, #condition)

static struct pmu_machine machine;
static unsigned int interrupts;
static uint64_t next_pc;

static void count_interrupt(unsigned int cpu, unsigned int line)
{
	interrupts += cpu == 0 && line == AMD_LINE_IBS;
}

static void least_recently_used_goes(void)
{
	struct pmu_cache cache;

	pmu_cache_init(&cache, 4, 2);
	CHECK(!pmu_cache_touch(&cache, 0) && !pmu_cache_touch(&cache, 2) &&
	      pmu_cache_touch(&cache, 0));
	CHECK(!pmu_cache_touch(&cache, 4) && pmu_cache_holds(&cache, 0) &&
	      !pmu_cache_holds(&cache, 2));
	pmu_cache_evict(&cache, 0);
	CHECK(!pmu_cache_holds(&cache, 0) && pmu_cache_holds(&cache, 4));
	pmu_cache_exit(&cache);
}

static bool served_by(unsigned int cpu, bool write, enum pmu_source source, bool modified)
{
	struct pmu_fill fill = pmu_memory_access(&machine.memory, cpu, 0x1234, write, true);

	return fill.source == source && fill.modified == modified;
}

static void lines_move_between_cores(void)
{
	CHECK(served_by(0, false, SOURCE_DRAM, false) && served_by(0, false, SOURCE_L1, false));
	CHECK(served_by(1, true, SOURCE_L3, false));
	CHECK(served_by(0, false, SOURCE_NEAR_CORE, true));
	CHECK(served_by(2, false, SOURCE_FAR_CORE, false));
}

static enum pmu_source source_of(struct pmu_memory *memory, unsigned int cpu, uint64_t line,
				 bool write)
{
	return pmu_memory_access(memory, cpu, line, write, true).source;
}

static void evicted_lines_are_clean(void)
{
	const uint64_t line = 0x40000, l2_sets = 1024;
	struct pmu_memory *memory = &machine.memory;

	source_of(memory, 0, line, true);
	for (unsigned int way = 1; way <= 8; way++)
		source_of(memory, 0, line + way * l2_sets, false);
	CHECK(source_of(memory, 0, line, false) == SOURCE_L3);
	CHECK(source_of(memory, 1, line, false) == SOURCE_L3);
}

static void only_a_line_that_comes_back_is_contended(void)
{
	const uint64_t line = 0x50000;
	struct pmu_memory *memory = &machine.memory;

	source_of(memory, 0, line, true);
	CHECK(!pmu_memory_access(memory, 1, line, true, true).contended);
	CHECK(pmu_memory_access(memory, 0, line, false, true).contended);
	/* The kernel's stores do not count, or each reader of a ring buffer would contend. */
	pmu_memory_access(memory, 1, line, true, false);
	CHECK(!pmu_memory_access(memory, 0, line, false, true).contended);
}

static void siblings_share_their_caches(void)
{
	struct pmu_memory memory = { .smt = true };

	pmu_memory_init(&memory);
	source_of(&memory, 0, 0x1234, true);
	CHECK(source_of(&memory, 1, 0x1234, true) == SOURCE_L1);
	CHECK(source_of(&memory, 0, 0x1234, true) == SOURCE_L1);
	CHECK(source_of(&memory, 3, 0x1234, true) == SOURCE_NEAR_CORE);
	CHECK(source_of(&memory, 4, 0x1234, true) == SOURCE_FAR_CORE);
	pmu_memory_exit(&memory);
}

/* The loads that wait for DRAM in walks of 256 steps, of which @streams are interleaved. */
static unsigned int dram_loads(int64_t line, int64_t stride, int64_t streams)
{
	unsigned int loads = 0;

	for (unsigned int step = 0; step < 256; step++, line += stride) {
		for (int64_t i = 0; i < streams; i++)
			loads += source_of(&machine.memory, 0, line + i * 0x140, false) ==
				 SOURCE_DRAM;
	}
	return loads;
}

/* It takes two misses to find a stream, again in each of the four pages. */
static void streams_are_prefetched(void)
{
	CHECK(dram_loads(0x100000, 1, 1) == 2 * 4);
	CHECK(dram_loads(0x200fff, -1, 1) == 2 * 4);
	CHECK(dram_loads(0x300000, 1, 4) == 4 * 2 * 4);
	CHECK(dram_loads(0x400000, 3, 1) == 256);
	CHECK(dram_loads(0x500000, 1, PREFETCHER_STREAMS + 1) == (PREFETCHER_STREAMS + 1) * 256);
}

static struct {
	unsigned int loads, stores, insns;
} seen;

static void ignore_fetch(struct pmu_observer *observer, const struct pmu_fetch *fetch)
{
	(void)observer;
	(void)fetch;
}

static void count_op(struct pmu_observer *observer, const struct pmu_op *op)
{
	(void)observer;
	seen.loads += op->access && op->access->flags & ACCESS_LOAD;
	seen.stores += op->access && op->access->flags & ACCESS_STORE;
	seen.insns += op->ends_insn;
}

/* REP MOVSB as the emulator reports it: an iteration for each byte, and an empty one. */
static void copy_bytes(uint64_t from, uint64_t to, unsigned int size, uint8_t store_flags)
{
	struct pmu_observer observer = { .fetched = ignore_fetch, .retired = count_op };
	struct pmu_cpu *cpu = pmu_zalloc(1, sizeof(*cpu));
	struct pmu_address pc = { 0x1000, 0x1000, 12 };

	memset(&seen, 0, sizeof(seen));
	pmu_cpu_init(cpu, &machine, 0, &observer);
	for (; size; size--, from++, to++) {
		pmu_cpu_begin(cpu, &pc, 2, INSN_REP_STRING, true);
		pmu_cpu_access(cpu, &(struct pmu_access){ { from, from, 12 }, 1, ACCESS_LOAD });
		pmu_cpu_access(cpu, &(struct pmu_access){ { to, to, 12 }, 1, store_flags });
	}
	pmu_cpu_begin(cpu, &pc, 2, INSN_REP_STRING, true);
	pmu_cpu_interrupt(cpu, pc.virt + 2, false);
	pmu_cpu_exit(cpu);
	free(cpu);
}

static void strings_go_by_lines(void)
{
	copy_bytes(0x10000, 0x20000, 640, ACCESS_STORE);
	CHECK(seen.loads == 10 && seen.stores == 10 && seen.insns == 1);
	copy_bytes(0x10000, 0x20001, 640, ACCESS_STORE);
	CHECK(seen.loads == 10 && seen.stores == 11 && seen.insns == 1);
	copy_bytes(0x10000, 0x20000, 640, ACCESS_STORE | ACCESS_UNCACHED);
	CHECK(seen.loads == 10 && seen.stores == 640 && seen.insns == 1);
}

/* Of 1000 branches, after as many for training. A @period of 0 makes them random. */
static unsigned int mispredicts(unsigned int period)
{
	static struct pmu_predictor predictor;
	struct pmu_insn insn = { .pc.virt = 0x1000, .length = 2, .flags = INSN_CONDITIONAL };
	unsigned int wrong = 0;
	uint64_t random = 1;

	for (unsigned int i = 0; i < 2000; i++) {
		bool taken = period ? i % period : pmu_one_in(&random, 2);

		insn.next_pc = taken ? 0x2000 : 0x1002;
		wrong += pmu_predict(&predictor, &insn).mispredicted && i >= 1000;
	}
	return wrong;
}

static void patterns_are_predicted(void)
{
	CHECK(mispredicts(1) == 0 && mispredicts(7) == 0);
	CHECK(abs((int)mispredicts(0) - 500) < 60);
}

#define CLASSIFY_IN(long_mode, ...) \
	x86_classify((const uint8_t[]){ __VA_ARGS__ }, sizeof((uint8_t[]){ __VA_ARGS__ }), \
		     long_mode)
#define CLASSIFY(...)		CLASSIFY_IN(true, __VA_ARGS__)
#define CLASSIFY_32(...)	CLASSIFY_IN(false, __VA_ARGS__)

static void instructions_are_classified(void)
{
	CHECK(CLASSIFY(0x3e, 0x41, 0xff, 0xe0) == (INSN_JUMP | INSN_INDIRECT));
	CHECK(CLASSIFY(0xf0, 0x48, 0xff, 0x00) == INSN_LOCKED && CLASSIFY(0x87, 0xc0) == 0);
	CHECK(CLASSIFY(0xf3, 0xc3) == INSN_RETURN &&
	      CLASSIFY(0x0f, 0x85, 0, 0, 0, 0) == INSN_CONDITIONAL);
	CHECK(CLASSIFY(0x48, 0xcf) & INSN_INTERRUPT_RETURN);
	CHECK(CLASSIFY(0xf3, 0x48, 0xab) & INSN_REP_STRING && !(CLASSIFY(0xab) & INSN_REP_STRING));
	CHECK(CLASSIFY_32(0x48) == 0 && CLASSIFY_32(0x60) == INSN_MICROCODED);
	CHECK(CLASSIFY_32(0xea, 0, 0, 0, 0, 0x33, 0) & INSN_FAR);
	/* MOVNTI, two forms of VMOVNTDQ, the load VMOVNTDQA, and LDS */
	CHECK(CLASSIFY(0x48, 0x0f, 0xc3, 0x00) == INSN_STREAMING);
	CHECK(CLASSIFY(0xc5, 0xfd, 0xe7, 0x00) == INSN_STREAMING &&
	      CLASSIFY(0xc4, 0xc1, 0x7d, 0xe7, 0x00) == INSN_STREAMING);
	CHECK(CLASSIFY(0xc4, 0xe2, 0x7d, 0x2a, 0x00) == 0 && CLASSIFY_32(0xc5, 0x40, 0xe7) == 0);
}

static void run(struct amd_pmu *pmu, unsigned int count)
{
	for (; count; count--, next_pc++) {
		struct pmu_address pc = { .virt = next_pc, .phys = next_pc, .page_shift = 12 };

		pmu_cpu_begin(&pmu->cpu, &pc, 1, 0, true);
	}
}

static struct amd_pmu *start(const char *part, uint32_t msr, uint64_t ctl)
{
	struct amd_pmu *pmu = amd_pmu_new(&machine, amd_part_find(part), 0);

	interrupts = 0;
	next_pc = 0;
	amd_pmu_write_msr(pmu, msr, ctl);
	return pmu;
}

static uint64_t read_msr(struct amd_pmu *pmu, uint32_t msr)
{
	uint64_t value = 0;

	amd_pmu_read_msr(pmu, msr, &value);
	return value;
}

static void the_last_op_of_a_period_is_tagged(void)
{
	/* The period is 0x100100, and the count starts 0x100 short of it. */
	uint64_t ctl = OP_CTL_ENABLE | OP_CTL_COUNT_OPS | PMU_BIT(20) | 0x10 | PMU_BIT(20) << 32;
	struct amd_pmu *pmu = start("zen2", MSR_IBS_OP_CTL, ctl);

	run(pmu, 0x100);
	CHECK(read_msr(pmu, MSR_IBS_OP_CTL) == ctl + (UINT64_C(0xff) << 32));
	run(pmu, 1);
	CHECK(read_msr(pmu, MSR_IBS_OP_CTL) & OP_CTL_VALID && !interrupts);
	run(pmu, 2 * machine.options.skid);
	CHECK(interrupts == 1);
	run(pmu, 0x1000);
	CHECK(interrupts == 1 && read_msr(pmu, MSR_IBS_OP_RIP) == 0xff);

	amd_pmu_write_msr(pmu, MSR_IBS_OP_CTL, 0);
	CHECK(!pmu_cpu_active(&pmu->cpu));
	amd_pmu_free(pmu);
}

static unsigned int interrupts_for_l3_misses(const char *part)
{
	struct amd_pmu *pmu =
		start(part, MSR_IBS_OP_CTL, OP_CTL_ENABLE | OP_CTL_L3_MISS_ONLY | 0x10);

	run(pmu, 0x1000);
	amd_pmu_free(pmu);
	return interrupts;
}

static void only_zen4_has_l3missonly(void)
{
	CHECK(interrupts_for_l3_misses("zen4") == 0 && interrupts_for_l3_misses("zen3") == 1);
}

/* The ops are the user's, and none touches memory. */
static unsigned int interrupts_with_filters(const char *part, uint64_t ctl, uint64_t ctl2)
{
	struct amd_pmu *pmu = start(part, MSR_IBS_OP_CTL, OP_CTL_ENABLE | ctl | 0x10);

	amd_pmu_write_msr(pmu, MSR_IBS_OP_CTL2, ctl2);
	run(pmu, 0x1000);
	amd_pmu_free(pmu);
	return interrupts;
}

static void later_parts_have_more_filters(void)
{
	CHECK(interrupts_with_filters("zen4", PMU_BIT(63), 0) == 1 &&
	      interrupts_with_filters("zen5", PMU_BIT(63), 0) == 0);
	CHECK(interrupts_with_filters("zen5", 0, CTL2_DISABLE) == 1 &&
	      interrupts_with_filters("zen6", 0, CTL2_DISABLE) == 0);
	CHECK(interrupts_with_filters("zen6", 0, PMU_BIT(1)) == 0 &&
	      interrupts_with_filters("zen6", 0, PMU_BIT(2)) == 1);
	CHECK(interrupts_with_filters("zen6", 0, PMU_BIT(3)) == 0);
}

static bool fetch_count_resets_while_enabled(const char *part)
{
	struct amd_pmu *pmu = start(part, MSR_IBS_FETCH_CTL, FETCH_CTL_ENABLE | 0x100);
	bool resets;

	run(pmu, 0x1000);
	amd_pmu_write_msr(pmu, MSR_IBS_FETCH_CTL, FETCH_CTL_ENABLE | 0x100);
	resets = !(read_msr(pmu, MSR_IBS_FETCH_CTL) & 0xffff0000);
	amd_pmu_free(pmu);
	return resets;
}

static void the_fetch_count_sticks_on_zen2(void)
{
	CHECK(!fetch_count_resets_while_enabled("zen2") &&
	      fetch_count_resets_while_enabled("zen3"));
}

int main(void)
{
	machine.options.skid = 8;
	machine.raise = count_interrupt;
	pmu_memory_init(&machine.memory);

	least_recently_used_goes();
	lines_move_between_cores();
	evicted_lines_are_clean();
	only_a_line_that_comes_back_is_contended();
	siblings_share_their_caches();
	streams_are_prefetched();
	strings_go_by_lines();
	patterns_are_predicted();
	instructions_are_classified();
	the_last_op_of_a_period_is_tagged();
	only_zen4_has_l3missonly();
	later_parts_have_more_filters();
	the_fetch_count_sticks_on_zen2();

	pmu_memory_exit(&machine.memory);
	ksft_set_plan(ksft_test_num());
	ksft_finished();
}
