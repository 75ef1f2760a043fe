# SPDX-License-Identifier: GPL-2.0
# The programs that are no part of Linux or QEMU. scripts/build runs this.

BUILD ?= ../../build
BIN := $(BUILD)/bin
OUT := $(BUILD)/tests
OBJ := $(BUILD)/obj/tests
SELFTESTS := selftests/perf_precise
STOCK_TOOLS := $(BUILD)/stock/linux/tools

CPPFLAGS := -D_GNU_SOURCE -isystem $(STOCK_TOOLS)/testing/selftests \
	    -isystem $(STOCK_TOOLS)/perf/include -I$(SELFTESTS)/lib
CFLAGS := -std=gnu11 -O2 -g -Wall -Wextra $(if $(filter 0,$(WERROR)),,-Werror) \
	  -fno-omit-frame-pointer -pthread
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

# Each C file under selftests/ is a program, but for those in lib/.
LIBRARY := $(wildcard $(SELFTESTS)/lib/*.c)
PROGRAMS := $(filter-out $(LIBRARY),$(wildcard $(SELFTESTS)/*/*.c))
MODEL := $(filter-out pmu-model/qemu/% pmu-model/tests/%,$(wildcard pmu-model/*/*.c))
MODEL_TESTS := $(wildcard pmu-model/tests/*.c)

program = $(OUT)/$(basename $(notdir $1))

.DELETE_ON_ERROR:
.PHONY: vm-init demo tests cflags
vm-init: $(BIN)/vm-init
demo: $(OUT)/compress
tests: $(foreach source,$(PROGRAMS) $(MODEL_TESTS),$(call program,$(source)))

cflags:
	@echo $(CPPFLAGS) $(CFLAGS)

$(OBJ)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(OBJ)/pmu-model/%.o: CFLAGS += $(SANITIZE)

$(OBJ)/libselftests.a: $(LIBRARY:%.c=$(OBJ)/%.o)
	$(RM) $@
	$(AR) rc $@ $^

define link
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS)
endef

$(BIN)/vm-init: LDFLAGS := -static
$(BIN)/vm-init: $(OBJ)/vm/init.o
	$(link)

$(foreach source,$(PROGRAMS) $(MODEL_TESTS),$(eval $(call program,$(source)): $(OBJ)/$(source:.c=.o)))

# A workload has fixed addresses, so that tests can look them up with nm.
WORKLOADS := $(filter $(SELFTESTS)/workloads/%,$(PROGRAMS))
$(foreach source,$(WORKLOADS),$(call program,$(source))): LDFLAGS := -no-pie

# Debian's static libzstd has the symbols that its shared one lacks.
$(OUT)/compress: LDLIBS := -l:libzstd.a

$(OUT)/pt_random: $(patsubst %.c,$(OBJ)/%.o,$(wildcard $(SELFTESTS)/fast_decode/pt_random/*.c))

# It needs fixed addresses, and a dynamic exec() is slow on the debug kernel.
$(OUT)/perf_stress: LDFLAGS := -static
$(OUT)/perf_stress: $(patsubst %.c,$(OBJ)/%.o,$(wildcard $(SELFTESTS)/debug/perf_stress/*.c))

DLFILTERS := $(patsubst %,$(OUT)/dlfilter-%.so,calls crossings print)
tests: $(DLFILTERS) $(OUT)/dlfilter-show-cycles.so
$(DLFILTERS): $(OUT)/dlfilter-%.so: $(SELFTESTS)/fast_decode/dlfilter/%.c
$(OUT)/dlfilter-show-cycles.so: $(STOCK_TOOLS)/perf/dlfilters/dlfilter-show-cycles.c
$(OUT)/dlfilter-show-cycles.so: CFLAGS += -w
$(DLFILTERS) $(OUT)/dlfilter-show-cycles.so: Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -shared -fPIC -o $@ $(filter %.c,$^)

# Intel's own decoder judges the model's PT.
LIBIPT_DECODERS := $(OUT)/pt_libipt_insns $(OUT)/pt_libipt_blocks
$(LIBIPT_DECODERS): $(OBJ)/$(SELFTESTS)/pt_model/libipt/recording.o
$(LIBIPT_DECODERS) $(OUT)/intel_pt_packet_test $(OUT)/intel_pt_flow_test: LDLIBS := -lipt
$(OUT)/intel_pt_flow_test $(OUT)/intel_pt_register_test: $(OBJ)/pmu-model/tests/lib/pt_rig.o

# And Arm's decoder judges its CoreSight trace.
$(OUT)/arm_trace_test: LDLIBS := -lopencsd_c_api

$(foreach source,$(PROGRAMS),$(call program,$(source))): $(OBJ)/libselftests.a
	$(link)

$(foreach source,$(MODEL_TESTS),$(call program,$(source))): LDFLAGS := $(SANITIZE)
$(foreach source,$(MODEL_TESTS),$(call program,$(source))): $(MODEL:%.c=$(OBJ)/%.o) $(OBJ)/libselftests.a
	$(link)

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
