#include "tests/support/fake_device.hpp"

#include <thread>

#include "compute/cpu/cpu_device.hpp"

namespace lexatlas {
namespace {

class FakeDevice final : public Device, MapOps {
public:
    explicit FakeDevice(Fake fake)
        : fake_(std::move(fake)), worker_(make_cpu_device(fake_.memory)) {}

    [[nodiscard]] std::string name() const override { return "fake"; }
    [[nodiscard]] std::size_t free_memory() const override { return worker_->free_memory(); }
    [[nodiscard]] std::size_t peak_memory() const override { return 0; }

    void prepare(Role role) override {
        if (fake_.prepare) fake_.prepare(role);
    }

    FeatureOps& features() override { return call().features(); }
    MapOps& maps() override { return *this; }
    KernelOps& kernels() override { return call().kernels(); }
    LinearOps& linear() override { return call().linear(); }
    DenseOps& dense() override { return call().dense(); }
    EncoderOps& encoder() override { return call().encoder(); }

private:
    /// Can fail between epochs.
    class FakeCodebook final : public Codebook {
    public:
        FakeCodebook(FakeDevice& device, std::unique_ptr<Codebook> real)
            : device_(device), real_(std::move(real)) {}

        void learn_from(const Rows& rows) override { real_->learn_from(rows); }
        void rebuild(std::span<const Index> winners, const Neighbourhood& near,
                     Thinning thinning) override {
            device_.call();
            real_->rebuild(winners, near, thinning);
        }
        std::vector<float> rescale(std::span<const float> scales) override {
            return real_->rescale(scales);
        }
        Matches best_units(const Attraction& attraction, Thinning thinning) override {
            return real_->best_units(attraction, thinning);
        }
        SparseMatrix weights_above(float threshold) override {
            return real_->weights_above(threshold);
        }

    private:
        FakeDevice& device_;
        std::unique_ptr<Codebook> real_;
    };

    std::unique_ptr<Codebook> make_codebook(const Rows& documents, std::size_t units) override {
        return std::make_unique<FakeCodebook>(*this, call().maps().make_codebook(documents, units));
    }
    Matches place(const Rows& documents, const std::shared_ptr<const SparseCodebook>& codebook,
                  const Attraction& attraction) override {
        return call().maps().place(documents, codebook, attraction);
    }
    std::unique_ptr<Partitions> make_partitions(
        const Rows& shares, std::size_t clusters,
        std::span<const std::vector<Index>> starts) override {
        return call().maps().make_partitions(shares, clusters, starts);
    }

    Device& call() {
        std::this_thread::sleep_for(fake_.delay);
        if (++calls_ < fake_.failing_call) return *worker_;
        if (fake_.fatal) throw Error("killed");
        throw DeviceError("the fake has failed");
    }

    Fake fake_;
    std::unique_ptr<Device> worker_;
    std::size_t calls_ = 0;
};

class FakeBackend final : public Backend {
public:
    explicit FakeBackend(std::vector<Fake> offered) : offered_(std::move(offered)) {}

    std::vector<Hardware> find() override {
        if (offered_.empty()) throw DeviceError("no driver");
        std::vector<Hardware> all(offered_.size());
        std::ranges::transform(offered_, all.begin(), &Fake::hardware);
        return all;
    }
    std::unique_ptr<Device> open(std::size_t number, std::size_t /*memory*/) override {
        if (offered_[number].start.valid()) offered_[number].start.wait();
        return std::make_unique<FakeDevice>(offered_[number]);
    }
    std::string declines(Role role) override {
        return offered_.front().declined == role ? "install its library" : "";
    }

private:
    std::vector<Fake> offered_;
};

}  // namespace

Roster::LoadBackend fakes(std::vector<Fake> cuda, std::vector<Fake> opencl) {
    return [cuda = std::move(cuda), opencl = std::move(opencl)](DeviceKind kind) {
        return std::make_unique<FakeBackend>(kind == DeviceKind::cuda ? cuda : opencl);
    };
}

}  // namespace lexatlas
