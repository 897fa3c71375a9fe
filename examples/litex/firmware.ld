INCLUDE regions.ld
ENTRY(start)

SECTIONS {
  .text : { *(.text.start) *(.text*) *(.rodata*) *(.srodata*) } > rom
  /* LiteX's RAM powers up as zeros, and the firmware has no other initial values to copy. */
  .bss : { *(.sbss*) *(.bss*) } > sram
}

stack_top = ORIGIN(sram) + LENGTH(sram);
