/* Keys and data. A handle holds a copy of its object, so it sees no later change in storage. */
#include <string.h>

#include "runtime.h"

#define BEFORE_DATA offsetof(struct object_value, data)
_Static_assert(sizeof(struct object_value) <= LARGEST_VALUE, "an object must fit a record");

static struct tee_object objects[HANDLES];

static struct tee_object* free_handle(void) {
    for (size_t n = 0; n < HANDLES; n++) {
        if (objects[n].state == OBJECT_FREE) {
            return memset(&objects[n], 0, sizeof *objects);
        }
    }
    return NULL;
}

void TEE_CloseObject(TEE_ObjectHandle object) {
    if (object) {
        require(object->state != OBJECT_FREE);
        memset(object, 0, sizeof *object);
    }
}

void TEE_InitValueAttribute(TEE_Attribute* attribute, uint32_t id, uint32_t a, uint32_t b) {
    *attribute = (TEE_Attribute){id, {.value = {a, b}}};
}

TEE_Result TEE_AllocateTransientObject(uint32_t type, uint32_t bits, TEE_ObjectHandle* object) {
    *object = TEE_HANDLE_NULL;
    if (type != TEE_TYPE_ECDSA_KEYPAIR || bits != KEY_BITS) {
        return TEE_ERROR_NOT_SUPPORTED;
    }
    *object = free_handle();
    if (!*object) {
        return TEE_ERROR_OUT_OF_MEMORY;
    }
    (*object)->state = OBJECT_EMPTY;
    (*object)->value.type = type;
    return TEE_SUCCESS;
}

void TEE_FreeTransientObject(TEE_ObjectHandle object) {
    require(!object || object->state != OBJECT_PERSISTENT);
    TEE_CloseObject(object);
}

TEE_Result TEE_GenerateKey(TEE_ObjectHandle object, uint32_t bits, const TEE_Attribute* attributes,
                           uint32_t count) {
    require(object->state == OBJECT_EMPTY && bits == KEY_BITS && count == 1 &&
            attributes->attributeID == TEE_ATTR_ECC_CURVE);
    if (attributes->content.value.a != TEE_ECC_CURVE_NIST_P256) {
        return TEE_ERROR_BAD_PARAMETERS;
    }
    br_ec_private_key key;
    uint8_t point[1 + 2 * KEY_BYTES];
    br_ec_keygen(random_source(), CURVE, &key, object->value.secret, BR_EC_secp256r1);
    br_ec_compute_pub(CURVE, NULL, point, &key);
    memcpy(object->value.x, point + 1, KEY_BYTES);
    memcpy(object->value.y, point + 1 + KEY_BYTES, KEY_BYTES);
    object->state = OBJECT_TRANSIENT;
    return TEE_SUCCESS;
}

TEE_Result TEE_GetObjectBufferAttribute(TEE_ObjectHandle object, uint32_t id, void* buffer,
                                        size_t* size) {
    require(object->state >= OBJECT_TRANSIENT);
    const bool is_x = id == TEE_ATTR_ECC_PUBLIC_VALUE_X;
    if (object->value.type != TEE_TYPE_ECDSA_KEYPAIR ||
        (!is_x && id != TEE_ATTR_ECC_PUBLIC_VALUE_Y)) {
        return TEE_ERROR_ITEM_NOT_FOUND;
    }
    if (!fits(size, KEY_BYTES)) {
        return TEE_ERROR_SHORT_BUFFER;
    }
    memcpy(buffer, is_x ? object->value.x : object->value.y, KEY_BYTES);
    return TEE_SUCCESS;
}

static TEE_Result ask_about(enum service service, const void* id, size_t id_size) {
    require(id_size <= TEE_OBJECT_ID_MAX_LEN);
    memcpy(mailbox.object.id, id, id_size);
    mailbox.object.id_size = id_size;
    return ask(service);
}

static TEE_ObjectHandle open_from_mailbox(uint32_t flags) {
    struct tee_object* const object = free_handle();
    object->state = OBJECT_PERSISTENT;
    object->flags = flags;
    object->id_size = mailbox.object.id_size;
    object->data_size = mailbox.object.size - BEFORE_DATA;
    memcpy(object->id, mailbox.object.id, object->id_size);
    memcpy(&object->value, mailbox.object.value, mailbox.object.size);
    return object;
}

TEE_Result TEE_OpenPersistentObject(uint32_t storage, const void* id, size_t id_size,
                                    uint32_t flags, TEE_ObjectHandle* object) {
    *object = TEE_HANDLE_NULL;
    if (storage != TEE_STORAGE_PRIVATE) {
        return TEE_ERROR_ITEM_NOT_FOUND;
    }
    const TEE_Result result =
        free_handle() ? ask_about(SERVICE_LOAD, id, id_size) : TEE_ERROR_OUT_OF_MEMORY;
    if (result == TEE_SUCCESS) {
        *object = open_from_mailbox(flags);
    }
    return result;
}

TEE_Result TEE_CreatePersistentObject(uint32_t storage, const void* id, size_t id_size,
                                      uint32_t flags, TEE_ObjectHandle attributes, const void* data,
                                      size_t data_size, TEE_ObjectHandle* object) {
    require(!attributes || attributes->state >= OBJECT_TRANSIENT);
    if (object) {
        *object = TEE_HANDLE_NULL;
    }
    if (storage != TEE_STORAGE_PRIVATE) {
        return TEE_ERROR_ITEM_NOT_FOUND;
    }
    if (data_size > TKVM_LARGEST_OBJECT) {
        return TEE_ERROR_STORAGE_NO_SPACE;
    }
    if (object && !free_handle()) {
        return TEE_ERROR_OUT_OF_MEMORY;
    }
    if (!(flags & TEE_DATA_FLAG_OVERWRITE) && ask_about(SERVICE_LOAD, id, id_size) == TEE_SUCCESS) {
        return TEE_ERROR_ACCESS_CONFLICT;
    }
    static const struct object_value no_key = {.type = TEE_TYPE_DATA};
    memcpy(mailbox.object.value, attributes ? &attributes->value : &no_key, BEFORE_DATA);
    memcpy(mailbox.object.value + BEFORE_DATA, data, data_size);
    mailbox.object.size = BEFORE_DATA + data_size;
    const TEE_Result result = ask_about(SERVICE_STORE, id, id_size);
    if (result == TEE_SUCCESS && object) {
        *object = open_from_mailbox(flags);
    }
    return result;
}

TEE_Result TEE_ReadObjectData(TEE_ObjectHandle object, void* buffer, size_t size, size_t* count) {
    require(object->state == OBJECT_PERSISTENT && object->flags & TEE_DATA_FLAG_ACCESS_READ);
    const size_t left = object->data_size - object->position;
    *count = size < left ? size : left;
    memcpy(buffer, object->value.data + object->position, *count);
    object->position += *count;
    return TEE_SUCCESS;
}

TEE_Result TEE_CloseAndDeletePersistentObject1(TEE_ObjectHandle object) {
    if (!object) {
        return TEE_SUCCESS;
    }
    require(object->state == OBJECT_PERSISTENT && object->flags & TEE_DATA_FLAG_ACCESS_WRITE_META);
    const TEE_Result result = ask_about(SERVICE_REMOVE, object->id, object->id_size);
    TEE_CloseObject(object);
    return result;
}
