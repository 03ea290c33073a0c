/* The legacy UART of nRF51 and nRF52 chips, sending on pin RT_UART_TX_PIN of port 0. */
#include "channel.h"
#include "core.h"

#define CLOCK_HFCLKSTART RT_REGISTER(0x40000000u)
#define CLOCK_HFCLKSTARTED RT_REGISTER(0x40000100u)
#define GPIO_OUTSET RT_REGISTER(0x50000508u)
#define GPIO_DIRSET RT_REGISTER(0x50000518u)
#define UART_STARTTX RT_REGISTER(0x40002008u)
#define UART_TXDRDY RT_REGISTER(0x4000211Cu)
#define UART_ENABLE RT_REGISTER(0x40002500u)
#define UART_PSELTXD RT_REGISTER(0x4000250Cu)
#define UART_TXD RT_REGISTER(0x4000251Cu)
#define UART_BAUDRATE RT_REGISTER(0x40002524u)

/* A fraction of 16 MHz in 32 bits, of which the chip uses the top 20. */
#define BAUDRATE_SETTING                                                                           \
    ((uint32_t)((((uint64_t)RT_BAUD << 32) / 16000000u + 0x800u) & 0xFFFFF000u))

#define CRYSTAL_PATIENCE 20000u

void rt_channel_open(void)
{
    /* The internal oscillator is too far off for a UART, but a board may have no crystal. */
    CLOCK_HFCLKSTART = 1;
    for (uint32_t i = 0; i < CRYSTAL_PATIENCE && !CLOCK_HFCLKSTARTED; i++) {
    }
    GPIO_OUTSET = 1u << RT_UART_TX_PIN;
    GPIO_DIRSET = 1u << RT_UART_TX_PIN;
    UART_PSELTXD = RT_UART_TX_PIN;
    UART_BAUDRATE = BAUDRATE_SETTING;
    UART_ENABLE = 4;
    UART_STARTTX = 1;
}

void rt_channel_write(const uint8_t *bytes, size_t count)
{
    while (count--) {
        UART_TXDRDY = 0;
        UART_TXD = *bytes++;
        while (!UART_TXDRDY) {
        }
    }
}
