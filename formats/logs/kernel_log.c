#include "formats/logs/kernel_log.h"

#include <stdio.h>
#include <stdlib.h>

enum { BURST_SECONDS = 10 };

const char *pci_address_read(const char *text, struct pci_address *address_out) {
    uint64_t domain, bus, device;
    const char *rest = scan(text, "%x:%x:%x", &domain, &bus, &device);
    if (!rest || domain > UINT32_MAX || bus > UINT8_MAX || device > UINT8_MAX)
        return NULL;
    snprintf(address_out->text, sizeof address_out->text, "%04x:%02x:%02x", (unsigned)domain, (unsigned)bus,
             (unsigned)device);
    return rest;
}

bool burst_continues(struct burst *burst, const struct log_parser *parser, const struct log_line *line) {
    const struct opt_i64 last = burst->last_second;
    const struct opt_i64 now =
        line->wrapping->uptime.known ? line->wrapping->uptime : log_process_of(parser, line).origin.time;
    burst->last_second = now;
    return !last.known || !now.known || llabs(now.value - last.value) <= BURST_SECONDS;
}
