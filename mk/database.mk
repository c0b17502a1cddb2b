# The peer of `ingest` in bench/database.py.
$(BUILD)/bench/parse_only: $(BUILD)/bench/parse_only.o $(BUILD)/libgpucrash.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

bench-database: $(BUILD)/bench/parse_only

-include $(BUILD)/bench/parse_only.d
