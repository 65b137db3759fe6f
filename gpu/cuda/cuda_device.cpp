// The module's entry point.
#include "gpu/common/device.hpp"
#include "gpu/cuda/dense.hpp"
#include "gpu/cuda/dual_ascent.hpp"
#include "gpu/cuda/encoder.hpp"
#include "gpu/cuda/libraries.hpp"
#include "gpu/cuda/linear_dense.hpp"
#include "gpu/cuda/neighbours.hpp"

namespace lexatlas::cuda {
namespace {

class CudaDevice final : public GpuDevice<Gpu>, LinearOps {
public:
    using GpuDevice::GpuDevice;

    [[nodiscard]] std::string name() const override { return "cuda"; }

    void prepare(Role role) override { libraries_.prepare(role); }

    LinearOps& linear() override { return *this; }
    NeighbourOps& neighbours() override { return *neighbours_; }
    DenseOps& dense() override { return *dense_; }
    EncoderOps& encoder() override { return *encoder_; }

protected:
    Product fused_product(const TableSpec& spec, const Kernel& kernel,
                          std::size_t block_rows) override {
        return make_fused_product(gpu(), spec, kernel, block_rows);
    }

private:
    LinearFit fit(const LinearTask& task) override {
        if (suits_dual_ascent(gpu(), task)) {
            if (auto fit = fit_by_dual_ascent(gpu(), task)) return std::move(*fit);
        }
        return fit_linear(gpu(), task, dense_features_of(gpu(), libraries_, task).get());
    }

    Libraries libraries_{gpu()};
    std::unique_ptr<DenseOps> dense_ = make_dense_ops(gpu(), libraries_);
    std::unique_ptr<NeighbourOps> neighbours_ = make_neighbour_ops(gpu(), libraries_);
    std::unique_ptr<EncoderOps> encoder_ = make_encoder_ops(gpu(), libraries_);
};

class CudaBackend final : public Backend {
public:
    std::vector<Hardware> find() override { return find_gpus(); }
    std::unique_ptr<Device> open(std::size_t number, std::size_t memory) override {
        return std::make_unique<CudaDevice>(static_cast<int>(number), memory);
    }
    std::string declines(Role role) override { return missing_for(role); }
    std::vector<Library> libraries() override { return list_libraries(); }
};

}  // namespace
}  // namespace lexatlas::cuda

extern "C" [[gnu::visibility("default")]] lexatlas::MakeBackend lexatlas_backend;

lexatlas::Backend* lexatlas_backend() {
    return new lexatlas::cuda::CudaBackend;
}
