#include "formats/logs/llvm_frames.h"

#include "base/text.h"

bool llvm_frame_read(struct log_parser *parser, struct frames *frames, const struct log_line *line) {
    const char *start = scan(line->text, "(inlined by) ");
    if (start && frames->count)
        VEC_LAST(frames)->inlined = true;
    if (!start && !(start = scan(line->text, "#%*d 0x%*x ")))
        return false;
    struct span text = span_from(text_starts_with(start, "in ") ? start + strlen("in ") : start);
    const char *build_id = span_find(text, "(BuildId:");
    if (build_id)
        text = span_between(text.start, build_id);

    struct span function = text, file = {0}, module = {0};
    struct opt_u64 offset = {0};
    uint32_t number = 0;
    const char *at = span_find_last(text, " at "), *space = at ? at + strlen(" at") : span_find_last(text, " ");
    const char *plus = span_find_last(text, "+0x");
    const char *group = plus ? memrchr(text.start, '(', (size_t)(plus - text.start)) : NULL;
    if (group && scan(plus, "+%x)", &offset.value)) {
        offset.known = true;
        module = span_between(group + 1, plus);
        function = span_between(text.start, group);
    } else if (space && span_split_position(span_between(space, span_end(text)), &file, &number)) {
        function = span_between(text.start, at ? at : space);
    }
    struct frame *frame = log_add_frame(parser, frames, span_is(function, "??") ? (struct span){0} : function,
                                        span_is(file, "??") ? (struct span){0} : file, number);
    frame->module = log_keep(parser, module);
    frame->offset = offset;
    return true;
}
