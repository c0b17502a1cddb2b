# The programs and stand-in libraries with which tests and benchmarks drive the recorder on a machine with no GPU.
# They are users' programs, so they are built without the sanitizers. `make gpu-test` needs a real GPU instead.
STANDINS := $(BUILD)/standins
STANDIN_CC = mkdir -p $(@D) && $(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(CUPTI_FLAGS) -g -O1
STANDIN_LIBRARIES := $(addprefix $(STANDINS)/,libcuda.so.1 libnvidia-ml.so.1 libamdhip64.so.0 libuser-tool.so \
                     agent/librocm-debug-agent.so.2 $(if $(CUPTI_FLAGS),libcupti.so))
STANDIN_PROGRAMS := $(STANDINS)/cuda_app $(STANDINS)/hip_app

$(STANDINS)/libcuda.so.1: tests/capture/standins/driver.c tests/capture/standins/driver.h
$(STANDINS)/libcupti.so: tests/capture/standins/cupti.c
$(STANDINS)/libnvidia-ml.so.1: tests/capture/standins/nvml.c
$(STANDINS)/libamdhip64.so.0: tests/capture/standins/hip.c tests/capture/standins/hip.h
$(STANDINS)/libuser-tool.so: tests/capture/standins/user_tool.c
$(STANDINS)/agent/librocm-debug-agent.so.2: tests/capture/standins/debug_agent.c
$(STANDIN_LIBRARIES):
	@$(STANDIN_CC) -shared -fPIC -Wl,-Bsymbolic,-soname,$(@F) -o $@ $(filter %.c,$^) -pthread -ldl

$(STANDINS)/cuda_app: tests/capture/programs/cuda_app.c tests/capture/standins/driver.h include/gpucrash.h \
                      $(BUILD)/recorder.flags
	@$(STANDIN_CC) -o $@ $< -pthread -ldl

$(STANDINS)/hip_app: tests/capture/programs/hip_app.c $(STANDINS)/libamdhip64.so.0
	@$(STANDIN_CC) -o $@ $^

# Debian's libtrilinos-kokkos-dev. Without it, its tests are skipped.
ifneq ($(and $(wildcard /usr/include/trilinos/Kokkos_Core.hpp),$(shell command -v $(firstword $(CXX)))),)
STANDIN_PROGRAMS += $(STANDINS)/kokkos_app
endif
$(STANDINS)/kokkos_app: tests/capture/programs/kokkos_app.cpp
	@mkdir -p $(@D)
	@$(CXX) -std=c++14 -g -w -isystem /usr/include/trilinos -o $@ $< -ltrilinos_kokkoscore -ldl

TEST_NEEDS += $(STANDIN_LIBRARIES) $(STANDIN_PROGRAMS)
bench-recorder: $(STANDIN_LIBRARIES) $(STANDINS)/cuda_app

.PHONY: gpu-test
gpu-test: all
	@GPUCRASH_BUILD=$(abspath $(BUILD)) python3 tests/gpu/end_to_end.py
