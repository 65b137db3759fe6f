#pragma once

#include <future>
#include <utility>

namespace lexatlas {

/// A value that another thread may still be working out. Packing it waits for that.
template <class T>
class Later {
public:
    Later() = default;
    explicit Later(T value) : value_(std::move(value)) {}
    explicit Later(std::future<T> future) : future_(std::move(future)) {}

    T& get() {
        if (future_.valid()) value_ = future_.get();
        return value_;
    }
    void serialize(auto& archive) { archive(get()); }

private:
    std::future<T> future_;
    T value_{};
};

}  // namespace lexatlas
