# The recorder: the library that `gpucrash run` loads into the user's program.
# It has flags of its own: a sanitizer's runtime cannot be preloaded, and its dlsym must compile to a jump.
RECORDER := $(BUILD)/libgpucrash-recorder.so
RECORDER_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard capture/recorder/*.c)))
RECORDER_CFLAGS ?= -g
RECORDER_LDFLAGS ?= $(filter-out -fsanitize% -static,$(LDFLAGS))

# CUPTI is used if its headers are found under CUDA_HOME. `make CUDA_HOME=` builds without it.
# The nvcc on the path may be a wrapper, with no toolkit around it.
toolkits := $(patsubst %/bin/nvcc,%,$(realpath $(shell command -v nvcc) /usr/local/cuda/bin/nvcc))
CUDA_HOME ?= $(firstword $(foreach root,$(toolkits),\
             $(if $(wildcard $(root)/include/cuda.h $(root)/targets/*/include/cuda.h),$(root))))
CUDA_HOME := $(CUDA_HOME)
cuda_file = $(if $(CUDA_HOME),$(firstword $(wildcard $(foreach root,. extras/CUPTI targets/*,\
            $(addprefix $(CUDA_HOME)/$(root)/,$(1))))))
CUDA_INCLUDES := $(addprefix -isystem ,$(sort $(dir $(call cuda_file,include/cuda.h) $(call cuda_file,include/cupti.h))))
ifneq ($(and $(call cuda_file,include/cuda.h),$(call cuda_file,include/cupti.h)),)
CUPTI_FLAGS := $(CUDA_INCLUDES) \
               -DGPUCRASH_CUPTI_DIRECTORY='"$(abspath $(dir $(call cuda_file,lib64/libcupti.so lib/libcupti.so)))"'
endif
LINT_FLAGS += $(CUPTI_FLAGS)
LIBS += -pthread -ldl

all: $(RECORDER)

# The unwinder is linked in, so that the program's own libgcc is neither needed nor replaced.
$(RECORDER): $(RECORDER_OBJECTS)
	@$(CC) -shared $(RECORDER_LDFLAGS) -static-libgcc -Wl,-Bsymbolic,-z,defs,-z,now,-z,nodelete,--exclude-libs,ALL \
	    -o $@ $^ -pthread -ldl

$(RECORDER_OBJECTS): $(BUILD)/%.o: %.c $(BUILD)/recorder.flags
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) -std=c11 -D_GNU_SOURCE -I. $(STRICT_WARNINGS) $(CUPTI_FLAGS) $(CPPFLAGS) $(RECORDER_CFLAGS) -O2 \
	    -foptimize-sibling-calls -fasynchronous-unwind-tables -fPIC -fno-plt -fvisibility=hidden -MMD -MP -c -o $@ $<

$(BUILD)/recorder.flags: force
	@$(call write_if_changed,$(CUDA_INCLUDES))

-include $(RECORDER_OBJECTS:.o=.d)
