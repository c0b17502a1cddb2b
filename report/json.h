/* The JSON report (docs/json.md). It holds every field of the incident model, so it can be read back whole. */
#ifndef GPUCRASH_REPORT_JSON_H
#define GPUCRASH_REPORT_JSON_H

#include "model/run.h"
#include "report/json_writer.h"

enum { JSON_SCHEMA = 1 };

void json_report_site(struct json_writer *writer, const char *key, const struct site *site);
void json_report_frames(struct json_writer *writer, const char *key, const struct frames *frames);
void json_report_incident(struct json_writer *writer, const char *key, const struct incident *incident);
void json_report_whole(struct json_writer *writer, const struct run *run);
void json_report_run(FILE *stream, const struct run *run);

#endif
