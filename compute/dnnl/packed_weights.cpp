// The module lib/lexatlas/dnnl.so: products of bytes by oneDNN.

#include <array>
#include <mutex>
#include <oneapi/dnnl/dnnl.hpp>

#include "compute/cpu/byte_weights.hpp"
#include "core/error.hpp"

#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP
// These must be those of oneDNN's OpenMP, which need not be the compiler's.
extern "C" int omp_get_max_threads();
extern "C" void omp_set_num_threads(int count);
#endif

namespace lexatlas::cpu {
namespace {

using Layout = dnnl::memory::desc;
using Order = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

/// Our own threads share out the work, so oneDNN must start none. The calling thread gets its
/// setting back, since it may be that of a program that uses OpenMP too.
class OneThread {
#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP
public:
    OneThread() { omp_set_num_threads(1); }
    OneThread(const OneThread&) = delete;
    OneThread& operator=(const OneThread&) = delete;
    ~OneThread() { omp_set_num_threads(before_); }

private:
    int before_ = omp_get_max_threads();
#endif
};

auto on_this_thread(const auto& work) {
    [[maybe_unused]] const OneThread alone;
    try {
        return work();
    } catch (const dnnl::error& error) {
        throw DeviceError(std::string("oneDNN failed: ") + error.what());
    }
}

Layout layout_of(std::size_t rows, std::size_t columns, Type type, Order order = Order::ab) {
    return {{static_cast<dnnl::memory::dim>(rows), static_cast<dnnl::memory::dim>(columns)},
            type,
            order};
}

class PackedWeights final : public ByteWeights {
public:
    PackedWeights(Buffer<std::int8_t> weights, std::size_t inputs)
        : inputs_(inputs), outputs_(weights.size() / inputs), bytes_(std::move(weights)) {
        weights_ = dnnl::memory(weights_in(Order::ba), engine_, bytes_.data());
        const Layout wanted = describe(most_rows, weights_in(Order::any)).weights_desc();
        // A product that takes plain weights is as fast with their transpose.
        if (wanted == weights_in(Order::ab)) return;
        Buffer<std::int8_t> bytes(wanted.get_size());
        dnnl::memory packed(wanted, engine_, bytes.data());
        dnnl::stream stream(engine_);
        dnnl::reorder(weights_, packed).execute(stream, weights_, packed);
        stream.wait();
        weights_ = packed;
        bytes_ = std::move(bytes);
    }

    void multiply(const std::uint8_t* rows, std::size_t count, std::int32_t* sums,
                  Buffer<std::byte>& scratch) const override {
        on_this_thread([&] {
            const Product& product = product_for(count);
            const Layout room = product.description.scratchpad_desc();
            if (scratch.size() < room.get_size()) scratch = Buffer<std::byte>(room.get_size());
            const dnnl::memory source(product.description.src_desc(), engine_,
                                      const_cast<std::uint8_t*>(rows));
            dnnl::stream stream(engine_);
            product.code.execute(
                stream,
                {{DNNL_ARG_SRC, source},
                 {DNNL_ARG_WEIGHTS, weights_},
                 {DNNL_ARG_DST, dnnl::memory(product.description.dst_desc(), engine_, sums)},
                 {DNNL_ARG_SCRATCHPAD, dnnl::memory(room, engine_, scratch.data())}});
            stream.wait();
        });
    }

private:
    struct Product {
        dnnl::matmul::primitive_desc description;
        dnnl::matmul code;
    };

    [[nodiscard]] Layout weights_in(Order order) const {
        return layout_of(inputs_, outputs_, Type::s8, order);
    }

    [[nodiscard]] dnnl::matmul::primitive_desc describe(std::size_t count,
                                                        const Layout& weights) const {
        dnnl::primitive_attr attributes;
        attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
        const Layout rows = layout_of(count, inputs_, Type::u8);
        const Layout sums = layout_of(count, outputs_, Type::s32);
#if DNNL_VERSION_MAJOR >= 3
        return {engine_, rows, weights, sums, attributes};
#else
        return {dnnl::matmul::desc(rows, weights, sums), attributes, engine_};
#endif
    }

    /// oneDNN's cache shares the code among weights of the same shape.
    const Product& product_for(std::size_t count) const {
        const std::scoped_lock lock(mutex_);
        Product& product = products_.at(count / row_step - 1);
        if (!product.code) {
            product.description = describe(count, weights_.get_desc());
            product.code = dnnl::matmul(product.description);
        }
        return product;
    }

    std::size_t inputs_;
    std::size_t outputs_;
    Buffer<std::int8_t> bytes_;
    dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
    dnnl::memory weights_;  ///< In `bytes_`.
    mutable std::mutex mutex_;
    mutable std::array<Product, most_rows / row_step> products_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] PackWeights lexatlas_pack;

ByteWeights* lexatlas_pack(Buffer<std::int8_t> weights, std::size_t inputs) {
    return on_this_thread([&] { return new PackedWeights(std::move(weights), inputs); });
}

}  // namespace lexatlas::cpu
