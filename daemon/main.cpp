#include "daemon/cli/command.hpp"

int main(int argc, char** argv) { return nearword::run_command_line(argc, argv); }
