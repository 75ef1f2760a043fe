// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/mman.h>
#include <linux/kernel.h>

#include "util/fast-path/config.h"
#include "util/fast-path/heap.h"

#define HUGE_PAGE	((size_t)2 << 20)
#define HEAP_STEP	(256 << 20)
#define USUAL_STEP	(128 << 10)

/* Too small for malloc() to map by itself, and enough to use up a heap that is new. */
#define FILLER_SIZE	(64 << 10)
#define MAX_FILLERS	256

/* Make the heap grow by one large step, which costs nothing until it is touched. */
void heap__prefer_huge_pages(void)
{
#ifdef __GLIBC__
	char *end = sbrk(0), *start = (char *)PERF_ALIGN((size_t)end, HUGE_PAGE);
	void *filler = NULL;

	if (fast_path__obstacle())
		return;

	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
	mallopt(M_TOP_PAD, HEAP_STEP);
	for (int i = 0; i < MAX_FILLERS && (char *)sbrk(0) <= start; i++) {
		void **next = malloc(FILLER_SIZE);

		if (!next)
			break;
		*next = filler;
		filler = next;
	}
	mallopt(M_TOP_PAD, USUAL_STEP);

	end = sbrk(0);
	if (end > start)
		madvise(start, end - start, MADV_HUGEPAGE);

	while (filler) {
		void *next = *(void **)filler;

		free(filler);
		filler = next;
	}
#endif
}
