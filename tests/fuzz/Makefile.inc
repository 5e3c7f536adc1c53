# SPDX-License-Identifier: LGPL-2.1-or-later
# "make fuzz" runs libFuzzer on each target for FUZZ_SECONDS; "make fuzz-group"
# on one. A finding is left in $(BUILD)/fuzz. It needs clang and libclang-rt-dev.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_TARGETS := formula group pcm_event
FUZZ_FLAGS := -std=gnu11 -O1 -g -fsanitize=address,undefined \
	-fno-sanitize-recover=all
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/fuzz/obj/%.o,$(wildcard user/lib/*.c))
FUZZ_PROGRAMS := $(FUZZ_TARGETS:%=$(BUILD)/fuzz/%)

$(BUILD)/fuzz/obj/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(USER_CPPFLAGS) $(FUZZ_FLAGS) $(FUZZ_COVER) -MMD -MP -c -o $@ $<

# Coverage of the tables' lookups would only slow the search.
$(BUILD)/fuzz/obj/user/lib/group%.o $(BUILD)/fuzz/obj/user/lib/formula%.o \
$(addprefix $(BUILD)/fuzz/obj/user/lib/,group.o formula.o event.o): \
	FUZZ_COVER := -fsanitize=fuzzer-no-link
$(FUZZ_OBJECTS): $(wildcard user/data/*.txt user/data/groups/*.txt)

$(FUZZ_PROGRAMS): $(BUILD)/fuzz/%: tests/fuzz/%.c $(FUZZ_OBJECTS)
	$(FUZZ_CC) $(USER_CPPFLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ $(LIB_LIBS)

$(BUILD)/fuzz/pcm_event: user/compat/pcm_syntax.c

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzz-%: $(BUILD)/fuzz/%
	mkdir -p $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=25 \
		-dict=tests/fuzz/words.dict -artifact_prefix=$<- \
		$<.corpus tests/fuzz/seeds

-include $(FUZZ_OBJECTS:.o=.d)

.PHONY: fuzz
