#include "gpu/cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "core/error.hpp"

namespace lexatlas::cuda {
namespace {

struct Needs {
    bool sparse = false;
    bool blas = false;
    bool solver = false;
};

Needs needs_of(Role role) {
    switch (role) {
        case Role::sparse_linear: return {.sparse = cusparse_for_all()};
        case Role::sparse_neighbours: return {.sparse = true};
        case Role::dense_linear:
        case Role::kernel_products:
        case Role::encoding:
        case Role::dense_neighbours: return {.blas = true};
        case Role::dense_algebra: return {.blas = true, .solver = true};
    }
    return {};
}

/// The modules lie beside this one, and their run paths say where NVIDIA's libraries may be.
template <class Interface>
const LibraryEntry<Interface>& load() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&needs_of), &self);
    const auto path = std::filesystem::path(self.dli_fname)
                          .replace_filename(std::string(Interface::module) + ".so");
    if (!exists(path)) {
        throw DeviceError(fmt::format(
            "this build has no module for {}; install the whole CUDA toolkit and rebuild",
            Interface::name));
    }
    // Never closed, like every module.
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (const void* entry = module ? dlsym(module, "lexatlas_library") : nullptr)
        return *static_cast<const LibraryEntry<Interface>*>(entry);
    constexpr int major = CUDART_VERSION / 1000;
    throw DeviceError(fmt::format(
        "{} is missing ({}); run pip install 'lexatlas[{}]', or install CUDA {}'s toolkit in "
        "/usr/local/cuda or name its libraries' folder in LD_LIBRARY_PATH",
        Interface::name, dlerror(),  // NOLINT(concurrency-mt-unsafe): glibc's is safe.
        major == 12 ? "cuda12" : "cuda", major));
}

template <class Interface>
Library look_for() {
    try {
        const auto version = load<Interface>().version;
        return {.name = Interface::name,
                .version = fmt::format("{}.{}.{}", version(0), version(1), version(2))};
    } catch (const DeviceError& error) {
        return {.name = Interface::name, .problem = error.what()};
    }
}

/// Outside the GPU's budget, which only the thread that uses the GPU may touch.
std::shared_ptr<void> borrow(std::size_t bytes) {
    void* memory = nullptr;
    if (bytes == 0) return nullptr;
    check(cudaMallocAsync(&memory, bytes, nullptr));
    return {memory, [](void* lent) { cudaFreeAsync(lent, nullptr); }};
}

/// The libraries load their kernels at first use, which takes longer than a small LS-SVM.
void rehearse_dense_algebra() {
    constexpr std::size_t size = 512;
    constexpr std::size_t bytes = (2 * size * size + 1) * sizeof(double);
    const std::shared_ptr<void> memory = borrow(bytes);
    check(cudaMemsetAsync(memory.get(), 0, bytes));
    const DoubleView a{.data = static_cast<double*>(memory.get()), .rows = size, .columns = size};
    const DoubleView b = a.some_rows(size, size);
    const auto blas = load<CublasLt>().start(borrow);
    const auto solver = load<Cusolver>().start(borrow);
    solver->add_square(b, a);
    solver->factor(a, reinterpret_cast<int*>(b.at(size, 0)));
    for (const DoubleView& x : {b, b.some_rows(0, 1)}) {
        solver->divide(x, a, true);
        blas->multiply({.a = x, .b = b.transposed(), .c = a.some_rows(0, x.rows)});
    }
}

/// Likewise, this can be done while the first texts are read.
void rehearse_encoding() {
    constexpr std::size_t size = 512;
    constexpr std::size_t bytes = 2 * size * size * sizeof(Half);
    const std::shared_ptr<void> memory = borrow(bytes);
    check(cudaMemsetAsync(memory.get(), 0, bytes));
    auto* zero = static_cast<Half*>(memory.get());
    const auto blas = load<CublasLt>().start(borrow);
    for (const Ending ending : {Ending::store, Ending::gelu, Ending::add}) {
        blas->multiply({.rows = size, .inputs = size, .outputs = size, .ending = ending}, zero,
                       zero, zero, zero + size * size);
    }
}

}  // namespace

bool cusparse_for_all() {
    return std::getenv("LEXATLAS_CUSPARSE") != nullptr;  // NOLINT(concurrency-mt-unsafe)
}

std::vector<Library> list_libraries() {
    return {look_for<Cusparse>(), look_for<CublasLt>(), look_for<Cusolver>()};
}

std::string missing_for(Role role) {
    const Needs needs = needs_of(role);
    std::string problem;
    if (needs.sparse) problem = look_for<Cusparse>().problem;
    if (needs.blas && problem.empty()) problem = look_for<CublasLt>().problem;
    if (needs.solver && problem.empty()) problem = look_for<Cusolver>().problem;
    return problem;
}

void Libraries::prepare(Role role) {
    const Needs needs = needs_of(role);
    if (needs.sparse) sparse();
    if (needs.blas) blas();
    if (needs.solver) solver();
    if (role == Role::dense_algebra) rehearse_dense_algebra();
    if (role == Role::encoding) rehearse_encoding();
}

template <class Interface>
Interface& Libraries::started(std::unique_ptr<Interface>& library) {
    gpu_.select();
    const std::scoped_lock lock(mutex_);
    if (library) return *library;
    library = load<Interface>().start([&gpu = gpu_](std::size_t bytes) {
        const auto array = std::make_shared<Array<std::byte>>(gpu, bytes);
        return std::shared_ptr<void>(array, array->data());
    });
    return *library;
}

template Cusparse& Libraries::started(std::unique_ptr<Cusparse>&);
template CublasLt& Libraries::started(std::unique_ptr<CublasLt>&);
template Cusolver& Libraries::started(std::unique_ptr<Cusolver>&);

}  // namespace lexatlas::cuda
