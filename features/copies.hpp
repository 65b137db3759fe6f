#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "core/parallel.hpp"
#include "core/strings.hpp"

namespace lexatlas {

/// Tells the distinct documents of a collection from their copies, by a hash of each.
class Copies {
public:
    Copies() = default;
    /// Of rows that are equal.
    explicit Copies(const Matrix& documents);
    /// So many documents, all distinct.
    static Copies none(std::size_t documents);

    /// Makes room for so many documents in all.
    void reserve(std::size_t documents);
    /// Adds the next documents. Returns, for each, whether it is the first of its kind.
    std::vector<bool> add(std::span<const std::uint64_t> hashes);

    /// Frees what `add` needs, once the last document has come.
    void seal();

    /// Per document: its number among the distinct ones.
    [[nodiscard]] const std::vector<Index>& kinds() const { return kinds_; }
    /// Per distinct document: where it first stands.
    [[nodiscard]] const std::vector<Index>& firsts() const { return firsts_; }
    /// Per distinct document: how often it stands.
    [[nodiscard]] std::vector<std::size_t> repeats() const {
        std::vector<std::size_t> counts(firsts_.size());
        for (const Index kind : kinds_) ++counts[kind];
        return counts;
    }
    /// From a value for each distinct one.
    template <class T>
    [[nodiscard]] std::vector<T> for_each_document(const std::vector<T>& distinct) const {
        std::vector<T> all(kinds_.size());
        parallel_for(all.size(), [&](std::size_t d) { all[d] = distinct[kinds_[d]]; });
        return all;
    }

private:
    [[nodiscard]] Index& slot_of(std::uint64_t hash);
    void fetch_ahead(std::span<const std::uint64_t> hashes, std::size_t i) const;

    Buffer<Index> slots_;  ///< An open hash table of the distinct documents.
    std::vector<std::uint64_t> hashes_;
    std::vector<Index> kinds_;
    std::vector<Index> firsts_;
};

template <class T>
std::uint64_t hash_of_items(std::span<const T> items) {
    return hash_of({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
}

}  // namespace lexatlas
