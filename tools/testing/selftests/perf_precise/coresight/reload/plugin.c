// SPDX-License-Identifier: GPL-2.0
/*
 * A library for reload.c. NAME is that of its inner function, and SHAPE chooses
 * its code. Two libraries of the same shape differ only in that name.
 */

#ifndef SHAPE
#define SHAPE 1
#endif
#include <stdint.h>

static __attribute__((noipa)) uint64_t NAME(uint64_t value)
{
	for (unsigned int turns = value >> 40 & SHAPE; turns; turns--)
		value = value * 5 + turns;
	return value;
}

uint64_t work(uint64_t value, int calls)
{
	while (calls--) {
		value = value * 6364136223846793005 + 1;
		if (SHAPE > 1 && value >> 63)
			value ^= value / (calls | 1);
		value = NAME(value);
	}
	return value;
}
