// SPDX-License-Identifier: GPL-2.0
/*
 * A dlfilter that prints what it is given between perf's own lines, and drops
 * some samples, both before and after perf's filters.
 */
#include <linux/perf_event.h>
#include <perf/perf_dlfilter.h>
#include <stdio.h>

struct perf_dlfilter_fns perf_dlfilter_fns;

static void print_location(const struct perf_dlfilter_al *al)
{
	if (al)
		printf(" %s+%x %llx-%llx %d %s %llx %d %d %d %s", al->sym ?: "-", al->symoff,
		       al->sym_start, al->sym_end, al->sym_binding, al->dso ?: "-", al->addr,
		       al->is_64_bit, al->is_kernel_ip, al->filtered, al->comm ?: "-");
}

static void print_bytes(const __u8 *bytes, size_t size)
{
	putchar(' ');
	for (size_t i = 0; bytes && i < size; i++)
		printf("%02x", bytes[i]);
}

int filter_event_early(void *data __attribute__((unused)),
		       const struct perf_dlfilter_sample *sample, void *ctx)
{
	printf("%s %d/%d [%d] %llu %llx %llx period %llu flags %x mode %x/%x ipc %llu/%llu",
	       sample->event, sample->pid, sample->tid, sample->cpu, sample->time, sample->ip,
	       sample->addr, sample->period, sample->flags, sample->cpumode, sample->misc,
	       sample->insn_cnt, sample->cyc_cnt);
	for (__u64 i = 0; i < sample->raw_callchain_nr; i++)
		printf(" %llx", sample->raw_callchain[i]);
	printf(" %llu branches", sample->brstack_nr);
	print_bytes(sample->raw_data, sample->raw_size);
	if (sample->ip % 3 == 0)
		print_location(perf_dlfilter_fns.resolve_ip(ctx));
	putchar('\n');
	if (sample->ip % 64 == 0)
		fflush(stdout);
	return sample->ip % 7 == 0;
}

int filter_event(void *data __attribute__((unused)), const struct perf_dlfilter_sample *sample,
		 void *ctx)
{
	struct perf_dlfilter_al other = { .size = sizeof(other) };
	__u32 size = 0;
	const __u8 *insn = perf_dlfilter_fns.insn(ctx, &size);

	/* This makes perf resolve the sample, even if it has cached all that it needs. */
	if (sample->ip % 4 == 0 &&
	    !perf_dlfilter_fns.resolve_address(ctx, sample->ip + 1, &other)) {
		print_location(&other);
		perf_dlfilter_fns.al_cleanup(ctx, &other);
	}
	print_location(perf_dlfilter_fns.resolve_ip(ctx));
	if (sample->addr_correlates_sym)
		print_location(perf_dlfilter_fns.resolve_addr(ctx));
	print_bytes(insn, size);
	putchar('\n');
	return sample->ip % 5 == 0;
}
