#pragma once

#include "svm/smo/kernel_machine.hpp"

namespace lexatlas {

/// A machine as LIBSVM's model files hold it.
struct LibsvmModel {
    KernelMachine machine{};
    std::vector<int> labels{};  ///< Per class; empty where the machine does not classify.

    /// Both work on all threads.
    static LibsvmModel read(const Path& path);
    void write(OutputFile& file) const;
};

}  // namespace lexatlas
