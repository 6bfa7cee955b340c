// Skip-gram with negative sampling. The words of one window share their negative samples, which
// keeps those rows in the processor's cache. Threads update the rows without locks, as in
// word2vec, so only one thread gives the same table twice.
#pragma once

#include <cstdint>
#include <functional>

#include "classifier/vectors/float_table.hpp"
#include "classifier/vectors/learning/corpus.hpp"

namespace nearword {

class VectorTable;

// The defaults are fastText's.
struct SkipGramSettings {
    std::int64_t dimensions = 100;
    std::int64_t window = 5;
    std::int64_t negatives = 5;  // at most max_negatives
    std::int64_t epochs = 5;
    double subsampling = 1e-4;  // words commoner than this share are thinned out; 0: none
    double rate = 0.05;         // falls to zero
    std::int64_t seed = 1;
    std::int64_t threads = 0;  // 0: every core
};

using Progress = std::function<void(double)>;  // any thread may call it with the share done

// Both throw Failure if the rate is so high that the vectors overflow.
FloatTable learn_vectors(const WordCorpus& corpus, const SkipGramSettings& settings,
                         const Progress& progress);

// `base` with a row for each word of the corpus that it lacks. Its own rows stay as they are,
// which is what puts the new ones in the same space.
FloatTable learn_missing_vectors(const VectorTable& base, const WordCorpus& corpus,
                                 SkipGramSettings settings, const Progress& progress);

}  // namespace nearword
