// Tests search a model's memory for secrets. Its padding is never written, so it must not start
// with what the process last freed there. Verilator makes that memory by the aligned `new`.
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>

// NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp): the library's `delete` calls free
void *operator new(std::size_t size, std::align_val_t alignment) {
    void *memory = std::aligned_alloc(static_cast<std::size_t>(alignment), size);
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    return std::memset(memory, 0, size);
}
