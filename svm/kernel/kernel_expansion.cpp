#include "svm/kernel/kernel_expansion.hpp"

#include <cmath>

#include "core/names.hpp"
#include "svm/kernel/kernel_matrix.hpp"
#include "svm/kernel/tables.hpp"

namespace lexatlas {

KernelExpansion::KernelExpansion(const Kernel& kernel, Rows vectors,
                                 std::vector<double> coefficients, std::vector<double> biases)
    : kernel_(kernel),
      vectors_(std::move(vectors)),
      coefficients_(std::move(coefficients)),
      biases_(std::move(biases)) {}

KernelExpansion::KernelExpansion(const ModelReader& model)
    : vectors_(host_rows(in_smaller_form(model.matrix("vectors")))),
      coefficients_(model.array<double>("coefficients")),
      biases_(model.array<double>("biases")) {
    const Json& settings = model.settings()["machine"];
    kernel_ = {.type = parse_name<KernelType>(settings["kernel"].text(), "kernel"),
               .degree = static_cast<int>(settings["degree"].count()),
               .gamma = settings["gamma"].number(),
               .coef0 = settings["coef0"].number()};
    model.require(
        !biases_.empty() && coefficients_.size() == biases_.size() * vectors_->shape().rows,
        "coefficients");
}

Json KernelExpansion::settings() const {
    return Json::Object{{"kernel", name_of(kernel_.type)},
                        {"gamma", kernel_.gamma},
                        {"degree", kernel_.degree},
                        {"coef0", kernel_.coef0},
                        {"support_vectors", vectors_->shape().rows},
                        {"biases", biases_}};
}

void KernelExpansion::save(ModelWriter& model) const {
    model.set("machine", settings());
    model.add("vectors", sparse_copy(vectors_->host()));
    model.add("coefficients", coefficients_);
    model.add("biases", biases_);
}

Work KernelExpansion::scoring_work(std::size_t rows) const {
    Work work = table_work(vectors_->host(), static_cast<double>(rows * vectors_->shape().rows));
    work.roles = {Role::kernel_products};
    return work;
}

void KernelExpansion::score_on(Device& device, const Rows& rows, const Sink& sink) const {
    const std::size_t count = rows->shape().rows;
    std::vector<double> sums(outputs() * count);
    if (count > 0 && !coefficients_.empty())
        sums = KernelMatrix(kernel_, rows, vectors_, outputs(), device).multiply(coefficients_);
    parallel_for(count, [&](std::size_t row) {
        std::vector<double> values = biases_;
        for (std::size_t k = 0; k < values.size(); ++k) {
            values[k] += sums[k * count + row];
            if (!std::isfinite(values[k]))
                throw Error("the kernel's values overflow; scale the data as it was for training");
        }
        sink(row, values);
    });
}

}  // namespace lexatlas
