/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_FAST_PATH_HEAP_H
#define __PERF_FAST_PATH_HEAP_H

/* For the many small things that come from malloc() next, as far as the C library allows. */
void heap__prefer_huge_pages(void);

#endif /* __PERF_FAST_PATH_HEAP_H */
