/* The sanitizer's XML. The root element is put in front, so that every input reaches the parser. */
#include "base/strbuf.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct strbuf document = {0};
    strbuf_puts(&document, "<ComputeSanitizerOutput>\n");
    strbuf_append(&document, data, size);
    fuzz_command("explain", "--json", (const uint8_t *)document.data, document.length);
    strbuf_deinit(&document);
    return 0;
}
