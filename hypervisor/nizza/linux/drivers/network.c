// SPDX-License-Identifier: GPL-2.0-only
// Ethernet through the Secure world's driver.
#include <asm/unaligned.h>
#include <linux/etherdevice.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "ring.h"

struct queue {
    struct nizza_ring ring;
    struct sk_buff* frames[NIZZA_RING_SLOTS];
    u32 taken; // back from the ring
};

static struct queue sending, receiving;
static struct napi_struct poller;

static void offer(struct queue* queue, struct sk_buff* frame, u32 length) {
    queue->frames[queue->ring.offered % NIZZA_RING_SLOTS] = frame;
    ring_offer(&queue->ring, __pa(frame->data), length, 0);
}

static bool has_finished(struct queue* queue) {
    return queue->taken != ring_finished(&queue->ring);
}

static bool is_full(const struct queue* queue) {
    return queue->ring.offered - queue->taken == NIZZA_RING_SLOTS;
}

static struct sk_buff* take(struct queue* queue) {
    return queue->frames[queue->taken++ % NIZZA_RING_SLOTS];
}

// On one core, softirqs exclude each other, so this and `transmit` need no lock.
static void release_sent(struct net_device* device) {
    while (has_finished(&sending)) {
        const struct nizza_slot* slot = ring_slot(&sending.ring, sending.taken);
        if (slot->status == NIZZA_OK) {
            device->stats.tx_packets++;
            device->stats.tx_bytes += slot->length;
        } else {
            device->stats.tx_errors++;
        }
        dev_consume_skb_any(take(&sending));
    }
    if (is_full(&sending))
        netif_stop_queue(device);
    else
        netif_wake_queue(device);
}

static netdev_tx_t transmit(struct sk_buff* frame, struct net_device* device) {
    offer(&sending, frame, frame->len);
    if (!netdev_xmit_more() || is_full(&sending))
        nizza_write(NIZZA_NETWORK_NOTIFY, 0);
    release_sent(device);
    return NETDEV_TX_OK;
}

// Without memory for a fresh buffer the frame is dropped, so the ring never runs out of them.
static void receive(struct net_device* device) {
    struct nizza_slot slot = *ring_slot(&receiving.ring, receiving.taken);
    struct sk_buff* frame = take(&receiving);
    struct sk_buff* fresh =
        slot.status == NIZZA_OK ? napi_alloc_skb(&poller, NIZZA_FRAME_LONGEST) : NULL;

    offer(&receiving, fresh ? fresh : frame, NIZZA_FRAME_LONGEST);
    if (ring_finished(&receiving.ring) == receiving.ring.offered - 1) // frames may be waiting
        nizza_write(NIZZA_NETWORK_NOTIFY, 0);
    if (!fresh) {
        device->stats.rx_dropped++;
        return;
    }
    device->stats.rx_packets++;
    device->stats.rx_bytes += slot.length;
    skb_put(frame, slot.length);
    frame->protocol = eth_type_trans(frame, device);
    napi_gro_receive(&poller, frame);
}

static int poll(struct napi_struct* napi, int budget) {
    int done = 0;
    release_sent(napi->dev);
    for (; done < budget && has_finished(&receiving); done++)
        receive(napi->dev);
    if (done < budget && napi_complete_done(napi, done))
        enable_irq(napi->dev->irq);
    return done;
}

// Linux masks lazily, so this costs exits only if frames keep coming.
static void start_polling(struct net_device* device) {
    if (napi_schedule_prep(&poller)) {
        disable_irq_nosync(device->irq);
        __napi_schedule(&poller);
    }
}

static irqreturn_t interrupt(int irq, void* device) {
    start_polling(device);
    return IRQ_HANDLED;
}

static int open(struct net_device* device) {
    while (!is_full(&receiving)) {
        struct sk_buff* frame = netdev_alloc_skb_ip_align(device, NIZZA_FRAME_LONGEST);
        if (!frame)
            return -ENOMEM;
        offer(&receiving, frame, NIZZA_FRAME_LONGEST);
    }
    napi_enable(&poller);
    nizza_write(NIZZA_NETWORK_NOTIFY, 0);
    local_bh_disable();
    start_polling(device); // for what came while the link was down
    local_bh_enable();
    return 0;
}

static int stop(struct net_device* device) {
    napi_disable(&poller);
    return 0;
}

static const struct net_device_ops operations = {
    .ndo_open = open, .ndo_stop = stop, .ndo_start_xmit = transmit};

static int probe(struct platform_device* platform) {
    struct net_device* device;
    u8 address[ETH_ALEN];
    int error;

    if (!nizza_read(NIZZA_NETWORK_PRESENT))
        return -ENODEV;
    device = devm_alloc_etherdev(&platform->dev, 0);
    if (!device)
        return -ENOMEM;
    SET_NETDEV_DEV(device, &platform->dev);
    device->netdev_ops = &operations;
    put_unaligned_le32(nizza_read(NIZZA_NETWORK_MAC_LOW), address);
    put_unaligned_le16(nizza_read(NIZZA_NETWORK_MAC_HIGH), address + 4);
    eth_hw_addr_set(device, address);
    netif_napi_add(device, &poller, poll);
    nizza_write(NIZZA_NETWORK_SEND_RING, __pa(&sending.ring));
    nizza_write(NIZZA_NETWORK_RECEIVE_RING, __pa(&receiving.ring));
    device->irq = platform_get_irq(platform, 0);
    error = devm_request_irq(&platform->dev, device->irq, interrupt, 0, "eth0", device);
    return error ? error : register_netdev(device);
}

static const struct of_device_id matches[] = {{.compatible = "nizza,network"}, {}};
static struct platform_driver nizza_network = {
    .probe = probe,
    .driver = {.name = "nizza-network", .of_match_table = matches, .suppress_bind_attrs = true}};
builtin_platform_driver(nizza_network);
