/* Lets one start of QEMU serve many batches. kernproof/devices/resident.py is the other end. */
#include "batch.h"
#include "hooks.h"
#include "semihost.h"
#include "statics.h"

bool rt_load_next_batch(void)
{
    static uint32_t console;
    console = console ? console : semihost_open(CONSOLE, MODE_READ);
    if (semihost(SYS_READ, console, &rt_launch, sizeof rt_launch)) {
        return false;
    }
    const uint32_t file = semihost_open("batch.bin", MODE_READ);
    const uint32_t unread = semihost(SYS_READ, file, &rt_batch, semihost(SYS_FLEN, file, 0, 0));
    semihost(SYS_CLOSE, file, 0, 0);
    /* So that no answer depends on which batches came before. */
    rt_statics_reset();
    return !unread;
}
