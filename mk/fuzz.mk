# make fuzz runs each tests/fuzz/fuzz_NAME.c under libFuzzer, AddressSanitizer and UBSan; make fuzz-NAME runs one.
# It needs clang. The corpus and any finding stay in $(BUILD)/fuzz/NAME/.
FUZZ_SECONDS ?= 300
FUZZERS := $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
              -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION

.PHONY: fuzz fuzzers $(FUZZERS:%=fuzz-%)

fuzz: $(FUZZERS:%=fuzz-%)

fuzzers:
	@$(MAKE) --no-print-directory $(FUZZERS:%=$(BUILD)/fuzz/libfuzzer/%) BUILD=$(BUILD)/fuzz \
	    CC='$(filter ccache,$(CC)) clang' CFLAGS='$(FUZZ_FLAGS)'

$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers
	@scripts/fuzz $* $(BUILD)/fuzz $(FUZZ_SECONDS)

$(BUILD)/libfuzzer/%: $(BUILD)/tests/fuzz/fuzz_%.o $(BUILD)/tests/fuzz/fuzz.o $(BUILD)/libgpucrash.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
