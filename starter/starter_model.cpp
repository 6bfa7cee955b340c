#include "starter/starter_model.hpp"

namespace nearword {

std::string_view embedded_starter_model();

const std::shared_ptr<const Model>& starter_model() {
    static const auto model = Model::view(embedded_starter_model());
    return model;
}

}  // namespace nearword
