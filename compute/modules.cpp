#include "compute/modules.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "core/error.hpp"
#include "core/host.hpp"
#include "core/names.hpp"

namespace lexatlas {

std::unique_ptr<Device> open_module(DeviceKind kind, std::size_t memory) {
    const Path path =
        (program_folder() / fmt::format("../lib/lexatlas/{}.so", name_of(kind))).lexically_normal();
    if (!std::filesystem::exists(path)) {
        throw DeviceError(fmt::format(
            "this build has no {} module; install its toolkit and rebuild", name_of(kind)));
    }
    // Never closed: the device, and all that it makes or throws, run the module's code.
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module ? dlsym(module, "lexatlas_open_device") : nullptr;
    if (!entry) throw DeviceError(dlerror());  // NOLINT(concurrency-mt-unsafe): glibc's is safe.
    return std::unique_ptr<Device>(reinterpret_cast<OpenDevice*>(entry)(memory));
}

}  // namespace lexatlas
