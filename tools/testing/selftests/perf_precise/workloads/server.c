// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: server REQUESTS SLOW rehash|sleep
 *
 * A server's loop, in which request number SLOW, from 1, takes far longer than the rest.
 * Either it makes the hash table grow, or it waits. The server notices afterwards, and
 * calls report_slow().
 */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NR_SLOTS	4096
#define NR_KEYS		1024

#define separate	__attribute__((noipa))

struct table {
	unsigned int	*slots;
	unsigned int	nr_slots;
};

static unsigned int *slot_of(const struct table *table, unsigned int key)
{
	unsigned int nr = key * 2654435761U % table->nr_slots;

	while (table->slots[nr] && table->slots[nr] != key)
		nr = (nr + 1) % table->nr_slots;
	return &table->slots[nr];
}

static separate void rehash(struct table *table)
{
	struct table larger = { .nr_slots = 2 * table->nr_slots };
	static unsigned int room[2 * NR_SLOTS];

	larger.slots = room;
	for (unsigned int round = 0; round < 4; round++) {
		for (unsigned int i = 0; i < table->nr_slots; i++) {
			if (table->slots[i])
				*slot_of(&larger, table->slots[i]) = table->slots[i];
		}
	}
	*table = larger;
}

static separate void store(struct table *table, unsigned int key, bool is_full)
{
	if (is_full)
		rehash(table);
	*slot_of(table, key) = key;
}

static separate void wait_for_lock(void)
{
	static const struct timespec duration = { .tv_nsec = 3000000 };

	if (nanosleep(&duration, NULL))
		err(1, "nanosleep");
}

static separate unsigned int parse(unsigned int request)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", request * 7919);
	return strtoul(text, NULL, 10) % NR_KEYS + 1;
}

static separate unsigned int reply(unsigned int key)
{
	unsigned int sum = key;

	for (unsigned int i = 0; i < 20 + key % 8; i++)
		sum = sum * 31 + (sum >> 7);
	return sum;
}

static separate unsigned int handle_request(struct table *table, unsigned int request, bool grows,
					    bool waits)
{
	unsigned int key = parse(request);

	if (waits)
		wait_for_lock();
	store(table, key, grows);
	return reply(key);
}

static separate void report_slow(unsigned int request)
{
	printf("request %u was slow\n", request);
}

int main(int argc, char **argv)
{
	static unsigned int room[NR_SLOTS];
	struct table table = { room, NR_SLOTS };
	unsigned int nr_requests, slow, sum = 0;
	bool waits;

	if (argc != 4)
		errx(2, "usage: server REQUESTS SLOW rehash|sleep");

	nr_requests = strtoul(argv[1], NULL, 10);
	slow = strtoul(argv[2], NULL, 10);
	waits = !strcmp(argv[3], "sleep");

	/* The first use of a page or of a library function would make a request slow too. */
	for (unsigned int key = 1; key <= NR_KEYS; key++)
		store(&table, parse(key), false);

	for (unsigned int request = 1; request <= nr_requests; request++) {
		sum += handle_request(&table, request, request == slow && !waits,
				      request == slow && waits);
		if (request == slow)
			report_slow(request);
	}
	printf("served %u requests, with the sum %u\n", nr_requests, sum);
	return 0;
}
