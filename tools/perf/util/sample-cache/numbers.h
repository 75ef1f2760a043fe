/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The formats of those fields of a perf script line that differ from sample to
 * sample. builtin-script.c and the line cache both print them with these
 * functions, which take about a tenth of the time of printf().
 *
 * Each writes at @to and returns the end of its text. It adds no NUL, and needs
 * room for SCRIPT_NUMBER_MAX bytes.
 */
#ifndef __PERF_SAMPLE_CACHE_NUMBERS_H
#define __PERF_SAMPLE_CACHE_NUMBERS_H

#include <stdio.h>
#include <string.h>
#include <linux/time64.h>
#include <linux/types.h>

#include "util/symbol_conf.h"

#define SCRIPT_NUMBER_MAX	96

/* Writes the last @width digits of @value, with leading zeros. */
static inline char *put_digits(char *to, u64 value, int width)
{
	static const char pairs[10][20] = {
		"00010203040506070809", "10111213141516171819", "20212223242526272829",
		"30313233343536373839", "40414243444546474849", "50515253545556575859",
		"60616263646566676869", "70717273747576777879", "80818283848586878889",
		"90919293949596979899",
	};
	char *at = to + width;

	for (; at - to >= 2; value /= 100) {
		at -= 2;
		memcpy(at, (const char *)&pairs + value % 100 * 2, 2);
	}
	if (at > to)
		*to = '0' + value % 10;
	return to + width;
}

/* Like "%*llu", for a @width of up to 16. It writes at least 16 bytes whatever the width. */
static inline char *put_decimal(char *to, u64 value, int width)
{
	int nr = 1;

	for (u64 rest = value; rest >= 10; rest /= 10)
		nr++;
	memset(to, ' ', 16);
	return put_digits(to + (nr < width ? width - nr : 0), value, nr);
}

/* Like "%16llx". */
static inline char *script_put_addr(char *to, u64 value)
{
	char *at = to + 16;

	memset(to, ' ', 16);
	do {
		*--at = "0123456789abcdef"[value % 16];
		value /= 16;
	} while (value);
	return to + 16;
}

/* Two times are printed alike if this gives the same for both. */
static inline u64 script_time_units(u64 time)
{
	return symbol_conf.nanosecs ? time : time / NSEC_PER_USEC;
}

static inline char *script_put_time(char *to, u64 time)
{
	u64 fraction = script_time_units(time % NSEC_PER_SEC);

	to = put_decimal(to, time / NSEC_PER_SEC, 5);
	*to++ = '.';
	to = symbol_conf.nanosecs ? put_digits(to, fraction, 9) : put_digits(to, fraction, 6);
	return mempcpy(to, ": ", 2);
}

static inline char *script_put_period(char *to, u64 period)
{
	return mempcpy(put_decimal(to, period, 10), " ", 1);
}

/* For the weight and the latencies. */
static inline char *script_put_weight(char *to, u64 weight)
{
	return put_decimal(to, weight, 16);
}

/* This writes nothing unless the sample has both counts. */
static inline char *script_put_ipc(char *to, u64 insn_cnt, u64 cyc_cnt)
{
	unsigned int percent;

	if (!cyc_cnt || !insn_cnt)
		return to;

	percent = insn_cnt * 100 / cyc_cnt;
	to = put_decimal(mempcpy(to, " \t IPC: ", 8), percent / 100, 0);
	to = put_digits(mempcpy(to, ".", 1), percent % 100, 2);
	to = put_decimal(mempcpy(to, " (", 2), insn_cnt, 0);
	to = put_decimal(mempcpy(to, "/", 1), cyc_cnt, 0);
	return mempcpy(to, ") ", 2);
}

/* Prints @value in the format @put, and returns the length. */
static inline int script_number__fprintf(char *(*put)(char *to, u64 value), u64 value, FILE *fp)
{
	char text[SCRIPT_NUMBER_MAX];

	return fwrite(text, 1, put(text, value) - text, fp);
}

#endif /* __PERF_SAMPLE_CACHE_NUMBERS_H */
