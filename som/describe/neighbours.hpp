#pragma once

#include "som/describe/wording.hpp"

// What the words around a phrase tell of it, with no grammar but a few function words.

namespace lexatlas {

/// Whether a term or an article follows, so that the phrase may not be at its end.
bool runs_on(const Wording::Use& use);
/// Whether it follows a preposition, with no article.
bool is_bare(const Wording::Use& use);

/// Whether an article follows its first word, as one follows a verb: "track my package".
bool is_an_action(const Wording::Use& use);

/// How many of the uses are left if those in one passage, such as a signature or a quotation, count
/// once.
std::size_t count_contexts(std::span<const Wording::Use> uses);

/// From 0 for a piece torn from a longer phrase ("flights to New") to 1. A whole phrase has many
/// different neighbours, and often ends a clause.
double wholeness_of(std::span<const Wording::Use> uses);

/// Whether it nearly always ends in a word with a capital.
bool is_a_name(std::span<const Wording::Use> uses);

/// From 0 to 1: whether it now and then stands where only a noun can.
double noun_evidence(std::span<const Wording::Use> uses);

}  // namespace lexatlas
