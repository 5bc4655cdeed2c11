// A kernel with its device tree and root file system, and what a boot loader would do for it.
    .arm
    .section .start, "ax"
    .global _start
_start:
    mov r0, #0
    mvn r1, #0 // no machine number: the device tree tells
    ldr r2, =device_tree
    b kernel

    .section .kernel, "ax"
kernel:
    .incbin "Image"

    .section .device_tree, "a"
device_tree:
    .incbin "linux.dtb"

    .section .initramfs, "a"
    .incbin "initramfs.cpio"
