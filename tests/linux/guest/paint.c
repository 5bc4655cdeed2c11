// Maps the frame buffer, gives each pixel its own number as its colour, and shows that.
#include <fcntl.h>
#include <linux/fb.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

int main(void) {
    struct fb_var_screeninfo screen;
    int file = open("/dev/fb0", O_RDWR);
    if (ioctl(file, FBIOGET_VSCREENINFO, &screen) < 0)
        return 1;
    unsigned count = screen.xres * screen.yres;
    uint16_t* pixels = mmap(NULL, count * sizeof *pixels, PROT_WRITE, MAP_SHARED, file, 0);
    if (pixels == MAP_FAILED)
        return 1;
    for (unsigned n = 0; n < count; n++)
        pixels[n] = n;
    printf("%ux%u\n", screen.xres, screen.yres);
    return ioctl(file, FBIOPAN_DISPLAY, &screen);
}
