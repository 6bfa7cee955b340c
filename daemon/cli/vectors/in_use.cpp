#include "daemon/cli/vectors/in_use.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "classifier/support/privilege.hpp"
#include "classifier/support/unicode.hpp"
#include "classifier/vectors/encoder/encoder.hpp"
#include "classifier/vectors/table.hpp"
#include "daemon/cli/invocation.hpp"
#include "daemon/cli/vectors/hub.hpp"
#include "daemon/config/config.hpp"
#include "daemon/store/decision_meaning.hpp"
#include "daemon/store/model_store.hpp"
#include "daemon/store/second_look_store.hpp"
#include "daemon/store/vector_store.hpp"
#include "daemon/training/rebuild.hpp"
#include "daemon/training/second_look_training.hpp"

namespace nearword {

bool has_state(Invocation& invocation) {
    if (!invocation.state_argument.empty() || !invocation.config_argument.empty()) return true;
    try {
        return access(invocation.config().state.c_str(), W_OK) == 0;
    } catch (const Failure& failure) {
        if (failure.exit() != Exit::no_permission) throw;
        return false;
    }
}

std::shared_ptr<const VectorTable> table_in_use(Invocation& invocation) {
    auto table =
        has_state(invocation) ? VectorStore(invocation.state().root()).current() : default_table();
    if (table) return table;
    throw Failure(Exit::no_input, "there are no vectors; `nearword vectors get` fetches them");
}

std::shared_ptr<const Encoder> encoder_in_use(Invocation& invocation) {
    if (has_state(invocation)) {
        if (auto encoder = VectorStore(invocation.state().root()).encoder()) return encoder;
    }
    const InputAccess access;
    if (auto encoder = cached_encoder()) return encoder;
    throw Failure(Exit::no_input,
                  "there is no encoder; `nearword vectors get --encoder` fetches it");
}

void switch_table(Invocation& invocation, const std::shared_ptr<const VectorTable>& table) {
    const StateDirectory& state = invocation.state();
    const auto rebuilt = rebuild_model(state, invocation.config().training, table);
    const auto live = live_model_record(state);
    fmt::print("vectors: {}\n", printable(description_of(*table)));
    if (rebuilt) {
        fmt::print("model: {}, rebuilt from {} ham and {} spam messages\n", rebuilt->info().id,
                   rebuilt->info().ham, rebuilt->info().spam);
    } else if (live && live->info.vectors != table->fingerprint()) {
        fmt::print(
            "model: {} keeps its own vectors, as {}\n", live->info.id,
            live->imported() ? "it was imported" : "there are no samples to rebuild it from");
    }
    if (std::filesystem::exists(state.decisions())) {
        DecisionLog log(state.decisions());
        index_meanings(log, *table);
    }
}

void switch_encoder(Invocation& invocation, const Encoder* encoder) {
    const StateDirectory& state = invocation.state();
    const TrainingLock lock(state);
    const VectorStore vectors(state.root());
    const bool had_one = std::filesystem::exists(vectors.encoder_path());
    if (encoder == nullptr || !vectors.has_encoder(*encoder)) {
        for (const Path& path : second_look_paths(state)) std::filesystem::remove(path);
        std::filesystem::remove(vectors.encoder_path());
    }
    if (encoder == nullptr) {
        return fmt::print("encoder: {}\nsecond look: off\n",
                          had_one ? "removed" : "there was none");
    }
    vectors.set_encoder(*encoder);
    fmt::print("encoder: {}\n", printable(encoder->source()));
    SampleStore samples(state);
    fmt::print("second look: {}\n", learn_second_look(state, lock, samples)
                                        ? "on, for unsure mail"
                                        : "off until `nearword train` has enough messages");
}

}  // namespace nearword
