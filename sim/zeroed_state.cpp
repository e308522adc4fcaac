// Tests search a model's memory for secrets. Its padding is never written, so it must not start
// with what the process last freed there. Verilator makes that memory by the aligned `new`.
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>

void *operator new(std::size_t size, std::align_val_t alignment) {
    void *memory = std::aligned_alloc(static_cast<std::size_t>(alignment), size);
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    return std::memset(memory, 0, size);
}

// A sanitizer's own `delete` would refuse memory from aligned_alloc.
void operator delete(void *memory, std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}

void operator delete(void *memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}
