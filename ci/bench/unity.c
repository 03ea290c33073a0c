/* Prints a dot for each test that passes, and an F for each that fails. */
#include "unity.h"

#include "channel.h"
#include "core.h"

#include <setjmp.h>

void unity_run_all(void);

static jmp_buf end_of_test;

void unity_fail(void)
{
    longjmp(end_of_test, 1);
}

void unity_run(void (*test)(void))
{
    if (setjmp(end_of_test)) {
        rt_channel_write((const uint8_t *)"F", 1);
        return;
    }
    test();
    rt_channel_write((const uint8_t *)".", 1);
}

void rt_fault_entry(void)
{
    rt_halt();
}

void rt_tick_entry(void)
{
}

int main(void)
{
    rt_channel_open();
    unity_run_all();
    rt_channel_flush();
    return 0;
}
