// What `eval` prints.
#pragma once

#include <string>
#include <vector>

#include "classifier/model/trade_off.hpp"

namespace nearword {

struct JudgedMail {
    LabelledScore outcome;
    std::string name;
    std::string subject;
    std::string mailbox;  // as named on the command line; empty for an index
};

struct EvalReport {
    std::string method;
    std::vector<JudgedMail> mail;  // of both classes
    double spam_threshold;         // the probability in force
};

void print_as_text(const EvalReport& report);
void print_as_json(const EvalReport& report);

}  // namespace nearword
