# make install and make uninstall (PREFIX, DESTDIR); make dist and make deb, which write into $(BUILD); make docs.
ROOT = $(DESTDIR)$(PREFIX)
GENERATED := $(BUILD)/share/man $(BUILD)/share/bash $(BUILD)/share/zsh
MANUAL := README.md LICENSE $(wildcard docs/*.md)
DESCRIBE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard tools/*.c)))

# mode:source:place. `run` finds the recorder by its place relative to the program.
INSTALLED = 755:$(BUILD)/gpucrash:bin/gpucrash \
            644:$(BUILD)/libgpucrash-recorder.so:lib/gpucrash/libgpucrash-recorder.so \
            644:include/gpucrash.h:include/gpucrash.h \
            644:$(BUILD)/share/man:share/man/man1/gpucrash.1 \
            644:$(BUILD)/share/bash:share/bash-completion/completions/gpucrash \
            644:$(BUILD)/share/zsh:share/zsh/$(ZSH_FUNCTIONS)/_gpucrash \
            $(foreach page,$(MANUAL),644:$(page):share/doc/gpucrash/$(page))
ZSH_FUNCTIONS ?= site-functions
part = $(word $(1),$(subst :, ,$(2)))

.PHONY: install uninstall dist deb docs

all: $(GENERATED)

$(BUILD)/describe: $(DESCRIBE_OBJECTS) $(BUILD)/libgpucrash.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(GENERATED): $(BUILD)/share/%: $(BUILD)/describe
	@mkdir -p $(@D)
	@$< $* > $@

docs: $(BUILD)/describe
	$< markdown > docs/commands.md

install: all
	@set -e; $(foreach file,$(INSTALLED),install -D -m $(call part,1,$(file)) $(call part,2,$(file)) '$(ROOT)/$(call part,3,$(file))';)
	@echo 'installed $(ROOT)/bin/gpucrash'

uninstall:
	@rm -f $(foreach file,$(INSTALLED),'$(ROOT)/$(call part,3,$(file))')
	@rmdir '$(ROOT)/lib/gpucrash' '$(ROOT)/share/doc/gpucrash/docs' '$(ROOT)/share/doc/gpucrash' 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=gpucrash-$(VERSION)/ -o $(BUILD)/gpucrash-$(VERSION).tar.gz HEAD

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/deb/debian/gpucrash PREFIX=/usr ZSH_FUNCTIONS=vendor-completions
	@scripts/make-deb $(BUILD) $(VERSION)

-include $(DESCRIBE_OBJECTS:.o=.d)
