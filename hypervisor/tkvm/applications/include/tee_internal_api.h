/* The part of GlobalPlatform's TEE Internal Core API that this TEE has.
 *
 * Each session has an instance of its own, so an application's globals are that session's. As in
 * the standard, a call that breaks the API's rules panics. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint32_t TEE_Result;

#define TEE_SUCCESS 0x00000000U
#define TEE_ERROR_GENERIC 0xFFFF0000U
#define TEE_ERROR_ACCESS_DENIED 0xFFFF0001U
#define TEE_ERROR_ACCESS_CONFLICT 0xFFFF0003U
#define TEE_ERROR_BAD_FORMAT 0xFFFF0005U
#define TEE_ERROR_BAD_PARAMETERS 0xFFFF0006U
#define TEE_ERROR_BAD_STATE 0xFFFF0007U
#define TEE_ERROR_ITEM_NOT_FOUND 0xFFFF0008U
#define TEE_ERROR_NOT_SUPPORTED 0xFFFF000AU
#define TEE_ERROR_OUT_OF_MEMORY 0xFFFF000CU
#define TEE_ERROR_SECURITY 0xFFFF000FU
#define TEE_ERROR_SHORT_BUFFER 0xFFFF0010U
#define TEE_ERROR_TARGET_DEAD 0xFFFF3024U
#define TEE_ERROR_STORAGE_NO_SPACE 0xFFFF3041U
#define TEE_ERROR_STORAGE_NOT_AVAILABLE 0xF0100003U

#define TEE_ORIGIN_TEE 3U
#define TEE_ORIGIN_TRUSTED_APP 4U

/* Entry points, which each application defines. */

#define TEE_PARAM_TYPE_NONE 0U
#define TEE_PARAM_TYPE_VALUE_INPUT 1U
#define TEE_PARAM_TYPE_VALUE_OUTPUT 2U
#define TEE_PARAM_TYPE_VALUE_INOUT 3U
#define TEE_PARAM_TYPE_MEMREF_INPUT 5U
#define TEE_PARAM_TYPE_MEMREF_OUTPUT 6U
#define TEE_PARAM_TYPE_MEMREF_INOUT 7U
#define TEE_PARAM_TYPES(first, second, third, fourth)                                              \
    ((first) | (second) << 4 | (third) << 8 | (fourth) << 12)
#define TEE_PARAM_TYPE_GET(types, index) (((types) >> (4U * (index))) & 0xFU)

/* The client can change a reference's memory at any moment. */
typedef union {
    struct {
        void* buffer;
        size_t size;
    } memref;
    struct {
        uint32_t a, b;
    } value;
} TEE_Param;

TEE_Result TA_CreateEntryPoint(void);
void TA_DestroyEntryPoint(void);
TEE_Result TA_OpenSessionEntryPoint(uint32_t types, TEE_Param params[4], void** session);
void TA_CloseSessionEntryPoint(void* session);
TEE_Result TA_InvokeCommandEntryPoint(void* session, uint32_t command, uint32_t types,
                                      TEE_Param params[4]);

/* The core framework. */

typedef struct {
    uint32_t timeLow;
    uint16_t timeMid;
    uint16_t timeHiAndVersion;
    uint8_t clockSeqAndNode[8];
} TEE_UUID;

#define TEE_LOGIN_PUBLIC 0U      /* a client without an identity */
#define TEE_LOGIN_APPLICATION 4U /* one that the kernel has identified */

typedef struct {
    uint32_t login;
    TEE_UUID uuid;
} TEE_Identity;

typedef struct tee_properties* TEE_PropSetHandle;
#define TEE_PROPSET_CURRENT_CLIENT ((TEE_PropSetHandle)0xFFFFFFFEU)

/* The only property is the client's "gpd.client.identity". */
TEE_Result TEE_GetPropertyAsIdentity(TEE_PropSetHandle set, const char* name, TEE_Identity* value);
_Noreturn void TEE_Panic(TEE_Result code);
void TEE_MemMove(void* destination, const void* source, size_t size);
int32_t TEE_MemCompare(const void* first, const void* second, size_t size);
void TEE_MemFill(void* buffer, uint8_t byte, size_t size);
void TEE_GenerateRandom(void* buffer, size_t size);

/* Objects. An instance can have four open. A persistent one is written whole, when it is created.
 */

typedef struct tee_object* TEE_ObjectHandle;
#define TEE_HANDLE_NULL NULL

#define TEE_TYPE_ECDSA_KEYPAIR 0xA1000041U
#define TEE_TYPE_DATA 0xA00000BFU
#define TEE_ATTR_ECC_PUBLIC_VALUE_X 0xD0000141U
#define TEE_ATTR_ECC_PUBLIC_VALUE_Y 0xD0000241U
#define TEE_ATTR_ECC_CURVE 0xF0000441U
#define TEE_ECC_CURVE_NIST_P256 3U

#define TEE_STORAGE_PRIVATE 1U
#define TEE_DATA_FLAG_ACCESS_READ 0x1U
#define TEE_DATA_FLAG_ACCESS_WRITE_META 0x4U
#define TEE_DATA_FLAG_OVERWRITE 0x400U
#define TEE_OBJECT_ID_MAX_LEN 64U
#define TKVM_LARGEST_OBJECT 256U /* bytes of data, beside any key */

typedef struct {
    uint32_t attributeID;
    union {
        struct {
            void* buffer;
            size_t length;
        } ref;
        struct {
            uint32_t a, b;
        } value;
    } content;
} TEE_Attribute;

void TEE_InitValueAttribute(TEE_Attribute* attribute, uint32_t id, uint32_t a, uint32_t b);
TEE_Result TEE_AllocateTransientObject(uint32_t type, uint32_t bits, TEE_ObjectHandle* object);
void TEE_FreeTransientObject(TEE_ObjectHandle object);
TEE_Result TEE_GenerateKey(TEE_ObjectHandle object, uint32_t bits, const TEE_Attribute* attributes,
                           uint32_t count);
TEE_Result TEE_GetObjectBufferAttribute(TEE_ObjectHandle object, uint32_t id, void* buffer,
                                        size_t* size);
TEE_Result TEE_CreatePersistentObject(uint32_t storage, const void* id, size_t id_size,
                                      uint32_t flags, TEE_ObjectHandle attributes, const void* data,
                                      size_t data_size, TEE_ObjectHandle* object);
TEE_Result TEE_OpenPersistentObject(uint32_t storage, const void* id, size_t id_size,
                                    uint32_t flags, TEE_ObjectHandle* object);
TEE_Result TEE_ReadObjectData(TEE_ObjectHandle object, void* buffer, size_t size, size_t* count);
void TEE_CloseObject(TEE_ObjectHandle object);
TEE_Result TEE_CloseAndDeletePersistentObject1(TEE_ObjectHandle object);

/* Operations. An instance can have four. */

typedef struct tee_operation* TEE_OperationHandle;

#define TEE_ALG_SHA256 0x50000004U
#define TEE_ALG_ECDSA_SHA256 0x70003042U
#define TEE_MODE_SIGN 2U
#define TEE_MODE_DIGEST 5U

TEE_Result TEE_AllocateOperation(TEE_OperationHandle* operation, uint32_t algorithm, uint32_t mode,
                                 uint32_t key_bits);
void TEE_FreeOperation(TEE_OperationHandle operation);
TEE_Result TEE_SetOperationKey(TEE_OperationHandle operation, TEE_ObjectHandle key);
void TEE_DigestUpdate(TEE_OperationHandle operation, const void* chunk, size_t size);
TEE_Result TEE_DigestDoFinal(TEE_OperationHandle operation, const void* chunk, size_t size,
                             void* hash, size_t* hash_size);
TEE_Result TEE_AsymmetricSignDigest(TEE_OperationHandle operation, const TEE_Attribute* attributes,
                                    uint32_t count, const void* digest, size_t digest_size,
                                    void* signature, size_t* signature_size);
