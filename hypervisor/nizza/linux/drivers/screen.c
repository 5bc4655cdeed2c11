// SPDX-License-Identifier: GPL-2.0-only
// The virtual screen, as /dev/fb0. A write shows at once, and a mapping at FBIOPAN_DISPLAY.
#include <linux/fb.h>
#include <linux/mm.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "calls.h"

static void show(u32 first, u32 rows) { nizza_write(NIZZA_SCREEN_UPDATE, first | rows << 16); }

static ssize_t write(struct fb_info* info, const char __user* from, size_t count, loff_t* place) {
    u32 first = (u32)*place / info->fix.line_length;
    ssize_t done =
        simple_write_to_buffer(info->screen_buffer, info->fix.smem_len, place, from, count);
    if (done > 0)
        show(first, DIV_ROUND_UP((u32)*place, info->fix.line_length) - first);
    return done == 0 && count ? -ENOSPC : done;
}

// The default mapping would bypass the caches, through which the VMM reads.
static int map(struct fb_info* info, struct vm_area_struct* area) {
    return vm_iomap_memory(area, info->fix.smem_start, info->fix.smem_len);
}

static int pan(struct fb_var_screeninfo* wanted, struct fb_info* info) {
    show(0, info->var.yres);
    return 0;
}

static const struct fb_ops operations = {.fb_write = write, .fb_mmap = map, .fb_pan_display = pan};

static int probe(struct platform_device* device) {
    u32 width = nizza_read(NIZZA_SCREEN_WIDTH), height = nizza_read(NIZZA_SCREEN_HEIGHT);
    u32 size = width * height * NIZZA_PIXEL_BYTES;
    unsigned long buffer;
    struct fb_info* info;

    if (!size)
        return -ENODEV;
    buffer = devm_get_free_pages(&device->dev, GFP_KERNEL | __GFP_ZERO, get_order(size));
    info = buffer ? framebuffer_alloc(0, &device->dev) : NULL;
    if (!info)
        return -ENOMEM;
    info->fbops = &operations;
    info->screen_buffer = (char*)buffer;
    info->fix = (struct fb_fix_screeninfo){.id = "nizza",
                                           .smem_start = __pa(buffer),
                                           .smem_len = size,
                                           .visual = FB_VISUAL_TRUECOLOR,
                                           .line_length = width * NIZZA_PIXEL_BYTES};
    info->var = (struct fb_var_screeninfo){.xres = width,
                                           .yres = height,
                                           .xres_virtual = width,
                                           .yres_virtual = height,
                                           .bits_per_pixel = 8 * NIZZA_PIXEL_BYTES,
                                           .red = {11, 5},
                                           .green = {5, 6},
                                           .blue = {0, 5}};
    nizza_write(NIZZA_SCREEN_BUFFER, __pa(buffer));
    return register_framebuffer(info);
}

static const struct of_device_id matches[] = {{.compatible = "nizza,screen"}, {}};
static struct platform_driver nizza_screen = {
    .probe = probe,
    .driver = {.name = "nizza-screen", .of_match_table = matches, .suppress_bind_attrs = true}};
builtin_platform_driver(nizza_screen);
