#pragma once

#include "features/given_vectors.hpp"
#include "pipeline/map_summary.hpp"

namespace lexatlas {

/// A collection that is read once, and then seen as a stored map sees it, or as that map's
/// successor will.
class Sighting {
public:
    /// `earlier` must outlive it. `given` is as for `TopicMap::place`.
    Sighting(const TopicMap& earlier, Reader& reader, const MeaningOptions& given,
             Context& context);

    [[nodiscard]] const Records& records() const { return collection_.records; }

    /// The distinct documents, and what a rule sees of them.
    struct View {
        Points points;
        Features features;
    };
    [[nodiscard]] View as_before() const;
    /// With new words, and with weights, a centre and axes that suit the collection as it is now.
    /// Given vectors and fields are seen as before. `is_old` is per distinct document.
    [[nodiscard]] View afresh(const std::vector<bool>& is_old) const;

    /// With the words of those points.
    [[nodiscard]] Collection collection_for(const Points& points) &&;

private:
    void read_texts(Reader& reader, const MeaningOptions& given);
    void read_vectors(Reader& reader, const MeaningOptions& given);
    void read_fields(Reader& reader, const MeaningOptions& given);
    void take_points(const GivenVectors& vectors);
    [[nodiscard]] Vectorizer grown_vocabulary(const std::vector<bool>& is_old) const;
    [[nodiscard]] View view(Featurizer featurizer, std::optional<Projection> projection) const;

    const TopicMap& earlier_;
    Context& context_;
    Collection collection_;
    Copies copies_;
    /// These three have a row for each distinct document. The counts are of all the terms.
    SparseMatrix counts_;
    DenseMatrix meanings_;
    Rows points_;
    std::optional<VectorSource> source_;
    FeatureOptions filters_;  ///< For new words.
};

}  // namespace lexatlas
