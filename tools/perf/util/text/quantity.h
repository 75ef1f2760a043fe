/* SPDX-License-Identifier: GPL-2.0 */
/* Prints and reads lengths of time as people write them. */
#ifndef __PERF_TEXT_QUANTITY_H
#define __PERF_TEXT_QUANTITY_H

#include <stdbool.h>
#include <linux/types.h>

/* This is returned by value, so that several can be the arguments of one printf(). */
struct quantity {
	char	text[32];
};

/* Three significant digits and a unit, such as "12.3 us". */
struct quantity quantity__time(u64 ns);

/* A point in time as --time takes it, in seconds with nine decimals. */
struct quantity quantity__timestamp(u64 ns);

struct quantity quantity__count(u64 count);

/* Reads a number and one of the units ns, us, ms and s. Returns false if @text is anything else. */
bool quantity__parse_time(const char *text, u64 *ns);

#endif /* __PERF_TEXT_QUANTITY_H */
