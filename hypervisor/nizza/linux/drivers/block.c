// SPDX-License-Identifier: GPL-2.0-only
// The virtual disk, as /dev/nzd. A notification finishes every request, so nothing waits.
#include <linux/blkdev.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "ring.h"

static struct nizza_ring ring;
static DEFINE_MUTEX(ring_lock);

// Has the VMM work through what has been offered.
static void finish(struct bio* bio) {
    u32 first = ring_finished(&ring);
    nizza_write(NIZZA_BLOCK_NOTIFY, 0);
    for (u32 count = first; count != ring.offered; count++)
        if (ring_slot(&ring, count)->status != NIZZA_OK)
            bio->bi_status = BLK_STS_IOERR;
}

static void submit(struct bio* bio) {
    u32 direction = op_is_write(bio_op(bio)) ? NIZZA_BLOCK_WRITE : 0;
    struct bio_vec part;
    struct bvec_iter place;

    mutex_lock(&ring_lock);
    bio_for_each_segment(part, bio, place) {
        if (ring.offered - ring_finished(&ring) == NIZZA_RING_SLOTS)
            finish(bio);
        ring_offer(&ring, page_to_phys(part.bv_page) + part.bv_offset, part.bv_len,
                   place.bi_sector | direction);
    }
    finish(bio);
    mutex_unlock(&ring_lock);
    bio_endio(bio);
}

static const struct block_device_operations operations = {.submit_bio = submit};

static int probe(struct platform_device* device) {
    u32 sectors = nizza_read(NIZZA_BLOCK_SECTORS);
    struct gendisk* disk;
    int error;

    if (!sectors)
        return -ENODEV;
    disk = blk_alloc_disk(NUMA_NO_NODE);
    if (!disk)
        return -ENOMEM;
    strscpy(disk->disk_name, "nzd", DISK_NAME_LEN);
    disk->fops = &operations;
    set_capacity(disk, sectors);
    nizza_write(NIZZA_BLOCK_RING, __pa(&ring));
    error = device_add_disk(&device->dev, disk, NULL);
    if (error)
        put_disk(disk);
    return error;
}

static const struct of_device_id matches[] = {{.compatible = "nizza,block"}, {}};
static struct platform_driver nizza_block = {
    .probe = probe,
    .driver = {.name = "nizza-block", .of_match_table = matches, .suppress_bind_attrs = true}};
builtin_platform_driver(nizza_block);
