#pragma once

#include <library_types.h>

#include <memory>
#include <string>
#include <type_traits>

#include "core/error.hpp"
#include "gpu/cuda/libraries/interface.hpp"

// What the libraries' modules have in common.

namespace lexatlas::cuda {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// What `create(&handle, arguments...)` makes. The module's own `check` judges its status.
template <auto check, class Handle, class... Parameters>
Owned<Handle> own(auto (*create)(Handle*, Parameters...), auto destroy,
                  std::type_identity_t<Parameters>... arguments) {
    Handle handle = nullptr;
    check(create(&handle, arguments...));
    return {handle, destroy};
}

/// The step between the rows or columns of a view, whichever are whole in memory.
template <class T>
std::int64_t leading_step(const DenseView<T>& view) {
    return static_cast<std::int64_t>(view.by_rows() ? view.row_step : view.column_step);
}

/// The entry of a module whose class is `Made`.
template <class Library, class Made, auto get_property>
constexpr LibraryEntry<Library> entry_of{
    .version =
        [](int part) {
            int number = 0;
            get_property(static_cast<libraryPropertyType>(part), &number);
            return number;
        },
    .start = [](Allocate allocate) -> std::unique_ptr<Library> {
        return std::make_unique<Made>(std::move(allocate));
    }};

}  // namespace lexatlas::cuda
