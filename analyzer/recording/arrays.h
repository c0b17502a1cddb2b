/* From a journal's allocations to the arrays that the faulting kernel could see.
 *
 * The host runs ahead of the GPU. By the time of a fault it may have freed an array that the kernel is still using,
 * and given its address to another; so what it did after a launch is not held against that launch. */
#ifndef GPUCRASH_ANALYZER_RECORDING_ARRAYS_H
#define GPUCRASH_ANALYZER_RECORDING_ARRAYS_H

#include "analyzer/recording/journals.h"
#include "analyzer/recording/launches.h"

/* Fills `process->arrays`, and adds them to the run's allocations. */
void arrays_load(struct evidence *evidence, struct recorded_process *process);

/* Corrects the incident's array by when its kernel was launched, and adds what else is known of it. */
void arrays_annotate(struct evidence *evidence, struct recorded_process *process, const struct launch_window *window,
                     struct incident *incident);
/* For an incident whose process is not known: takes its array back if the processes disagree about it. */
void arrays_check_agreement(struct evidence *evidence, struct incident *incident);

#endif
