/* The CMSDK APB UART of Arm's MPS2 and MPS3 boards, at RT_UART_BASE, clocked at RT_CLOCK_HZ. */
#include "channel.h"
#include "core.h"

#define UART_DATA RT_REGISTER(RT_UART_BASE + 0x00u)
#define UART_STATE RT_REGISTER(RT_UART_BASE + 0x04u)
#define UART_CTRL RT_REGISTER(RT_UART_BASE + 0x08u)
#define UART_BAUDDIV RT_REGISTER(RT_UART_BASE + 0x10u)
#define TX_FULL 1u
#define TX_ENABLE 1u

void rt_channel_open(void)
{
    UART_BAUDDIV = RT_CLOCK_HZ / RT_BAUD;
    UART_CTRL = TX_ENABLE;
}

void rt_channel_write(const uint8_t *bytes, size_t count)
{
    while (count--) {
        while (UART_STATE & TX_FULL) {
        }
        UART_DATA = *bytes++;
    }
}
