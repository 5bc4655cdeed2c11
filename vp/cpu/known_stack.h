#pragma once

#include <cstddef>

namespace twoworlds {

// Tells AddressSanitizer of a fiber's stack for as long as it lives. Other builds have no use for
// it.
class KnownStack {
  public:
#ifdef __SANITIZE_ADDRESS__
    KnownStack(void* top, size_t size);
    KnownStack(const KnownStack&) = delete;
    KnownStack& operator=(const KnownStack&) = delete;
    ~KnownStack();

  private:
    char* bottom_;
#else
    KnownStack(void* /*top*/, size_t /*size*/) {}
#endif
};

} // namespace twoworlds
