# The HTML report's style and script are compiled in, as lists of characters.
PAGE_PARTS := $(BUILD)/report/html/page.css.inc $(BUILD)/report/html/page.js.inc

$(PAGE_PARTS): $(BUILD)/%.inc: %
	@mkdir -p $(@D)
	@{ od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo 0; } > $@

$(BUILD)/report/html/page.o $(BUILD)/lint/report/html/page.c: $(PAGE_PARTS)
