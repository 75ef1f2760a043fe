// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/bitops.h>

#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/memswap.h"
#include "util/off_cpu.h"
#include "util/sample.h"
#include "fields.h"
#include "recording.h"
#include "sample-forms.h"

/* If the ABI word of the registers has this bit, vector and predicate registers follow them. */
#define PERF_SAMPLE_REGS_ABI_SIMD	BIT_ULL(2)

/* The fields of a sample that are stored after the interrupt's registers, and the user's. */
#define AFTER_REGS_INTR	(PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_AUX | \
			 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)
#define AFTER_REGS_USER	(PERF_SAMPLE_STACK_USER | PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | \
			 PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR | AFTER_REGS_INTR)

/* Find where the last registers among @type start and end. Both stay 0 if there are none. */
static int find_regs(struct evsel *evsel, const union perf_event *event, u64 type, size_t *start,
		     size_t *end)
{
	char copy[PERF_SAMPLE_MAX_SIZE] __aligned(8);
	u64 whole_type = evsel->core.attr.sample_type;
	const struct regs_dump *regs;
	struct perf_sample sample;
	int err;

	/* In the other byte order, parsing changes a record. */
	memcpy(copy, event, event->header.size);
	perf_sample__init(&sample, /*all=*/false);
	evsel->core.attr.sample_type = type;
	err = evsel__parse_sample(evsel, (void *)copy, &sample);
	evsel->core.attr.sample_type = whole_type;

	regs = type & PERF_SAMPLE_REGS_INTR ? perf_sample__intr_regs(&sample) :
					      perf_sample__user_regs(&sample);
	if (!err && regs && regs->regs) {
		*start = (char *)regs->regs - copy;
		*end = *start + hweight64(regs->mask) * sizeof(u64);
	}
	perf_sample__exit(&sample);
	return err;
}

/* Cut them out of @event in place. @type has the fields up to the registers that they follow. */
static int cut_vector_regs(struct evsel *evsel, union perf_event *event, u64 type)
{
	struct fields fields = { .data = (char *)event, .size = event->header.size };
	size_t start = 0, end = 0;
	u64 nr_words = 0, *abi;
	int err;

	err = find_regs(evsel, event, type, &start, &end);
	if (err || !start)
		return err;

	abi = (void *)event + start - sizeof(*abi);
	if (!(*abi & PERF_SAMPLE_REGS_ABI_SIMD))
		return 0;

	/* The number and the width of the vectors, those of the predicates, and then all words. */
	fields.position = end;
	for (int i = 0; i < 2; i++) {
		u64 nr = fields__read(&fields, sizeof(u64));

		fields__limit(&fields, 0, UINT16_MAX);
		nr_words += nr * fields__read(&fields, sizeof(u64));
		fields__limit(&fields, 0, UINT16_MAX);
	}
	fields__skip(&fields, nr_words, sizeof(u64));
	if (fields.error[0])
		return -EFAULT;

	*abi &= ~PERF_SAMPLE_REGS_ABI_SIMD;
	memmove((void *)event + end, fields.data + fields.position, fields.size - fields.position);
	event->header.size -= fields.position - end;
	if (nr_words)
		pr_warning_once("Left out the vector registers of the samples.\n");
	return 0;
}

static int cut_all_vector_regs(struct evsel *evsel, union perf_event *event)
{
	u64 type = evsel->core.attr.sample_type;
	int err = 0;

	if (type & PERF_SAMPLE_REGS_USER)
		err = cut_vector_regs(evsel, event, type & ~AFTER_REGS_USER);
	if (!err && (type & PERF_SAMPLE_REGS_INTR))
		err = cut_vector_regs(evsel, event, type & ~AFTER_REGS_INTR);
	return err;
}

/* If @evsel is the off-CPU event of a newer perf, trade its raw data for a call chain. */
static void adopt_off_cpu(struct recording *recording, struct evsel *evsel)
{
	__u64 *type = &evsel->core.attr.sample_type;

	if (recording->off_cpu || !evsel__is_bpf_output(evsel) || !evsel->name ||
	    strcmp(evsel->name, OFFCPU_EVENT) != 0 ||
	    (*type & ~(OFFCPU_SAMPLE_TYPES & ~PERF_SAMPLE_CALLCHAIN)) != PERF_SAMPLE_RAW)
		return;

	*type ^= PERF_SAMPLE_RAW | PERF_SAMPLE_CALLCHAIN;
	recording->off_cpu = evsel;
}

/*
 * The raw data follows the fixed fields. After its 32-bit size, it has a word for the task, one
 * for the period, the call chain and the cgroup. Words are only moved here, in the byte order of
 * the recording.
 */
static int unpack_off_cpu(const struct evsel *evsel, union perf_event *event, bool swap)
{
	struct fields fields = { .data = (char *)event, .size = event->header.size, .swap = swap };
	u64 type = evsel->core.attr.sample_type, nr;
	const char *task, *period, *chain;
	__u64 *word = event->sample.array;

	fields__skip(&fields, sizeof(event->header) + evsel->sample_size + sizeof(u32), 1);
	task = fields.data + fields.position;
	period = task + sizeof(u64);
	chain = period + sizeof(u64);

	fields__parse(&fields, "888");
	nr = fields.last;
	fields__skip(&fields, nr, sizeof(u64));
	if (!fields__parse(&fields, "8"))
		return -EFAULT;

	word += !!(type & PERF_SAMPLE_IDENTIFIER);
	if (type & PERF_SAMPLE_IP) {
		/* The first entry of the chain is the marker of user space. */
		*word = 0;
		if (nr > 1)
			memcpy(word, chain + 2 * sizeof(u64), sizeof(u64));
		word++;
	}
	if (type & PERF_SAMPLE_TID)
		memcpy(word++, task, sizeof(u64));
	word += hweight64(type & (PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU));
	if (type & PERF_SAMPLE_PERIOD)
		memcpy(word++, period, sizeof(u64));

	nr += 1 + !!(type & PERF_SAMPLE_CGROUP);
	memmove(word, chain, nr * sizeof(u64));
	event->header.size = (void *)(word + nr) - (void *)event;
	event->header.misc = PERF_RECORD_MISC_USER;
	return 0;
}

/* The session has swapped each word of a sample, but those of the raw data are not aligned. */
static void swap_words(struct perf_session *session, union perf_event *event)
{
	if (session->header.needs_swap)
		mem_bswap_64(event->sample.array, event->header.size - sizeof(event->header));
}

static int convert_off_cpu(struct perf_session *session, struct evsel *evsel,
			   union perf_event *event)
{
	int err;

	swap_words(session, event);
	err = unpack_off_cpu(evsel, event, session->header.needs_swap);
	swap_words(session, event);
	return err;
}

void sample_forms__init(struct perf_session *session)
{
	struct evsel *evsel;

	if (!recording__of(session)->has.bpf_output)
		return;

	evlist__for_each_entry(session->evlist, evsel)
		adopt_off_cpu(recording__of(session), evsel);
}

int sample_forms__convert(struct perf_session *session, union perf_event **event)
{
	struct evsel *evsel = evlist__event2evsel(session->evlist, *event);
	struct recording *recording = recording__of(session);

	/* The session reports a sample that has no event. */
	if (!evsel)
		return 0;

	/* Some commands learn the events of a pipe only while they process its records. */
	adopt_off_cpu(recording, evsel);
	if (evsel != recording->off_cpu && !recording->has.vector_regs)
		return 0;

	*event = memmove(&recording->rewritten, *event, (*event)->header.size);
	return evsel == recording->off_cpu ? convert_off_cpu(session, evsel, *event) :
					     cut_all_vector_regs(evsel, *event);
}
