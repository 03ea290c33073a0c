# Two boards that need no hardware: pyOCD drives QEMU through an emulated probe.
#   kernproof run --hardware-map examples/boards/emulated.yaml --kernel 'arm_*pool_s8'

# 256 KB of flash, written by pyOCD's nRF51 algorithm, and 16 KB of RAM. Output comes over RTT.
- connected: true
  id: qemu:microbit
  platform: microbit
  product: QEMU microbit
  runner: pyocd

# A Cortex-M4 that runs from RAM. Output comes over its UART.
- connected: true
  id: qemu:mps2-an386
  platform: mps2-an386
  product: QEMU mps2-an386
  runner: pyocd
  serial: auto
  baud: 115200
