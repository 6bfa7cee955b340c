#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "daemon/cli/invocation.hpp"
#include "daemon/cli/training/commands.hpp"
#include "daemon/cli/training/report.hpp"
#include "daemon/config/config.hpp"
#include "daemon/review/written.hpp"
#include "daemon/training/publication.hpp"
#include "daemon/training/transfer.hpp"

namespace nearword {
namespace {

void list(Invocation& invocation) {
    const std::vector<ModelRecord> records = list_models(invocation.state());
    if (records.empty()) fmt::print("No model yet; `nearword train` makes one.\n");
    for (const ModelRecord& record : records) {
        fmt::print("{}  {:4}  {}  {}{}\n", record.info.id, record.live ? "live" : "",
                   local_time(Moment(std::chrono::seconds(record.promoted))),
                   summary_of(record.info), record.imported() ? ", imported" : "");
    }
}

ModelRecord rollback_target(const StateDirectory& state, const std::string& id) {
    const std::vector<ModelRecord> records = list_models(state);
    const std::optional<ModelRecord> live = live_model_record(state);
    const auto found = std::ranges::find_if(records, [&](const ModelRecord& record) {
        return id.empty() ? !live || record.sequence < live->sequence : record.info.id == id;
    });
    if (found != records.end()) return *found;
    throw Failure(Exit::no_input, id.empty() ? "there is no earlier model to roll back to"
                                             : id + ": no such model; see `nearword model list`");
}

void roll_back(Invocation& invocation, const std::string& id) {
    const StateDirectory& state = invocation.state();
    const TrainingLock lock(state);
    const ModelRecord target = rollback_target(state, id);
    const auto model = open_model(state, model_path(state, target.info.id));
    make_model_live(state, lock, target.info.id);
    SampleStore store(state);
    publish_corrections(state, invocation.config().training, store);
    print_retraining(state, {.model = model});
    fmt::print("The labels are unchanged, so correct them before the next training.\n");
}

void suspects(Invocation& invocation) {
    SampleStore store(invocation.state());
    if (!print_suspects(invocation.state(), store, std::numeric_limits<std::size_t>::max())) {
        fmt::print("No label looks wrong.\n");
    }
}

void export_to(Invocation& invocation, const std::string& file) {
    if (!std::filesystem::is_symlink(invocation.config().state / "model")) {
        throw Failure(Exit::no_input, "no model to export; `nearword train` makes one");
    }
    BundleWriter::write(file, export_kind, [&](BundleWriter& exported) {
        export_model(invocation.state(), exported);
    });
    report_written(file, "the live model");
}

void import_from(Invocation& invocation, const std::string& file) {
    const StateDirectory& state = invocation.state();
    print_retraining(state, {.model = import_model(state, invocation.config().training,
                                                   Bundle(file, export_kind))});
}

}  // namespace

void add_model_command(Command& program) {
    Command model = program.subcommand("model", "List, roll back and copy models");
    model.subcommand("list", "The models that are kept, newest first").runs(list);
    model.subcommand("suspects", "Samples whose labels look wrong").runs(suspects);

    Command rollback = model.subcommand("rollback", "Make an earlier model live");
    rollback.option("ID", rollback.runs(roll_back), "Default: the one before the live model");

    Command exporting = model.subcommand("export", "Write the live model and its vectors");
    exporting.option("FILE", exporting.runs(export_to), "A new file, or -").required();

    Command importing = model.subcommand("import", "Make an exported model live");
    importing.option("FILE", importing.runs(import_from), "From `model export`").required();
}

}  // namespace nearword
