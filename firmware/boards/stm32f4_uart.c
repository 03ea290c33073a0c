/* USART2 of an STM32F4 on pin PA2, which is the virtual COM port of a Nucleo-64. */
#include "channel.h"
#include "core.h"

#define RCC_AHB1ENR RT_REGISTER(0x40023830u)
#define RCC_APB1ENR RT_REGISTER(0x40023840u)
#define GPIOA_MODER RT_REGISTER(0x40020000u)
#define GPIOA_AFRL RT_REGISTER(0x40020020u)
#define USART_SR RT_REGISTER(0x40004400u)
#define USART_DR RT_REGISTER(0x40004404u)
#define USART_BRR RT_REGISTER(0x40004408u)
#define USART_CR1 RT_REGISTER(0x4000440Cu)

#define GPIOA_CLOCK (1u << 0)
#define USART2_CLOCK (1u << 17)
#define TX_PIN 2u
#define MODE_ALTERNATE 2u
#define FUNCTION_USART2 7u
#define ALL_SENT (1u << 6)
#define TX_EMPTY (1u << 7)
#define TX_ENABLE (1u << 3)
#define USART_ENABLE (1u << 13)

/* Of APB1. After a reset that is the internal oscillator. */
#ifndef RT_CLOCK_HZ
#define RT_CLOCK_HZ 16000000u
#endif

void rt_channel_open(void)
{
    RCC_AHB1ENR |= GPIOA_CLOCK;
    RCC_APB1ENR |= USART2_CLOCK;
    (void)RCC_APB1ENR; /* a clock takes a few cycles to reach its peripheral */
    GPIOA_AFRL = (GPIOA_AFRL & ~(0xFu << 4u * TX_PIN)) | FUNCTION_USART2 << 4u * TX_PIN;
    GPIOA_MODER = (GPIOA_MODER & ~(3u << 2u * TX_PIN)) | MODE_ALTERNATE << 2u * TX_PIN;
    USART_BRR = (RT_CLOCK_HZ + RT_BAUD / 2u) / RT_BAUD;
    USART_CR1 = USART_ENABLE | TX_ENABLE;
}

void rt_channel_write(const uint8_t *bytes, size_t count)
{
    while (count--) {
        while (!(USART_SR & TX_EMPTY)) {
        }
        USART_DR = *bytes++;
    }
}

void rt_channel_flush(void)
{
    while (!(USART_SR & ALL_SENT)) {
    }
}
