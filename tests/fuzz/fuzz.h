/* A fuzz target is tests/fuzz/fuzz_NAME.c, with the paths or globs of its seeds in fuzz_NAME.seeds; seeds that end
 * in .xz are decompressed. `make fuzz` links it with libFuzzer, and `make test` with mutate.c. */
#ifndef GPUCRASH_TESTS_FUZZ_FUZZ_H
#define GPUCRASH_TESTS_FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Puts the input in a file in memory, in place of the one before, and returns its path. */
const char *fuzz_file(const uint8_t *data, size_t size);
/* Runs `gpucrash COMMAND OPTION FILE` on the input and drops the output. Aborts unless the status is 0 or 2. */
void fuzz_command(const char *command, const char *option, const uint8_t *data, size_t size);

#endif
