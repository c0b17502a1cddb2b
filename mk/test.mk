# Each tests/**/test_NAME.c is a cmocka program, linked with the library and tests/support/, and run from the root.
#   make test                      all of them, plain and then under AddressSanitizer and UBSan
#   make check ONLY=formats/       those whose path holds that text, in the plain build
#   make check-sanitized ONLY=...  the same under the sanitizers
# Each fuzz target is one too, with tests/fuzz/mutate.c as its main.
# Other files of mk/ add what tests need to TEST_NEEDS.
TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c' -o -name 'fuzz_*.c'))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard tests/support/*.c)))
CHOSEN_TESTS := $(foreach test,$(TEST_SOURCES),$(if $(ONLY),$(if $(findstring $(ONLY),$(test)),$(test)),$(test)))
TEST_PROGRAMS := $(CHOSEN_TESTS:%.c=$(BUILD)/%)
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: test check check-sanitized test-programs

test:
	@$(MAKE) --no-print-directory check
	@$(MAKE) --no-print-directory check-sanitized

test-programs: all $(TEST_PROGRAMS) $(TEST_NEEDS)

check: test-programs
	@GPUCRASH_BUILD=$(abspath $(BUILD)) scripts/run-tests $(TEST_PROGRAMS)

check-sanitized:
	@$(MAKE) --no-print-directory check BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'

$(BUILD)/tests/libsupport.a: $(TEST_SUPPORT)
	@rm -f $@
	@$(AR) qcs $@ $^

$(TEST_PROGRAMS): %: %.o $(BUILD)/tests/libsupport.a $(BUILD)/libgpucrash.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS) -lcmocka

$(filter $(BUILD)/tests/fuzz/%,$(TEST_PROGRAMS)): $(BUILD)/tests/fuzz/mutate.o $(BUILD)/tests/fuzz/fuzz.o

$(TEST_SUPPORT) $(TEST_PROGRAMS:=.o): | $(BUILD)/test-libraries.ok

$(BUILD)/test-libraries.ok: scripts/libraries
	@mkdir -p $(@D)
	@CC='$(CC)' FLAGS='$(CPPFLAGS)' scripts/libraries check test
	@touch $@

-include $(TEST_SUPPORT:.o=.d) $(TEST_PROGRAMS:=.d)
