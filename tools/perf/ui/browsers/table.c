// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/ttydefaults.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "table.h"
#include "../keysyms.h"
#include "../libslang.h"
#include "../ui.h"

#define MIN_ROWS	5

bool memstream__open(struct memstream *text)
{
	text->fp = open_memstream(&text->string, &text->size);
	return text->fp;
}

char *memstream__close(struct memstream *text)
{
	if (fclose(text->fp))
		zfree(&text->string);
	return text->string;
}

/* Draw one line of a text, and return the start of the next. */
static char *draw_line(struct ui_browser *b, char *line, int width)
{
	char *end = strchrnul(line, '\n'), saved = *end;

	*end = '\0';
	ui_browser__write_nstring(b, line, width);
	*end = saved;
	return end + !!saved;
}

static int count_lines(const char *text)
{
	int lines = 0;

	for (; text && *text; text++)
		lines += *text == '\n';
	return lines;
}

static void table__fit(struct ui_browser *b)
{
	struct table *table = container_of(b, struct table, b);
	struct memstream text = {};
	int head_lines;

	ui_browser__refresh_dimensions(b);
	zfree(&table->head);
	if (memstream__open(&text)) {
		table->print_head(table, text.fp);
		table->head = memstream__close(&text);
	}

	/* On a small screen, the head loses its first lines. */
	head_lines = min(count_lines(table->head), max(b->height - MIN_ROWS, 1));
	b->y += head_lines;
	b->height = max(b->height - head_lines, 1);
	b->rows = b->height;
	if (b->index >= b->top_idx + b->rows)
		b->top_idx = b->index - b->rows + 1;
}

static void table__draw_head(struct table *table)
{
	struct ui_browser *b = &table->b;
	char *line = table->head;

	for (int y = -count_lines(line); y < 0; y++) {
		if (b->y + y < 1) {
			line = strchr(line, '\n') + 1;
			continue;
		}
		ui_browser__gotorc(b, y, 0);
		ui_browser__set_color(b, y == -1 ? HE_COLORSET_ROOT : HE_COLORSET_NORMAL);
		line = draw_line(b, line, b->width + 1);
	}
}

static unsigned int table__draw(struct ui_browser *b)
{
	struct table *table = container_of(b, struct table, b);
	unsigned int row;

	table__draw_head(table);

	for (row = 0; row < b->rows && b->top_idx + row < b->nr_entries; row++) {
		struct memstream text = {};
		double share;

		if (!memstream__open(&text))
			break;
		share = table->print_entry(table, b->top_idx + row, text.fp);
		if (!memstream__close(&text))
			break;

		ui_browser__gotorc(b, row, 0);
		ui_browser__set_percent_color(b, share, ui_browser__is_current_entry(b, row));
		draw_line(b, text.string, b->width);
		free(text.string);
	}
	return row;
}

/* The entries are in an array, so the browser's own top_idx is all that is needed. */
static void table__seek(struct ui_browser *b __maybe_unused, off_t offset __maybe_unused,
			int whence __maybe_unused)
{
}

void table__take_keys(void)
{
	/* Take Ctrl-C as a key, and let Ctrl-Z stop us. */
	SLang_reset_tty();
	SLang_init_tty(0, 0, 0);
	SLtty_set_suspend_state(true);
}

int table__run(struct table *table, const char *title, const char *help)
{
	int key;

	/* The terminal may have changed its size while a dialog was open. */
	ui__refresh_dimensions(/*force=*/false);

	table->b.refresh_dimensions = table__fit;
	table->b.refresh = table__draw;
	table->b.seek = table__seek;
	if (ui_browser__show(&table->b, title, "%s", help) < 0)
		return K_ERROR;

	key = ui_browser__run(&table->b, 0);
	ui_browser__hide(&table->b);
	zfree(&table->head);
	return key;
}

bool table__is_quit_key(int key)
{
	return key == 'q' || key == K_ESC || key == CTRL('c') || key < 0;
}
