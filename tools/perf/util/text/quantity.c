// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "quantity.h"
#include "strtod-c.h"

static const char * const time_units[] = { "ns", "us", "ms", "s" };

struct quantity quantity__time(u64 ns)
{
	struct quantity result;
	double value = ns;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(time_units); unit++)
		value /= 1000;
	snprintf(result.text, sizeof(result.text), "%.*f %s",
		 !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2, value, time_units[unit]);
	return result;
}

struct quantity quantity__timestamp(u64 ns)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text), "%" PRIu64 ".%09" PRIu64,
		 (u64)(ns / NSEC_PER_SEC), (u64)(ns % NSEC_PER_SEC));
	return result;
}

struct quantity quantity__count(u64 count)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text), "%" PRIu64, count);
	return result;
}

bool quantity__parse_time(const char *text, u64 *ns)
{
	char *unit;
	double value = strtod_c(text, &unit);

	if (unit == text)
		return false;

	unit = skip_spaces(unit);
	for (size_t i = 0; i < ARRAY_SIZE(time_units) && value >= 0 && value < 0x1p63; i++) {
		if (!strcmp(unit, time_units[i]) || (i == 1 && !strcmp(unit, "µs")) ||
		    (!*unit && !value)) {
			*ns = round(value);
			return true;
		}
		value *= 1000;
	}
	return false;
}
