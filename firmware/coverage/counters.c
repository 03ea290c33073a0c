#include "counters.h"

#include <gcov.h>
#include <stdbool.h>
#include <string.h>

#define MAX_OBJECTS 1024u
#define ARC_COUNTERS_TAG 0x01A10000u

static const struct gcov_info *objects[MAX_OBJECTS];
static uint32_t object_count;

struct stream {
    uint8_t *next, *end;
    uint32_t last_word;
    bool has_run, overflowed;
};

/* These three take the place of libgcov's, which need a file system. */
void __gcov_init(const struct gcov_info *info)
{
    if (object_count < MAX_OBJECTS) {
        objects[object_count] = info;
    }
    object_count++;
}

void __gcov_exit(void)
{
}

void __gcov_merge_add(void)
{
}

static void ignore_name(const char *name, void *stream)
{
    (void)name;
    (void)stream;
}

static void append(const void *bytes, unsigned count, void *argument)
{
    struct stream *stream = argument;
    if (count > (unsigned)(stream->end - stream->next)) {
        stream->overflowed = true;
        return;
    }
    memcpy(stream->next, bytes, count);
    stream->next += count;
    /* A function that never ran has a negative length after its tag, in place of counters. */
    int32_t word = 0;
    memcpy(&word, bytes, count < sizeof word ? count : sizeof word);
    stream->has_run |= stream->last_word == ARC_COUNTERS_TAG && word > 0;
    stream->last_word = (uint32_t)word;
}

int32_t rt_dump_counters(uint8_t *output, uint32_t size)
{
    struct stream stream = {
        .next = output, .end = output + size, .overflowed = object_count > MAX_OBJECTS};
    for (uint32_t i = 0; i < object_count && !stream.overflowed; i++) {
        uint8_t *start = stream.next;
        uint32_t length = 0;
        stream.has_run = false;
        append(&length, sizeof length, &stream);
        __gcov_info_to_gcda(objects[i], ignore_name, append, NULL, &stream);
        if (stream.has_run && !stream.overflowed) {
            length = (uint32_t)(stream.next - start) - sizeof length;
            memcpy(start, &length, sizeof length);
        } else {
            stream.next = start;
        }
    }
    memset(stream.next, 0, (size_t)(stream.end - stream.next));
    return stream.overflowed;
}
