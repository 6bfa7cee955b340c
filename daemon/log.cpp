#include "daemon/log.hpp"

#include <cstdlib>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

void log_line(spdlog::level::level_enum level, std::string_view line) {
    static spdlog::logger logger = [] {
        spdlog::logger made("nearword", std::make_shared<spdlog::sinks::stderr_sink_mt>());
        const bool journal_adds_time = std::getenv("JOURNAL_STREAM") != nullptr;
        made.set_pattern(journal_adds_time ? "%l: %v" : "%Y-%m-%dT%H:%M:%S.%e%z %l: %v");
        return made;
    }();
    logger.log(level, spdlog::string_view_t(printable(line)));
}

}  // namespace

void log_info(std::string_view line) { log_line(spdlog::level::info, line); }
void log_warning(std::string_view line) { log_line(spdlog::level::warn, line); }
void log_error(std::string_view line) { log_line(spdlog::level::err, line); }

}  // namespace nearword
