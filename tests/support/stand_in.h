#pragma once

#include "core/base/os/system.h"
#include "core/runner/client/runner_client.h"

namespace kernellab {

/// The environment in which a runner finds the driver of stand_in_driver.cpp, which names the `settings`.
inline std::vector<std::string> standInEnvironment(const std::string& gpus, int driver,
                                                   std::vector<std::string> settings = {}) {
    settings.push_back("LD_LIBRARY_PATH=" + (programFolder().parent_path() / "stand-in").string() + ":" +
                       environmentVariable("LD_LIBRARY_PATH"));
    settings.push_back("STAND_IN_GPUS=" + gpus);
    settings.push_back("STAND_IN_DRIVER=" + std::to_string(driver));
    return settings;
}

inline std::vector<std::string> standInRunner(const std::string& gpus, int driver,
                                              const std::vector<std::string>& settings = {}) {
    std::vector<std::string> command = standInEnvironment(gpus, driver, settings);
    command.insert(command.begin(), "env");
    command.push_back(localRunnerCommand()[0]);
    return command;
}

}  // namespace kernellab
