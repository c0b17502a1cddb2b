# make bench runs every benchmark of bench/; make bench-NAME runs bench/NAME.py alone. docs/performance.md has the method.
BENCHMARKS := $(filter-out measure,$(basename $(notdir $(wildcard bench/*.py))))

.PHONY: bench $(BENCHMARKS:%=bench-%)

bench:
	@set -e; for name in $(BENCHMARKS); do $(MAKE) --no-print-directory bench-$$name; done

$(BENCHMARKS:%=bench-%): bench-%: all
	@GPUCRASH_BUILD=$(abspath $(BUILD)) python3 bench/$*.py
